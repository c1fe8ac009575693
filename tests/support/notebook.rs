//! All that can be seen of some memos and files, through bare REST, for comparing two states.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{Memos, Rest, each};

impl Memos {
    /// The memos and files of these names that exist, as ana sees them.
    pub async fn snapshot(&self, names: &[String]) -> BTreeMap<String, Value> {
        let mut snapshot = BTreeMap::new();
        for name in names {
            let (status, found) = self.ana.send("GET", name, Value::Null).await;
            if status == 200 && name.starts_with("memos/") {
                snapshot.insert(name.clone(), self.state_of(&found).await);
            } else if status == 200 {
                snapshot.insert(name.clone(), json!([found["memo"], self.file_of(&found).await]));
            }
        }
        snapshot
    }

    async fn state_of(&self, memo: &Value) -> Value {
        let keys = [
            "content",
            "visibility",
            "state",
            "pinned",
            "createTime",
            "updateTime",
            "location",
            "parent",
        ];
        let mut state: Value = keys.into_iter().map(|key| (key, memo[key].clone())).collect();
        // JSON has two ways to write a whole number.
        for axis in ["/location/latitude", "/location/longitude"] {
            if let Some(number) = state.pointer_mut(axis) {
                *number = json!(number.as_f64());
            }
        }
        let mut files = Vec::new();
        for file in memo["attachments"].as_array().unwrap() {
            files.push(self.file_of(file).await);
        }
        let links =
            memo["relations"].as_array().unwrap().iter().filter(|link| link["type"] == "REFERENCE");
        let links: BTreeSet<String> = links
            .map(|link| format!("{} {}", link["memo"]["name"], link["relatedMemo"]["name"]))
            .collect();
        let reactions: BTreeSet<&str> =
            each(&memo["reactions"], "/reactionType").into_iter().collect();
        (state["files"], state["references"], state["reactions"]) =
            (json!(files), json!(links), json!(reactions));
        state
    }

    async fn file_of(&self, file: &Value) -> Value {
        let path = format!("/file/{}/f", file["name"].as_str().unwrap());
        let bytes = self.ana.raw("GET", &path, &Value::Null).await.into_body();
        json!([file["filename"], file["type"], format!("{bytes:?}")])
    }

    /// Those of these memos and files that someone with no token can read.
    pub async fn public(&self, names: &[String]) -> BTreeSet<String> {
        let mut public = BTreeSet::new();
        for name in names {
            if self.ana.with_token("").can_read(name).await {
                public.insert(name.clone());
            }
        }
        public
    }
}

impl Rest {
    /// Whether this user can read a memo, or download a file, by its full name.
    pub async fn can_read(&self, name: &str) -> bool {
        let path =
            if name.starts_with("memos/") { name.to_owned() } else { format!("/file/{name}/f") };
        let reply = self.raw("GET", &path, &Value::Null).await;
        // 0.27 answers a download that it refuses with its web app.
        reply.status() == 200 && !reply.body().to_ascii_lowercase().starts_with(b"<!doctype")
    }
}
