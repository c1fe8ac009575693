//! Any `orderBy` text is refused, or reaches Memos in one plain form.

use serde_json::json;

use crate::support::{Memos, Release};

#[tokio::test]
async fn any_order_is_refused_or_sent_plainly() {
    let memos = Memos::playing(Release::V26_11_2).await;
    let (client, mut random) = (memos.tools().await, fastrand::Rng::with_seed(23));
    let good = ["pinned", " create_time ASC", "updateTime\tdesc ", "update_time asc", ""];
    let bad = ["é", "pinned up", "create_time asc asc", "name; --", "\0"];
    let mut sent = 0;
    for _ in 0..200 {
        let mut terms: Vec<_> = (0..3).filter_map(|_| random.choice(good)).collect();
        let is_good = random.bool();
        terms.extend(random.choice(bad).filter(|_| !is_good));
        random.shuffle(&mut terms);
        match client.call("memo_list_memos", json!({"orderBy": terms.join(",")})).await {
            Ok(_) => assert!(is_good, "{terms:?}"),
            Err(error) => assert!(!is_good && error.contains("`orderBy`"), "{terms:?}: {error}"),
        }
        for request in memos.take_requests() {
            let query = form_urlencoded::parse(request.uri.query().unwrap_or("").as_bytes());
            for (_, order) in query.filter(|(name, _)| name == "orderBy") {
                let time = order.strip_prefix("pinned desc, ").unwrap_or(&order).split_once(' ');
                assert!(matches!(time, Some(("create_time" | "update_time", "asc" | "desc"))));
                sent += 1;
            }
        }
    }
    assert!(sent > 50, "{sent}");
}
