//! The prompts. A prompt names only tools that its caller has.

use std::{cmp::Reverse, collections::BTreeMap};

use jiff::{SignedDuration, Timestamp};
use memos_mcp_serve::{BoxFuture, Prompts};
use memos_mcp_tools::{
    Context, Error, Tools,
    rmcp::model::{GetPromptResult, Prompt, PromptArgument, PromptMessage, Role},
};

use crate::{
    client,
    markdown::{passages::fold, tags},
};

const VISIBILITIES: [&str; 3] = ["PRIVATE", "PROTECTED", "PUBLIC"];
const MAX_DAYS: u16 = 3660;

pub(crate) struct MemoPrompts;

/// The tool that makes a memo in the `api` profile, and in the `notes` profile.
const CREATE: [&str; 2] = ["memo_create_memo", "create_memo"];

fn first_of<const N: usize>(tools: &Tools, names: [&'static str; N]) -> Option<&'static str> {
    names.into_iter().find(|name| tools.get(name).is_some())
}

/// `sentence`, if the tool that it names is on offer.
fn with_tool(tools: &Tools, name: &str, sentence: &'static str) -> &'static str {
    tools.get(name).map_or("", |_| sentence)
}

impl Prompts for MemoPrompts {
    fn list(&self, tools: &Tools) -> Vec<Prompt> {
        let argument = |name, description| PromptArgument::new(name).with_description(description);
        let prompt =
            |name, description, arguments| Prompt::new(name, Some(description), Some(arguments));
        let searches = tools.get("search_memos").is_some();
        let capture = vec![
            argument("content", "What to save.").with_required(true),
            argument("tags", "Comma-separated."),
            argument("visibility", "PRIVATE (the default), PROTECTED or PUBLIC."),
        ];
        let topic = argument("topic", "A few words, or a #tag.").with_required(true);
        let days = argument("days", "How far back to look. Default 1.");
        let scope = argument("scope", "`untagged` (the default) or `all`.");
        [
            first_of(tools, CREATE)
                .map(|_| prompt("capture", "Save a thought as a memo.", capture)),
            searches.then(|| {
                prompt("review", "Sum up what your memos say about a topic.", vec![topic])
            }),
            searches.then(|| {
                prompt("daily_digest", "Sum up your recent memos and open tasks.", vec![days])
            }),
            (searches && tools.get("update_memos").is_some()).then(|| {
                prompt(
                    "organize",
                    "Propose tags and links, and apply those that you approve.",
                    vec![scope],
                )
            }),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    fn get(
        &self,
        _: Context,
        tools: Tools,
        name: String,
        arguments: BTreeMap<String, String>,
    ) -> BoxFuture<'_, Result<GetPromptResult, Error>> {
        let argument = |name: &str, default| arguments.get(name).map_or(default, String::as_str);
        let text = match name.as_str() {
            "capture" => capture(
                &tools,
                argument("content", ""),
                argument("tags", ""),
                argument("visibility", "PRIVATE"),
            ),
            "review" => Ok(review(argument("topic", ""))),
            "daily_digest" => daily_digest(argument("days", "1")),
            "organize" => Ok(organize(&tools, argument("scope", "untagged"))),
            _ => Err(Error::arguments(format!("No prompt is called `{name}`."))),
        };
        let result =
            text.map(|text| GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]));
        Box::pin(std::future::ready(result))
    }

    fn complete(
        &self,
        cx: Context,
        prompt: String,
        argument: String,
        typed: String,
    ) -> BoxFuture<'_, Result<Vec<String>, Error>> {
        Box::pin(async move {
            let choices: &[&str] = match (prompt.as_str(), argument.as_str()) {
                ("capture", "tags") | ("review", "topic") => {
                    return complete_tags(&cx, &typed).await;
                }
                ("capture", "visibility") => &VISIBILITIES,
                ("daily_digest", "days") => &["1", "7", "30"],
                ("organize", "scope") => &["untagged", "all"],
                _ => &[],
            };
            let typed = fold(&typed);
            Ok(choices
                .iter()
                .filter(|choice| fold(choice).starts_with(&typed))
                .map(|&choice| choice.to_owned())
                .collect())
        })
    }
}

/// Completes the last of a list of tags, most used first.
async fn complete_tags(cx: &Context, typed: &str) -> Result<Vec<String>, Error> {
    let last = typed.rsplit([',', ' ', '#']).next().unwrap_or_default();
    let (kept, last) = (&typed[..typed.len() - last.len()], fold(last));
    let mut counts: Vec<_> = client::tag_counts(cx, None).await?.into_iter().collect();
    counts.retain(|(tag, _)| fold(tag).starts_with(&last));
    counts.sort_by_key(|&(_, count)| Reverse(count));
    Ok(counts.into_iter().map(|(tag, _)| [kept, &tag].concat()).collect())
}

fn capture(
    tools: &Tools,
    content: &str,
    tag_list: &str,
    visibility: &str,
) -> Result<String, Error> {
    let create = first_of(tools, CREATE).unwrap_or_default();
    let visibility =
        VISIBILITIES.into_iter().find(|known| known.eq_ignore_ascii_case(visibility.trim()));
    let visibility = visibility
        .ok_or_else(|| Error::arguments("`visibility` is PRIVATE, PROTECTED or PUBLIC."))?;
    let as_tag =
        |typed: &str| format!("#{}", typed.split_whitespace().collect::<Vec<_>>().join("-"));
    let tags: Vec<String> = tag_list
        .split([',', '#'])
        .map(tags::bare)
        .filter(|tag| !tag.is_empty())
        .map(as_tag)
        .collect();
    let tags = if tags.is_empty() { String::new() } else { format!("\n\n{}", tags.join(" ")) };
    Ok(format!(
        "Save everything below the line as a new memo, word for word, with {create} and the visibility \
         {visibility}. Then tell me its name.\n\n---\n{content}{tags}"
    ))
}

fn review(topic: &str) -> String {
    format!(
        "Review what my memos say about the topic below. Call search_memos with `detail` full, and with its \
         key words and their synonyms joined by OR, or with `tag` if it is one. Group what you find by theme, \
         say how my view changed over time and what is still open, and cite each memo as memo://memos/ID. If \
         there is nothing, say so.\n\nTopic: {topic}"
    )
}

fn daily_digest(days: &str) -> Result<String, Error> {
    let days = days.trim().parse::<u16>().ok().filter(|days| (1..=MAX_DAYS).contains(days));
    let days = days.ok_or_else(|| {
        Error::arguments(format!("`days` is a whole number from 1 to {MAX_DAYS}."))
    })?;
    let since = Timestamp::now()
        .checked_sub(SignedDuration::from_hours(24 * i64::from(days)))
        .unwrap_or_default();
    Ok(format!(
        "Write a digest of my last {days} day(s) of memos. Read them with search_memos: `detail` full, \
         `creator` me, `by` updated, `after` {since:.0}. Sum them up briefly under their tags, citing each as \
         memo://memos/ID. End with their open tasks. If there are no memos, say so."
    ))
}

fn organize(tools: &Tools, scope: &str) -> String {
    let is_untagged = scope.trim().eq_ignore_ascii_case("untagged");
    [
        "Help me organize my memos. Read the newest with search_memos: `detail` full, `creator` me",
        if is_untagged { r#", `has` ["no_tags"]."# } else { "." },
        with_tool(tools, "list_tags", " Call list_tags, and prefer the tags that I already use."),
        " Propose tags for each memo, and links between memos that belong together. Show me the plan, and \
         change nothing until I approve it. Then add tags with `add_tags` of update_memos.",
        with_tool(tools, "create_memo_relation", " Link memos with create_memo_relation."),
        with_tool(tools, "rename_tag", " Merge tags that mean the same with rename_tag."),
    ]
    .concat()
}
