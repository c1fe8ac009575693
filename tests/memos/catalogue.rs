//! Which tools there are, and what they say about themselves.

use serde_json::{Value, json};

use crate::scene::{assert_no_write, sorted};
use crate::support::{Memos, Output, assert_mentions};

const TOOLSETS: [(&str, &str); 9] = [
    (
        "memos",
        "memo_list_memos memo_create_memo memo_get_memo memo_update_memo memo_delete_memo memo_list_memo_comments \
               memo_create_memo_comment search_memos edit_memo update_memos merge_memos move_text",
    ),
    ("tags", "list_tags rename_tag"),
    (
        "attachments",
        "memo_list_memo_attachments memo_set_memo_attachments attachment_list_attachments attachment_get_attachment \
                     attachment_delete_attachment attachment_create_attachment attach_file read_attachment",
    ),
    (
        "relations",
        "memo_list_memo_relations memo_set_memo_relations create_memo_relation delete_memo_relation",
    ),
    ("reactions", "memo_list_memo_reactions memo_upsert_memo_reaction memo_delete_memo_reaction"),
    ("user", "auth_get_current_user user_list_memo_views"),
    ("spaces", "space_list_spaces"),
    ("share", "share_memo"),
    (
        "space-admin",
        "space_create_space space_get_space space_update_space space_delete_space space_list_space_members \
                     space_get_space_member space_update_space_member space_delete_space_member space_create_space_invitation \
                     space_list_space_invitations space_list_user_space_invitations space_get_space_invitation \
                     space_delete_space_invitation space_accept_space_invitation space_decline_space_invitation",
    ),
];

/// The tools of the `api` profile in the toolsets that `wanted` picks, sorted.
pub fn tools_of(wanted: impl Fn(&str) -> bool) -> Vec<&'static str> {
    sorted(
        TOOLSETS
            .iter()
            .filter(|(toolset, _)| wanted(toolset))
            .flat_map(|(_, tools)| tools.split_whitespace())
            .collect(),
    )
}

pub fn is_generated(tool: &str) -> bool {
    ["memo_", "attachment_", "auth_", "user_", "space_"]
        .iter()
        .any(|service| tool.starts_with(service))
}

fn only_reads(tool: &str) -> bool {
    tool.split('_').any(|word| ["list", "get", "search", "read"].contains(&word))
}

#[tokio::test]
async fn toolsets_choose_the_tools_and_space_admin_is_off_by_default() {
    let memos = Memos::start().await;
    let listed = async |flags: &[&str]| {
        let mut names = sorted(memos.tools_as(&memos.ana, flags).await.tool_names().await);
        let has_approve =
            names.iter().position(|name| name == "approve").map(|at| names.remove(at));
        assert_eq!(has_approve.is_some(), !names.iter().all(|name| only_reads(name)), "{names:?}");
        names
    };
    assert_eq!(listed(&[]).await, tools_of(|toolset| !["space-admin", "share"].contains(&toolset)));
    for (toolset, _) in TOOLSETS {
        assert_eq!(listed(&["--toolsets", toolset]).await, tools_of(|it| it == toolset));
    }
    assert_eq!(
        listed(&["--toolsets", "tags,user"]).await,
        tools_of(|it| it == "tags" || it == "user")
    );

    let unknown = memos.run(&["tools", "--toolsets", "memo"]).await;
    assert_ne!(unknown.code, Some(0));
    assert_mentions(&unknown.stderr, &["memos", "space-admin"]);
}

#[tokio::test]
async fn a_tool_works_without_the_toolsets_that_it_leans_on() {
    let memos = Memos::start().await;
    memos.ana.memo("abc", "#old").await;
    let tools = memos.tools_as(&memos.ana, &["--toolsets", "tags"]).await;
    tools.ok("rename_tag", json!({"from": "old", "to": "new"})).await;
    assert_eq!(memos.ana.content("abc").await, "#new");
    assert!(!succeeds(tools.raw("memo_get_memo", json!({"memo": "abc"})).await));
}

fn succeeds<E>(outcome: Result<rmcp::model::CallToolResult, E>) -> bool {
    outcome.is_ok_and(|result| result.is_error != Some(true))
}

#[tokio::test]
async fn read_only_neither_lists_nor_runs_a_writing_tool() {
    let memos = Memos::start().await;
    memos.ana.memo("abc", "x").await;
    // In this process, where the requests to a real Memos are recorded too.
    let tools = memos.tools_as(&memos.ana, &["--read-only", "--toolsets", "all"]).await;
    let reading: Vec<_> = tools_of(|_| true).into_iter().filter(|tool| only_reads(tool)).collect();
    assert_eq!(sorted(tools.tool_names().await), reading);
    assert!(succeeds(tools.raw("memo_get_memo", json!({"memo": "abc"})).await));
    assert!(!memos.take_requests().is_empty(), "a write would not be seen");
    assert!(!succeeds(tools.raw("memo_delete_memo", json!({"memo": "abc"})).await));
    assert_no_write(&memos);

    let from_the_shell = Output::of(memos.program().env("MEMOS_READ_ONLY", "true").args([
        "call",
        "memo_delete_memo",
        r#"{"memo":"abc"}"#,
    ]))
    .await;
    assert_ne!(from_the_shell.code, Some(0));
    assert!(memos.ana.exists("memos/abc").await);
}

