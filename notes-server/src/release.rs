//! The releases of Memos that the server can play.

/// A release at which Memos' API changed, oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Release {
    V0_27,
    V0_29,
    V0_30,
    /// A build from source between 0.30 and 0.31: stricter writes and views, but no Spaces.
    Dev,
    V0_31,
    V26_10,
    V26_11_1,
    V26_11_2,
}

impl Release {
    pub const ALL: [Self; 8] = [
        Self::V0_27,
        Self::V0_29,
        Self::V0_30,
        Self::Dev,
        Self::V0_31,
        Self::V26_10,
        Self::V26_11_1,
        Self::V26_11_2,
    ];

    /// What the instance profile reports.
    pub fn version(self) -> &'static str {
        match self {
            Self::V0_27 => "0.27.1",
            Self::V0_29 => "0.29.1",
            Self::V0_30 => "0.30.0",
            Self::Dev => "dev",
            Self::V0_31 => "0.31.0",
            Self::V26_10 => "26.10.0",
            Self::V26_11_1 => "26.11.1",
            Self::V26_11_2 => "26.11.2",
        }
    }

    /// The newest release whose version starts with `version`.
    pub fn named(version: &str) -> Option<Self> {
        Self::ALL.into_iter().rfind(|release| release.version().starts_with(version))
    }

    /// Where the API is served.
    pub fn root(self) -> &'static str {
        if self >= Self::V26_10 { "/api" } else { "/api/v1" }
    }
}
