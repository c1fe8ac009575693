//! Reads a listing's pages within bounds, and keeps or counts the items that match.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use rmcp::model::JsonObject;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{condition::Condition, path::Path};
use crate::{
    Caller, Context, Cut, Delivered, Error, ErrorKind, Outcome, Tool, Tools, WayOn,
    call::{CallState, Delivery, View},
    endpoint::By,
    error::excerpt,
    pointer,
    results::{
        Draft, Remarks,
        paging::{Cursor, READ_FROM},
        selection::{self, Selection},
        size,
    },
    tools::pages::step_after,
};

const MAX_PAGES: usize = 200;
const MAX_READ_BYTES: usize = 64 << 20;
/// No page is begun after this. Clients give up on a call after about a minute.
const MAX_TIME: Duration = Duration::from_secs(25);
const GO_ON: &str = "For the rest, ask the same with `next_arguments`.";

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
    /// One for each item.
    origins: Vec<Origin>,
    /// Each page's typed output, if the answer has items of it.
    outputs: BTreeMap<usize, Delivery>,
    item_bytes: usize,
    /// By the JSON of each value.
    counts: BTreeMap<String, usize>,
    /// The paths that the document lacks and that some item has.
    found: BTreeSet<String>,
    scanned: usize,
    matched: usize,
    total: Option<u64>,
    remarks: Remarks,
    /// Why the walk ended early, and the arguments that go on from there.
    stop: Option<(String, Option<JsonObject>)>,
}

/// Where an item of the answer came from.
#[derive(Clone)]
struct Origin {
    page: Arc<PageCall>,
    index: usize,
    /// How many items were read before it.
    scanned: usize,
}

struct PageCall {
    number: usize,
    cursor: Cursor,
    cuts: Vec<Cut>,
}

