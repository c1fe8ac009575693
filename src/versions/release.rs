//! What differs between versions of Memos, and which version has what.

use memos_mcp_tools::Error;

pub(super) const OLD_ROOT: &str = "/api/v1";
pub(super) const ROOT: &str = "/api";

/// One Memos, as a list of traits: a build from source can have any mix of them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Release {
    pub version: String,
    /// Where people open it, if its operator has said so.
    pub instance_url: String,
    /// [`ROOT`] from 26.10, which also renamed some keys.
    pub root: &'static str,
    pub dialect: Dialect,
    /// Saved filters are views, and no longer shortcuts.
    pub has_views: bool,
    pub has_spaces: bool,
    /// From 26.11.2, comments are memos with a `parent` and have no routes of their own.
    pub comments_are_memos: bool,
}

/// How a Memos reads filters and orders.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    pub(super) has_timestamps: bool,
    pub(super) sorts_by_update_time: bool,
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

impl Release {
    /// The traits that a version string settles. `None` if they must be found by asking.
    pub fn numbered(version: &str, root: &'static str) -> Result<Option<Self>, Error> {
        let plain = version.trim_start_matches('v');
        let numbers = plain.split(['-', '+']).next().unwrap_or_default();
        let numbers: Vec<u32> = numbers.split('.').map_while(|part| part.parse().ok()).collect();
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
        if series <= (26, 11) && (patch.is_none() || plain.contains('-')) {
            return Ok(None);
        }
        Ok(Some(Self {
            dialect: Dialect { has_timestamps: series >= (0, 30), sorts_by_update_time: false },
            has_views: series >= (0, 31),
            has_spaces: series >= (0, 31),
            comments_are_memos: (series, patch) >= ((26, 11), Some(&2)),
            ..Self::newest(version, root)
        }))
    }

    pub fn newest(version: &str, root: &'static str) -> Self {
        Self {
            version: version.to_owned(),
            instance_url: String::new(),
            root,
            dialect: Dialect { has_timestamps: true, sorts_by_update_time: false },
            has_views: true,
            has_spaces: true,
            comments_are_memos: true,
        }
    }

    pub fn has_new_names(&self) -> bool {
        self.root == ROOT
    }

    pub fn no_spaces(&self) -> Error {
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
        let comments_are_memos = |version| {
            Release::numbered(version, ROOT).unwrap().map(|release| release.comments_are_memos)
        };
        for unsettled in ["dev", "", "26.11", "26.11.2-rc.1", "26.10-rc.1", "0.31.0-dev"] {
            assert_eq!(comments_are_memos(unsettled), None, "{unsettled}");
        }
        for older in ["0.27.0", "v0.31.0", "26.10.3", "26.11.1"] {
            assert_eq!(comments_are_memos(older), Some(false), "{older}");
        }
        for newer in ["26.11.2", "26.11.10", "26.12", "27.1.0-rc.1"] {
            assert_eq!(comments_are_memos(newer), Some(true), "{newer}");
        }
        assert!(Release::numbered("0.26.2", OLD_ROOT).is_err());
    }
}
