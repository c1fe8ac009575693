//! The `[token]` table.

use std::fs;

use memos_mcp_codegen::{Checked, document::Document, report::Source};

const API: &str = "
openapi: 3.0.3
info: {title: Test, version: '1'}
security: [{key: []}]
components: {securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}}
paths:
  /me:
    get: {operationId: me, responses: {'200': {description: ok}}}
    delete: {operationId: leave, responses: {'200': {description: ok}}}
  /version:
    get: {operationId: version, security: [], responses: {'200': {description: ok}}}
  /users/{id}:
    get:
      operationId: user
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses: {'200': {description: ok}}
";

#[test]
fn a_check_that_could_not_tell_a_wrong_token_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (api, curation) = (folder.path().join("api.yaml"), folder.path().join("tools.toml"));
    fs::write(&api, API).unwrap();
    let document = Document::load(api).unwrap();
    let tools =
        ["me", "leave", "version", "user"].map(|id| format!("[[tool]]\noperation = '{id}'\n"));
    for (table, problem) in [
        ("check = 'mee'", "no tool is called `mee`"),
        ("check = 'leave'", "changes something"),
        ("check = 'user'", "needs the argument `id`"),
        ("check = 'version'", "any text would pass"),
        ("check = 'me', page = 'settings'", "not an address"),
        ("page = '/settings'", "no `check`"),
    ] {
        fs::write(&curation, format!("token = {{ {table} }}\n{}", tools.concat())).unwrap();
        let report = Checked::curated(&document, &Source::read(&curation).unwrap()).err().unwrap();
        assert!(report.to_string().contains(problem), "{table}: {report}");
    }
}

#[tokio::test]
async fn a_generated_server_can_sign_people_in() {
    use memos_mcp_serve::{OAuthEndpoint, OAuthOptions, Server};
    use memos_mcp_tools::{Backend, Caller, TokenCheck};

    let refusing = tower::service_fn(async |_| {
        http::Response::builder().status(401).body(http_body_util::Empty::<bytes::Bytes>::new())
    });
    let tools = crate::shaping::tools(Backend::in_process(refusing));
    let cx = tools.context(Caller::default());
    let check = *cx.get::<TokenCheck>().unwrap();
    assert_eq!(check.page, Some("/settings/tokens"));
    assert_eq!(
        check.identify(cx).await.unwrap_err().status(),
        Some(http::StatusCode::UNAUTHORIZED)
    );
    let (server, key) = (Server::new("tracker", "1", tools), OAuthOptions::new("k".repeat(32)));
    assert!(OAuthEndpoint::new(server, Default::default(), key).is_ok());
}
