//! Serves the tools, resources and prompts that the official conformance suite asks for by name.
//! `cargo xtask conformance` runs the suite against it.

use std::{collections::BTreeMap, process::ExitCode};

use clap::Parser;
use memos_mcp_serve::{
    BoxFuture, Changes, Prompts, Resources, Server, Watch, Watcher,
    cli::{App, Command, Options},
};
use memos_mcp_tools::{
    Backend, Content, Context, Error, Hints, NameClash, ToolInfo, Tools, schemars::JsonSchema,
};
use rmcp::model::{
    ContentBlock, GetPromptResult, ListResourcesResult, Prompt, PromptArgument, PromptMessage,
    Resource, ResourceContents, ResourceTemplate, Role,
};
use serde::Deserialize;

/// The suite looks only at the form of binary content, so these are the files' first bytes.
const PNG: &str = "iVBORw0KGgo=";
const WAV: &str = "UklGRg==";

const APP: App = App {
    name: "conformance",
    version: env!("CARGO_PKG_VERSION"),
    about: "Fixtures for the MCP conformance suite",
    env_prefix: "CONFORMANCE",
    default_url: None,
};

#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    options: Options,
    #[command(subcommand)]
    command: Option<Command>,
}

fn main() -> ExitCode {
    let Cli { options, command } = APP.parse();
    APP.run::<Cli>(command, &options, || {
        let tools = tools().map_err(|clash| Error::other(clash.to_string()))?;
        let server = Server::new(APP.name, APP.version, tools);
        Ok(server.resources(Fixtures).watcher(Fixtures).prompts(Fixtures))
    })
}

#[derive(Deserialize, JsonSchema)]
#[schemars(crate = "memos_mcp_tools::schemars")]
struct NoArguments {}

fn tools() -> Result<Tools, NameClash> {
    let info = |name| ToolInfo {
        name,
        title: name,
        description: "A fixture.",
        toolset: "fixtures",
        hints: Hints::READ,
    };
    let mut tools = Tools::new(Backend::in_process(axum::Router::new()));
    let (text, image) = (ContentBlock::text("Some text."), ContentBlock::image(PNG, "image/png"));
    let embedded = ContentBlock::resource(plain("test://embedded-resource"));
    for (name, blocks) in [
        ("test_simple_text", vec![text.clone()]),
        ("test_logging_tool", vec![text.clone()]),
        ("test_image_content", vec![image.clone()]),
        ("test_audio_content", vec![ContentBlock::audio(WAV, "audio/wav")]),
        ("test_embedded_resource", vec![embedded.clone()]),
        ("test_multiple_content_types", vec![text, image, embedded]),
    ] {
        let content = Content(blocks);
        tools.add(info(name), move |_, _: NoArguments| std::future::ready(Ok(content.clone())))?;
    }
    tools.add(info("test_error_handling"), async |_, _: NoArguments| {
        Err::<(), _>(Error::other("This tool always fails."))
    })?;
    tools.add(info("test_tool_with_progress"), async |cx: Context, _: NoArguments| {
        for done in [0, 50, 100] {
            cx.progress(done, 100).await;
        }
        Ok(())
    })?;
    Ok(tools)
}

fn plain(uri: &str) -> ResourceContents {
    ResourceContents::text(format!("The text of {uri}."), uri).with_mime_type("text/plain")
}

struct Fixtures;

impl Resources for Fixtures {
    fn templates(&self) -> Vec<ResourceTemplate> {
        vec![ResourceTemplate::new("test://template/{id}/data", "data")]
    }

    fn list(
        &self,
        _: Context,
        _: Option<String>,
    ) -> BoxFuture<'_, Result<ListResourcesResult, Error>> {
        let resources = ["static-text", "static-binary", "watched-resource"].map(|name| {
            Resource::new(format!("test://{name}"), name).with_description("A fixture.")
        });
        Box::pin(async { Ok(ListResourcesResult::with_all_items(resources.into())) })
    }

    fn read(&self, _: Context, uri: String) -> BoxFuture<'_, Result<Vec<ResourceContents>, Error>> {
        Box::pin(std::future::ready(match uri.as_str() {
            "test://static-binary" => {
                Ok(vec![ResourceContents::blob(PNG, uri).with_mime_type("image/png")])
            }
            "test://static-text" | "test://watched-resource" => Ok(vec![plain(&uri)]),
            _ if uri.starts_with("test://template/") => Ok(vec![plain(&uri)]),
            _ => Err(Error::from_status(http::StatusCode::NOT_FOUND, "no such fixture")),
        }))
    }
}

/// The fixtures never change, so there is nothing to report.
impl Watcher for Fixtures {
    fn watch(&self, _: Context, _: Changes) -> BoxFuture<'_, Result<Box<dyn Watch>, Error>> {
        Box::pin(async { Ok(Box::new(Self) as _) })
    }
}

impl Watch for Fixtures {
    fn add(&self, _: String) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async { Ok(()) })
    }

    fn remove(&self, _: &str) {}
}

impl Prompts for Fixtures {
    fn list(&self, _: &Tools) -> Vec<Prompt> {
        let prompt = |name: &str, arguments: &[&str]| {
            let required = |name: &&str| PromptArgument::new(*name).with_required(true);
            Prompt::new(name, Some("A fixture."), Some(arguments.iter().map(required).collect()))
        };
        vec![
            prompt("test_simple_prompt", &[]),
            prompt("test_prompt_with_arguments", &["arg1", "arg2"]),
            prompt("test_prompt_with_embedded_resource", &["resourceUri"]),
            prompt("test_prompt_with_image", &[]),
        ]
    }

    fn get(
        &self,
        _: Context,
        _: Tools,
        name: String,
        arguments: BTreeMap<String, String>,
    ) -> BoxFuture<'_, Result<GetPromptResult, Error>> {
        let block = match arguments.get("resourceUri") {
            Some(uri) => ContentBlock::resource(plain(uri)),
            None if name == "test_prompt_with_image" => ContentBlock::image(PNG, "image/png"),
            None => ContentBlock::text(format!("The arguments are {arguments:?}.")),
        };
        Box::pin(async { Ok(GetPromptResult::new(vec![PromptMessage::new(Role::User, block)])) })
    }
}
