openapi: 3.0.3
info: {title: Writes, version: "1"}
paths:
  /me:
    get: {operationId: whoami, responses: {"200": {$ref: "#/components/responses/User"}}}
  /users:
    get:
      operationId: list_users
      responses: {"200": {description: All., content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/User"}}}}}}
    post:
      operationId: create_user
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
      responses: {"201": {description: Made.}}
  /users/purge:
    post: {operationId: purge_users, responses: {"204": {description: Gone.}}}
  /users/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
      - {name: realm, in: query, schema: {type: string}}
    get: {operationId: get_user, responses: {"200": {$ref: "#/components/responses/User"}}}
    patch:
      operationId: update_user
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
      responses: {"204": {description: Done.}}
    put: {operationId: replace_user, responses: {"204": {description: Done.}}}
    delete: {operationId: delete_user, responses: {"204": {description: Gone.}}}
  /members/{member}:
    parameters: [{name: member, in: path, required: true, schema: {type: string}}]
    delete: {operationId: expel_user, responses: {"204": {description: Gone.}}}
  /users/{user}/lock:
    parameters: [{name: user, in: path, required: true, schema: {type: string}}]
    get:
      operationId: get_lock
      parameters: [{name: door, in: query, required: true, schema: {type: string}}]
      responses: {"200": {description: Its state.}}
    put: {operationId: lock_user, responses: {"204": {description: Done.}}}
    delete: {operationId: unlock_user, responses: {"204": {description: Done.}}}
components:
  responses:
    User: {description: A user., content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
  schemas:
    User:
      type: object
      properties:
        login: {type: string}
        age: {type: integer}
        pin: {type: string, format: password}
        salary: {type: integer}
        page_token: {type: string}
        keys: {type: object, additionalProperties: {type: array, items: {type: object, properties: {value: {type: string, writeOnly: true}, api_key: {type: string}}}}}
        boss: {$ref: "#/components/schemas/User"}
