//! Reads a listing's pages within bounds, and keeps or counts the items that match.

use std::{
    collections::{BTreeMap, BTreeSet},
    pin::pin,
    time::Duration,
};

use futures_util::StreamExt;
use rmcp::model::JsonObject;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{condition::Condition, path::Path};
use crate::{
    Caller, Error, ErrorKind, NOTICE_KEY, Outcome, Tool, Tools, budget,
    error::excerpt,
    paging::{Bookmark, Cursor, READ_FROM},
    pointer,
    result::{free_key, selection},
};

const MAX_PAGES: usize = 200;
const MAX_READ_BYTES: usize = 64 << 20;
/// No page is begun after this. Clients give up on a call after about a minute.
const MAX_TIME: Duration = Duration::from_secs(25);
/// Room for a result's keys and its notice.
const ENVELOPE_BYTES: usize = 600;
const MIN_ROOM: usize = 256;

pub(super) struct Plan<'t> {
    pub tool: &'t Tool,
    /// A JSON pointer to the list in the tool's result.
    pub items: &'static str,
    pub conditions: Vec<Condition<'t>>,
    pub count_by: Option<Path<'t>>,
    pub fields: Vec<String>,
    pub all_pages: bool,
}

#[derive(Default)]
struct Answer {
    items: Vec<Value>,
    item_bytes: usize,
    /// By the JSON of each value.
    counts: BTreeMap<String, usize>,
    scanned: usize,
    matched: usize,
    total: Option<u64>,
    /// Why the walk ended early, and the arguments that go on from there.
    stop: Option<(String, Option<JsonObject>)>,
}

