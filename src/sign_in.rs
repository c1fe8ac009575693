//! What the sign-in page says about Memos.

use std::time::Duration;

use memos_mcp_serve::{RiskyWords, Server, SignInField};
use memos_mcp_tools::Context;
use tokio::time::timeout;

use crate::{Options, client};

/// The page is shown even while Memos is down.
const WAIT_FOR_MEMOS: Duration = Duration::from_secs(2);

const SHARING: RiskyWords = RiskyWords {
    verb: "share",
    doing: "sharing",
    meaning: "Sharing is showing anyone else something new. A delete that cannot be undone counts too.",
};

pub fn describe(server: Server) -> Server {
    let server = server.risky_words(SHARING);
    // Before 0.30 this opens the account's page, which has the tokens.
    let server = server.token_page("Memos", "/setting#access-token").api_address(home_page);
    server.sign_in_field(SignInField {
        name: client::HiddenTags::FIELD,
        label: "Tags to hide",
        help: "The assistant never sees memos with these tags or their children, nor their \
            comments and files. Put commas or spaces between them, such as: diary, health",
    })
}

/// Where people open Memos. The address that we use may be one that only this machine can reach.
async fn home_page(cx: Context) -> Option<String> {
    let options = Options::of(&cx);
    let own = async {
        let release = timeout(WAIT_FOR_MEMOS, client::release(&cx)).await.ok()?.ok()?;
        release.instance_url().map(str::to_owned)
    };
    let url = match &options.web_url {
        Some(url) => url.clone(),
        None => own.await.or(options.address.clone())?,
    };
    Some(url.trim_end_matches('/').to_owned())
}
