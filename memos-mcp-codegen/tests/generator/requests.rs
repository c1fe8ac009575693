//! Parameters and bodies, as bytes on the wire.

use memos_mcp_codegen::{Checked, report::Source};
use serde_json::json;

use crate::harness::{call, document, keys};

include!("cases/requests.generated.rs");

#[test]
fn query_lists_follow_their_style() {
    let list = ["a b", "c,d"];
    let arguments = json!({"repeated": list, "commas": list, "pipes": list, "spaces": ["e", "f"]});
    assert_eq!(
        call(tools, "query").wire(arguments),
        "GET /query?repeated=a%20b&repeated=c%2Cd&commas=a%20b,c%2Cd&pipes=a%20b%7Cc%2Cd&spaces=e%20f"
    );
}

#[test]
fn query_objects_follow_their_style() {
    let arguments =
        json!({"spread": {"x": 1, "y": 2}, "deep": {"a": {"b": "&"}}, "json": {"z": 3}});
    assert_eq!(
        call(tools, "query").wire(arguments),
        "GET /query?x=1&y=2&deep%5Ba%5D%5Bb%5D=%26&json=%7B%22z%22%3A3%7D"
    );
}

#[test]
fn headers_and_cookies_are_sent() {
    assert_eq!(
        call(tools, "query").wire(json!({"X_Tags": ["a", "b"], "theme": "x; y=z", "lang": "en"})),
        "GET /query\nx-tags: a,b\ncookie: theme=x%3B%20y%3Dz; lang=en"
    );
    let refusal = call(tools, "query").refusal(json!({"X_Tags": ["a\r\nb: c"]}));
    assert_eq!(refusal, "`X_Tags` goes in a header, so it must be one line of ASCII.");
    assert_eq!(call(tools, "query").refusal(json!({"X_Tags": ["é"]})), refusal);
}

#[test]
fn names_that_clients_refuse_are_mapped_back() {
    let query = call(tools, "query");
    let arguments = query.arguments();
    let is_fit = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    assert!(keys(&arguments).iter().all(is_fit), "{arguments}");
    assert!(arguments.get("Content_Type").is_none());
    assert_eq!(
        query.wire(json!({"StartTime_lt": "t", "page_size": 5, "filter": "f"})),
        "GET /query?StartTime%3C=t&page%5Bsize%5D=5&%24filter=f"
    );
}

#[test]
fn parameters_of_the_path_item_follow_their_style() {
    let arguments = json!({"simple": ["a", "b"], "label": ["c", "d"], "matrix": {"x": 1, "y": 2}});
    assert_eq!(call(tools, "styles").wire(arguments), "DELETE /styles/a,b/.c.d/;x=1;y=2");
    assert_eq!(call(tools, "pipes").wire(json!({"ids": ["a", "b"]})), "GET /pipes/a%7Cb");
}

#[test]
fn a_path_value_cannot_choose_another_endpoint() {
    let update = call(tools, "update");
    assert_eq!(update.wire(json!({"id": "a?b#c d%2F"})), "PATCH /books/a%3Fb%23c%20d%252F");
    for id in ["..", ".", "", "a/b"] {
        assert!(update.refusal(json!({"id": id})).contains("not one path segment"), "{id}");
    }
}

#[test]
fn a_value_spans_segments_where_its_pattern_does() {
    let undelete = call(tools, "undelete");
    assert_eq!(
        undelete.wire(json!({"name": "shelves/a b", "version": "1"})),
        "POST /v1/shelves/a%20b:undelete?beta=true&version=1"
    );
    assert!(undelete.refusal(json!({"name": "shelves/.."})).contains("segment"));
    assert!(undelete.refusal(json!({"name": "shelves/a/books/b"})).contains("does not match"));
}

#[test]
fn only_a_pattern_that_surely_has_a_slash_lets_a_value_span_segments() {
    let spans = |pattern: &str| {
        let parameter = json!({"name": "p", "in": "path", "schema": {"pattern": pattern}});
        let paths = json!({"/{p}": {"get": {"parameters": [parameter], "responses": {}}}});
        let document = document(&json!({"openapi": "3.0.3", "paths": paths}));
        Checked::all(&document).expand().unwrap().contains("{+p}")
    };
    for pattern in ["^a/[^/]+$", r"^a\/b$", r"^\[/", "^([^/]+/)*[^/]+$", "/^a/b$/"] {
        assert!(spans(pattern), "{pattern}");
    }
    let lookarounds = ["^((?!/).)*$", r"^(?!.*\/).+", "^(.(?<!/))+$"];
    let classes = ["^[^/]+$", r"^[^\]/]+$", "^[^]/]+$", "^[^[:space:]/]+$", r"^[^\/]+$", "/^a$/i"];
    for pattern in lookarounds.into_iter().chain(classes) {
        assert!(!spans(pattern), "{pattern}");
    }
}

#[test]
fn reserved_characters_stay_as_they_are_unless_they_could_end_the_value() {
    assert_eq!(
        call(tools, "query").wire(json!({"url": "a://b/c?d=e,f&#+%; "})),
        "GET /query?url=a://b/c?d=e,f%26%23%2B%25%3B%20"
    );
}

#[test]
fn a_required_value_with_a_default_may_be_left_out() {
    let undelete = call(tools, "undelete");
    assert_eq!(undelete.definition()["inputSchema"]["required"], json!(["name"]));
    assert_eq!(
        undelete.wire(json!({"name": "shelves/a"})),
        "POST /v1/shelves/a:undelete?beta=true&version=2024"
    );
}

