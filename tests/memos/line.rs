//! The built program, reaching Memos through the faulty proxy.

use serde_json::json;

use crate::proxy::Proxy;
use crate::scene::TEXT;
use crate::support::{Client, Memos, program};

pub struct Line {
    pub proxy: Proxy,
    pub tools: Client,
}

impl Line {
    /// The program behind a proxy that is not started yet, and the memo `abc`.
    pub async fn down(memos: &Memos, flags: &[&str]) -> Self {
        memos.ana.memo("abc", TEXT).await;
        let proxy = Proxy::stopped(memos);
        let tools = Client::of_program(program(&proxy.url, &memos.ana.token).args(flags)).await;
        Self { proxy, tools }
    }

    pub async fn up(memos: &Memos, flags: &[&str]) -> Self {
        let mut line = Self::down(memos, flags).await;
        line.proxy.start();
        line.assert_works().await;
        line
    }

    pub async fn assert_works(&self) {
        self.proxy.heal();
        assert_eq!(
            self.tools.ok("memo_get_memo", json!({"memo": "abc"})).await["name"],
            "memos/abc"
        );
    }
}

pub fn says_unknown(error: &str) -> bool {
    ["unknown", "may have", "may or may not"].iter().any(|words| error.contains(words))
}
