# The wire facts of the Memos operations that we use, in the shape of Memos 0.31.
# Paths are relative to the API's root. src/client/ translates for the other versions,
# and tools.toml has the words and corrects what is declared here but untrue.
openapi: 3.0.3
info: {title: Memos, version: '0.31'}
paths:
  '/memos':
    get:
      operationId: MemoService_ListMemos
      parameters:
        - {$ref: '#/components/parameters/pageSize'}
        - {$ref: '#/components/parameters/pageToken'}
        - {name: state, in: query, schema: {$ref: '#/components/schemas/State'}}
        - {name: orderBy, in: query, schema: {type: string}}
        - {name: filter, in: query, schema: {type: string}}
        - {name: showDeleted, in: query, schema: {type: boolean}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ListMemosResponse'}}}}
    post:
      operationId: MemoService_CreateMemo
      parameters:
        - {name: memoId, in: query, schema: {type: string}}
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Memo'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Memo'}}}}
  '/memos/{memo}':
    parameters:
      - {name: memo, in: path, required: true, schema: {type: string}}
    get:
      operationId: MemoService_GetMemo
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Memo'}}}}
    patch:
      operationId: MemoService_UpdateMemo
      parameters:
        - {name: updateMask, in: query, schema: {type: string}}
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Memo'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Memo'}}}}
    delete:
      operationId: MemoService_DeleteMemo
      parameters:
        - {name: force, in: query, schema: {type: boolean}}
      responses:
        '200': {description: OK}
  '/memos/{memo}/comments':
    parameters:
      - {name: memo, in: path, required: true, schema: {type: string}}
    get:
      operationId: MemoService_ListMemoComments
      parameters:
        - {$ref: '#/components/parameters/pageSize'}
        - {$ref: '#/components/parameters/pageToken'}
        - {name: orderBy, in: query, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ListMemoCommentsResponse'}}}}
    post:
      operationId: MemoService_CreateMemoComment
      parameters:
        - {name: commentId, in: query, schema: {type: string}}
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Memo'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Memo'}}}}
  '/memos/{memo}/attachments':
    parameters:
      - {name: memo, in: path, required: true, schema: {type: string}}
    get:
      operationId: MemoService_ListMemoAttachments
      parameters:
        - {$ref: '#/components/parameters/pageSize'}
        - {$ref: '#/components/parameters/pageToken'}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ListMemoAttachmentsResponse'}}}}
    patch:
      operationId: MemoService_SetMemoAttachments
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/SetMemoAttachmentsRequest'}}}}
      responses:
        '200': {description: OK}
  '/memos/{memo}/relations':
    parameters:
      - {name: memo, in: path, required: true, schema: {type: string}}
    get:
      operationId: MemoService_ListMemoRelations
      parameters:
        - {$ref: '#/components/parameters/pageSize'}
        - {$ref: '#/components/parameters/pageToken'}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ListMemoRelationsResponse'}}}}
    patch:
      operationId: MemoService_SetMemoRelations
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/SetMemoRelationsRequest'}}}}
      responses:
        '200': {description: OK}
  '/memos/{memo}/reactions':
    parameters:
      - {name: memo, in: path, required: true, schema: {type: string}}
    get:
      operationId: MemoService_ListMemoReactions
      parameters:
        - {$ref: '#/components/parameters/pageSize'}
        - {$ref: '#/components/parameters/pageToken'}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ListMemoReactionsResponse'}}}}
    post:
      operationId: MemoService_UpsertMemoReaction
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/UpsertMemoReactionRequest'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Reaction'}}}}
  '/memos/{memo}/reactions/{reaction}':
    parameters:
      - {name: memo, in: path, required: true, schema: {type: string}}
      - {name: reaction, in: path, required: true, schema: {type: string}}
    delete:
      operationId: MemoService_DeleteMemoReaction
      responses:
        '200': {description: OK}
  '/attachments':
    get:
      operationId: AttachmentService_ListAttachments
      parameters:
        - {$ref: '#/components/parameters/pageSize'}
        - {$ref: '#/components/parameters/pageToken'}
        - {name: filter, in: query, schema: {type: string}}
        - {name: orderBy, in: query, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ListAttachmentsResponse'}}}}
    post:
      operationId: AttachmentService_CreateAttachment
      parameters:
        - {name: attachmentId, in: query, schema: {type: string}}
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Attachment'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Attachment'}}}}
  '/attachments/{attachment}':
    parameters:
      - {name: attachment, in: path, required: true, schema: {type: string}}
    get:
      operationId: AttachmentService_GetAttachment
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Attachment'}}}}
    delete:
      operationId: AttachmentService_DeleteAttachment
      responses:
        '200': {description: OK}
  '/auth/me':
    get:
      operationId: AuthService_GetCurrentUser
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/GetCurrentUserResponse'}}}}
  '/users/{user}/views':
    parameters:
      - {name: user, in: path, required: true, schema: {type: string}}
    get:
      operationId: UserService_ListMemoViews
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ListMemoViewsResponse'}}}}
  '/users/{user}/spaceInvitations':
    parameters:
      - {name: user, in: path, required: true, schema: {type: string}}
    get:
      operationId: SpaceService_ListUserSpaceInvitations
      parameters:
        - {$ref: '#/components/parameters/pageSize'}
        - {$ref: '#/components/parameters/pageToken'}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ListUserSpaceInvitationsResponse'}}}}
  '/spaces':
    get:
      operationId: SpaceService_ListSpaces
      parameters:
        - {$ref: '#/components/parameters/pageSize'}
        - {$ref: '#/components/parameters/pageToken'}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ListSpacesResponse'}}}}
    post:
      operationId: SpaceService_CreateSpace
      parameters:
        - {name: spaceId, in: query, schema: {type: string}}
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Space'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Space'}}}}
  '/spaces/{space}':
    parameters:
      - {name: space, in: path, required: true, schema: {type: string}}
    get:
      operationId: SpaceService_GetSpace
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Space'}}}}
    patch:
      operationId: SpaceService_UpdateSpace
      parameters:
        - {name: updateMask, in: query, schema: {type: string}}
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Space'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Space'}}}}
    delete:
      operationId: SpaceService_DeleteSpace
      responses:
        '200': {description: OK}
  '/spaces/{space}/members':
    parameters:
      - {name: space, in: path, required: true, schema: {type: string}}
    get:
      operationId: SpaceService_ListSpaceMembers
      parameters:
        - {$ref: '#/components/parameters/pageSize'}
        - {$ref: '#/components/parameters/pageToken'}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ListSpaceMembersResponse'}}}}
  '/spaces/{space}/members/{member}':
    parameters:
      - {name: space, in: path, required: true, schema: {type: string}}
      - {name: member, in: path, required: true, schema: {type: string}}
    get:
      operationId: SpaceService_GetSpaceMember
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/SpaceMember'}}}}
    patch:
      operationId: SpaceService_UpdateSpaceMember
      parameters:
        - {name: updateMask, in: query, schema: {type: string}}
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/SpaceMember'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/SpaceMember'}}}}
    delete:
      operationId: SpaceService_DeleteSpaceMember
      responses:
        '200': {description: OK}
  '/spaces/{space}/invitations':
    parameters:
      - {name: space, in: path, required: true, schema: {type: string}}
    get:
      operationId: SpaceService_ListSpaceInvitations
      parameters:
        - {$ref: '#/components/parameters/pageSize'}
        - {$ref: '#/components/parameters/pageToken'}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ListSpaceInvitationsResponse'}}}}
    post:
      operationId: SpaceService_CreateSpaceInvitation
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/SpaceInvitation'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/SpaceInvitation'}}}}
  '/spaces/{space}/invitations/{invitation}':
    parameters:
      - {name: space, in: path, required: true, schema: {type: string}}
      - {name: invitation, in: path, required: true, schema: {type: string}}
    get:
      operationId: SpaceService_GetSpaceInvitation
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/SpaceInvitation'}}}}
    delete:
      operationId: SpaceService_DeleteSpaceInvitation
      responses:
        '200': {description: OK}
  '/spaces/{space}/invitations/{invitation}:accept':
    parameters:
      - {name: space, in: path, required: true, schema: {type: string}}
      - {name: invitation, in: path, required: true, schema: {type: string}}
    post:
      operationId: SpaceService_AcceptSpaceInvitation
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/AcceptSpaceInvitationRequest'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/SpaceMember'}}}}
  '/spaces/{space}/invitations/{invitation}:decline':
    parameters:
      - {name: space, in: path, required: true, schema: {type: string}}
      - {name: invitation, in: path, required: true, schema: {type: string}}
    post:
      operationId: SpaceService_DeclineSpaceInvitation
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/DeclineSpaceInvitationRequest'}}}}
      responses:
        '200': {description: OK}
