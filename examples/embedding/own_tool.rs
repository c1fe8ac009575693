//! Adds a tool of your own that calls a task tool, and wraps that task tool.

use memos_mcp::runtime::{Hints, Next, ToolInfo};
use memos_mcp::tasks::{EditMemoInput, Edited};
use memos_mcp::{Backend, Caller, Context, Credentials, Error, Options};
use notes_server::ANA_TOKEN;
use rmcp::object;

use crate::Outcome;

const BUY: ToolInfo = ToolInfo::new("buy", "Put a thing on the shopping list.", Hints::ADD);

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Buy {
    /// What to buy.
    thing: String,
}

async fn buy(cx: Context, input: Buy) -> Result<Edited, Error> {
    let append = Some(format!("- [ ] {}", input.thing));
    cx.call(EditMemoInput { name: "shopping".into(), append, ..Default::default() }).await
}

async fn sign(
    cx: Context,
    mut input: EditMemoInput,
    next: Next<EditMemoInput>,
) -> Result<Edited, Error> {
    input.append = input.append.map(|text| text + " (by the assistant)");
    next.run(&cx, input).await
}

pub async fn run(backend: Backend) -> Outcome {
    let mut tools = memos_mcp::tools(backend, &Options::default())?;
    tools.add(BUY, buy)?.wrap(sign);

    let caller = Caller::local(Credentials::bearer(ANA_TOKEN)?);
    let list = object!({"memoId": "shopping", "body": {"content": "# Shopping"}});
    tools.call("memo_create_memo", list, caller.clone()).await.into_json()?;
    for (tool, arguments) in [
        ("buy", object!({"thing": "tea"})),
        ("edit_memo", object!({"name": "shopping", "append": "- [ ] tea"})),
    ] {
        let result = tools.call(tool, arguments, caller.clone()).await.into_json()?;
        println!("own tool: {result}");
        assert_eq!(result["lines"][0], "- [ ] tea (by the assistant)");
    }
    Ok(())
}
