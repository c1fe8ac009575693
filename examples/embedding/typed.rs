//! Calls Memos through the typed handlers, with no MCP. The guards still apply.

use memos_mcp::api::{
    self, MemoCreateMemoBody, MemoCreateMemoInput, MemoGetMemoInput, MemoListMemosInput,
};
use memos_mcp::{Backend, Caller, Credentials, Options};

use crate::Outcome;
use notes_server::ANA_TOKEN;

pub async fn run(backend: Backend) -> Outcome {
    let tools = memos_mcp::tools(backend, &Options::default())?;
    let cx = tools.context(Caller::local(Credentials::bearer(ANA_TOKEN)?));

    let body =
        MemoCreateMemoBody { content: "Buy #tea".into(), pinned: Some(true), ..Default::default() };
    let created =
        api::memo_create_memo(&cx, MemoCreateMemoInput { body, ..Default::default() }).await?;
    println!("typed: created {} with the tags {:?}", created.name, created.tags);

    let pinned = MemoListMemosInput { filter: Some("pinned".into()), ..Default::default() };
    assert_eq!(api::memo_list_memos(&cx, pinned).await?.memos[0].name, created.name);

    let astray = MemoGetMemoInput { memo: "abc/attachments".into() };
    assert!(api::memo_get_memo(&cx, astray).await.is_err());
    Ok(())
}
