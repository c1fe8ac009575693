//! Every tool, crossed with the ways to call it and to shape its result.
//!
//! `change` and `notice` arrive, omitted fields never do, and a field counts as shown exactly when
//! it was delivered whole. Whether it counts is seen in the refusal of an old copy.

use std::collections::BTreeSet;

use memos_mcp::runtime::{Limits, Next};
use memos_mcp::serve::ToolSearchMode;
use memos_mcp::{Context, Credentials, Options, Profile, api};
use rmcp::model::Tool;
use serde_json::{Value, json};

use crate::Folder;
use crate::every_call::{Things, calls, react, text_of};
use crate::support::{Client, Memos, Release, Served, each};

const SMALL_BUDGET: usize = 600;
const WRAPPERS_NOTICE: &str = "A wrapper was here.";
/// What the curation omits, of the keys that Memos sends.
const OMITTED: [&str; 4] = ["snippet", "displayTime", "totalSize", "contentId"];
/// A call whose tool or arguments have the first words always has the second in its notice.
const NOTICES: [(&str, &str); 2] =
    [(r#""location":null"#, "was ignored"), ("delete_memo {", "keeps a copy")];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Way {
    InProcess,
    Wrapped,
    Stdio,
    Http,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Shape {
    ByName,
    FourTools,
    WithFields,
    /// `all_pages`, if the tool is a listing.
    Walked,
}

struct Setup {
    client: Client,
    way: Way,
    _kept: (Folder, Option<Served>),
}

impl Setup {
    async fn new(memos: &Memos, profile: Profile, way: Way, budget: usize) -> Self {
        let (history, bytes) = (Folder::new(), budget.to_string());
        let name = if profile == Profile::Api { "api" } else { "notes" };
        let flags = ["--profile", name, "--tool-search", "on", "--max-result-bytes", &bytes];
        let flags = [&flags[..], &history.flags()].concat();
        let mut served = None;
        let client = match way {
            Way::Stdio => memos.stdio(&flags).await,
            Way::Http => served.insert(memos.serve(&flags).await).client(&memos.ana.token).await,
            Way::InProcess => memos.tools_as(&memos.ana, &flags).await,
            Way::Wrapped => wrapped(memos, profile, &history, budget).await,
        };
        Self { client, way, _kept: (history, served) }
    }
}

/// As an embedder serves them, with wrappers that change nothing and one that adds a notice.
async fn wrapped(memos: &Memos, profile: Profile, history: &Folder, budget: usize) -> Client {
    let history = Some(history.0.path().to_owned());
    let options = Options { profile, history, ..Options::default() };
    let mut tools = memos_mcp::tools(memos.backend(), &options).unwrap();
    macro_rules! pass_on {
        ($($input:ty),*) => {$(
            tools.wrap(|cx: Context, input: $input, next: Next<$input>| async move { next.run(&cx, input).await });
        )*};
    }
    pass_on!(
        api::MemoGetMemoInput,
        api::MemoListMemosInput,
        api::MemoListMemoCommentsInput,
        api::MemoCreateMemoInput,
        api::MemoUpdateMemoInput,
        api::MemoDeleteMemoInput,
        memos_mcp::tasks::EditMemoInput,
        memos_mcp::tasks::SearchMemosInput
    );
    tools.wrap_calls(|cx, call| {
        cx.notice(WRAPPERS_NOTICE);
        call.run(cx)
    });
    tools.set_limits(Limits { max_result_bytes: budget, ..tools.limits() });
    let server = memos_mcp::server_with(tools).tool_search(ToolSearchMode::On);
    let (client_end, server_end) = tokio::io::duplex(1 << 16);
    let (input, output) = tokio::io::split(server_end);
    tokio::spawn(server.serve_lines(Credentials::bearer(&memos.ana.token).unwrap(), input, output));
    Client::over(client_end).await
}

/// Every object in a value.
fn objects(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(objects).collect(),
        Value::Object(fields) => fields.values().flat_map(objects).chain([value]).collect(),
        _ => Vec::new(),
    }
}

/// One call, on memos of its own.
struct Case<'a> {
    memos: &'a Memos,
    setup: &'a Setup,
    tool: &'a Tool,
    random: fastrand::Rng,
}

