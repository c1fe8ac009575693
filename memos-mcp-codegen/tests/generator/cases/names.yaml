openapi: 3.0.3
info: {title: Names, version: '1'}
paths:
  /tools:
    post:
      operationId: tools
      description: "Ends */ a comment \" or a string\\\n\n```rust\npanic!();\n```\n\n    panic!();\n\n<script>\u202e"
      requestBody: {content: &option {application/json: {schema: {$ref: '#/components/schemas/Option'}}}}
      responses: {'200': {description: The same, content: *option}}
  /move:
    post: {operationId: move, responses: {'204': {description: Done}}}
components:
  schemas:
    Option:
      properties:
        ref: {type: string, description: "# Give <name>, or ```"}
        self: {$ref: '#/components/schemas/Result'}
        extra: {type: string, pattern: '"#\d'}
        userId: {type: string}
        user_id: {type: string}
        2fa: {type: boolean}
        名前: {type: string}
        '': {type: string}
    Result:
      properties:
        String: {type: string}
