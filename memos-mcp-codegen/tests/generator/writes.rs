//! What the generator tells the runtime about writes: whether to ask, the read, and the secrets.

use memos_mcp_codegen::{Checked, document::Document, report::Source};
use memos_mcp_tools::{Operation, endpoint::Endpoint};

use crate::harness::fixture;

include!("cases/writes.generated.rs");

fn read_of(endpoint: Endpoint) -> Option<(&'static str, Vec<(&'static str, &'static str)>)> {
    endpoint.read_with.map(|read| (read.tool, read.arguments.to_vec()))
}

#[test]
fn a_delete_asks_unless_the_curation_says_otherwise() {
    let asks = [
        DeleteUserInput::ENDPOINT,
        LockUserInput::ENDPOINT,
        UpdateUserInput::ENDPOINT,
        UnlockUserInput::ENDPOINT,
        GetLockInput::ENDPOINT,
    ];
    assert_eq!(asks.map(|endpoint| endpoint.confirm), [true, true, false, false, false]);
}

#[test]
fn a_write_is_paired_with_the_read_that_its_arguments_can_call() {
    let same_path = |id| Some(("get_user", vec![("id", id), ("realm", "realm")]));
    assert_eq!(read_of(DeleteUserInput::ENDPOINT), same_path("id"));
    assert_eq!(read_of(UpdateUserInput::ENDPOINT), same_path("who"));
    assert_eq!(read_of(LockUserInput::ENDPOINT), Some(("get_user", vec![("id", "user")])));
    assert_eq!(read_of(UnlockUserInput::ENDPOINT), None, "its GET needs `door`");
    assert_eq!(read_of(CreateUserInput::ENDPOINT), None, "its GET lists the others");
    assert_eq!(read_of(GetUserInput::ENDPOINT), None);
}

#[test]
fn secrets_are_named_as_a_caller_gives_them() {
    assert_eq!(
        CreateUserInput::ENDPOINT.secrets,
        ["body.pin", "body.salary", "body.keys.*.value", "body.keys.*.api_key", "body.boss"]
    );
    assert_eq!(UpdateUserInput::ENDPOINT.secrets[..2], ["code", "salary"]);
    assert!(DeleteUserInput::ENDPOINT.secrets.is_empty());
}

#[test]
fn all_marks_what_plainly_destroys() {
    let document = Document::load(fixture("cases/writes.yaml")).unwrap();
    let all = Checked::all(&document);
    let marked = all.listings().iter().filter(|it| it.inferred == ["confirm = true"]);
    assert_eq!(marked.map(|it| &it.tool).collect::<Vec<_>>(), ["purge_users"]);
}

#[test]
fn the_keys_are_checked() {
    let document = Document::load(fixture("cases/writes.yaml")).unwrap();
    for (operation, key, problem) in [
        ("lock_user", "read_with = 'get_usr'", "did you mean `get_user`?"),
        ("lock_user", "read_with = 'get_lock'", "nothing fills its `door`"),
        ("lock_user", "read_with = 'lock_user'", "it is not a read"),
        ("lock_user", "read_with = true", "expected a string"),
        ("list_users", "read_with = 'whoami'", "changes nothing"),
        ("list_users", "confirm = true", "only reads"),
        ("list_users", "[token]\ncheck = 'whoami'\nidentity = 'name'", "has no field `name`"),
        ("list_users", "[token]\ncheck = 'whoami'\nprefix = \"a\\n\"", "one line of ASCII"),
    ] {
        let tables = ["whoami", "get_user", "get_lock", operation]
            .map(|id| format!("[[tool]]\noperation = '{id}'\n"));
        let curation = Source::new("tools.toml", tables.concat() + key);
        let report = Checked::curated(&document, &curation).err().unwrap().to_string();
        assert!(report.contains(problem), "{key}: {report}");
    }
}

#[tokio::test]
async fn the_token_check_names_the_person_even_in_a_reply_that_differs_from_the_document() {
    use memos_mcp_tools::{Backend, Caller, TokenCheck};

    let api = tower::service_fn(async |_| {
        let body = r#"{"login": "ann", "age": {"years": 3}}"#;
        http::Response::builder().body(http_body_util::Full::<bytes::Bytes>::from(body))
    });
    let cx = tools(Backend::in_process(api)).context(Caller::default());
    let check = *cx.get::<TokenCheck>().unwrap();
    assert_eq!((check.prefix, check.help), (Some("Token "), Some("Copy it from your profile.")));
    assert_eq!(check.identify(cx).await.unwrap().as_deref(), Some("ann"));
}
