openapi: 3.0.3
info: {title: Replies, version: '1'}
security: [{bearerAuth: []}, {basic: []}]
paths:
  /book:
    put:
      operationId: save
      responses:
        '200': {description: Saved, content: {application/json: {schema: {$ref: '#/components/schemas/Book'}}}}
        '202':
          description: Queued
          content: {application/json: {schema: {properties: {job: {type: integer}}}}}
        '204': {description: Unchanged}
        '404': {description: Gone, content: {application/json: {schema: {$ref: '#/nowhere'}}}}
  /books:
    get:
      operationId: list
      security: [{key: [], tenant: []}, {session: []}]
      parameters:
        - {name: x-api-key, in: header, schema: {type: string}}
      responses:
        '200':
          description: Books
          content:
            text/csv: {}
            application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Book'}}}
  /cover:
    get:
      operationId: cover
      security: []
      responses: {'200': {description: A cover, content: {image/png: {}, text/plain: {}}}}
  /export:
    get:
      operationId: export
      responses: {'200': {description: Not described, content: {application/json: {schema: {}}}}}
  /events:
    get:
      operationId: events
      responses: {'200': {description: Endless, content: {text/event-stream: {}}}}
components:
  securitySchemes:
    bearerAuth: {type: http, scheme: bearer}
    basic: {type: http, scheme: Basic}
    key: {type: apiKey, in: header, name: X-API-Key}
    tenant: {type: apiKey, in: query, name: tenant}
    session: {type: apiKey, in: cookie, name: sid}
  schemas:
    Book:
      required: [title, state]
      additionalProperties: false
      properties:
        title: {type: string}
        state: {type: string, enum: [new, used]}
        id: {type: integer, format: int64}
        tags: {type: array, items: {type: string}}