components:
  parameters:
    pageSize: {name: pageSize, in: query, schema: {type: integer, format: int32}}
    pageToken: {name: pageToken, in: query, schema: {type: string}}
  schemas:
    State: {type: string, enum: [STATE_UNSPECIFIED, NORMAL, ARCHIVED]}
    Visibility: {type: string, enum: [VISIBILITY_UNSPECIFIED, PRIVATE, PROTECTED, PUBLIC, SPACE]}
    RelationType: {type: string, enum: [TYPE_UNSPECIFIED, REFERENCE, COMMENT]}
    Role: {type: string, enum: [ROLE_UNSPECIFIED, ADMIN, USER]}
    MotionFamily: {type: string, enum: [MOTION_MEDIA_FAMILY_UNSPECIFIED, APPLE_LIVE_PHOTO, ANDROID_MOTION_PHOTO]}
    MotionRole: {type: string, enum: [MOTION_MEDIA_ROLE_UNSPECIFIED, STILL, VIDEO, CONTAINER]}
    Memo:
      type: object
      required: [content, visibility, state]
      properties:
        name: {type: string}
        creator: {type: string, readOnly: true}
        content: {type: string}
        visibility: {$ref: '#/components/schemas/Visibility'}
        state: {$ref: '#/components/schemas/State'}
        pinned: {type: boolean}
        createTime: {type: string, format: date-time}
        updateTime: {type: string, format: date-time}
        space: {type: string}
        parent: {type: string, readOnly: true}
        tags: {type: array, items: {type: string}, readOnly: true}
        location: {$ref: '#/components/schemas/Location'}
        attachments: {type: array, items: {$ref: '#/components/schemas/Attachment'}}
        relations: {type: array, items: {$ref: '#/components/schemas/MemoRelation'}}
        reactions: {type: array, items: {$ref: '#/components/schemas/Reaction'}, readOnly: true}
        property: {allOf: [{$ref: '#/components/schemas/MemoProperty'}], readOnly: true}
        snippet: {type: string, readOnly: true}
        commentCount: {type: integer, format: int32, readOnly: true}
    MemoProperty:
      type: object
      properties:
        title: {type: string}
        hasLink: {type: boolean}
        hasCode: {type: boolean}
        hasTaskList: {type: boolean}
        hasIncompleteTasks: {type: boolean}
    Location:
      type: object
      properties:
        placeholder: {type: string}
        latitude: {type: number, format: double}
        longitude: {type: number, format: double}
    MemoRelation:
      type: object
      required: [memo, relatedMemo, type]
      properties:
        memo: {$ref: '#/components/schemas/MemoRef'}
        relatedMemo: {$ref: '#/components/schemas/MemoRef'}
        type: {$ref: '#/components/schemas/RelationType'}
    MemoRef:
      type: object
      required: [name]
      properties:
        name: {type: string}
        snippet: {type: string, readOnly: true}
    Reaction:
      type: object
      required: [reactionType]
      properties:
        name: {type: string, readOnly: true}
        creator: {type: string, readOnly: true}
        reactionType: {type: string}
        createTime: {type: string, format: date-time, readOnly: true}
    Attachment:
      type: object
      required: [filename, type]
      properties:
        name: {type: string}
        filename: {type: string}
        type: {type: string}
        content: {type: string, format: bytes, writeOnly: true}
        size: {type: string, readOnly: true}
        createTime: {type: string, format: date-time, readOnly: true}
        memo: {type: string}
        externalLink: {type: string}
        motionMedia: {$ref: '#/components/schemas/MotionMedia'}
        mediaMetadata: {$ref: '#/components/schemas/MediaMetadata'}
    MotionMedia:
      type: object
      properties:
        family: {$ref: '#/components/schemas/MotionFamily'}
        role: {$ref: '#/components/schemas/MotionRole'}
        groupId: {type: string}
        presentationTimestampUs: {type: string}
        hasEmbeddedVideo: {type: boolean}
    MediaMetadata:
      type: object
      properties:
        width: {type: integer, format: int32}
        height: {type: integer, format: int32}
    User:
      type: object
      required: [username, role, state]
      properties:
        name: {type: string}
        username: {type: string}
        displayName: {type: string}
        email: {type: string}
        avatarUrl: {type: string}
        description: {type: string}
        role: {$ref: '#/components/schemas/Role'}
        state: {$ref: '#/components/schemas/State'}
        password: {type: string, writeOnly: true}
        createTime: {type: string, format: date-time, readOnly: true}
        updateTime: {type: string, format: date-time, readOnly: true}
    MemoView:
      type: object
      required: [title, filter]
      properties:
        name: {type: string}
        title: {type: string}
        filter: {type: string}
        icon: {$ref: '#/components/schemas/Icon'}
    Icon:
      type: object
      properties:
        emoji: {type: string}
        lucide: {type: string}
    Space:
      type: object
      required: [title]
      properties:
        name: {type: string}
        title: {type: string}
        description: {type: string}
        icon: {$ref: '#/components/schemas/Icon'}
        currentUserRole: {allOf: [{$ref: '#/components/schemas/Role'}], readOnly: true}
        memberCount: {type: integer, format: int32, readOnly: true}
    SpaceMember:
      type: object
      required: [user, role]
      properties:
        name: {type: string}
        user: {type: string}
        role: {$ref: '#/components/schemas/Role'}
    SpaceInvitation:
      type: object
      required: [invitee, role]
      properties:
        name: {type: string}
        invitee: {type: string}
        role: {$ref: '#/components/schemas/Role'}
        space: {allOf: [{$ref: '#/components/schemas/Space'}], readOnly: true}
    SetMemoAttachmentsRequest:
      type: object
      required: [name, attachments]
      properties:
        name: {type: string}
        attachments: {type: array, items: {$ref: '#/components/schemas/Attachment'}}
    SetMemoRelationsRequest:
      type: object
      required: [name, relations]
      properties:
        name: {type: string}
        relations: {type: array, items: {$ref: '#/components/schemas/MemoRelation'}}
    UpsertMemoReactionRequest:
      type: object
      required: [name, reaction]
      properties:
        name: {type: string}
        reaction: {$ref: '#/components/schemas/Reaction'}
    AcceptSpaceInvitationRequest:
      type: object
      required: [name]
      properties:
        name: {type: string}
    DeclineSpaceInvitationRequest:
      type: object
      required: [name]
      properties:
        name: {type: string}
    GetCurrentUserResponse:
      type: object
      properties:
        user: {$ref: '#/components/schemas/User'}
    ListMemosResponse:
      type: object
      properties:
        memos: {type: array, items: {$ref: '#/components/schemas/Memo'}}
        nextPageToken: {type: string}
    ListMemoCommentsResponse:
      type: object
      properties:
        memos: {type: array, items: {$ref: '#/components/schemas/Memo'}}
        nextPageToken: {type: string}
    ListMemoAttachmentsResponse:
      type: object
      properties:
        attachments: {type: array, items: {$ref: '#/components/schemas/Attachment'}}
        nextPageToken: {type: string}
    ListMemoRelationsResponse:
      type: object
      properties:
        relations: {type: array, items: {$ref: '#/components/schemas/MemoRelation'}}
        nextPageToken: {type: string}
    ListMemoReactionsResponse:
      type: object
      properties:
        reactions: {type: array, items: {$ref: '#/components/schemas/Reaction'}}
        nextPageToken: {type: string}
    ListAttachmentsResponse:
      type: object
      properties:
        attachments: {type: array, items: {$ref: '#/components/schemas/Attachment'}}
        nextPageToken: {type: string}
    ListMemoViewsResponse:
      type: object
      properties:
        memoViews: {type: array, items: {$ref: '#/components/schemas/MemoView'}}
    ListSpacesResponse:
      type: object
      properties:
        spaces: {type: array, items: {$ref: '#/components/schemas/Space'}}
        nextPageToken: {type: string}
    ListSpaceMembersResponse:
      type: object
      properties:
        spaceMembers: {type: array, items: {$ref: '#/components/schemas/SpaceMember'}}
        nextPageToken: {type: string}
    ListSpaceInvitationsResponse:
      type: object
      properties:
        spaceInvitations: {type: array, items: {$ref: '#/components/schemas/SpaceInvitation'}}
        nextPageToken: {type: string}
    ListUserSpaceInvitationsResponse:
      type: object
      properties:
        spaceInvitations: {type: array, items: {$ref: '#/components/schemas/SpaceInvitation'}}
        nextPageToken: {type: string}