impl Case<'_> {
    fn reads(&self) -> bool {
        self.tool.annotations.as_ref().unwrap().read_only_hint == Some(true)
    }

    /// Returns the id of the memo or comment to watch. It alone is pinned, and its text is long.
    async fn prepare(&mut self, number: usize) -> (Things, String) {
        let (ana, tool) = (&self.memos.ana, &*self.tool.name);
        let [memo, other, comment, file, loose] =
            ["m", "o", "c", "f", "l"].map(|it| format!("{it}{number}"));
        let text = format!(
            "Note {number}\n\ntea\n\n{}\n\n#work",
            "word ".repeat(self.random.usize(20..200)).trim()
        );
        let is_about_comments = tool.ends_with("_comments");
        let mut both = [
            (&memo, json!({"content": text, "pinned": !is_about_comments})),
            (&other, json!({"content": "other"})),
        ];
        self.random.shuffle(&mut both);
        for (id, body) in both {
            ana.memo_with(id, body).await;
        }
        ana.refer(&memo, &[&other]).await;
        let mut things = Things {
            memo: format!("memos/{memo}"),
            other: format!("memos/{other}"),
            file: format!("attachments/{file}"),
            loose: format!("attachments/{loose}"),
            text: "new ".repeat(200),
            ..Things::default()
        };
        if tool.contains("attachment") {
            ana.file(&file, "f.txt", "text ".repeat(300).as_bytes(), Some(&memo)).await;
            ana.file(&loose, "l.txt", b"x", None).await;
        }
        if tool.contains("reaction") {
            things.reaction = react(ana, &memo).await;
        }
        if tool.contains("change") {
            let edit =
                self.setup.client.ok("edit_memo", json!({"name": other, "append": "x"})).await;
            things.change = edit["change"].as_str().unwrap().to_owned();
        }
        if is_about_comments {
            self.memos.comment(ana, &memo, &comment, &text).await;
            return (things, comment);
        }
        (things, memo)
    }

    /// Returns the result's text, and the one field that was selected.
    async fn call(&mut self, shape: Shape, arguments: &Value) -> (String, Option<String>) {
        let through = if self.reads() { "call_read_tool" } else { "call_write_tool" };
        let plain = json!({"name": self.tool.name, "arguments": arguments});
        let with = |key: &str, value: Value| {
            let mut call = plain.clone();
            call[key] = value;
            (through, call)
        };
        let mut tries = Vec::new();
        match shape {
            Shape::ByName => tries.push((&*self.tool.name, arguments.clone())),
            Shape::Walked if self.reads() => tries.push(with("all_pages", true.into())),
            Shape::WithFields | Shape::Walked => {
                let own = self
                    .tool
                    .output_schema
                    .as_ref()
                    .and_then(|it| it.get("properties")?.as_object());
                let mut fields = vec!["*", "name", "content", "pinned", "memos.content"];
                fields.extend(
                    self.random
                        .choice(own.into_iter().flatten().collect::<Vec<_>>())
                        .map(|it| it.0.as_str()),
                );
                self.random.shuffle(&mut fields);
                tries.extend(fields.into_iter().map(|field| with("fields", json!([field]))));
            }
            Shape::FourTools => {}
        }
        for (tool, call) in tries.into_iter().chain([(through, plain.clone())]) {
            let result = self.setup.client.raw(tool, call.clone()).await.unwrap();
            let text = text_of(&result);
            if result.is_error != Some(true) {
                let field = call["fields"][0].as_str().filter(|_| shape != Shape::ByName);
                return (text, field.map(str::to_owned));
            }
            // Such a shape does not fit this tool, and nothing was done.
            assert!(
                text.starts_with("`fields`") || text.contains("not return a list"),
                "{call}: {text}"
            );
        }
        unreachable!("the last try has no shape");
    }

    /// Edits the memo as the person would, writes an old copy, and returns what that was refused for.
    async fn counted_as_shown(&self, id: &str, update: &str) -> BTreeSet<String> {
        let edit = json!({"content": "the person's", "pinned": false});
        self.memos.ana.patch(&format!("memos/{id}"), edit).await;
        let old = match update {
            "update_memo" => json!({"name": id, "content": "old", "pinned": true}),
            _ => json!({"memo": id, "body": {"content": "old", "pinned": true}}),
        };
        let Err(refusal) = self.setup.client.call(update, old).await else {
            return BTreeSet::new();
        };
        let now = refusal.split_once("It now has: ").unwrap_or_else(|| panic!("{refusal}")).1;
        serde_json::from_str::<serde_json::Map<_, _>>(now)
            .unwrap()
            .into_iter()
            .map(|(key, _)| key)
            .collect()
    }

    /// Returns the fields that were delivered whole.
    async fn run(
        &mut self,
        number: usize,
        which: usize,
        shape: Shape,
        update: &str,
    ) -> BTreeSet<String> {
        let (things, watched) = self.prepare(number).await;
        let arguments = calls(&self.tool.name, &things).remove(which);
        let call = format!("{} {arguments}", self.tool.name);
        let (text, field) = self.call(shape, &arguments).await;
        let about = format!("{call:.200} {:?} {shape:?} {field:?}\n{text}", self.setup.way);
        let result: Value = serde_json::from_str(&text).unwrap_or_default();

        assert_eq!(result["change"].is_string(), !self.reads(), "change: {about}");
        let due = NOTICES.iter().filter(|(cause, _)| call.contains(cause)).map(|(_, words)| *words);
        for words in due.chain((self.setup.way == Way::Wrapped).then_some(WRAPPERS_NOTICE)) {
            let notice = if result.is_object() {
                result["notice"].as_str().unwrap_or_default()
            } else {
                &text
            };
            assert!(notice.contains(words), "no notice of {words:?}: {about}");
        }
        let mut omitted = OMITTED.to_vec();
        match field.as_deref() {
            Some("name") => omitted.extend(["content", "pinned"]),
            Some("pinned") => omitted.extend(["content", "name"]),
            Some("content" | "memos.content") => omitted.extend(["name", "pinned"]),
            _ => {}
        }
        for object in objects(&result) {
            assert!(omitted.iter().all(|key| object.get(key).is_none()), "{omitted:?}: {about}");
        }

        let mut delivered = BTreeSet::new();
        let (status, now) =
            self.memos.ana.send("GET", &format!("memos/{watched}"), Value::Null).await;
        if status == 200 {
            let is_whole = |key: &&str| {
                now[key] != false && objects(&result).iter().any(|it| it[key] == now[key])
            };
            delivered.extend(["content", "pinned"].into_iter().filter(is_whole).map(str::to_owned));
            assert_eq!(self.counted_as_shown(&watched, update).await, delivered, "shown: {about}");
        }
        clear(self.memos).await;
        delivered
    }
}

