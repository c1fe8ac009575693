//! Wraps an operation. The wrapper sees every call of it, whichever tool makes it.

use memos_mcp::api::{Memo, MemoUpdateMemoInput, Visibility};
use memos_mcp::runtime::Next;
use memos_mcp::{Backend, Caller, Context, Credentials, Error, Options};
use rmcp::object;

use crate::Outcome;
use notes_server::ANA_TOKEN;

async fn never_publish(
    cx: Context,
    input: MemoUpdateMemoInput,
    next: Next<MemoUpdateMemoInput>,
) -> Result<Memo, Error> {
    if input.body.visibility == Some(Visibility::Public) {
        return Err(Error::refused("Only a person may publish a note."));
    }
    next.run(&cx, input).await
}

pub async fn run(backend: Backend) -> Outcome {
    let mut tools = memos_mcp::tools(backend, &Options::default())?;
    tools.wrap(never_publish);

    let caller = Caller::local(Credentials::bearer(ANA_TOKEN)?);
    tools
        .call(
            "memo_create_memo",
            object!({"memoId": "diary", "body": {"content": "Dear diary"}}),
            caller.clone(),
        )
        .await;
    let publish = object!({"names": ["diary"], "visibility": "PUBLIC"});
    let result = tools.call("update_memos", publish, caller).await.into_json()?;
    let failure = &result["failed"][0];
    println!("wrap: {failure}");
    assert_eq!(failure["error"], "Only a person may publish a note.");
    Ok(())
}
