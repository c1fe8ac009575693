//! The gate that a risky write passes just before it is sent.
//!
//! It never waits. It stops what the call's approval does not cover, and the call ends with the
//! question. After a yes the call runs again, and must come to the same question.

use std::{collections::HashSet, fmt::Write, str::FromStr, sync::Arc};

use crate::{Context, Error, ErrorKind, error::excerpt};

/// A person cannot be expected to check more than this in a dialog.
const MAX_QUOTED_CHARS: usize = 2000;

/// What becomes of a risky write. A later variant allows less.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Risky {
    /// It goes ahead.
    #[default]
    Allow,
    /// It waits for the person.
    Ask,
    /// It is refused, and no argument overrides that.
    Refuse,
}

impl FromStr for Risky {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match &*text.trim().to_ascii_lowercase() {
            "allow" => Ok(Self::Allow),
            "ask" => Ok(Self::Ask),
            "refuse" => Ok(Self::Refuse),
            _ => Err(Error::arguments("expected ask, refuse or allow")),
        }
    }
}

/// What some writes would show or destroy, as a question for the person. See [`Context::gate`].
///
/// ```
/// use memos_mcp_tools::{Context, Error, Risk};
///
/// fn check_letter(cx: &Context, reader: &str, letter: &str) -> Result<(), Error> {
///     let mut risk = Risk::default();
///     risk.say(format!("Send this letter to {}:", Risk::name(reader))).quote(letter);
///     risk.covers(format!("a letter to {reader}")).otherwise("The person can send it by hand.");
///     cx.gate(risk)
/// }
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Risk {
    question: String,
    quoted_chars: usize,
    covers: HashSet<String>,
    rests_on: Vec<String>,
    otherwise: Vec<String>,
}

impl Risk {
    /// Adds a line of the server's own words. Put any text of others through [`name`](Self::name).
    pub fn say(&mut self, line: impl AsRef<str>) -> &mut Self {
        if !self.question.is_empty() {
            self.question.push('\n');
        }
        self.question.push_str(line.as_ref());
        self
    }

    /// Adds text from the model, whole and as source. Past 2,000 characters in all, nobody is
    /// asked and the call is refused.
    pub fn quote(&mut self, text: &str) -> &mut Self {
        self.quoted_chars += text.chars().count();
        self.show(text)
    }

    /// Like [`quote`](Self::quote), for text that the model did not write. It is shortened to fit.
    pub fn show(&mut self, text: &str) -> &mut Self {
        // The fence keeps a client from rendering it, and the bar sets it apart where none does.
        self.say("```");
        for line in excerpt(text, MAX_QUOTED_CHARS).split('\n') {
            self.say(format!("| {}", visible(line.strip_suffix('\r').unwrap_or(line))));
        }
        self.say("```");
        match text.chars().count().saturating_sub(MAX_QUOTED_CHARS) {
            0 => self,
            more => {
                self.say(format!("It goes on for {more} more characters, which are not shown."))
            }
        }
    }

    /// A title or a name as it can stand inside a line: short, and plainly not our words.
    pub fn name(text: &str) -> String {
        format!("`{}`", visible(&excerpt(text, 80)).replace('`', "'"))
    }

    /// Names one of the things that a yes allows. A later write of the call passes if all that it
    /// covers was covered by the question.
    pub fn covers(&mut self, thing: impl Into<String>) -> &mut Self {
        self.covers.insert(thing.into());
        self
    }

    /// Adds a fact that the question does not spell out, and that must still hold after the yes.
    pub fn rests_on(&mut self, fact: impl Into<String>) -> &mut Self {
        self.rests_on.push(fact.into());
        self
    }

    /// Adds a sentence on how else the person can get it done, for a refusal.
    pub fn otherwise(&mut self, advice: impl Into<String>) -> &mut Self {
        let advice = advice.into();
        if !self.otherwise.contains(&advice) {
            self.otherwise.push(advice);
        }
        self
    }

    /// The question.
    pub fn question(&self) -> &str {
        &self.question
    }

    /// About how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        self.covers.iter().chain(&self.rests_on).map(String::len).sum::<usize>()
            + self.question.len()
    }

    /// An error that says why the write was not made, and how else to go on.
    pub(crate) fn refusal(&self, why: &str) -> Error {
        let first_line = self.question.lines().next().unwrap_or_default().trim_end_matches(':');
        let error = Error::refused(format!("Not done: {why}. The write was: {first_line}"));
        self.otherwise.iter().take(3).fold(error, Error::advise)
    }
}

/// Spells out the characters that would hide or reorder text.
fn visible(text: &str) -> String {
    let mut visible = String::new();
    for letter in text.chars() {
        let is_hidden = matches!(letter, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}'
            | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0e}'
            | '\u{feff}' | '\u{e0000}'..='\u{e0fff}');
        if is_hidden || (letter.is_control() && letter != '\t') {
            write!(visible, "{}", letter.escape_unicode()).ok();
        } else {
            visible.push(letter);
        }
    }
    visible
}

/// A person's yes to one question. Only the runtime makes one.
#[derive(Debug, Clone)]
pub struct Approval(pub(crate) Arc<Risk>);

impl Context {
    /// What becomes of this caller's risky writes.
    pub fn risky(&self) -> Risky {
        self.caller().risky
    }

    /// Passes a risky write that the setting or the person allows. Return its error as it is: the
    /// person is then asked, and after a yes the tool runs again from its start. So a tool with
    /// several writes gives the risk of them all before it makes any. An empty risk passes.
    pub fn gate(&self, risk: Risk) -> Result<(), Error> {
        match self.risky() {
            _ if risk.question.is_empty() => Ok(()),
            Risky::Allow => Ok(()),
            Risky::Refuse => Err(risk
                .refusal("risky writes are refused here")
                .advise("The setting is --risky, or the choice that was made at sign-in.")),
            Risky::Ask => self.check_approval(risk),
        }
    }

    fn check_approval(&self, risk: Risk) -> Result<(), Error> {
        let (has_passed, has_written) =
            self.with_call(|call| (call.is_approved, call.has_written)).unwrap_or_default();
        if let Some(Approval(approved)) = &self.caller().approval {
            let is_covered = if has_passed {
                risk.covers.is_subset(&approved.covers)
            } else {
                risk == **approved
            };
            if !is_covered {
                return Err(risk
                    .refusal("it has changed since the person was asked")
                    .advise("Call again to ask anew."));
            }
            self.with_call(|call| call.is_approved = true);
            return Ok(());
        }
        if risk.quoted_chars > MAX_QUOTED_CHARS {
            return Err(risk.refusal(&format!(
                "the person must agree, and cannot be asked about over {MAX_QUOTED_CHARS} \
                 characters of new text"
            )));
        }
        if has_written {
            // Running the call again would repeat what it has done.
            return Err(risk
                .refusal("the person must agree, and this call has already changed something")
                .advise("Make this change in a call of its own."));
        }
        let refusal = risk.refusal("the person must agree, and cannot be asked here");
        let error = Error::new(ErrorKind::Held, refusal.to_string());
        Err(error.advise("With --risky allow, nobody is asked.").with_risk(risk))
    }
}
