//! How `find_tools` treats the tools that destroy.

#![allow(clippy::unwrap_used)]

use memos_mcp_tools::ToolSearch;
use serde_json::{Value, json};

use crate::stand_in::{StandIn, block_on, json_reply};

include!("cases/runs.generated.rs");

fn hits(query: &str) -> Vec<Value> {
    let api = StandIn::giving(tools, json_reply(&json!([])));
    let search = ToolSearch::new(api.tools.clone());
    let query = serde_json::from_value(json!({"query": query})).unwrap();
    let found = block_on(search.call("find_tools", query, api.caller.clone(), &|_| Ok(())));
    found.into_json().unwrap()["tools"].as_array().unwrap().clone()
}

#[test]
fn one_comes_first_only_if_the_task_asks_for_it() {
    for (task, first) in [
        ("cancel a run", "set_run_state"),
        ("delete a run", "delete_run"),
        ("unwatch a run", "unwatch_run"),
        ("remove a log from a run", "delete_log"),
        ("remove a tag from a run", "update_run"),
        ("add a tag to a run", "update_run"),
        ("remove all logs of a run", "delete_logs"),
    ] {
        assert_eq!(hits(task)[0]["name"], first, "{task}");
    }
    assert_eq!(hits("logs of a run")[0].get("destroys"), None);
    assert_ne!(hits("remove the owner from a run")[0]["name"], "delete_run");
    let listed = hits("list runs");
    let rank = |name: &str| listed.iter().position(|hit| hit["name"] == name).unwrap();
    assert!(rank("read_runs") < rank("delete_run"));
}

#[test]
fn its_hit_says_so() {
    for hit in hits("run") {
        let name = hit["name"].as_str().unwrap();
        let destroys = name.starts_with("delete") || name == "unwatch_run";
        assert_eq!(hit.get("destroys"), destroys.then_some(&json!(true)), "{name}");
    }
}
