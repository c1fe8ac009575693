//! Reading, listing and completing `memo://memos/{uid}`.

use serde_json::json;

use crate::{
    listener::Listener,
    support::{Memos, Release, each, on_each_memos},
};

#[tokio::test]
async fn a_memo_is_markdown_under_front_matter() {
    on_each_memos(async |memos| {
        let time = "2026-01-01T00:00:00Z";
        let note = json!({"content": "# Tea\n#no #2027", "pinned": true, "createTime": time, "updateTime": time});
        memos.ana.memo_with("a", note).await;
        memos.comment(&memos.ana, "a", "c", "nice").await;
        let mut client = Listener::start(memos, &memos.ana).await;

        let text = "---\nname: memos/a\ncreator: users/ana\nvisibility: PRIVATE\nstate: NORMAL\npinned: true\n\
            tags: [\"no\", \"2027\"]\ncreate_time: 1767225600\nupdate_time: 1767225600\n---\n\n# Tea\n#no #2027";
        let read = client.request("resources/read", json!({"uri": "memo://memos/a"})).await;
        assert_eq!(read["result"]["contents"], json!([{"uri": "memo://memos/a", "mimeType": "text/markdown", "text": text}]));
        let comment = client.request("resources/read", json!({"uri": "memo://memos/c"})).await;
        assert!(comment["result"]["contents"][0]["text"].as_str().unwrap().ends_with("parent: memos/a\n---\n\nnice"));

        for uri in ["memo://memos/nothing", "memo://memos/a/attachments", "memo://memos/", "memo://a", "memos/a"] {
            assert_eq!(client.request("resources/read", json!({"uri": uri})).await["error"]["code"], -32002, "{uri}");
        }
        let mut ben = Listener::start(memos, &memos.ben).await;
        assert!(ben.request("resources/read", json!({"uri": "memo://memos/a"})).await["error"].is_object());
    })
    .await;
}

#[tokio::test]
async fn the_list_pages_and_the_template_completes() {
    let memos = Memos::start().await;
    for index in 0..102 {
        memos.ana.memo(&format!("m{index}"), &format!("# Note {index}!")).await;
    }
    let mut client = Listener::start(&memos, &memos.ana).await;
    let first = client.request("resources/list", json!({})).await["result"].take();
    assert_eq!(
        first["resources"][0],
        json!({"uri": "memo://memos/m101", "name": "memos/m101", "title": "Note 101!", "mimeType": "text/markdown"})
    );
    let second =
        client.request("resources/list", json!({"cursor": first["nextCursor"]})).await["result"]
            .take();
    assert_eq!(
        (each(&second["resources"], "/name"), second.get("nextCursor")),
        (vec!["memos/m1", "memos/m0"], None)
    );

    let templates = client.request("resources/templates/list", json!({})).await;
    let template = json!({"type": "ref/resource", "uri": templates["result"]["resourceTemplates"][0]["uriTemplate"]});
    assert_eq!(template["uri"], "memo://memos/{uid}");
    for (typed, expected) in
        [("m10", json!(["m101", "m100", "m10"])), ("note 7!", json!(["m7"])), ("zebra", json!([]))]
    {
        let asked = json!({"ref": template, "argument": {"name": "uid", "value": typed}});
        assert_eq!(
            client.request("completion/complete", asked).await["result"]["completion"]["values"],
            expected
        );
    }
}

#[tokio::test]
async fn the_list_ends_after_the_newest_thousand() {
    let memos = Memos::playing(Release::V0_30).await;
    for index in 0..1001 {
        let time = jiff::Timestamp::from_second(1_767_225_600 + index).unwrap().to_string();
        memos.ana.memo_with(&format!("m{index}"), json!({"content": "", "createTime": time})).await;
    }
    let listed = memos.tools().await.mcp.list_all_resources().await.unwrap();
    assert_eq!((listed.len(), listed[999].name.as_str()), (1000, "memos/m1"));
}
