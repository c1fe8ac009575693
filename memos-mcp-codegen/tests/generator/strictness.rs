//! Requests that would do something else than was meant are not sent.

use serde_json::{Value, json};

use crate::{harness::call, results::tools};

#[test]
fn a_path_or_a_branch_may_hold_slashes() {
    assert!(
        call(tools, "get_file")
            .wire(json!({"name": "docs/a.md"}))
            .starts_with("GET /files/docs/a.md")
    );
    assert_eq!(
        call(tools, "delete_branch").wire(json!({"branch": "feat/x"})),
        "DELETE /branches/feat%2Fx"
    );
    for branch in ["..", "a/../b", "./a"] {
        call(tools, "delete_branch").refusal(json!({"branch": branch}));
    }
    assert!(call(tools, "get_pot").refusal(json!({"id": "a/b"})).contains(r#"`slashes = ["id"]`"#));
}

#[test]
fn no_value_chooses_another_operation() {
    for branch in ["main/protection", "feat/x/protection", "main/protection/"] {
        let refusal = call(tools, "delete_branch").refusal(json!({"branch": branch}));
        assert!(refusal.contains("DELETE /branches/{branch}/protection"), "{refusal}");
    }
    assert!(call(tools, "get_pot").refusal(json!({"id": "search"})).contains("GET /pots/search"));
    call(tools, "unprotect").wire(json!({"branch": "feat/x"}));
    call(tools, "delete_branch").wire(json!({"branch": "protection"}));
    call(tools, "patch_pot").wire(json!({"id": "search", "body": {}}));
}

/// The body that a patch sends, and the result's notice.
fn patched(body: Value) -> (String, Value) {
    let patch = call(tools, "patch_pot").answered(200, &json!({}));
    let arguments = json!({"id": "a", "body": body});
    let wire = patch.wire(arguments.clone());
    let sent = wire.strip_prefix("PATCH /pots/a\ncontent-type: application/merge-patch+json\n\n");
    (sent.unwrap_or(&wire).to_owned(), patch.result(arguments)["notice"].take())
}

#[test]
fn a_merge_patch_sends_a_null_that_is_alone_or_nullable() {
    for body in [
        json!({"name": null}),
        json!({"glaze": {"colour": null}}),
        json!({"size": 1, "note": null}),
    ] {
        assert_eq!(patched(body.clone()), (body.to_string(), Value::Null));
    }
}

#[test]
fn a_merge_patch_names_the_nulls_that_it_ignores() {
    let (sent, notice) = patched(json!({"size": 1, "name": null, "glaze": {"colour": null}}));
    assert_eq!(sent, r#"{"size":1}"#);
    assert!(
        notice.to_string().contains("ignored for `body.name`, `body.glaze.colour`."),
        "{notice}"
    );
}

#[test]
fn fields_that_fit_no_form_of_a_union_are_refused() {
    let plant = call(tools, "plant");
    plant.wire(json!({"body": {"kind": "sown", "seeds": 3, "parent": null}}));
    plant.wire(json!({"body": {"kind": "cut"}}));
    assert_eq!(
        plant.refusal(json!({"body": {"kind": "sown", "parent": "a"}})),
        "`body`: the form {kind=sown, seeds} needs `seeds` and has no `parent`."
    );
}

#[test]
fn a_body_is_required_if_its_fields_are() {
    let create = call(tools, "create_pot");
    assert_eq!(create.definition()["inputSchema"]["required"], json!(["body"]));
    assert_eq!(create.refusal(json!({})), "`body`: required; give an object.");
    assert_eq!(call(tools, "set_labels").wire(json!({})), "PUT /labels");
}

#[test]
fn nothing_is_claimed_of_the_world() {
    assert_eq!(call(tools, "get_pot").definition()["annotations"].get("openWorldHint"), None);
}
