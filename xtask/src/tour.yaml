# A call of every tool, resource and prompt, for `interop`, `bench` and `words --time`.
#
# A step is [tool or method, arguments, text that the result must have]. A comma in a tool's name
# starts a remark. `error: ` before the text expects a tool error. `tour.rs` makes the notes and
# gives each `$` value. A round leaves `busy` and the notes tagged #sowing as they were.

protocol:
  - [tools/list, {}, search_memos]
  - [resources/templates/list, {}, "memo://memos/{uid}"]
  - [prompts/list, {}, daily_digest]
  - [prompts/get, {name: capture, arguments: {content: buy twine}}, buy twine]
  - [prompts/get, {name: review, arguments: {topic: beans}}, beans]
  - [prompts/get, {name: daily_digest, arguments: {days: "3"}}, search_memos]
  - [prompts/get, {name: organize, arguments: {}}, list_tags]

resources:
  - [resources/list, {}, "memo://memos/busy"]
  - [resources/read, {uri: "memo://memos/busy"}, words]

# The tools of both profiles.
tasks:
  - ["search_memos, a rare phrase", {query: '"parking permit"'}, memos/busy]
  - ["search_memos, a common word", {query: kitchen}, kitchen]
  - ["search_memos, a tag", {tag: receipts}, memos/busy]
  - ["search_memos, open tasks", {open_tasks: true}, memos/busy]
  - [list_tags, {}, receipts]
  - [rename_tag, {from: sowing, to: sown}, memos/seed]
  - [rename_tag, {from: sown, to: sowing}, memos/seed]
  - [update_memos, {names: $seeds, pinned: true}, memos/seed]
  - [update_memos, {names: $seeds, pinned: false}, memos/seed]
  - [read_attachment, {name: attachments/f0}, words]
  - ["read_attachment, a picture", {name: attachments/photo}, image/]
  - [delete_memo_relation, {name: memos/busy, related_memo: memos/seed0}, deleted]
  - [create_memo_relation, {name: memos/busy, related_memo: memos/seed0}, memos/seed0]
  - [edit_memo, {name: memos/new, append: More}, More]
  - [edit_memo, {name: memos/new, append: Loose line}, Loose line]
  - [move_text, {moves: [{from: memos/new, lines: [Loose line], to: memos/scrap}]}, memos/scrap]
  - [attach_file, {memo: memos/new, filename: b.txt, text: $file_text}, b.txt]
  - [merge_memos, {name: memos/new, from: [scrap]}, memos/scrap]

api:
  - [auth_get_current_user, {}, users/ana]
  - [user_list_memo_views, {}, memoViews]
  - [memo_list_memos, {pageSize: $page}, memos/new]
  - [memo_get_memo, {memo: busy}, words]
  - [memo_list_memo_comments, {memo: busy}, Soon]
  - [memo_list_memo_attachments, {memo: busy}, attachments/f0]
  - [memo_list_memo_relations, {memo: busy}, memos/seed0]
  - [memo_list_memo_reactions, {memo: busy}, r0]
  - [attachment_list_attachments, {}, .txt]
  - [attachment_get_attachment, {attachment: f0}, a.txt]
  - [memo_set_memo_attachments, {memo: busy, body: {attachments: $files}}, ok]
  - [memo_create_memo, {memoId: fresh, body: {content: $text}}, words]
  - [memo_update_memo, {memo: fresh, body: {content: $longer}}, "#later"]
  - [memo_set_memo_relations, {memo: new, body: {relations: $references}}, ok]
  - [memo_upsert_memo_reaction, {memo: new, body: {reaction: {reactionType: 👍}}}, 👍]
  - [memo_delete_memo_reaction, {memo: new, reaction: "$reaction"}, ok]
  - [attachment_create_attachment, {body: {filename: c.txt, content: $base64, memo: memos/new}}, c.txt]
  - [attachment_delete_attachment, {attachment: spare}, ok]
  - [memo_create_memo_comment, {memo: new, body: {content: $text}}, memos/new]
  - [memo_delete_memo, {memo: new, force: true}, More]

notes:
  - [list_memos, {page_size: $page}, memos/new]
  - [get_memo, {name: memos/busy}, words]
  - [list_memo_comments, {name: memos/busy}, Soon]
  - [list_memo_relations, {name: memos/busy}, COMMENT]
  - [list_reactions, {name: memos/busy}, r0]
  - [list_attachments, {}, .txt]
  - [get_attachment, {name: attachments/f0}, a.txt]
  - [create_memo, {content: $text}, words]
  - ["get_memo, a plain one", {name: memos/new}, More]
  - [update_memo, {name: memos/new, content: $longer}, "#later"]
  - [upsert_reaction, {name: memos/new, reaction_type: 👍}, 👍]
  - [delete_reaction, {id: $reaction}, deleted]
  - [link_attachment_to_memo, {name: attachments/spare, memo: memos/new}, memos/new]
  - [delete_attachment, {name: attachments/spare}, deleted]
  - [create_memo_comment, {name: memos/new, content: $text}, words]
  - [delete_memo, {name: memos/new, force: true}, deleted]

# This toolset is not in `default`.
share:
  - [share_memo, {name: memos/scrap}, expires]
  - ["share_memo, ending its links", {name: memos/scrap, days: 0}, ended]

before_spaces:
  - [space_list_spaces, {}, "error: Spaces"]

spaces:
  - [space_create_space, {spaceId: ours, body: {title: A}}, ours]
  - [space_update_space, {space: ours, body: {title: Team}}, Team]
  - [space_get_space, {space: ours}, Team]
  - [space_list_spaces, {}, Team]
  - [space_create_space_invitation, {space: ours, body: {invitee: users/ben, role: USER}}, ben]
  - [space_list_space_invitations, {space: ours}, ben]
  - [space_get_space_invitation, {space: ours, invitation: ben}, ben]
  - [space_delete_space_invitation, {space: ours, invitation: ben}, ok]
  - [space_delete_space, {space: ours, force: true}, ok]
  - [space_list_space_members, {space: joined}, ben]
  - [space_get_space_member, {space: joined, member: ben}, USER]
  - [space_update_space_member, {space: joined, member: ben, body: {role: ADMIN}}, ADMIN]
  - [space_delete_space_member, {space: joined, member: ben}, ok]
  - [space_list_user_space_invitations, {}, wanted]
  - [space_decline_space_invitation, {space: unwanted, invitation: ana}, ok]
  - [space_accept_space_invitation, {space: wanted, invitation: ana}, users/ana]