#[tokio::test]
async fn behind_tool_search_the_tools_keep_their_guards() {
    let memos = Memos::start().await;
    memos.ana.memo("abc", "Seeds").await;
    memos.comment(&memos.ana, "abc", "reply", "Peas").await;
    let tools = memos.tools_as(&memos.ana, &["--tool-search", "on"]).await;
    assert!(!tools.tool_names().await.contains(&"edit_memo".to_owned()));
    let found = tools.ok("find_tools", json!({"query": "rename a tag"})).await;
    assert_eq!(found["tools"][0]["name"], "rename_tag");

    let edit = json!({"name": "edit_memo", "arguments": {"name": "abc", "append": "Beans"}});
    assert_mentions(&tools.refused("call_read_tool", edit.clone()).await, &["call_write_tool"]);
    let delete = json!({"name": "memo_delete_memo", "arguments": {"memo": "abc"}});
    assert_mentions(&tools.refused("call_write_tool", delete).await, &["comment"]);
    assert_no_write(&memos);
    tools.ok("call_write_tool", edit).await;
    assert_mentions(&memos.ana.content("abc").await, &["Seeds", "Beans"]);
}

/// What the tools really do is held against their hints in `tests/safety/requests.rs`.
#[tokio::test]
async fn hints_fit_the_names() {
    let memos = Memos::start().await;
    for tool in memos.tools_as(&memos.ana, &["--toolsets", "all"]).await.tools().await {
        let (name, hints) = (&*tool.name, tool.annotations.unwrap());
        let has = |words: &[&str]| name.split('_').any(|word| words.contains(&word));
        assert_eq!(hints.read_only_hint.unwrap_or(false), only_reads(name), "{name}");
        assert_eq!(hints.open_world_hint, Some(name == "approve"), "{name}");
        if has(&["delete", "update", "set", "edit", "rename", "comment", "share"]) {
            assert_ne!(hints.destructive_hint, Some(false), "{name}");
        } else if has(&["create", "upsert", "attach"]) {
            assert_eq!(hints.destructive_hint, Some(false), "{name}");
        }
        // A client may repeat an idempotent call by itself.
        if has(&["create", "attach", "edit"]) && name != "create_memo_relation" {
            assert_ne!(hints.idempotent_hint, Some(true), "{name}");
        }
    }
}

#[tokio::test]
async fn accounts_settings_and_sharing_are_never_tools() {
    let curation = include_str!("../../openapi/tools.toml");
    let (links, operations): (Vec<_>, Vec<_>) = curation
        .lines()
        .filter_map(|line| line.strip_prefix("operation = "))
        .map(|id| id.trim_matches('"'))
        .partition(|id| id.contains("MemoShare"));
    // These have typed handlers, and the count below shows that they are in no toolset.
    assert_eq!(links.len(), 3);
    assert_eq!(
        operations.len(),
        tools_of(|_| true).into_iter().filter(|tool| is_generated(tool)).count()
    );
    let never = [
        "SignIn",
        "SignOut",
        "Token",
        "Identit",
        "Instance",
        "Setting",
        "Webhook",
        "Share",
        "Batch",
        "Transcri",
        "AIService",
    ];
    for operation in operations {
        assert!(!never.iter().any(|word| operation.contains(word)), "{operation}");
        let about_accounts =
            operation.starts_with("AuthService") || operation.starts_with("UserService");
        assert!(
            !about_accounts
                || ["AuthService_GetCurrentUser", "UserService_ListMemoViews"].contains(&operation),
            "{operation}"
        );
    }
}

#[tokio::test]
async fn schemas_keep_to_what_every_client_takes() {
    let memos = Memos::start().await;
    for profile in ["api", "notes"] {
        for tool in memos
            .tools_as(&memos.ana, &["--profile", profile, "--toolsets", "all"])
            .await
            .tools()
            .await
        {
            let schema = Value::Object((*tool.input_schema).clone());
            assert!(
                tool.name.len() <= 40 && (1..=1024).contains(&tool.description.unwrap().len()),
                "{}",
                tool.name
            );
            assert!(
                schema.to_string().len() <= 4000 && schema["properties"].is_object(),
                "{}: {schema}",
                tool.name
            );
            assert!(
                jsonschema::draft202012::meta::is_valid(&schema)
                    && jsonschema::draft7::meta::is_valid(&schema)
            );
            assert_portable(&schema, &tool.name);
        }
    }
}

fn assert_portable(schema: &Value, place: &str) {
    let keywords = [
        "type",
        "description",
        "properties",
        "required",
        "items",
        "enum",
        "additionalProperties",
        "minimum",
        "maximum",
        "minItems",
        "maxItems",
        "minLength",
        "maxLength",
    ];
    assert!(schema["type"].is_string(), "{place}: {schema}");
    assert!(
        schema.as_object().unwrap().keys().all(|key| keywords.contains(&key.as_str())),
        "{place}: {schema}"
    );
    if schema["type"] == "array" {
        assert_portable(&schema["items"], place);
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        assert_portable(field, &format!("{place}.{name}"));
    }
}
