//! `move_text`: a section or some lines go to another memo, with their files and footnotes.
//!
//! The text is written at its new place first, and skipped if it is there, so a repeat finishes it.

use std::ops::Range;

use memos_mcp_tools::{Context, Error, Hints, ToolInfo, support::is_unset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    carry::{self, would_become_code},
    draft::section,
    given,
    plan::{Write, check_all},
};
use crate::{
    api::{Memo, State, Visibility},
    client::{self, memo_name, quote},
    guards::{self, Audience},
    markdown::{self, Document, excerpt, tag_edits, tags, whole_lines},
};

pub(super) const INFO: ToolInfo = ToolInfo {
    name: "move_text",
    title: "Move Text",
    description: "Move a section or lines to another memo, with their files and footnotes. Without \
        `to`, makes a new memo and leaves a link.",
    toolset: "memos",
    hints: Hints::CHANGE,
};

const MAX_MOVES: usize = 50;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    pub moves: Vec<Move>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Move {
    pub from: String,
    /// A heading. Subsections go too.
    pub section: Option<String>,
    /// Exact whole lines. Nested items go too.
    pub lines: Option<Vec<String>>,
    pub to: Option<String>,
    /// A heading in `to`.
    pub under: Option<String>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Output {
    pub moved: Vec<Moved>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Moved {
    pub to: String,
    pub lines: usize,
    #[serde(skip_serializing_if = "is_unset")]
    pub files: usize,
}

#[derive(Default)]
struct Plan {
    writes: Vec<Write>,
    moved: Vec<Moved>,
    notices: Vec<String>,
}

pub(super) async fn move_text(cx: Context, input: Input) -> Result<Output, Error> {
    let moves = tidied(input.moves)?;
    let mut names: Vec<String> =
        moves.iter().flat_map(|it| it.to.iter().chain([&it.from])).cloned().collect();
    names.sort();
    names.dedup();
    client::me(&cx).await?;
    let cx = guards::lock_memos(&cx, &names).await?;
    let plan = Plan::new(&cx, &moves, &names).await.map_err(carry::nothing_changed)?;
    for write in &plan.writes {
        write.carry_out(&cx).await.map_err(carry::unfinished)?;
    }
    Ok(Output { moved: plan.moved, notice: given(Some(plan.notices.join(" "))) })
}

/// The moves with full names, and without the blanks that models give for unused arguments.
fn tidied(mut moves: Vec<Move>) -> Result<Vec<Move>, Error> {
    if moves.is_empty() || moves.len() > MAX_MOVES {
        return Err(Error::arguments(format!("`moves` has 1 to {MAX_MOVES} entries.")));
    }
    for one in &mut moves {
        one.from = memo_name(&one.from)?;
        one.to = given(one.to.take()).as_deref().map(memo_name).transpose()?;
        (one.section, one.under) = (given(one.section.take()), given(one.under.take()));
        one.lines.iter_mut().for_each(|lines| lines.retain(|line| !line.trim().is_empty()));
        one.lines.take_if(|lines| lines.is_empty());
        if one.section.is_none() && one.lines.is_none() {
            return Err(Error::arguments("Each move needs `section` or `lines`."));
        }
        if one.under.is_some() && one.to.is_none() {
            return Err(Error::arguments("`under` is a heading in `to`, so give `to` too."));
        }
    }
    // No order of writes would put each text in its new place before it leaves the old one.
    let receives =
        |name: &str| moves.iter().any(|it| it.from != name && it.to.as_deref() == Some(name));
    if let Some(both) = moves.iter().find(|it| it.leaves_its_memo() && receives(&it.from)) {
        return Err(Error::arguments(format!(
            "{} both gives and gets text. Use two calls.",
            both.from
        )));
    }
    Ok(moves)
}

impl Move {
    fn leaves_its_memo(&self) -> bool {
        self.to.as_ref() != Some(&self.from)
    }

    /// The whole lines that it names, in order. The error names the argument at fault.
    fn ranges(&self, text: &str) -> Result<Vec<Range<usize>>, String> {
        let mut within = 0..text.len();
        if let Some(heading) = &self.section {
            within = section(text, heading).map_err(|problem| format!("`section` {problem}"))?;
        }
        let Some(lines) = &self.lines else {
            // The tags that close a note are the whole note's.
            let end = within.end.min(tag_edits::closing_tags(text).max(within.start));
            return Ok(vec![whole_lines(
                text,
                within.start..text[..end].trim_end().len().max(within.start),
            )]);
        };
        let document = Document::parse(text);
        let mut ranges = Vec::new();
        for wanted in lines {
            let found = document.lines(within.clone(), wanted);
            ranges.push(found.map_err(|problem| format!("`lines`: {} {problem}", quote(wanted)))?);
        }
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let is_joined = next.start <= kept.end || text[kept.end..next.start].trim().is_empty();
            if is_joined {
                kept.end = kept.end.max(next.end);
            }
            is_joined
        });
        let splits = |code: &Range<usize>, at: usize| {
            code.start < at && at < text[..code.end].trim_end().len()
        };
        let splits_code = |at: usize| document.code.iter().any(|code| splits(code, at));
        if ranges.iter().any(|range| splits_code(range.start) || splits_code(range.end)) {
            return Err("`lines` has only part of a code block. Give all of it".to_owned());
        }
        Ok(ranges)
    }
}

