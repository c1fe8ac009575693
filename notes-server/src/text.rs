//! What Memos reads out of a note's Markdown.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd, TextMergeStream};

use super::Release;

#[derive(Clone, Default)]
pub struct Facts {
    pub title: String,
    pub tags: Vec<String>,
    pub has_link: bool,
    pub has_code: bool,
    pub has_task_list: bool,
    pub has_incomplete_tasks: bool,
}

impl Facts {
    pub fn of(content: &str, release: Release) -> Self {
        let mut facts = Self::default();
        let (mut in_code, mut in_title) = (false, false);
        for (index, event) in
            TextMergeStream::new(Parser::new_ext(content, Options::ENABLE_TASKLISTS)).enumerate()
        {
            match event {
                Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }) => in_title = index == 0,
                Event::End(TagEnd::Heading(_)) => in_title = false,
                Event::Start(Tag::CodeBlock(_)) => (in_code, facts.has_code) = (true, true),
                Event::End(TagEnd::CodeBlock) => in_code = false,
                Event::Code(_) => facts.has_code = true,
                Event::Start(Tag::Link { .. }) => facts.has_link = true,
                Event::TaskListMarker(done) => {
                    facts.has_task_list = true;
                    facts.has_incomplete_tasks |= !done;
                }
                Event::Text(text) if !in_code => {
                    if in_title {
                        facts.title += &text;
                    }
                    let words = text.split_whitespace().filter(|word| !word.contains("://"));
                    words
                        .flat_map(|word| word.split('#').skip(1))
                        .for_each(|rest| facts.add_tag(rest, release));
                }
                _ => {}
            }
        }
        facts
    }

    fn add_tag(&mut self, after_hash: &str, release: Release) {
        let is_emoji =
            |c| matches!(c, '\u{2600}'..='\u{27bf}' | '\u{fe0f}' | '\u{200d}' | '\u{1f000}'..);
        let mut parts = after_hash
            .split(|c: char| !(c.is_alphanumeric() || is_emoji(c) || "_-/&+".contains(c)));
        let tag = parts.next().unwrap_or_default();
        // After 0.30, `#a/b` is also stored as `a`.
        let ancestors =
            tag.match_indices('/').map(|(end, _)| &tag[..end]).filter(|_| release >= Release::Dev);
        for tag in ancestors.chain([tag]) {
            if !tag.is_empty() && !self.tags.iter().any(|known| known == tag) {
                self.tags.push(tag.into());
            }
        }
    }
}
