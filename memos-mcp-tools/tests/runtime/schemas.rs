use memos_mcp_tools::Hints;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::library::{call, info, mirrored};

fn listed(tools: &memos_mcp_tools::Tools, name: &str) -> Value {
    serde_json::to_value(tools.get(name).unwrap().definition()).unwrap()
}

#[test]
fn an_input_schema_has_one_type_a_node_and_no_reference() {
    let properties = &listed(&mirrored(), "echo")["inputSchema"]["properties"];
    assert_eq!(properties["text"], json!({"type": "string"}));
    assert_eq!(properties["large"], json!({"type": "integer"}));
    assert_eq!(properties["when"], json!({"type": "string", "description": "RFC 3339."}));
    assert_eq!(properties["slug"], json!({"type": "string", "description": "Matches ^[a-z]+$"}));
    assert_eq!(
        properties["limit"],
        json!({"type": "integer", "minimum": 0, "description": "May be null."})
    );
    assert_eq!(properties["colour"]["type"], "string");
    assert_eq!(properties["colour"]["enum"].as_array().unwrap().len(), 2);
    assert_eq!(
        properties["either"],
        json!({"anyOf": [{"type": "integer"}, {"type": "array", "items": {"type": "string"}}]})
    );
    let tree = &properties["tree"];
    assert_eq!(
        (&tree["required"], &tree["additionalProperties"]),
        (&json!(["label"]), &json!(false))
    );
    let cut = &tree["properties"]["children"]["items"];
    assert_eq!(cut["type"], "object");
    assert!(cut["description"].as_str().unwrap().starts_with("Nests as above"), "{cut}");
}

#[test]
fn an_unlisted_field_is_not_shown() {
    let body = &listed(&mirrored(), "update_book")["inputSchema"]["properties"]["body"];
    let mut names: Vec<_> = body["properties"].as_object().unwrap().keys().collect();
    names.sort();
    assert_eq!(names, ["shelfMark", "title"]);
}

#[test]
fn an_output_schema_promises_only_what_is_certain() {
    #[derive(Serialize, JsonSchema)]
    struct Row {
        always_written: Option<String>,
        count: u32,
    }
    let mut tools = mirrored();
    tools.add(info("rows", Hints::READ), async |_, _: Leaf| Ok(Vec::<Row>::new())).unwrap();
    let row = json!({"type": "object", "properties": {"count": {"type": "integer"}}});
    assert_eq!(
        listed(&tools, "rows")["outputSchema"],
        json!({"type": "object", "properties": {"result": {"type": "array", "items": row}}})
    );
    // A 64-bit integer can travel as a string.
    assert_eq!(
        listed(&tools, "get_book")["outputSchema"],
        json!({"type": "object", "properties": {"title": {"type": "string"}, "copies": {"anyOf": [{"type": "integer"}, {"type": "string"}]}}})
    );
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Leaf {
    number: i32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Fan<T> {
    first: Option<Box<T>>,
    second: Option<Box<T>>,
    third: Option<Box<T>>,
    fourth: Option<Box<T>>,
}

#[tokio::test]
async fn a_large_schema_is_cut_by_depth_and_still_takes_the_whole_value() {
    type Large = Fan<Fan<Fan<Fan<Fan<Fan<Leaf>>>>>>;
    let mut tools = mirrored();
    tools.add(info("large", Hints::READ), async |_, _: Large| Ok(())).unwrap();
    let bytes = tools.get("large").unwrap().input_schema_bytes();
    assert!((4_000..=16_000).contains(&bytes), "{bytes}");
    assert!(listed(&tools, "large").to_string().contains("Not spelled out here. Fields: f"));

    let nested = |leaf| (0..6).fold(leaf, |inner, _| json!({"first": inner}));
    assert_eq!(
        call(&tools, "large", nested(json!({"number": "1"}))).await,
        Ok(json!({"ok": true}))
    );
    let error = call(&tools, "large", nested(json!({"numbr": 1}))).await.unwrap_err();
    assert!(error.contains("Did you mean `number`?"), "{error}");
}

#[test]
fn a_large_schema_loses_its_examples_before_it_loses_a_level() {
    fn fields() -> Value {
        let words = format!("A hash. Example: \"{}\"", "0".repeat(70));
        (0..200)
            .map(|n| (format!("f{n}"), json!({"type": "string", "description": words})))
            .collect()
    }
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[schemars(extend("properties" = fields()))]
    struct Hashes {}
    #[derive(Serialize, Deserialize, JsonSchema)]
    struct Input {
        body: Hashes,
    }

    let mut tools = mirrored();
    tools.add(info("hashes", Hints::READ), async |_, _: Input| Ok(())).unwrap();
    let body = &listed(&tools, "hashes")["inputSchema"]["properties"]["body"];
    assert_eq!(body["properties"]["f0"]["description"], "A hash.");
}

#[test]
fn a_large_union_names_every_form_by_its_required_fields() {
    fn forms() -> Value {
        let form = |index| {
            let required = if index == 29 { vec!["id"] } else { Vec::new() };
            let own = [format!("a_long_optional_field_{index}")];
            json!({"tags": {"tag": [format!("t{index}")]}, "required": required, "own": own})
        };
        json!({"forms": (0..30).map(form).collect::<Value>()})
    }
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[schemars(extend("x-forms" = forms()))]
    struct Union {}

    let mut tools = mirrored();
    tools.add(info("union", Hints::READ), async |_, _: Fan<Union>| Ok(())).unwrap();
    let words = listed(&tools, "union")["inputSchema"]["properties"]["first"]["description"].take();
    let words = words.as_str().unwrap();
    assert!(words.contains("(only required fields are shown): {tag=t0} | {tag=t1} |"), "{words}");
    assert!(words.ends_with("| {tag=t29, id}"), "{words}");
}