#[test]
fn no_other_default_is_sent() {
    assert_eq!(call(tools, "query").wire(json!({})), "GET /query");
    let wire = call(tools, "update").wire(json!({"id": "1", "request_body": {}}));
    assert_eq!(wire, "PATCH /books/1\ncontent-type: application/merge-patch+json\n\n{}");
}

#[test]
fn one_name_in_several_places_keeps_each_value() {
    let arguments = json!({"id": "p", "id_query": 2, "body": "q", "request_body": {"id": 3}});
    assert_eq!(
        call(tools, "update").wire(arguments),
        "PATCH /books/p?id=2&body=q\ncontent-type: application/merge-patch+json\n\n{\"id\":3}"
    );
}

#[test]
fn null_is_sent_only_where_it_is_a_value() {
    let wire = call(tools, "update")
        .wire(json!({"id": "1", "request_body": {"note": null, "title": null}}));
    assert!(wire.ends_with("\n\n{\"note\":null}"), "{wire}");
}

#[test]
fn wide_integers_stay_exact() {
    for id in [json!(i64::MAX), json!(i64::MAX.to_string())] {
        let wire = call(tools, "update").wire(json!({"id": "1", "request_body": {"id": id}}));
        assert!(wire.ends_with("{\"id\":9223372036854775807}"), "{wire}");
    }
}

#[test]
fn a_list_is_a_body_even_on_delete_and_plain_json_is_preferred() {
    assert_eq!(
        call(tools, "delete_many").wire(json!({"body": ["a", "b"]})),
        "DELETE /books\ncontent-type: application/json\n\n[\"a\",\"b\"]"
    );
}

#[test]
fn an_object_without_properties_is_a_map() {
    let wire = call(tools, "label").wire(json!({"body": {"a": [1], "b": null}}));
    assert!(wire.ends_with("\n\n{\"a\":[1],\"b\":null}"), "{wire}");
}

#[test]
fn a_form_repeats_joins_and_brackets() {
    let card = json!({"codes": [1, 2], "owner": {"name": "Ö"}});
    let body = json!({"to": "+1 2", "media": ["a", "b"], "tags": ["c", "d"], "card": card});
    assert_eq!(
        call(tools, "form").wire(json!({"body": body})),
        "POST /form\ncontent-type: application/x-www-form-urlencoded\n\n\
         to=%2B1%202&media=a&media=b&tags=c,d&card%5Bcodes%5D%5B0%5D=1&card%5Bcodes%5D%5B1%5D=2\
         &card%5Bowner%5D%5Bname%5D=%C3%96"
    );
}

#[test]
fn multipart_has_a_part_for_each_field_and_file() {
    let pages = json!([{"filename": "a\".png", "base64": "aGk="}, {"text": "t", "media_type": "text/plain"}]);
    let body = json!({"title": "Emma", "sizes": {"w": 1}, "pages": pages, "sound": {"text": ""}});
    let wire = call(tools, "multipart").wire(json!({"body": body}));
    let boundary = wire.lines().find_map(|line| Some(line.split_once("boundary=")?.1)).unwrap();
    assert_eq!(
        wire.replace(boundary, "B").replace("Content-Disposition: form-data; ", ""),
        "POST /upload\ncontent-type: multipart/form-data; boundary=B\n\n\
         --B\r\nname=\"title\"\r\n\r\nEmma\r\n\
         --B\r\nname=\"sizes\"\r\nContent-Type: application/json\r\n\r\n{\"w\":1}\r\n\
         --B\r\nname=\"pages\"; filename=\"a%22.png\"\r\nContent-Type: image/png\r\n\r\nhi\r\n\
         --B\r\nname=\"pages\"; filename=\"pages\"\r\nContent-Type: text/plain\r\n\r\nt\r\n\
         --B\r\nname=\"sound\"; filename=\"sound\"\r\nContent-Type: application/octet-stream\r\n\r\n\r\n--B--\r\n"
    );
}

#[test]
fn text_and_bytes_go_as_they_are() {
    assert_eq!(
        call(tools, "text").wire(json!({"body": "a,\"b\"\n"})),
        "PATCH /upload\ncontent-type: text/csv\n\na,\"b\"\n"
    );
    assert_eq!(
        call(tools, "bytes").wire(json!({"body": {"base64": "JVBERg=="}})),
        "PUT /upload\ncontent-type: application/pdf\n\n%PDF"
    );
}

#[test]
fn the_server_url_has_its_variables_filled() {
    assert_eq!(SERVER_URL, Some("https://eu.example.com/v1"));
}

#[test]
fn tools_share_the_server_that_most_of_them_have() {
    let at = |url: &str| json!({"get": {"servers": [{"url": url}], "responses": {}}});
    let paths = json!({"/a": at("https://up.example"), "/b": at("https://api.example"), "/c": at("//api.example/")});
    let document = document(&json!({"openapi": "3.0.3", "paths": paths}));
    let all = Checked::all(&document);
    assert_eq!((all.tools(), all.server_url()), (2, Some("https://api.example")));
    assert_eq!(
        all.listings()[0].unsupported.as_deref(),
        Some(
            "it is served from `https://up.example/`, and the other tools from `https://api.example/`"
        )
    );
    let uploads = Source::new("tools.toml", "[[tool]]\noperation = 'GET /a'");
    assert_eq!(
        Checked::curated(&document, &uploads).unwrap().server_url(),
        Some("https://up.example")
    );
}
