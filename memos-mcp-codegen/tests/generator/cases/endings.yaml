openapi: 3.0.3
info: {title: Endings, version: "1"}
paths:
  /scim:
    get:
      operationId: scim
      parameters: [{name: startIndex, in: query, schema: {type: integer}}]
      responses:
        "200":
          content: {application/json: {schema: {properties: {totalResults: {type: integer}, Resources: &items {type: array, items: {properties: {id: {type: integer}}}}}}}}
  /s3:
    get:
      operationId: objects
      parameters: [{name: continuation-token, in: query, schema: &text {type: string}}]
      responses:
        "200":
          content: {application/json: {schema: {properties: {IsTruncated: {type: boolean}, Contents: *items, CommonPrefixes: *items, ContinuationToken: *text, NextContinuationToken: *text}}}}
  /iam:
    get:
      operationId: roles
      parameters: [{name: Marker, in: query, schema: *text}]
      responses:
        "200":
          content: {application/json: {schema: {properties: {IsTruncated: {type: boolean}, Roles: *items, Marker: *text}}}}
  /hubspot:
    get:
      operationId: contacts
      parameters: [{name: after, in: query, schema: *text}]
      responses:
        "200":
          content: {application/json: {schema: {properties: {results: *items, paging: {properties: {next: {properties: {after: *text, link: *text}}}}}}}}
  /django:
    get:
      operationId: tasks
      parameters: [{name: page, in: query, schema: {type: integer, default: 1}}]
      responses: &bare {"200": {content: {application/json: {schema: *items}}}}
  /limited:
    get:
      operationId: limited
      parameters: [{name: limit, in: query, schema: {type: integer}}]
      responses: *bare
  /keyed:
    get:
      operationId: keyed
      responses:
        "200":
          content: {application/json: {schema: {properties: {Items: *items, LastEvaluatedKey: {type: object}}}}}
  /runs/filter:
    post:
      operationId: read_runs
      summary: Query for runs.
      requestBody: {content: {application/json: {schema: {properties: {offset: {type: integer}}}}}}
      responses: *bare
  /events/filter:
    post:
      operationId: read_events
      responses:
        "200":
          content: {application/json: {schema: {properties: {events: *items, next_page: *text}}}}
