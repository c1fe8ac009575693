//! A client is asked about a risky write, and its person declines and agrees.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Client, Scripts};
use crate::{instance::rest::Rest, tour::Step};

/// Publishes one memo through forms, and another through the tool `approve`.
pub async fn run(scripts: &Scripts, client: Client, target: &Value, ana: &Rest) -> Result<()> {
    ana.memo("form", "Form").await;
    let replies = [
        json!({"action": "decline"}),
        json!({"action": "accept", "content": {"approve": false}}),
        json!({"action": "accept", "content": {"approve": true}}),
    ];
    let forms = replies.map(|reply| json!({"about": "`Form`", "reply": reply}));
    let steps = [
        publish("form", "error: did not agree"),
        publish("form", "error: did not agree"),
        is_public("form", false),
        publish("form", "memos/form"),
        is_public("form", true),
    ];
    scripts.take(client, target, &steps, &forms).context("with forms")?;

    ana.memo("held", "Held").await;
    let steps = [
        publish("held", "error: call `approve`"),
        is_public("held", false),
        publish("held", "error: `Held`"),
        // The scripts take these arguments from the error before.
        Step::new("approve", Value::Null, "memos/held"),
        is_public("held", true),
    ];
    scripts.take(client, target, &steps, &[]).context("without forms").map(drop)
}

fn publish(id: &str, expected: &str) -> Step {
    Step::new("update_memos", json!({"names": [id], "visibility": "PUBLIC"}), expected)
}

fn is_public(id: &str, is_public: bool) -> Step {
    let visibility = if is_public { "PUBLIC" } else { "PRIVATE" };
    Step::new("memo_get_memo", json!({"memo": id}), visibility)
}
