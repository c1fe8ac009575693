//! The session that the manual shows.

use serde_json::Value;

use crate::support::{Client, on_each_memos};

const MANUAL: &str = include_str!("../../docs/note-tools.md");

fn block(language: &str) -> &'static str {
    MANUAL.split_once(&format!("```{language}")).unwrap().1.split_once("```").unwrap().0.trim()
}

#[tokio::test]
async fn the_session_gives_the_results_shown() {
    on_each_memos(async |memos| {
        memos.ana.memo("trip", block("markdown")).await;
        memos.ana.memo("todo", "- [ ] Buy tea").await;
        let tools = Client::of_program(memos.program().env("TZ", "UTC")).await;
        let lines: Vec<&str> = block("text").lines().collect();
        for step in lines.chunks(2) {
            let (tool, arguments) = step[0].trim_start_matches("> ").split_once(' ').unwrap();
            let result = tools.ok(tool, serde_json::from_str(arguments).unwrap()).await;
            assert_eq!(result, serde_json::from_str::<Value>(step[1]).unwrap());
        }
    })
    .await;
}
