//! What the API returned reaches the caller, whatever its document says and however large it is.

#![allow(clippy::unwrap_used)]

use std::io::Write;

use memos_mcp_tools::{Context, ErrorKind, Next, Outcome};
use serde_json::{Value, json};

use crate::stand_in::{StandIn, block_on, json_reply, reply};

include!("cases/pots.generated.rs");

fn pot(body: &Value) -> Value {
    StandIn::giving(tools, json_reply(body)).result("get_pot", json!({"id": "a"}))
}

#[test]
fn a_value_of_the_wrong_type_is_converted_or_set_apart() {
    let result =
        pot(&json!({"name": 7, "size": "5", "weight": "007", "tags": [{}], "pin": "1234"}));
    assert_eq!((&result["name"], &result["size"]), (&json!("7"), &json!(5)));
    assert_eq!(result["unexpected"], json!({"weight": "007", "tags": [{}]}));
    let notice = result["notice"].as_str().unwrap();
    assert!(notice.contains("`size` has string for integer (converted)"), "{notice}");
    assert!(!result.to_string().contains("1234"));
}

#[test]
fn a_list_for_an_object_and_an_object_for_a_list_are_returned() {
    assert_eq!(pot(&json!([{"name": "a", "pin": "1"}]))["result"], json!([{"name": "a"}]));
    let api = StandIn::giving(tools, json_reply(&json!({"pots": [{"name": "a", "pin": "1"}]})));
    assert_eq!(api.result("list_pots", json!({}))["unexpected"], json!({"pots": [{"name": "a"}]}));
}

#[test]
fn an_odd_item_keeps_its_place() {
    let api = StandIn::giving(tools, json_reply(&json!([{"size": 1}, "gone", {"size": 3}])));
    let items = json!([{"size": 1}, {"unexpected": "gone"}, {"size": 3}]);
    assert_eq!(api.result("list_pots", json!({}))["result"], items);
}

#[test]
fn text_for_json_is_returned() {
    let api = StandIn::giving(tools, reply(200, &[], "All is well"));
    assert_eq!(api.result("get_pot", json!({"id": "a"}))["unexpected"], "All is well");
}

