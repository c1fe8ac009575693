//! The prompts, and their completions.

use rmcp::model::GetPromptRequestParams;
use serde_json::{Value, json};

use crate::{
    listener::Listener,
    support::{Client, Memos, assert_mentions, on_each_memos},
};

async fn text(client: &Client, name: &str, arguments: Value) -> Result<String, String> {
    let request = GetPromptRequestParams::new(name)
        .with_arguments(serde_json::from_value(arguments).unwrap());
    let result = client.mcp.get_prompt(request).await.map_err(|error| error.to_string())?;
    Ok(result.messages[0].content.as_text().unwrap().text.clone())
}

#[tokio::test]
async fn prompts_name_only_tools_that_are_on_offer() {
    let memos = Memos::start().await;
    let mut every_tool = Vec::new();
    let all = ["capture", "review", "daily_digest", "organize"];
    for (flags, expected) in [
        (&["--profile", "api"][..], &all[..]),
        (&["--profile", "notes"], &all),
        (&["--profile", "api"], &all),
        (&["--toolsets", "memos"], &all),
        (&["--read-only"], &["review", "daily_digest"]),
        (&["--toolsets", "tags"], &[]),
    ] {
        let client = memos.tools_as(&memos.ana, flags).await;
        let offered = client.tool_names().await;
        every_tool.extend(offered.clone());
        let prompts = client.mcp.list_all_prompts().await.unwrap();
        assert_eq!(prompts.iter().map(|prompt| &prompt.name).collect::<Vec<_>>(), expected);
        for prompt in prompts {
            let required = prompt
                .arguments
                .into_iter()
                .flatten()
                .filter(|argument| argument.required == Some(true));
            let text = text(
                &client,
                &prompt.name,
                required.map(|argument| (argument.name, "tea")).collect(),
            )
            .await
            .unwrap();
            let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned);
            let named: Vec<String> = words.filter(|word| every_tool.contains(word)).collect();
            assert!(
                !named.is_empty() && named.iter().all(|tool| offered.contains(tool)),
                "{flags:?}: {text}"
            );
        }
    }
}

#[tokio::test]
async fn arguments_are_used_or_refused() {
    let memos = Memos::start().await;
    let client = memos.tools().await;
    let capture = json!({"content": "Buy tea", "tags": "#home, to do", "visibility": "public"});
    assert_mentions(
        &text(&client, "capture", capture).await.unwrap(),
        &["PUBLIC", "---\nBuy tea\n\n#home #to-do"],
    );
    assert_mentions(
        &text(&client, "capture", json!({"content": "x", "visibility": "team"})).await.unwrap_err(),
        &["PROTECTED"],
    );
    assert_mentions(
        &text(&client, "daily_digest", json!({"days": "0"})).await.unwrap_err(),
        &["days"],
    );
    assert!(!text(&client, "organize", json!({"scope": "all"})).await.unwrap().contains("no_tags"));
}

#[tokio::test]
async fn the_calls_that_prompts_spell_out_work() {
    on_each_memos(async |memos| {
        let ago =
            |hours| (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(hours)).to_string();
        memos
            .ana
            .memo_with(
                "old",
                json!({"content": "#tea", "createTime": ago(49), "updateTime": ago(49)}),
            )
            .await;
        memos
            .ana
            .memo_with(
                "new",
                json!({"content": "tea", "createTime": ago(47), "updateTime": ago(47)}),
            )
            .await;
        let client = memos.tools().await;

        let digest = text(&client, "daily_digest", json!({"days": "2"})).await.unwrap();
        let after = digest.split_once("`after` ").unwrap().1.split_once('.').unwrap().0;
        let recent = client
            .ok("search_memos", json!({"creator": "me", "by": "updated", "after": after}))
            .await;
        let organize = text(&client, "organize", json!({})).await.unwrap();
        let has = organize.split_once("`has` ").unwrap().1.split_once('.').unwrap().0;
        let has: Value = has.parse().unwrap();
        let untagged = client.ok("search_memos", json!({"detail": "full", "has": has})).await;
        for found in [recent, untagged] {
            assert_eq!(crate::support::each(&found["memos"], "/name"), ["memos/new"]);
        }
    })
    .await;
}

#[tokio::test]
async fn arguments_complete() {
    let memos = Memos::start().await;
    memos.ana.memo("a", "#travel #Tea #jam").await;
    memos.ana.memo("b", "#travel").await;
    let mut client = Listener::start(&memos, &memos.ana).await;
    for (prompt, argument, typed, expected) in [
        ("capture", "tags", "jam, t", json!(["jam, travel", "jam, Tea"])),
        ("review", "topic", "#j", json!(["#jam"])),
        ("capture", "visibility", "pr", json!(["PRIVATE", "PROTECTED"])),
        ("organize", "scope", "", json!(["untagged", "all"])),
        ("capture", "content", "t", json!([])),
    ] {
        let asked = json!({"ref": {"type": "ref/prompt", "name": prompt}, "argument": {"name": argument, "value": typed}});
        assert_eq!(
            client.request("completion/complete", asked).await["result"]["completion"]["values"],
            expected
        );
    }
}
