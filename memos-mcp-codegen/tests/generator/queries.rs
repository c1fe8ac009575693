//! `all_pages`, `where`, `count_by` and `fields` on a listing.

#![allow(clippy::unwrap_used)]

use memos_mcp_codegen::{Checked, document::Document, report::Source};
use serde_json::{Value, json};

use crate::{
    harness::fixture,
    stand_in::{StandIn, json_reply, numbers, reply},
    tool_search::call,
};

include!("cases/tickets.generated.rs");

const PAGE: usize = 30;

/// Every second ticket is a bug, and every third is urgent.
fn ticket(number: usize) -> Value {
    let labels =
        [(2, "bug"), (3, "urgent")].into_iter().filter(|(every, _)| number.is_multiple_of(*every));
    let labels: Vec<_> = labels.map(|(id, name)| json!({"id": id, "name": name})).collect();
    let due = format!("2030-01-01T10:00:00{}", if number <= 2 { "+02:00" } else { "Z" });
    json!({"number": number, "title": format!("Ticket {number}"), "closed": number > 100, "due": due, "labels": labels})
}

pub fn tracker(tickets: usize) -> StandIn {
    failing_tracker(tickets, 0)
}

fn failing_tracker(tickets: usize, bad_page: usize) -> StandIn {
    StandIn::new(tools, move |request| {
        if !request.uri().path().ends_with("/tickets") {
            return json_reply(&ticket(6));
        }
        let page = numbers(request).get("page").copied().unwrap_or(1);
        let items: Value = (1..=tickets).skip((page - 1) * PAGE).take(PAGE).map(ticket).collect();
        let status = if page == bad_page { 500 } else { 200 };
        reply(status, &[("x-total-count", &tickets.to_string())], items.to_string())
    })
}

/// The answer through `call_read_tool`, which must also be that of the direct tool.
fn ask(api: &StandIn, arguments: &Value, query: &Value) -> Result<Value, String> {
    let (mut direct, mut through) = (query.clone(), query.clone());
    direct.as_object_mut().unwrap().extend(arguments.as_object().unwrap().clone());
    (through["name"], through["arguments"]) = ("list_tickets".into(), arguments.clone());
    let answer = call(api, "call_read_tool", through).map_err(|error| error.to_string());
    match &answer {
        Ok(answer) => assert_eq!(*answer, api.result("list_tickets", direct)),
        Err(error) => assert_eq!(*error, api.error("list_tickets", direct)),
    }
    answer
}

fn first(api: &StandIn, query: &Value) -> Result<Value, String> {
    ask(api, &json!({"project_id": 1}), query)
}

/// The numbers of the tickets in all the answers that `next_arguments` leads to.
fn numbers_to_the_end(api: &StandIn, query: &Value) -> Vec<u64> {
    let next = |last: &Value| Some(ask(api, last.get("next_arguments")?, query).unwrap());
    let answers = std::iter::successors(first(api, query).ok(), next).take(500);
    let items = answers.flat_map(|answer| answer["result"].as_array().unwrap().clone());
    items.map(|item| item["number"].as_u64().unwrap()).collect()
}

#[test]
fn a_count_over_all_pages_is_one_small_answer() {
    let api = tracker(120);
    let groups = json!([{"key": "bug", "count": 60}, {"key": "urgent", "count": 40}, {"key": null, "count": 40}]);
    assert_eq!(
        first(&api, &json!({"all_pages": true, "count_by": "labels.name"})),
        Ok(json!({"groups": groups, "matched": 120, "scanned": 120, "total": 120}))
    );
    assert_eq!(api.requests().len(), 2 * 4);
}

#[test]
fn each_test_of_where_keeps_the_right_items() {
    let cases = [
        (json!({"labels.name": "urgent"}), 40),
        (json!({"labels.name": "bug", "closed": "true"}), 10),
        (json!({"labels.name": ["bug", "urgent"]}), 80),
        (json!({"labels.name": {"not": "bug"}}), 60),
        (json!({"labels": null}), 40),
        (json!({"labels": {"not": null}}), 80),
        (json!({"number": {"gt": "9", "lte": 20}}), 11),
        (json!({"title": {"contains": "TICKET 11"}}), 11),
        (json!({"due": {"lt": "2030-01-01T09:00:00Z"}}), 2),
        (json!({"title": "ticket 1"}), 0),
    ];
    for (conditions, count) in cases {
        let query = json!({"all_pages": true, "where": conditions, "fields": ["number"]});
        let answer = first(&tracker(120), &query).unwrap();
        assert_eq!(answer["result"].as_array().unwrap().len(), count, "{conditions}");
        assert_eq!((&answer["matched"], answer.get("partial")), (&json!(count), None));
    }
}