impl Plan<'_> {
    pub async fn run(
        self,
        tools: &Tools,
        arguments: JsonObject,
        caller: Caller,
    ) -> Result<Outcome, Error> {
        let cx = tools.context(caller);
        let budget = Some(tools.limits().max_result_bytes).filter(|bytes| *bytes > 0);
        let budget = budget.unwrap_or(usize::MAX);
        let mut answer = self.read(tools, &cx, to_cursor(arguments)?, budget).await?;
        // A misspelt field would otherwise match nothing, in silence.
        for path in self.tested_paths().filter(|it| !answer.found.contains(&it.text)) {
            if let Some(problem) = path.unknown.as_ref().filter(|_| answer.scanned > 0) {
                let read = answer.scanned;
                return Err(Error::arguments(format!(
                    "In the document and in {read} items, {problem}"
                )));
            }
        }
        let (origins, outputs) = (answer.origins.clone(), std::mem::take(&mut answer.outputs));
        let selection = Selection { place: self.items, paths: self.fields.clone() };
        let (data, remarks) = self.result(answer);
        let draft = Draft::new(data, remarks, self.tool.api_shape());
        let (outcome, delivered) = draft.finish(selection.clone(), None, budget)?;

        let shown = delivered.lists.first().map_or(origins.len(), |(_, items)| items.len());
        let is_over = matches!(&outcome, Outcome::Json(text) if text.len() > budget);
        if is_over && self.count_by.is_none() && self.tool.may_split() && shown > 0 {
            return Err(Error::arguments(
                "One item is over the size limit. Name fewer `fields`, or leave out `all_pages` \
                 and `where` to read it in parts.",
            ));
        }
        for (number, delivery) in outputs {
            let of_page = origins.iter().take(shown).filter(|it| it.page.number == number);
            let lists = vec![(self.items.to_owned(), of_page.map(|it| it.index).collect())];
            let delivered = Delivered { selection: selection.clone(), lists, lost: Vec::new() };
            tools.report(&Delivery { delivered, ..delivery });
        }
        Ok(outcome)
    }

    /// Reads pages until the listing ends, a bound is reached, or there is more than fits.
    async fn read(
        &self,
        tools: &Tools,
        cx: &Context,
        mut cursor: Cursor,
        budget: usize,
    ) -> Result<Answer, Error> {
        let (mut answer, mut read_bytes) = (Answer::default(), 0);
        // The page that is under way when time runs out needs its share too.
        let end = Instant::now() + cx.time_left().map_or(MAX_TIME, |left| MAX_TIME.min(left / 2));
        for number in 1.. {
            let state = Arc::new(CallState::new(View { is_page: true, ..View::default() }));
            state.gathered().named = self.named_paths();
            let (items, next_page) = match tools.page(cx, &state, self.tool, cursor.clone()).await {
                Ok(page) => page,
                Err(error) if number == 1 || error.kind() == ErrorKind::Cancelled => {
                    return Err(error);
                }
                Err(error) => {
                    answer.stop = Some((failed(&error), Some(cursor.into_arguments())));
                    break;
                }
            };
            read_bytes += size(&items);
            answer.total = next_page.total.or(answer.total);
            let mut gathered = std::mem::take(&mut *state.gathered());
            answer.remarks.absorb(&mut gathered.remarks);
            let known = answer.items.len();
            self.add(&mut answer, items, PageCall { number, cursor, cuts: gathered.remarks.cuts });
            if let Some(delivery) = gathered.delivery.filter(|_| answer.items.len() > known) {
                answer.outputs.insert(number, delivery);
            }
            cursor = match step_after(next_page) {
                None => break,
                Some(Ok(next)) => next,
                Some(Err(error)) => {
                    answer.stop = Some((failed(&error), None));
                    break;
                }
            };
            let is_full = (answer.item_bytes > budget).then(|| "no more fits".to_owned());
            if let Some(why) = self.limit_reached(number, read_bytes, end).or(is_full) {
                answer.stop = Some((why, Some(cursor.into_arguments())));
                break;
            }
        }
        Ok(answer)
    }

    fn tested_paths(&self) -> impl Iterator<Item = &Path<'_>> {
        self.conditions.iter().map(|it| &it.path).chain(&self.count_by)
    }

    fn named_paths(&self) -> Vec<String> {
        self.tested_paths()
            .map(|path| path.text.clone())
            .chain(self.fields.iter().cloned())
            .collect()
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

    /// Adds a page's items, from the one that a cut result stopped at.
    fn add(&self, answer: &mut Answer, items: Vec<Value>, page: PageCall) {
        let below = page.cursor.bookmark.position.strip_prefix(self.items);
        let first = below.and_then(|it| it.split('/').nth(1)?.parse().ok()).unwrap_or(0);
        let page = Arc::new(page);
        for (index, item) in items.into_iter().enumerate().skip(first) {
            let scanned = answer.scanned;
            answer.scanned += 1;
            let found = self
                .tested_paths()
                .filter(|it| it.unknown.is_some() && !it.values(&item).is_empty());
            answer.found.extend(found.map(|path| path.text.clone()));
            if !self.conditions.iter().all(|condition| condition.holds(&item)) {
                continue;
            }
            answer.matched += 1;
            if let Some(path) = &self.count_by {
                let keys: BTreeSet<_> =
                    path.values(&item).into_iter().map(Value::to_string).collect();
                let none = keys.is_empty().then(|| Value::Null.to_string());
                for key in keys.into_iter().chain(none) {
                    *answer.counts.entry(key).or_default() += 1;
                }
            } else {
                let mut selected = item.clone();
                selection::keep(&mut selected, &self.fields);
                answer.item_bytes += size(&selected);
                answer.items.push(item);
                answer.origins.push(Origin { page: Arc::clone(&page), index, scanned });
            }
        }
    }

    fn result(&self, answer: Answer) -> (Value, Remarks) {
        let (mut data, mut remarks) = (JsonObject::new(), answer.remarks);
        let key = |key| self.tool.result_shape().free_key(&JsonObject::new(), key);
        let [matched, scanned, partial, next_arguments] =
            ["matched", "scanned", "partial", "next_arguments"].map(key);
        if self.count_by.is_some() {
            let groups = largest_first(answer.counts);
            let (all, partial) = (groups.len(), partial.clone());
            data.insert("groups".to_owned(), groups.into());
            remarks.cuts.push(Cut::resumed("/groups", None, move |shown, _| WayOn {
                keys: json!({ &partial: true }),
                advice: format!("The {} smallest groups are left out.", all - shown),
                shown: None,
            }));
        } else {
            pointer::set(&mut data, self.items, answer.items.into());
            let keys = [&matched, &scanned, &partial, &next_arguments].map(String::clone);
            remarks.cuts.push(self.cut_of_items(answer.origins, keys));
        }
        data.extend([(matched, answer.matched.into()), (scanned, answer.scanned.into())]);
        data.extend(answer.total.map(|total| (key("total"), total.into())));
        if let Some((why, next)) = answer.stop {
            remarks.add_notice(format!("This answer is partial: {why}."));
            data.insert(partial, true.into());
            if let Some(next) = next {
                remarks.add_notice(GO_ON.to_owned());
                data.insert(next_arguments, next.into());
            }
        }
        (data.into(), remarks)
    }

    /// The answer goes on from the page that an item came from, by that page's own way on.
    fn cut_of_items(&self, origins: Vec<Origin>, keys: [String; 4]) -> Cut {
        let (items, can_resume) = (self.items, self.tool.can_resume());
        let by = self.tool.paging().map(|paging| paging.by);
        Cut::resumed(items, None, move |shown, item| {
            let Some(Origin { page, index, scanned }) = origins.get(shown) else {
                return WayOn::default();
            };
            let mut cursor = page.cursor.clone();
            let own = page.cuts.iter().find_map(|cut| cut.way_on(items, *index, item));
            let next = match (own, by) {
                (Some(way), Some(By::Token { argument, next })) => {
                    way.keys.pointer(next).map(|token| {
                        pointer::set(&mut cursor.arguments, argument, token.clone());
                        cursor.into_arguments()
                    })
                }
                _ => can_resume.then(|| {
                    cursor.bookmark.position = format!("{items}/{index}");
                    cursor.into_arguments()
                }),
            };
            let go_on = if next.is_some() { " `next_arguments` goes on." } else { "" };
            let values: [Value; 4] = [shown.into(), (*scanned).into(), true.into(), next.into()];
            WayOn {
                keys: keys.iter().cloned().zip(values).collect(),
                advice: format!("`fields` and `count_by` give smaller results.{go_on}"),
                shown: None,
            }
        })
    }
}

fn failed(error: &Error) -> String {
    format!("the next page failed ({})", excerpt(&error.to_string(), 200))
}

fn to_cursor(mut arguments: JsonObject) -> Result<Cursor, Error> {
    let given = arguments.remove(READ_FROM);
    let bookmark = given.as_ref().and_then(Value::as_str).unwrap_or_default().parse()?;
    Ok(Cursor { arguments, bookmark })
}

fn largest_first(counts: BTreeMap<String, usize>) -> Vec<Value> {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let group = |(key, count): (String, usize)| {
        Some(json!({"key": serde_json::from_str::<Value>(&key).ok()?, "count": count}))
    };
    counts.into_iter().filter_map(group).collect()
}
