//! Everyday jobs, each done in the fewest words that its tools allow, and checked through REST.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{
    clients::Tools,
    notebook::{JOURNAL_TITLE, OPEN_BOX},
};
use crate::instance::rest::Rest;

const TICKED_BOX: &str = "- [x] Return the parking permit";
const NEW_LINE: &str = "Walked to the lake before dark.";

/// Facts in a fixed order: a reading job's answer, or the memos that a writing job must change.
type Facts = Vec<String>;

#[derive(Clone, Copy, Debug)]
pub enum Job {
    Subject,
    OpenTasks,
    Tags,
    Tick,
    Append,
    Rename,
    Archive,
}

impl Job {
    pub const ALL: [Self; 7] = [
        Self::Subject,
        Self::OpenTasks,
        Self::Tags,
        Self::Tick,
        Self::Append,
        Self::Rename,
        Self::Archive,
    ];

    pub fn label(self, count: usize) -> String {
        match self {
            Self::Subject => format!("What did I write about one subject in March ({count} notes)"),
            Self::OpenTasks => format!("List my {count} open tasks"),
            Self::Tags => format!("My {count} tags, with counts"),
            Self::Tick => "Find and tick one box in an 8 kB note".to_owned(),
            Self::Append => "Append a line to today's journal".to_owned(),
            Self::Rename => format!("Rename a tag in {count} notes"),
            Self::Archive => format!("Archive the {count} old notes under a tag"),
        }
    }

    /// Worked out from the whole notebook as REST gives it, with no filter.
    pub async fn expected(self, user: &Rest) -> Facts {
        let memos = user.memos("").await;
        let with = |part: &'static str| {
            memos.iter().filter(move |memo| text(memo, "content").contains(part))
        };
        let after_edit = |part| {
            with(part).map(|memo| stored(memo, &self.rewrite(text(memo, "content")), "NORMAL"))
        };
        sorted(match self {
            Self::Subject => {
                let march = with("sourdough")
                    .filter(|memo| text(memo, "createTime").starts_with("2026-03"));
                lines(march, |line| line.contains("sourdough"))
            }
            Self::OpenTasks => lines(&memos, is_open_task),
            Self::Tags => tag_counts(&memos),
            Self::Tick => after_edit(OPEN_BOX).collect(),
            Self::Append => after_edit(JOURNAL_TITLE).collect(),
            Self::Rename => after_edit("#allotment").collect(),
            Self::Archive => with("#receipts")
                .filter(|memo| text(memo, "createTime") < "2026-08-20")
                .map(|memo| stored(memo, text(memo, "content"), "ARCHIVED"))
                .collect(),
        })
    }

    pub async fn check(self, expected: &Facts, answer: &Option<Facts>, user: &Rest) -> Result<()> {
        ensure!(!expected.is_empty(), "{self:?}: the notebook has nothing for this job");
        if let Some(answer) = answer {
            ensure!(
                sorted(answer.clone()) == *expected,
                "{self:?}: got {answer:?}, expected {expected:?}"
            );
            return Ok(());
        }
        let archived = user.memos("state=ARCHIVED").await;
        let expected_archived = if matches!(self, Self::Archive) { expected.len() } else { 0 };
        ensure!(
            archived.len() == expected_archived,
            "{self:?}: {} memos are archived",
            archived.len()
        );
        let memos = [user.memos("").await, archived].concat();
        let now: Facts = memos
            .iter()
            .map(|memo| stored(memo, text(memo, "content"), text(memo, "state")))
            .collect();
        let missing = expected.iter().find(|memo| !now.contains(memo));
        ensure!(missing.is_none(), "{self:?}: Memos does not hold {missing:?}");
        Ok(())
    }

    fn rewrite(self, content: &str) -> String {
        match self {
            Self::Tick => content.replace(OPEN_BOX, TICKED_BOX),
            Self::Append => content.replace("\n\n#journal", &format!("\n{NEW_LINE}\n\n#journal")),
            _ => content.replace("#allotment", "#plot"),
        }
    }

    /// One filtered listing in the largest page, then the smallest update of each memo.
    pub async fn with_built_in(self, tools: &mut Tools) -> Result<Option<Facts>> {
        let filter = match self {
            Self::Subject => concat!(
                r#"content.contains("sourdough") && created_ts >= timestamp("2026-03-01T00:00:00Z")"#,
                r#" && created_ts < timestamp("2026-04-01T00:00:00Z")"#
            ),
            Self::OpenTasks => "has_incomplete_tasks",
            Self::Tags => "size(tags) > 0",
            Self::Tick => r#"content.contains("parking permit")"#,
            Self::Append => r#"content.contains("Journal 2026-12-28")"#,
            Self::Rename => r#"tag in ["allotment"]"#,
            Self::Archive => {
                r#"tag in ["receipts"] && created_ts < timestamp("2026-08-20T00:00:00Z")"#
            }
        };
        let memos =
            tools.memos("memo_list_memos", json!({"filter": filter, "pageSize": 1000})).await?;
        match self {
            Self::Subject => return Ok(Some(lines(&memos, |line| line.contains("sourdough")))),
            Self::OpenTasks => return Ok(Some(lines(&memos, is_open_task))),
            Self::Tags => return Ok(Some(tag_counts(&memos))),
            _ => {}
        }
        for memo in &memos {
            let body = match self {
                Self::Archive => json!({"state": "ARCHIVED"}),
                _ => json!({"content": self.rewrite(text(memo, "content"))}),
            };
            let id = text(memo, "name").trim_start_matches("memos/");
            tools.call("memo_update_memo", json!({"memo": id, "body": body})).await?;
        }
        Ok(None)
    }

    /// With default page sizes, and only what a first call could know.
    pub async fn with_ours(self, tools: &mut Tools) -> Result<Option<Facts>> {
        let mut search = async |arguments| tools.memos("search_memos", arguments).await;
        let (tool, arguments) = match self {
            Self::Subject => {
                let found = search(
                    json!({"query": "sourdough", "after": "2026-03-01", "before": "2026-04-01"}),
                );
                return Ok(Some(found_lines(&found.await?)));
            }
            Self::OpenTasks => {
                return Ok(Some(found_lines(&search(json!({"open_tasks": true})).await?)));
            }
            Self::Tags => {
                let result = tools.call("list_tags", json!({})).await?;
                let tags = result["tags"].as_array().context("no tags")?.iter();
                return Ok(Some(
                    tags.map(|tag| format!("{} {}", text(tag, "tag"), tag["count"])).collect(),
                ));
            }
            Self::Tick => {
                let found = search(json!({"query": "parking permit"})).await?;
                let memo = found.first().context("the box was not found")?;
                let old = memo["lines"][0].as_str().context("no line")?;
                (
                    "edit_memo",
                    json!({"name": memo["name"], "edits": [{"old": old, "new": old.replace("[ ]", "[x]")}]}),
                )
            }
            Self::Append => {
                let found = search(json!({"query": JOURNAL_TITLE})).await?;
                (
                    "edit_memo",
                    json!({"name": found.first().context("no journal")?["name"], "append": NEW_LINE}),
                )
            }
            Self::Rename => ("rename_tag", json!({"from": "allotment", "to": "plot"})),
            Self::Archive => {
                let found = search(json!({"tag": "receipts", "before": "2026-08-20"})).await?;
                let names: Vec<&Value> = found.iter().map(|memo| &memo["name"]).collect();
                ("update_memos", json!({"names": names, "state": "ARCHIVED"}))
            }
        };
        tools.call(tool, arguments).await?;
        Ok(None)
    }
}

