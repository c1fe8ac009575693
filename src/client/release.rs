//! What differs between versions of Memos, each difference under its own name.

use memos_mcp_tools::Error;

pub(super) const OLD_ROOT: &str = "/api/v1";
pub(super) const ROOT: &str = "/api";
const NEWEST_KNOWN: (u32, u32) = (26, 11);

/// The points at which Memos changed something that we use, oldest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Generation {
    V0_27,
    V0_29,
    V0_30,
    /// A build from source between 0.30 and 0.31.
    After0_30,
    V0_31,
    V26_10,
    V26_11_2,
}

/// One Memos.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Release {
    pub(super) version: String,
    /// Where people open it, if its operator has said so.
    pub(super) instance_url: String,
    pub(super) root: &'static str,
    pub(super) generation: Generation,
    pub(super) sorts_by_update_time: bool,
}

/// What decides who can read a comment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CommentVisibility {
    /// The comment has its own, like any memo.
    Own,
    /// It has its own, but creating it or writing any visibility to it copies its parent's.
    CopiedFromParent,
    /// It is copied too, but counts only for the comment's replies. The comment itself is as
    /// visible as its parent's stored value says.
    HandedDown,
}

/// How a Memos reads filters and orders.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    has_timestamps: bool,
    sorts_by_update_time: bool,
}

impl Dialect {
    /// An instant, in seconds since 1970, as a filter compares it with `created_ts`.
    pub fn time(self, seconds: i64) -> String {
        if self.has_timestamps { format!("timestamp({seconds})") } else { seconds.to_string() }
    }

    /// Whether memos come in the order of their update time, whichever time is asked for.
    pub fn sorts_by_update_time(self) -> bool {
        self.sorts_by_update_time
    }

    pub(super) fn time_examples(self) -> &'static str {
        if self.has_timestamps {
            r#"`created_ts >= timestamp("2026-03-01T00:00:00Z")` or `updated_ts > now - duration("24h")`"#
        } else {
            "`created_ts >= 1772323200` (seconds since 1970) or `updated_ts > now() - 86400`"
        }
    }
}

impl Generation {
    /// The generation that a version string settles. `None` if it must be found by asking.
    pub fn of_version(version: &str) -> Result<Option<Self>, Error> {
        let plain = version.trim_start_matches('v');
        let numbers = numbers(version);
        let (series, patch) = match numbers[..] {
            [major, minor, ..] => ((major, minor), numbers.get(2)),
            _ => return Ok(None),
        };
        if series < (0, 27) {
            return Err(Error::other(format!(
                "This is Memos {plain}. memos-mcp supports 0.27 to 26.11, and treats a newer one \
                 as 26.11. Upgrade Memos."
            )));
        }
        // A pre-release or a build from source may stand on either side of a change.
        if series <= NEWEST_KNOWN && (patch.is_none() || plain.contains('-')) {
            return Ok(None);
        }
        Ok(Some(match series {
            (0, ..=28) => Self::V0_27,
            (0, 29) => Self::V0_29,
            (0, 30) => Self::V0_30,
            (0, _) => Self::V0_31,
            _ if (series, patch) < ((26, 11), Some(&2)) => Self::V26_10,
            _ => Self::V26_11_2,
        }))
    }
}

fn numbers(version: &str) -> Vec<u32> {
    let release = version.trim_start_matches('v').split(['-', '+']).next().unwrap_or_default();
    release.split('.').map_while(|part| part.parse().ok()).collect()
}

impl Release {
    /// What to tell the user, if this Memos came out after the newest that we know.
    pub fn newer_than_known(&self) -> Option<String> {
        let [major, minor, ..] = numbers(&self.version)[..] else { return None };
        let (version, (year, month)) = (&self.version, NEWEST_KNOWN);
        ((major, minor) > NEWEST_KNOWN).then(|| {
            format!(
                "Memos {version} is newer than this memos-mcp, which treats it as {year}.{month}. \
                 If tools fail, upgrade memos-mcp."
            )
        })
    }

    pub fn instance_url(&self) -> Option<&str> {
        Some(self.instance_url.as_str()).filter(|url| !url.is_empty())
    }

    pub fn dialect(&self) -> Dialect {
        let has_timestamps = self.generation >= Generation::V0_30;
        Dialect { has_timestamps, sorts_by_update_time: self.sorts_by_update_time }
    }

    pub fn comment_visibility(&self) -> CommentVisibility {
        match self.generation {
            Generation::V0_29 | Generation::V0_30 => CommentVisibility::CopiedFromParent,
            Generation::After0_30 => CommentVisibility::HandedDown,
            _ => CommentVisibility::Own,
        }
    }

    /// How many levels of comments and replies are deleted with a memo.
    pub fn comment_levels_deleted(&self) -> usize {
        match self.generation {
            Generation::V0_31 => 0,
            Generation::V26_10 | Generation::V26_11_2 => usize::MAX,
            _ => 1,
        }
    }

    pub(super) fn has_spaces(&self) -> bool {
        self.generation >= Generation::V0_31
    }

    /// Saved filters are called views, and no longer shortcuts.
    pub(super) fn has_views(&self) -> bool {
        self.generation >= Generation::After0_30
    }

    /// A new reaction's body says which memo it is for, and the path is ignored.
    pub(super) fn reaction_names_its_memo(&self) -> bool {
        self.generation <= Generation::After0_30
    }

    /// A page of memos takes as long whatever its size.
    pub(super) fn pages_cost_the_same(&self) -> bool {
        numbers(&self.version).starts_with(&[0, 27])
    }

    /// A comment can have a share link of its own.
    pub fn shares_comments(&self) -> bool {
        self.generation <= Generation::V0_30
    }

    pub fn has_rate_limit(&self) -> bool {
        self.generation >= Generation::V0_31
    }

    /// Some routes and keys have the names that came with the root `/api`.
    pub(super) fn has_new_names(&self) -> bool {
        self.generation >= Generation::V26_10
    }

    /// Size limits are set for each user, and no longer for the instance.
    pub(super) fn has_usage_limits(&self) -> bool {
        self.generation >= Generation::V26_10
    }

    /// The listing of files has all that the caller can read, and not only their own.
    pub(super) fn lists_everyones_files(&self) -> bool {
        self.generation >= Generation::V26_10
    }

    pub(super) fn filters_files_by_creator(&self) -> bool {
        self.generation >= Generation::V26_11_2
    }

    /// Comments are memos with a `parent`, and have no routes of their own.
    pub fn comments_are_memos(&self) -> bool {
        self.generation >= Generation::V26_11_2
    }

    pub(super) fn no_spaces(&self) -> Error {
        Error::refused(format!(
            "This Memos ({}) has no Spaces; they came with 0.31. Nothing was changed.",
            self.version
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_string_settles_only_what_it_can() {
        let generation = |version| Generation::of_version(version).unwrap();
        for unsettled in ["dev", "", "26.11", "26.11.2-rc.1", "26.10-rc.1", "0.31.0-dev"] {
            assert_eq!(generation(unsettled), None, "{unsettled}");
        }
        for (version, expected) in [
            ("0.28.0", Generation::V0_27),
            ("v0.31.0", Generation::V0_31),
            ("26.10.3", Generation::V26_10),
            ("26.11.1", Generation::V26_10),
        ] {
            assert_eq!(generation(version), Some(expected), "{version}");
        }
        for newer in ["26.11.2", "26.11.10", "26.12", "27.1.0-rc.1"] {
            assert_eq!(generation(newer), Some(Generation::V26_11_2), "{newer}");
        }
        assert!(Generation::of_version("0.26.2").is_err());
    }
}