async fn clear(memos: &Memos) {
    let all =
        Value::from([memos.ana.memos("").await, memos.ana.memos("state=ARCHIVED").await].concat());
    for name in each(&all, "/name") {
        memos.ana.send("DELETE", name, Value::Null).await;
    }
    for name in each(&memos.ana.get("attachments").await["attachments"], "/name") {
        memos.ana.delete(name).await;
    }
}

/// Each call meets each way with each budget, and each shape twice.
async fn cross(profile: Profile, update: &str, seed: u64) {
    let (memos, history) = (Memos::start().await, Folder::new());
    let name = if profile == Profile::Api { "api" } else { "notes" };
    let flags = [&history.flags()[..], &["--profile", name]].concat();
    let mut tools = memos.tools_as(&memos.ana, &flags).await.tools().await;
    if profile == Profile::Notes {
        let of_both = memos.tools_as(&memos.ana, &history.flags()).await.tool_names().await;
        tools.retain(|tool| !of_both.iter().any(|name| *name == tool.name));
    }
    tools.retain(|tool| memos.release >= Release::V0_31 || !tool.name.starts_with("space_"));
    let mut setups = Vec::new();
    for way in [Way::InProcess, Way::Wrapped, Way::Stdio, Way::Http] {
        for budget in [SMALL_BUDGET, Limits::default().max_result_bytes] {
            setups.push(Setup::new(&memos, profile, way, budget).await);
        }
    }
    let (mut random, mut number, mut outcomes) =
        (fastrand::Rng::with_seed(seed), 0, BTreeSet::new());
    for tool in &tools {
        for which in 0..calls(&tool.name, &Things::default()).len() {
            let mut shapes =
                [Shape::ByName, Shape::FourTools, Shape::WithFields, Shape::Walked].repeat(2);
            random.shuffle(&mut shapes);
            for (setup, shape) in setups.iter().zip(shapes) {
                number += 1;
                let mut case = Case { memos: &memos, setup, tool, random: random.fork() };
                outcomes.insert(case.run(number, which, shape, update).await);
            }
        }
    }
    println!("{number} cases");
    assert!(outcomes.len() >= 3, "too few of the outcomes came up: {outcomes:?}");
}

#[tokio::test]
async fn the_api_tools_deliver_what_they_should() {
    cross(Profile::Api, "memo_update_memo", 21).await;
}

#[tokio::test]
async fn the_notes_tools_deliver_what_they_should() {
    cross(Profile::Notes, "update_memo", 22).await;
}