fn text<'a>(object: &'a Value, key: &str) -> &'a str {
    object[key].as_str().unwrap_or_default()
}

fn sorted(mut facts: Facts) -> Facts {
    facts.sort();
    facts
}

fn is_open_task(line: &str) -> bool {
    line.starts_with("- [ ] ")
}

fn stored(memo: &Value, content: &str, state: &str) -> String {
    format!("{} {state} {content}", text(memo, "name"))
}

fn lines<'a>(memos: impl IntoIterator<Item = &'a Value>, wanted: fn(&str) -> bool) -> Facts {
    let of = |memo: &'a Value| {
        let lines = text(memo, "content").lines().filter(move |line| wanted(line));
        lines.map(move |line| format!("{} {line}", text(memo, "name")))
    };
    memos.into_iter().flat_map(of).collect()
}

fn found_lines<'a>(memos: &'a [Value]) -> Facts {
    let of = |memo: &'a Value| {
        let lines = memo["lines"].as_array().into_iter().flatten().filter_map(Value::as_str);
        lines.map(move |line| format!("{} {line}", text(memo, "name")))
    };
    memos.iter().flat_map(of).collect()
}

fn tag_counts(memos: &[Value]) -> Facts {
    let mut counts = BTreeMap::new();
    for tag in
        memos.iter().filter_map(|memo| memo["tags"].as_array()).flatten().filter_map(Value::as_str)
    {
        *counts.entry(tag).or_insert(0) += 1;
    }
    counts.iter().map(|(tag, count)| format!("{tag} {count}")).collect()
}