impl Plan {
    async fn new(cx: &Context, moves: &[Move], names: &[String]) -> Result<Self, Error> {
        let mut plan = Self::default();
        for name in names {
            plan.writes.push(Write::of(carry::read(cx, name).await?));
        }
        for (number, one) in moves.iter().enumerate() {
            let at_fault = |error: Error| error.advise(format!("That is `moves[{number}]`."));
            plan.add(cx, one).await.map_err(at_fault)?;
        }
        check_all(cx, &plan.writes).await?;
        let gives = |name: &str| moves.iter().any(|it| it.from == name && it.leaves_its_memo());
        plan.writes.sort_by_key(|write| gives(&write.after.name));
        Ok(plan)
    }

    fn position(&self, name: &str) -> Result<usize, Error> {
        let found =
            self.writes.iter().position(|write| write.after.name.eq_ignore_ascii_case(name));
        let exact = self.writes.iter().position(|write| write.after.name == name);
        exact.or(found).ok_or_else(|| Error::other(format!("Memos gave another memo for {name}.")))
    }

    async fn add(&mut self, cx: &Context, one: &Move) -> Result<(), Error> {
        let from = self.position(&one.from)?;
        let source = self.writes[from].after.clone();
        let ranges =
            one.ranges(&source.content).map_err(|problem| Error::refused(problem + "."))?;
        let (mut to, mut link) = (self.writes.len(), String::new());
        match &one.to {
            Some(name) => to = self.position(name)?,
            None => {
                let new = new_memo(cx, &source, &ranges).await?;
                link = link_to(&new.after.name, &source.content, &ranges);
                self.writes[from].added_references.push(new.after.name.clone());
                self.writes.push(new);
            }
        }
        if let Some(target) = &self.writes[to].before {
            carry::check_may_take_from(cx, target, &source).await?;
        }
        let excerpt::Excerpt { mut text, rest } = excerpt::take(&source.content, &ranges, &link)
            .ok_or_else(|| would_become_code(&one.from))?;

        let mut files = source.attachments.clone();
        let shows = |text: &str, file: &str| !markdown::places_of_file(text, file).is_empty();
        files.retain(|file| from != to && !client::is_external(file) && shows(&text, &file.name));
        for file in &files {
            text = carry::with_copy(&text, file, &mut self.writes[to]);
            // Memos deletes the halves of a live photo only together.
            let stays = shows(&rest, &file.name) || file.motion_media.is_some();
            if !stays && !client::is_shown_elsewhere(cx, &file.name, &source).await? {
                self.writes[from].after.attachments.retain(|it| it.name != file.name);
            }
        }
        if rest.trim().is_empty() && from != to {
            self.notices.push(format!("{} has no text left.", one.from));
        }
        self.writes[from].after.content = rest;

        let target = &mut self.writes[to].after;
        let mut within = 0..tag_edits::end_of_text(&target.content);
        if let Some(heading) = &one.under {
            let found = section(&target.content, heading)
                .map_err(|problem| Error::refused(format!("`under` {problem}.")))?;
            within = found.start..found.end.min(within.end).max(found.start);
        }
        let mut content = excerpt::put(&target.content, within, &text, true)
            .ok_or_else(|| would_become_code(&target.name))?;
        if content == target.content {
            self.notices.push(format!(
                "{} already had {}.",
                target.name,
                quote(&markdown::title(&text))
            ));
        }
        if one.to.is_none() {
            // Some versions also list `a` for `#a/b`, so the text decides.
            let is_written =
                |tag: &&String| !tags::occurrences(&source.content, &source.tags, tag).is_empty();
            for tag in source.tags.iter().filter(is_written) {
                content = tag_edits::add(&content, &source.tags, tag).unwrap_or(content);
            }
        }
        target.content = content;
        let lines = text.lines().filter(|line| !line.trim().is_empty()).count();
        self.moved.push(Moved { to: target.name.clone(), lines, files: files.len() });
        Ok(())
    }
}

/// An empty memo with the audience of `source`, or the one that an unfinished try has made.
async fn new_memo(cx: &Context, source: &Memo, ranges: &[Range<usize>]) -> Result<Write, Error> {
    let hash = client::stable_hash(&format!("{}{}{ranges:?}", source.name, source.content));
    let (name, mut audience) = (format!("memos/{hash:016x}"), Audience::of(source));
    // Only its owner reads an archived memo, whatever its visibility says.
    if source.state == Some(State::Archived) {
        audience.visibility = Visibility::Private;
    }
    match carry::read(cx, &name).await {
        Ok(memo) => Ok(Write::of(memo)),
        Err(error) if client::is_hidden(&error) => {
            let (creator, state) = (source.creator.clone(), Some(State::Normal));
            let (visibility, space) = (Some(audience.visibility), audience.space);
            Ok(Write::new(
                None,
                Memo { name, creator, state, visibility, space, ..Default::default() },
            ))
        }
        Err(error) => Err(error),
    }
}

/// What stands in for the first of the ranges. In a list it is an item.
fn link_to(name: &str, content: &str, ranges: &[Range<usize>]) -> String {
    let lines = ranges.first().map_or("", |range| &content[range.clone()]);
    let (opening, words) = lines.split_at(markdown::line_marks(lines).len());
    let bullet = opening.find(['-', '*', '+', '.', ')']).map_or("", |at| &opening[..=at]);
    let title = markdown::title(&markdown::plain(words))
        .replace(['[', ']', '<', '`', '\\', '$', '#', '|'], "");
    format!("{bullet}{}[{title}](/{name})", if bullet.is_empty() { "" } else { " " })
}