#[test]
fn a_wrong_query_is_refused_before_any_request() {
    let api = tracker(120);
    let cases = [
        (json!({"count_by": "labels"}), "holds objects, so go on to a field, as in `labels.name`"),
        (json!({"where": {"labels": "bug"}}), "holds objects"),
        (json!({"where": {"title.text": "a"}}), "`title` has no fields"),
        (json!({"where": {"number": "many"}}), "`where`: `number`: expected a number"),
        (json!({"where": {"number": {"$gt": 1}}}), "Did you mean `gt`?"),
        (json!({"where": {"number": {}}}), "needs a value"),
        (json!({"fields": ["titel"]}), "Did you mean `title`?"),
        (json!({"fields": ["titel"], "all_pages": true}), "Did you mean `title`?"),
    ];
    for (query, expected) in cases {
        let error = first(&api, &query).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
    let single = json!({"name": "get_ticket", "arguments": {"project_id": 1, "index": 6}, "all_pages": true});
    assert!(
        call(&api, "call_read_tool", single).unwrap_err().to_string().contains("not return a list")
    );
    assert!(api.requests().is_empty());

    // Only the items can tell a slip from a field that the document lacks.
    let error = first(&api, &json!({"count_by": "label.name"})).unwrap_err();
    assert!(error.ends_with("there is no field `label`. Did you mean `labels`?"), "{error}");
}

#[test]
fn fields_select_from_one_object_too() {
    let arguments = json!({"project_id": 1, "index": 6});
    let selected = json!({"name": "get_ticket", "arguments": arguments, "fields": ["labels.id"]});
    assert_eq!(
        call(&tracker(0), "call_read_tool", selected),
        Ok(json!({"labels": [{"id": 2}, {"id": 3}]}))
    );
}

#[test]
fn a_partial_answer_says_so_and_goes_on_at_the_next_item() {
    for budget in [1200, 2500, 7000] {
        let api = tracker(120).with_budget(budget);
        for query in [
            json!({"all_pages": true}),
            json!({"fields": ["number", "title"]}),
            json!({"where": {"id": null}}),
        ] {
            assert!(first(&api, &query).unwrap().to_string().len() <= budget);
            assert_eq!(
                numbers_to_the_end(&api, &query),
                Vec::from_iter(1..=120),
                "{budget} {query}"
            );
        }
    }
    let one_page = first(&tracker(120), &json!({"count_by": "closed"})).unwrap();
    assert_eq!((&one_page["partial"], &one_page["scanned"]), (&json!(true), &json!(PAGE)));
}

#[test]
fn a_walk_ends_at_its_limit_or_at_a_failure_with_what_it_has() {
    let query = json!({"all_pages": true, "count_by": "closed"});
    for (api, pages, why) in
        [(tracker(9000), 200, "at most 200 pages"), (failing_tracker(120, 3), 2, "500")]
    {
        let answer = first(&api, &query).unwrap();
        assert!(answer["notice"].as_str().unwrap().contains(why), "{answer}");
        assert_eq!(answer["scanned"], pages * PAGE);
        assert_eq!(answer["next_arguments"]["page"], pages + 1);
    }
    assert!(first(&failing_tracker(120, 1), &query).unwrap_err().starts_with("500"));
}

#[test]
fn only_a_listing_can_be_curated_for_queries() {
    let document = Document::load(fixture("cases/tickets.yaml")).unwrap();
    for (table, expected) in [
        ("operation = 'editTicket'", "is not a read that gives a list"),
        (
            "operation = 'searchProjects'\nrename = { q = 'where' }",
            "already has an argument `where`",
        ),
    ] {
        let curation = Source::new("tools.toml", format!("[[tool]]\n{table}\nqueries = true"));
        let report = Checked::curated(&document, &curation).err().unwrap().to_string();
        assert!(report.contains(expected), "{report}");
    }
}