impl Plan<'_> {
    pub async fn run(
        self,
        tools: &Tools,
        arguments: JsonObject,
        caller: Caller,
    ) -> Result<Outcome, Error> {
        let cx = tools.context(caller.clone());
        let budget = cx.max_result_bytes().unwrap_or(usize::MAX);
        let room = budget.saturating_sub(ENVELOPE_BYTES + budget::size(&arguments)).max(MIN_ROOM);
        let mut cursor = to_cursor(arguments.clone())?;
        let mut skipped = self.first_unseen(&cursor.bookmark);
        let mut pages = pin!(tools.pages(self.tool.info().name, arguments, caller));
        let (mut answer, mut read_bytes) = (Answer::default(), 0);
        // The page that is under way when time runs out needs its share too.
        let end = Instant::now() + cx.time_left().map_or(MAX_TIME, |left| MAX_TIME.min(left / 2));
        let mut has_next = true;
        for count in 1.. {
            let page = match pages.next().await {
                None => break,
                Some(Ok(page)) => page,
                Some(Err(error)) if count == 1 || error.kind() == ErrorKind::Cancelled => {
                    return Err(error);
                }
                Some(Err(error)) => {
                    let why =
                        format!("the next page failed ({})", excerpt(&error.to_string(), 200));
                    answer.stop = Some((why, has_next.then(|| cursor.into_arguments())));
                    break;
                }
            };
            read_bytes += budget::size(&page.items);
            answer.total = page.total.or(answer.total);
            if let Some(index) =
                self.add(&mut answer, page.items, std::mem::take(&mut skipped), room)?
            {
                cursor.bookmark.position = format!("{}/{index}", self.items);
                let why =
                    "no more fits the size limit. `fields` and `count_by` give smaller results";
                answer.stop =
                    Some((why.to_owned(), self.tool.can_resume().then(|| cursor.into_arguments())));
                break;
            }
            has_next = page.next_arguments.is_some();
            let Some(next) = page.next_arguments else { continue };
            if let Some(why) = self.limit_reached(count, read_bytes, end) {
                answer.stop = Some((why, Some(next)));
                break;
            }
            cursor = to_cursor(next)?;
        }
        Ok(Outcome::json(&self.result(answer, room)))
    }

    /// The index of the item that a cut result stopped at.
    fn first_unseen(&self, bookmark: &Bookmark) -> usize {
        let below = bookmark.position.strip_prefix(self.items).and_then(|it| it.split('/').nth(1));
        below.and_then(|index| index.parse().ok()).unwrap_or(0)
    }

    fn limit_reached(&self, pages: usize, bytes: usize, end: Instant) -> Option<String> {
        if !self.all_pages {
            Some("it covers one page. `all_pages` reads them all".to_owned())
        } else if pages >= MAX_PAGES {
            Some(format!("a call reads at most {MAX_PAGES} pages. Larger pages go further"))
        } else if bytes >= MAX_READ_BYTES {
            Some(format!("a call reads at most {} MiB", MAX_READ_BYTES >> 20))
        } else if Instant::now() >= end {
            Some("the time for one call is up".to_owned())
        } else {
            None
        }
    }

    /// Adds a page's items, and returns the index of the first that there is no room for.
    fn add(
        &self,
        answer: &mut Answer,
        items: Vec<Value>,
        skipped: usize,
        room: usize,
    ) -> Result<Option<usize>, Error> {
        for (index, mut item) in items.into_iter().enumerate().skip(skipped) {
            if !self.conditions.iter().all(|condition| condition.holds(&item)) {
                answer.scanned += 1;
                continue;
            }
            if let Some(path) = &self.count_by {
                let keys: BTreeSet<_> =
                    path.values(&item).into_iter().map(Value::to_string).collect();
                let none = keys.is_empty().then(|| Value::Null.to_string());
                for key in keys.into_iter().chain(none) {
                    *answer.counts.entry(key).or_default() += 1;
                }
            } else {
                selection::keep(&mut item, &self.fields);
                answer.item_bytes += budget::size(&item) + ",".len();
                if answer.item_bytes > room && answer.items.is_empty() {
                    return Err(Error::arguments(
                        "One item is over the size limit. Name fewer `fields`, or leave out \
                         `all_pages` and `where` to read it in parts.",
                    ));
                }
                if answer.item_bytes > room {
                    return Ok(Some(index));
                }
                answer.items.push(item);
            }
            answer.scanned += 1;
            answer.matched += 1;
        }
        Ok(None)
    }

    fn result(&self, answer: Answer, room: usize) -> JsonObject {
        let mut result = JsonObject::new();
        let mut additions =
            vec![("matched", answer.matched.into()), ("scanned", answer.scanned.into())];
        let mut notices = Vec::new();
        if self.count_by.is_some() {
            let (groups, left_out) = largest_groups(answer.counts, room);
            additions.insert(0, ("groups", groups.into()));
            if left_out > 0 {
                notices.push(format!(
                    "The {left_out} smallest groups are left out to fit the size limit."
                ));
            }
        } else {
            pointer::set(&mut result, self.items, answer.items.into());
        }
        additions.extend(answer.total.map(|total| ("total", total.into())));
        if let Some((why, next)) = answer.stop {
            notices.push(format!("This answer is partial: {why}."));
            if let Some(next) = next {
                notices.push("For the rest, ask the same with `next_arguments`.".to_owned());
                additions.push(("next_arguments", next.into()));
            }
        }
        if !notices.is_empty() {
            additions.extend([("partial", true.into()), (NOTICE_KEY, notices.join(" ").into())]);
        }
        for (key, value) in additions {
            result.insert(free_key(self.tool.result_shape(), &result, key), value);
        }
        result
    }
}

fn to_cursor(mut arguments: JsonObject) -> Result<Cursor, Error> {
    let given = arguments.remove(READ_FROM);
    let bookmark = given.as_ref().and_then(Value::as_str).unwrap_or_default().parse()?;
    Ok(Cursor { arguments, bookmark })
}

/// As many groups as fit, largest first, and how many do not.
fn largest_groups(counts: BTreeMap<String, usize>, room: usize) -> (Vec<Value>, usize) {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let mut used = 0;
    let groups = counts.iter().map_while(|(key, count)| {
        let group = json!({"key": serde_json::from_str::<Value>(key).ok()?, "count": count});
        used += budget::size(&group) + ",".len();
        (used <= room).then_some(group)
    });
    let groups: Vec<_> = groups.collect();
    let left_out = counts.len() - groups.len();
    (groups, left_out)
}
