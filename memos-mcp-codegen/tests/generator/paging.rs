//! Following `next_arguments` gives every item once, however the API pages.

#![allow(clippy::unwrap_used)]

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt};
use http::{HeaderMap, Request, Response};
use memos_mcp_codegen::{Checked, document::Document, report::Source};
use memos_mcp_tools::{Credentials, Page};
use serde_json::{Value, json};

use crate::{
    harness::fixture,
    stand_in::{StandIn, block_on, json_reply, numbers, reply},
};

include!("cases/paging.generated.rs");

const POTS: usize = 100;
/// The API's page size, whatever is asked for.
const CAP: usize = 30;
/// Each tool, and where its result has the items.
const LISTINGS: [(&str, &str); 7] = [
    ("by_page", "result"),
    ("by_counted_page", "content"),
    ("by_offset", "pots"),
    ("by_cursor", "data"),
    ("by_last_item", "data"),
    ("by_link", "result"),
    ("by_url", "results"),
];

fn pots(start: usize) -> Vec<Value> {
    (start..POTS).take(CAP).map(|id| json!({"id": id, "note": "é".repeat(id * 37 % 500)})).collect()
}

fn api(request: &Request<Bytes>) -> Response<Bytes> {
    let query = numbers(request);
    let start = match request.uri().path() {
        "/pages" | "/urls" => (query.get("page").unwrap_or(&1) - 1) * CAP,
        "/counted" => query.get("page").unwrap_or(&0) * CAP,
        "/after" => query.get("after").map_or(0, |id| id + 1),
        _ => {
            ["offset", "cursor", "from"].iter().find_map(|key| query.get(key)).copied().unwrap_or(0)
        }
    };
    let (items, next) = (pots(start), Some(start + CAP).filter(|next| *next < POTS));
    json_reply(&match request.uri().path() {
        "/counted" => json!({"content": items, "totalPages": POTS.div_ceil(CAP)}),
        "/offsets" => json!({"pots": items, "total": POTS}),
        "/cursors" => {
            json!({"data": items, "meta": {"next_cursor": next.map(|it| it.to_string())}})
        }
        "/after" => json!({"data": items, "has_more": next.is_some()}),
        "/urls" => {
            let url = next.map(|next| format!("https://api.example/urls?page={}", next / CAP + 1));
            json!({"results": items, "next": url})
        }
        "/links" | "/unpaged" => {
            let url =
                |from| format!("https://elsewhere.example/x?colour=red&from={from}&key=k3y-k3y");
            let link = next
                .map(|next| format!(r#"<{}>; rel="prev", <{}>; rel="next""#, url(0), url(next)));
            let headers: Vec<_> = link.iter().map(|link| ("link", &**link)).collect();
            return reply(200, &headers, json!(items).to_string());
        }
        _ => json!(items),
    })
}

fn ids(results: &[Value], key: &str) -> Vec<usize> {
    let items = results.iter().flat_map(|result| result[key].as_array().unwrap());
    items.map(|item| item["id"].as_u64().unwrap() as usize).collect()
}

fn all_ids() -> Vec<usize> {
    (0..POTS).collect()
}

#[test]
fn every_item_comes_once_within_any_budget() {
    for budget in [0, 1500, 5000, 25_000] {
        let api = StandIn::new(tools, api).with_budget(budget);
        for (tool, key) in LISTINGS {
            let results = api.results(tool, json!({}));
            assert_eq!(ids(&results, key), all_ids(), "{tool} within {budget}");
            let largest = results.iter().map(|result| result.to_string().len()).max().unwrap();
            assert!(budget == 0 || largest <= budget, "{tool}: {largest} bytes within {budget}");
        }
    }
}

#[test]
fn a_listing_that_says_where_it_ends_takes_one_request_a_page() {
    let api = StandIn::new(tools, api).with_budget(0);
    for (tool, _) in &LISTINGS[1..] {
        api.results(tool, json!({}));
        assert_eq!(api.requests().len(), POTS.div_ceil(CAP), "{tool}");
    }
}

#[test]
fn a_capped_page_size_is_not_the_end() {
    let api = StandIn::new(tools, api);
    assert_eq!(ids(&api.results("by_page", json!({"limit": 50})), "result"), all_ids());
    assert_eq!(ids(&api.results("by_offset", json!({"limit": 50})), "pots"), all_ids());
}

#[test]
fn pages_that_start_at_0_unannounced_lose_nothing_and_a_total_ends_them() {
    let api = StandIn::new(tools, |request| {
        let items = pots(numbers(request).get("page").unwrap_or(&0) * CAP);
        reply(200, &[("x-total-count", "100")], json!(items).to_string())
    });
    let results = api.with_budget(0).results("by_page", json!({}));
    assert_eq!(ids(&results, "result"), all_ids());
    assert_eq!((results.len(), &results[0]["total"]), (4, &json!(100)));
}

#[test]
fn the_first_page_is_named_where_its_number_is_known() {
    let api = StandIn::new(tools, api);
    api.result("by_counted_page", json!({}));
    assert_eq!(api.uris(), ["/counted?page=0"]);
}

#[test]
fn a_next_page_header_is_a_link() {
    let next = [("next-page", "http://api.example/links?from=30")];
    let api = StandIn::giving(tools, reply(200, &next, "[]"));
    assert_eq!(api.result("by_link", json!({}))["next_arguments"]["read_from"], "?from=30#");
}

#[test]
fn a_total_that_counts_only_its_page_ends_nothing() {
    let api = StandIn::new(tools, |request| {
        let items = pots(numbers(request).get("offset").copied().unwrap_or(0));
        json_reply(&json!({"total": items.len(), "pots": items}))
    });
    assert_eq!(ids(&api.results("by_offset", json!({})), "pots"), all_ids());
}

#[test]
fn a_page_number_may_be_a_field_of_a_parameter() {
    let api = StandIn::giving(tools, json_reply(&json!([{"id": 1}])));
    let mut result = api.result("by_nested_page", json!({"page": {"number": 2, "size": 1}}));
    assert_eq!(result["next_arguments"]["page"].take(), json!({"number": 3, "size": 1}));
}

#[test]
fn an_api_that_ignores_the_page_gives_nothing_twice() {
    let api = StandIn::giving(tools, json_reply(&json!([{"id": 0}, {"id": 1}])));
    assert_eq!(ids(&api.results("by_page", json!({})), "result"), [0, 1]);
}

#[test]
fn a_link_gives_only_its_query_and_never_a_credential() {
    let mut api = StandIn::new(tools, api).with_budget(0);
    let headers = HeaderMap::from_iter([("key".parse().unwrap(), "k3y-k3y".parse().unwrap())]);
    api.caller.credentials = Credentials::from_headers(&headers, api.tools.schemes());
    let first = api.result("by_link", json!({}));
    assert_eq!(first["next_arguments"], json!({"colour": "red", "read_from": "?from=30#"}));
    assert!(!first.to_string().contains("k3y-k3y"));

    api.result("by_link", json!({"read_from": "?from=30&key=mine&colour=blue#"}));
    api.result("unpaged", json!({"read_from": "?from=30#"}));
    assert_eq!(api.uris()[1..], ["/links?from=30&key=k3y-k3y", "/unpaged?key=k3y-k3y"]);
}

#[test]
fn a_link_that_cannot_be_followed_is_not_taken_for_the_end() {
    let api = StandIn::new(tools, api).with_budget(0);
    let notice = api.result("unpaged", json!({}))["notice"].to_string();
    assert!(notice.contains("`paging = { link = true }`"), "{notice}");
    let pages = api.tools.pages("unpaged", Default::default(), api.caller.clone());
    assert!(matches!(block_on(pages.collect::<Vec<_>>())[..], [Ok(_), Err(_)]));
}

#[test]
fn a_cut_page_hides_a_token_that_would_skip_its_rest() {
    let first = StandIn::new(tools, api).with_budget(5000).result("by_url", json!({}));
    assert_eq!(first.get("next"), None);
}

#[test]
fn an_item_over_the_budget_is_one_item_and_can_be_read_to_its_end() {
    let note = "a\"é".repeat(3000);
    let api =
        StandIn::giving(tools, json_reply(&json!([{"id": 0}, {"id": 1, "note": note}, {"id": 2}])));
    let results = api.with_budget(4000).results("unpaged", json!({}));
    assert_eq!(ids(&results, "result"), [0, 1, 2]);
    let parts = results.iter().filter_map(|result| {
        result.get("continued").unwrap_or(result)["result"][0]["note"].as_str()
    });
    assert_eq!(parts.collect::<String>(), note);
}

#[test]
fn a_program_gets_whole_pages_or_typed_items() {
    let api = StandIn::new(tools, api).with_budget(1500);
    for (tool, _) in LISTINGS {
        let pages = api.tools.pages(tool, Default::default(), api.caller.clone());
        let pages: Vec<Page> = block_on(pages.try_collect()).unwrap();
        let pages: Vec<_> = pages.iter().map(|page| json!({"items": page.items})).collect();
        assert_eq!(ids(&pages, "items"), all_ids(), "{tool}");
    }
    let cx = api.tools.context(api.caller.clone());
    let typed_ids =
        |pots: Vec<Pot>| pots.iter().map(|it| it.id.unwrap() as usize).collect::<Vec<_>>();
    assert_eq!(
        typed_ids(block_on(cx.items(ByPageInput::default()).try_collect()).unwrap()),
        all_ids()
    );
    assert_eq!(
        typed_ids(block_on(cx.items(ByLinkInput::default()).try_collect()).unwrap()),
        all_ids()
    );

    api.requests();
    block_on(cx.items(ByCursorInput::default()).take(CAP + 1).count());
    assert_eq!(api.uris(), ["/cursors", "/cursors?cursor=30"]);
}

#[test]
fn what_is_inferred_can_be_written_down_and_means_the_same() {
    for case in ["paging", "pots"] {
        let document = Document::load(fixture(&format!("cases/{case}.yaml"))).unwrap();
        let inferred = Checked::all(&document);
        let table = |it: &memos_mcp_codegen::Listing| {
            format!("[[tool]]\noperation = {:?}\n{}\n", it.operation, it.inferred.join("\n"))
        };
        let curation: String = inferred.listings().iter().map(table).collect();
        let line =
            if case == "pots" { r#"slashes = ["branch"]"# } else { r#"next = "meta.next_cursor""# };
        assert!(curation.contains(line), "{curation}");
        let stated = Checked::curated(&document, &Source::new("tools.toml", curation)).unwrap();
        let [inferred, stated] = [inferred, stated].map(|checked| checked.expand().unwrap());
        assert!(inferred.lines().skip(1).eq(stated.lines().skip(1)), "{case}");
    }
}