#[test]
fn a_typed_caller_gets_an_error_with_the_body_and_its_words_omit_what_is_omitted() {
    let api = StandIn::giving(tools, json_reply(&json!({"pin": "1234", "size": "5"})));
    let cx = api.tools.context(api.caller.clone());
    let error = block_on(get_pot(&cx, GetPotInput { id: "a".into() })).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Undecodable);
    assert_eq!(error.body(), Some(r#"{"pin":"1234","size":"5"}"#));
    let words = error.to_string();
    assert!(words.contains(r#"{"size":5}"#) && !words.contains("1234"), "{words}");

    let cut_off = StandIn::giving(tools, reply(200, &[], r#"{"pin": "1234", "si"#));
    assert!(!cut_off.error("get_pot", json!({"id": "a"})).contains("1234"));
}

#[test]
fn a_wrapper_passes_on_a_reply_that_differs_and_is_never_gone_around() {
    let odd = json!({"name": 7, "size": "5", "weight": "heavy", "pin": "1234"});
    let mut api = StandIn::giving(tools, json_reply(&odd));
    let patch = json!({"id": "a", "body": {"size": 1}});
    let unwrapped = api.result("patch_pot", patch.clone());
    api.tools.wrap(|cx: Context, input: PatchPotInput, next: Next<_>| async move {
        next.run(&cx, input).await
    });
    assert_eq!(api.result("patch_pot", patch), unwrapped);

    api.tools.wrap(|cx: Context, input: GetPotInput, next: Next<_>| async move {
        next.run(&cx, input).await.map(|pot: Pot| Pot { name: None, ..pot })
    });
    let result = api.result("get_pot", json!({"id": "a"}));
    assert_eq!((result.get("name"), &result["size"]), (None, &json!(5)));
}

#[test]
fn a_web_page_after_a_write_does_not_say_that_nothing_happened() {
    let api = StandIn::giving(tools, reply(200, &[], "<p>Saved</p>"));
    let error = api.error("patch_pot", json!({"id": "a", "body": {"size": 1}}));
    assert!(error.contains("check before trying it again"), "{error}");
}

#[test]
fn wide_numbers_are_in_the_output_schema_and_fit_it() {
    let api = StandIn::giving(tools, json_reply(&json!({"size": i64::MAX, "weight": u64::MAX})));
    let schema = json!(api.tools.get("get_pot").unwrap().definition().output_schema);
    assert_eq!(
        schema["properties"]["size"],
        json!({"anyOf": [{"type": "integer"}, {"type": "string"}]})
    );
    assert_eq!(api.result("get_pot", json!({"id": "a"}))["weight"], u64::MAX.to_string());
}

#[test]
fn declared_headers_and_the_location_reach_the_result() {
    let headers =
        [("location", "/pots/7"), ("x-version", "3"), ("set-cookie", "s=1"), ("x-other", "o")];
    let result = StandIn::giving(tools, reply(201, &headers, ""))
        .result("create_pot", json!({"body": {"name": "a"}}));
    assert_eq!(result, json!({"ok": true, "headers": {"location": "/pots/7", "x-version": "3"}}));
}

#[test]
fn only_a_declared_redirect_is_an_outcome_and_none_is_followed() {
    let address = "https://files.example/a.zip?signature=abc";
    let api = StandIn::giving(tools, reply(302, &[("location", address)], "<a>Found</a>"));
    assert_eq!(
        api.result("get_archive", json!({})),
        json!({"http_status": 302, "headers": {"location": address}})
    );
    assert_eq!(api.requests().len(), 1);
    assert!(api.error("get_pot", json!({"id": "a"})).contains("redirects are not followed"));
    let typed = block_on(get_archive(&api.tools.context(api.caller.clone()), GetArchiveInput {}));
    assert_eq!(typed.unwrap_err().location(), Some(address));
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn encodings_and_charsets_are_decoded() {
    let latin = b"{\"name\":\"caf\xe9\"}";
    // Each holds the bytes in one block that is not compressed.
    let zstd = [b"\x28\xb5\x2f\xfd\x20\x0f\x79\0\0", &latin[..]].concat();
    let brotli = [b"\x0b\x07\x80", &latin[..], b"\x03"].concat();
    let deflate = [b"\x78\x01\x01\x0f\0\xf0\xff", &latin[..], b"\x29\x1e\x05\x6f"].concat();
    for (encoding, body) in [
        ("gzip", gzip(latin)),
        ("deflate", deflate),
        ("zstd", zstd),
        ("br", brotli),
        ("identity", latin.into()),
    ] {
        let headers = [
            ("content-encoding", encoding),
            ("content-type", "application/json; charset=ISO-8859-1"),
        ];
        let api = StandIn::giving(tools, reply(200, &headers, body));
        assert_eq!(
            api.result("get_pot", json!({"id": "a"})),
            json!({"name": "café"}),
            "{encoding}"
        );
    }
    let api = StandIn::giving(
        tools,
        reply(200, &[("content-type", "text/plain; charset=shift_jis")], &b"\x92\x83"[..]),
    );
    assert_eq!(
        json!(api.outcome("get_file", json!({"name": "a"})).into_result().content)[0]["text"],
        "茶"
    );
    let api =
        StandIn::giving(tools, reply(404, &[("content-encoding", "gzip")], gzip(b"no such pot")));
    assert_eq!(api.error("get_pot", json!({"id": "a"})), "404 Not Found: no such pot");
}

#[test]
fn a_reply_is_held_to_its_limit_after_it_is_decompressed() {
    let mut api = StandIn::giving(
        tools,
        reply(200, &[("content-encoding", "gzip")], gzip(&vec![b' '; 2 << 20])),
    );
    api.tools
        .set_limits(memos_mcp_tools::Limits { max_reply_bytes: 1 << 20, ..Default::default() });
    assert!(api.error("get_pot", json!({"id": "a"})).contains("over the limit of 1 MiB"));
}

/// Joins the parts of a result as the manual says: lists and texts join up, and objects merge.
fn join(whole: &mut Value, part: Value) {
    match (whole, part) {
        (Value::String(whole), Value::String(part)) => whole.push_str(&part),
        (Value::Array(whole), Value::Array(part)) => whole.extend(part),
        (Value::Object(whole), Value::Object(part)) => {
            for (key, value) in
                part.into_iter().filter(|(key, _)| key != "notice" && key != "next_arguments")
            {
                join(whole.entry(key).or_insert(Value::Null), value);
            }
        }
        (whole, part) => {
            assert!(whole.is_null(), "{part} came twice");
            *whole = part;
        }
    }
}

fn joined(results: Vec<Value>, budget: usize) -> Value {
    let mut whole = json!({});
    for result in results {
        assert!(result.to_string().len() <= budget, "{} bytes", result.to_string().len());
        join(&mut whole, result);
    }
    whole
}

#[test]
fn any_large_object_is_read_to_its_end_within_the_budget() {
    let mut random = fastrand::Rng::with_seed(13);
    for _ in 0..30 {
        let text = |random: &mut fastrand::Rng, most| -> String {
            (0..random.usize(..most))
                .map(|_| random.choice(['a', '"', '\n', '\u{1}', '茶', '🫖']).unwrap())
                .collect()
        };
        let map: Value = (0..random.usize(..300)).map(|n| (format!("a/b~{n}"), json!(n))).collect();
        let body = json!({
            "name": text(&mut random, 6000),
            "size": 3,
            "tags": (0..random.usize(..200)).map(|_| text(&mut random, 40)).collect::<Value>(),
            "glaze": {"colour": text(&mut random, 3000), "coats": 2, "map": map},
        });
        let budget = random.usize(1500..9000);
        let results = StandIn::giving(tools, json_reply(&body))
            .with_budget(budget)
            .results("get_pot", json!({"id": "a"}));
        assert_eq!(results[0]["size"], 3);
        assert_eq!(joined(results, budget), body);
    }
}

#[test]
fn a_long_text_is_read_on_from_an_offset() {
    let text = "+ a line of a diff, 茶\n".repeat(5000);
    for media_type in ["text/x-diff", "application/octet-stream"] {
        let api = StandIn::giving(tools, reply(200, &[("content-type", media_type)], text.clone()));
        let whole = joined(api.results("get_file", json!({"name": "a"})), 25_000);
        assert_eq!(whole, json!({"text": text, "total_bytes": text.len()}));
    }
}

#[test]
fn a_write_is_cut_too_but_never_offered_again() {
    let api = StandIn::giving(tools, json_reply(&json!({"name": "n".repeat(50_000), "size": 1})));
    let result = api.result("patch_pot", json!({"id": "a", "body": {"size": 1}}));
    assert!(result.to_string().len() <= 25_000 && result["size"] == 1);
    assert!(
        result.get("next_arguments").is_none()
            && result["notice"].to_string().contains("do not repeat")
    );
}

#[test]
fn a_wrong_place_to_read_from_is_refused() {
    let api = StandIn::giving(tools, json_reply(&json!({"name": "a"})));
    for place in ["7", "/nothing", "/name/x", "/name/0/0", "?a"] {
        let outcome = api.outcome("get_pot", json!({"id": "a", "read_from": place}));
        assert!(
            matches!(&outcome, Outcome::Failure(error) if error.kind() == ErrorKind::Arguments),
            "{outcome:?}"
        );
    }
}

#[test]
fn the_apis_own_fields_keep_their_names() {
    let api = StandIn::giving(tools, json_reply(&json!({"notice": "theirs", "size": "1"})));
    let result = api.result("get_pot", json!({"id": "a"}));
    assert!(result["notice"] == "theirs" && result["_notice"].is_string(), "{result}");
}
