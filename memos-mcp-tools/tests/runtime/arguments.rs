use serde_json::{Value, json};

use crate::library::{call, mirrored};

#[tokio::test]
async fn values_of_a_wrong_type_are_converted_to_their_declared_type() {
    let tools = mirrored();
    for (sent, read) in [
        (json!({"count": "5", "flag": "true"}), json!({"count": 5, "flag": true})),
        (json!({"count": 5.0}), json!({"count": 5})),
        (json!({"tree": r#"{"label": "7", "children": "[]"}"#}), json!({"tree": {"label": "7"}})),
        (json!({"either": r#"["a"]"#}), json!({"either": ["a"]})),
        (json!({"scores": {"a": "1.5"}}), json!({"scores": {"a": 1.5}})),
        (json!({"text": r#"{"a": 1}"#}), json!({"text": r#"{"a": 1}"#})),
        (json!({"text": "null"}), json!({"text": "null"})),
        (json!({"text": ""}), json!({"text": ""})),
        (json!({"text": null, "tree": null, "flag": "null"}), json!({})),
        (json!({"count": "", "colour": "", "when": "", "tree": "", "limit": ""}), json!({})),
        (json!({"limit": null}), json!({"limit": null})),
        (json!({"limit": "null"}), json!({"limit": null})),
        (json!({"large": "9007199254740993"}), json!({"large": "9007199254740993"})),
        (json!({"large": 9007199254740991_i64}), json!({"large": 9007199254740991_i64})),
    ] {
        assert_eq!(call(&tools, "echo", sent.clone()).await, Ok(read), "{sent}");
    }
}

#[tokio::test]
async fn an_error_names_the_path_and_what_was_expected() {
    let tools = mirrored();
    for (sent, error) in [
        (json!({"cuont": 1}), "`cuont`: unknown name. Did you mean `count`?"),
        (json!({"label": "x"}), "`label`: unknown here. Put it inside `tree`."),
        (json!({"text": 5.5}), "`text`: expected a string, got 5.5."),
        (json!({"text": "a", "flag": "yes"}), r#"`flag`: expected a boolean, got "yes"."#),
        (json!({"set": [1, "1"]}), "`set`: has 1 twice."),
        (json!({"count": 1.5}), "`count`: expected an integer, got 1.5."),
        (json!({"count": 101}), "`count`: expected at most 100, got 101."),
        (json!({"colour": "red"}), r#"`colour`: "red" is not allowed. Did you mean `RED`?"#),
        (json!({"slug": "A b"}), r#"`slug`: "A b" does not match ^[a-z]+$"#),
        (json!({"either": true}), "`either`: expected an array or an integer, got true."),
        (json!({"either": ["a", true]}), "`either[1]`: expected a string, got true."),
        (
            json!({"when": "2026-03-01"}),
            r#"`when`: expected a date-time such as 2026-03-01T09:30:00Z, got "2026-03-01"."#,
        ),
        (
            json!({"small": 1_i64 << 40}),
            "`small`: invalid value: integer `1099511627776`, expected i32.",
        ),
        (
            json!({"tree": {"label": "a", "children": [{"lable": "b"}]}}),
            "`tree.children[0].lable`: unknown name. Did you mean `label`?\n\
             `tree.children[0].label`: required; give a string.",
        ),
    ] {
        assert_eq!(call(&tools, "echo", sent).await, Err(error.to_owned()));
    }
}

#[tokio::test]
async fn deep_arguments_are_refused() {
    let leaf = json!({"label": "x"});
    let tree = (0..40).fold(leaf, |child, _| json!({"label": "x", "children": [child]}));
    let error = call(&mirrored(), "echo", json!({"tree": tree})).await.unwrap_err();
    assert!(error.contains("nested more than 64 levels"), "{error}");
}

#[tokio::test]
async fn an_id_stays_one_segment() {
    let tools = mirrored();
    for (id, uri) in
        [("a", "/books/a"), ("books/a", "/books/a"), ("a?b#c é", "/books/a%3Fb%23c%20%C3%A9")]
    {
        assert_eq!(call(&tools, "get_book", json!({"book": id})).await.unwrap()["uri"], uri);
    }
    for id in ["", ".", "..", "a/pages", "books/", "books/..", "films/a", "a%2Fpages", "a\\b", "/a"]
    {
        let error = call(&tools, "get_book", json!({"book": id})).await.unwrap_err();
        assert!(error.contains("is not an id"), "{id}: {error}");
    }
}

#[tokio::test]
async fn the_mask_comes_from_the_body_and_can_only_be_narrowed() {
    let tools = mirrored();
    let update = async |mask: Value, body: Value| {
        call(&tools, "update_book", json!({"book": "a", "mask": mask, "body": body})).await
    };
    assert_eq!(
        update(Value::Null, json!({"title": null, "shelfMark": null, "name": "a"})).await,
        Ok(json!({"uri": "/books/a?mask=shelf_mark", "body": {"name": "books/a"}}))
    );
    assert_eq!(
        update(" title ".into(), json!({"title": "x", "shelfMark": "y"})).await,
        Ok(
            json!({"uri": "/books/a?mask=title%2Cedit_time", "body": {"title": "x", "name": "books/a"}})
        )
    );
    for (mask, body, error) in [
        ("title,shelfMark", json!({"shelfMark": "y"}), "names `title`"),
        ("*", json!({"title": "x"}), "names `*`"),
        ("", json!({}), "no field to change"),
        ("", json!({"title": "x", "name": "books/b"}), "the call is for books/a"),
    ] {
        let refusal = update(mask.into(), body).await.unwrap_err();
        assert!(refusal.contains(error), "{refusal}");
    }
}

fn any_value(random: &mut fastrand::Rng, depth: usize) -> Value {
    const KEYS: [&str; 15] = [
        "text", "count", "small", "large", "flag", "colour", "when", "slug", "limit", "tree",
        "either", "scores", "label", "children", "é",
    ];
    const WORDS: [&str; 8] = ["", "null", "RED", "5", "1e400", "true", "[", "abc"];
    let few = 0..random.usize(..3);
    match if depth == 0 { 7 } else { random.usize(..if depth > 4 { 5 } else { 8 }) } {
        0 => Value::Null,
        1 => random.bool().into(),
        2 => (random.i64(..) >> random.u32(..64)).into(),
        3 => (random.f64() * 4.0).round().into(),
        4 => WORDS[random.usize(..WORDS.len())].into(),
        5 => any_value(random, depth + 1).to_string().into(),
        6 => few.map(|_| any_value(random, depth + 1)).collect(),
        _ => {
            few.map(|_| (KEYS[random.usize(..KEYS.len())], any_value(random, depth + 1))).collect()
        }
    }
}

#[tokio::test]
async fn what_was_read_once_reads_the_same_again() {
    let tools = mirrored();
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..5000 {
        let sent = any_value(&mut random, 0);
        match call(&tools, "echo", sent.clone()).await {
            Ok(read) => {
                accepted += usize::from(read != json!({}));
                assert_eq!(call(&tools, "echo", read.clone()).await, Ok(read), "{sent}");
            }
            Err(error) => assert!(error.starts_with('`'), "{sent}: {error}"),
        }
    }
    assert!(accepted > 100, "{accepted}");
}
