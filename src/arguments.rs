//! Reading a tool's arguments as they were meant, before they are checked.

use memos_mcp_tools::{Context, Error, Operation, ToolCall};
use serde_json::{Map, Value};

use crate::{api::MemoUpdateMemoInput, client};

/// The keys, at any depth, whose values name memos or files.
const NAMES: [&str; 9] =
    ["memo", "name", "names", "attachment", "related_memo", "from", "to", "like", "links_to"];

pub(crate) async fn prepare(cx: &Context, call: &mut ToolCall) -> Result<(), Error> {
    accept_either_word_for_a_memo(call);
    let is_update = call.tool().info().name == MemoUpdateMemoInput::INFO.name;
    let arguments = &mut call.arguments;
    // Some clients send an object or a list as JSON text.
    for key in ["body", "names", "from", "moves"] {
        if let Some(value) = arguments.get_mut(key)
            && let Some(Ok(parsed @ (Value::Object(_) | Value::Array(_)))) =
                value.as_str().map(serde_json::from_str)
        {
            *value = parsed;
        }
    }
    let mut names = Vec::new();
    for (key, value) in arguments.iter_mut() {
        collect_names(value, NAMES.contains(&key.as_str()), &mut names);
    }
    for name in names {
        if let Some(full_name) = client::name_at(cx, name).await? {
            *name = full_name;
        }
    }
    if is_update && let Some(ignored) = drop_padding(arguments) {
        cx.notice(ignored);
    }
    Ok(())
}

/// Some tools call their memo `memo`, and others `name`.
fn accept_either_word_for_a_memo(call: &mut ToolCall) {
    let (given, other) = match ["memo", "name"].map(|key| call.arguments.contains_key(key)) {
        [true, false] => ("memo", "name"),
        [false, true] => ("name", "memo"),
        _ => return,
    };
    let tool = call.tool();
    let takes = |key| tool.definition().input_schema.get("properties").and_then(|it| it.get(key));
    let name_is_a_file = tool.info().toolset == "attachments" && other == "name";
    if takes(given).is_none()
        && takes(other).is_some()
        && !name_is_a_file
        && let Some(memo) = call.arguments.remove(given)
    {
        call.arguments.insert(other.to_owned(), memo);
    }
}

fn collect_names<'a>(value: &'a mut Value, is_name: bool, names: &mut Vec<&'a mut String>) {
    match value {
        Value::String(name) if is_name => names.push(name),
        Value::Array(items) => {
            items.iter_mut().for_each(|item| collect_names(item, is_name, names))
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                collect_names(field, NAMES.contains(&key.as_str()), names);
            }
        }
        _ => {}
    }
}

/// Some models write null for every field that they do not use. So a null clears a field only if
/// it is the whole body, or the mask names it.
fn drop_padding(arguments: &mut Map<String, Value>) -> Option<String> {
    let mask = arguments.get("updateMask").and_then(Value::as_str).unwrap_or_default().to_owned();
    let body = arguments.get_mut("body")?.as_object_mut()?;
    let is_sole = body.keys().filter(|key| *key != "name").count() == 1;
    let mut ignored = Vec::new();
    body.retain(|key, value| {
        let is_meant = is_sole || mask.split(',').any(|path| path.trim() == key);
        let is_ignored = value.is_null() && !is_meant;
        if is_ignored {
            ignored.push(format!("`{key:.40}`"));
        }
        !is_ignored
    });
    (!ignored.is_empty()).then(|| {
        format!(
            "The null for {} was ignored. To clear `location` or `space`, send its null alone.",
            client::some_of(&ignored)
        )
    })
}
