//! Choosing among the tools. The operator makes one choice, and a request can make another
//! within it.

use std::collections::BTreeSet;

use http::HeaderMap;
use memos_mcp_tools::{Error, ToolInfo};

use crate::Server;

type Names = BTreeSet<&'static str>;

/// The default allows every tool.
#[derive(Clone, Default)]
pub struct Narrowing {
    pub read_only: bool,
    pub toolsets: Names,
    /// Allowed beside the toolsets.
    tools: Names,
    excluded: Names,
}

impl Narrowing {
    pub fn allows(&self, tool: &ToolInfo) -> bool {
        let chosen = (self.toolsets.is_empty() && self.tools.is_empty())
            || self.toolsets.contains(tool.toolset)
            || self.tools.contains(tool.name);
        chosen && !self.excluded.contains(tool.name) && (tool.hints.read_only || !self.read_only)
    }

    /// What a request's route and headers ask for. A mistyped name is an error, since ignoring it
    /// could leave on a tool that was meant to be off.
    pub fn of_request(server: &Server, route: &Route, headers: &HeaderMap) -> Result<Self, Error> {
        let values = |name| -> Vec<_> {
            let values = headers.get_all(name).iter();
            values.map(|value| String::from_utf8_lossy(value.as_bytes())).collect()
        };
        let tools = |header| -> Result<Names, Error> {
            let values = values(header);
            let names = items(values.iter().map(AsRef::as_ref));
            names.map(|name| Ok(server.find(name, &Self::default())?.info().name)).collect()
        };
        let mut read_only = route.read_only;
        for value in values("x-mcp-readonly") {
            read_only |= switch(&value)?;
        }
        let named = values("x-mcp-toolsets");
        let named = named.iter().map(AsRef::as_ref).chain([route.toolsets.as_str()]);
        Ok(Self {
            read_only,
            toolsets: toolsets(server, named)?,
            tools: tools("x-mcp-tools")?,
            excluded: tools("x-mcp-exclude-tools")?,
        })
    }
}

/// What the path of a request says.
pub struct Route {
    read_only: bool,
    toolsets: String,
}

impl Route {
    /// Reads a path with or without `/mcp`, which a router may already have removed.
    pub fn parse(path: &str) -> Option<Self> {
        let mut segments = path.split('/').filter(|segment| !segment.is_empty()).peekable();
        segments.next_if_eq(&"mcp");
        let toolsets = match segments.next_if_eq(&"x") {
            Some(_) => percent_encoding::percent_decode_str(segments.next()?).decode_utf8_lossy(),
            None => "".into(),
        };
        let read_only = segments.next_if_eq(&"readonly").is_some();
        segments.next().is_none().then(|| Self { read_only, toolsets: toolsets.into_owned() })
    }
}

/// The toolsets that comma-separated lists name.
pub fn toolsets<'a>(
    server: &Server,
    lists: impl IntoIterator<Item = &'a str>,
) -> Result<Names, Error> {
    let known = || server.tools.iter().map(|tool| tool.info().toolset);
    let mut chosen = Names::new();
    for name in items(lists) {
        match known().find(|toolset| toolset.eq_ignore_ascii_case(name)) {
            Some(toolset) => chosen.extend([toolset]),
            None if name.eq_ignore_ascii_case("all") => chosen.extend(known()),
            None if name.eq_ignore_ascii_case("default") => {
                chosen.extend(known().filter(|name| !server.optional_toolsets.contains(name)));
            }
            None => {
                let known = Vec::from_iter(known().collect::<Names>()).join(", ");
                return Err(Error::arguments(format!(
                    "No toolset is called `{name:.80}`. The toolsets are: {known}."
                )));
            }
        }
    }
    Ok(chosen)
}

fn items<'a>(lists: impl IntoIterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let items = lists.into_iter().flat_map(|list| list.split(','));
    items.map(str::trim).filter(|item| !item.is_empty())
}

fn switch(value: &str) -> Result<bool, Error> {
    match value.trim().to_ascii_lowercase().as_str() {
        "1" | "t" | "true" | "y" | "yes" | "on" => Ok(true),
        "0" | "f" | "false" | "n" | "no" | "off" | "" => Ok(false),
        _ => Err(Error::arguments("X-MCP-Readonly must be `true` or `false`.")),
    }
}
