//! A listing ends where it ends, and one that may have more never looks complete.

#![allow(clippy::unwrap_used)]

use bytes::Bytes;
use futures_util::TryStreamExt;
use http::{Request, Response};
use serde_json::{Value, json};

use crate::stand_in::{StandIn, block_on, json_reply, numbers, reply};

include!("cases/endings.generated.rs");

const ITEMS: usize = 7;
const PAGE: usize = 3;

fn api(request: &Request<Bytes>) -> Response<Bytes> {
    let (path, query) = (request.uri().path(), numbers(request));
    let given = query.values().next().copied();
    let body: Value = serde_json::from_slice(request.body()).unwrap_or_default();
    let start = match path {
        "/scim" => given.unwrap_or(1).max(1) - 1,
        "/django" => (given.unwrap() - 1) * PAGE,
        "/runs/filter" => body["offset"].as_u64().unwrap_or(0) as usize,
        _ => given.unwrap_or(0),
    };
    let items: Vec<_> = (start..ITEMS).take(PAGE).map(|id| json!({"id": id})).collect();
    let next = (start + PAGE < ITEMS).then(|| (start + PAGE).to_string());
    json_reply(&match path {
        "/scim" => json!({"Resources": items, "totalResults": ITEMS}),
        "/s3" => json!({
            "Contents": items,
            "IsTruncated": next.is_some(),
            "ContinuationToken": given.map(|it| it.to_string()),
            "NextContinuationToken": next,
        }),
        "/iam" => json!({"Roles": items, "IsTruncated": next.is_some(), "Marker": next}),
        "/hubspot" => {
            json!({"results": items, "paging": next.map(|it| json!({"next": {"after": it}}))})
        }
        "/django" if items.is_empty() => return reply(404, &[], r#"{"detail": "Invalid page."}"#),
        _ => json!(items),
    })
}

#[test]
fn every_item_comes_once_and_the_last_result_is_no_warning() {
    for (tool, key) in [
        ("scim", "Resources"),
        ("objects", "Contents"),
        ("roles", "Roles"),
        ("contacts", "results"),
        ("tasks", "result"),
        ("read_runs", "result"),
    ] {
        let results = StandIn::new(tools, api).results(tool, json!({}));
        let items = results.iter().flat_map(|result| result[key].as_array().unwrap());
        let ids: Vec<_> = items.map(|item| item["id"].as_u64().unwrap() as usize).collect();
        assert_eq!(ids, Vec::from_iter(0..ITEMS), "{tool}");
        assert_eq!(results.last().unwrap().get("notice"), None, "{tool}");
    }
}

#[test]
fn a_404_ends_a_listing_only_after_one_of_its_pages() {
    let api = StandIn::new(tools, api);
    let cx = api.tools.context(api.caller.clone());
    let typed: Vec<_> = block_on(cx.items(TasksInput::default()).try_collect()).unwrap();
    assert_eq!(typed.len(), ITEMS);
    let answer = ask(&api, json!({"name": "tasks", "all_pages": true})).unwrap();
    assert_eq!((&answer["matched"], answer.get("partial")), (&json!(ITEMS), None));
    let beyond = json!({"name": "tasks", "arguments": {"page": 9}});
    assert!(ask(&api, beyond).unwrap_err().starts_with("404"));
}

fn ask(api: &StandIn, question: Value) -> Result<Value, String> {
    let search = memos_mcp_tools::ToolSearch::new(api.tools.clone());
    let question = serde_json::from_value(question).unwrap();
    let outcome =
        block_on(search.call("call_read_tool", question, api.caller.clone(), &|_| Ok(())));
    outcome.into_json().map_err(|error| error.to_string())
}

#[test]
fn a_page_with_signs_of_more_and_no_way_on_says_so() {
    let two = json!([{"id": 1}, {"id": 2}]);
    for (tool, arguments, page, has_more) in [
        ("limited", json!({"limit": 2}), two.clone(), true),
        ("limited", json!({"limit": 3}), two.clone(), false),
        ("limited", json!({}), json!(vec![json!({"id": 1}); 20]), true),
        ("keyed", json!({}), json!({"Items": two, "LastEvaluatedKey": {"id": 2}}), true),
        ("keyed", json!({}), json!({"Items": two}), false),
        ("roles", json!({}), json!({"Roles": two, "IsTruncated": true}), true),
        ("read_events", json!({}), json!({"events": two, "next_page": "/events/next?at=2"}), true),
    ] {
        let api = StandIn::giving(tools, json_reply(&page));
        let result = api.result(tool, arguments.clone());
        assert_eq!(result.get("notice").is_some(), has_more, "{tool}: {result}");
        let answer = ask(&api, json!({"name": tool, "arguments": arguments, "all_pages": true}));
        assert_eq!(answer.unwrap().get("partial").is_some(), has_more, "{tool}");
    }
}

#[test]
fn a_query_may_test_a_field_that_only_the_reply_has() {
    let api = StandIn::giving(tools, json_reply(&json!([{"id": 1}, {"id": 2, "done": true}])));
    let question =
        |field: &str| json!({"name": "limited", "where": {field: true}, "fields": ["id", field]});
    assert_eq!(ask(&api, question("done")).unwrap()["result"], json!([{"id": 2, "done": true}]));
    assert!(ask(&api, question("dnoe")).unwrap_err().contains("there is no field `dnoe`"));
}
