//! The Memos tools, tested as a user meets them, with every effect checked through bare REST.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "this is test code")]

#[path = "../support/mod.rs"]
mod support;

#[tokio::test]
async fn bare_rest_works() {
    support::on_each_memos(async |memos| {
        memos.ana.memo("a", "x #t").await;
        memos.ana.memo("b", "y").await;
        memos.ana.file("f", "f.txt", b"hi", Some("a")).await;
        memos.ana.refer("a", &["b"]).await;
        memos.comment(&memos.ana, "a", "c", "z").await;
        assert_eq!(memos.ana.files("a").await, ["f"]);
        assert_eq!(memos.ana.references("a").await, ["b"]);
        assert_eq!(memos.ana.memos("filter=tag%20in%20[%22t%22]").await.len(), 1);
    })
    .await;
}
