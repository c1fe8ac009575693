//! Signs in through rmcp's client, and creates a memo. It prints the URL to open, and reads the
//! URL that the browser returned to.

use std::{env, error::Error, io};

use rmcp::{
    ServiceExt,
    model::CallToolRequestParams,
    transport::{
        StreamableHttpClientTransport,
        auth::{AuthClient, AuthorizationRequest, OAuthState},
        streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use serde_json::json;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, url, memo_id, redirect] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("give the server's URL, a memo id and a redirect URL".into());
    };
    let mut state = OAuthState::new(url, None).await?;
    state.start_authorization(AuthorizationRequest::new(redirect)).await?;
    println!("{}", state.get_authorization_url().await?);
    state.handle_callback_url(io::read_to_string(io::stdin())?.trim()).await?;

    let manager = state.into_authorization_manager().ok_or("the sign-in did not finish")?;
    let transport = StreamableHttpClientTransport::with_client(
        AuthClient::new(reqwest::Client::new(), manager),
        StreamableHttpClientTransportConfig::with_uri(url.as_str()),
    );
    let memo = json!({"memoId": memo_id, "body": {"content": "Signed in"}});
    let call = CallToolRequestParams::new("memo_create_memo");
    let client = ().serve(transport).await?;
    client.call_tool(call.with_arguments(serde_json::from_value(memo)?)).await?;
    Ok(())
}
