//! Share links have typed handlers, and are no tools.

use memos_mcp::api;

use crate::support::on_each_memos;

#[tokio::test]
async fn a_link_shows_a_private_memo_until_it_is_ended() {
    on_each_memos(async |memos| {
        memos.ana.memo("a", "for one friend").await;
        let direct = memos.direct(&[]);
        assert!(direct.tools.iter().all(|tool| !tool.info().name.contains("memo_share")));
        let (cx, memo) = (direct.tools.context(direct.caller.clone()), || "memos/a".to_owned());

        let mut create = api::MemoCreateMemoShareInput { memo: memo(), ..Default::default() };
        create.body.expire_time = Some("2099-01-01T00:00:00Z".to_owned());
        let link = api::memo_create_memo_share(&cx, create).await.unwrap();
        assert_eq!(link.expire_time, "2099-01-01T00:00:00Z");
        assert_eq!(memos.through_link(&link.name).await.unwrap()["content"], "for one friend");
        let listed = api::memo_list_memo_shares(&cx, api::MemoListMemoSharesInput { memo: memo() });
        assert_eq!(listed.await.unwrap().memo_shares, std::slice::from_ref(&link));

        let end = api::MemoDeleteMemoShareInput { memo: memo(), share: link.name.clone() };
        api::memo_delete_memo_share(&cx, end).await.unwrap();
        assert_eq!(memos.through_link(&link.name).await, None);
    })
    .await;
}
