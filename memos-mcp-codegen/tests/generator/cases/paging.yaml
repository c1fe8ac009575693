openapi: 3.0.3
info: {title: Paging, version: '1'}
security: [{key: []}]
paths:
  /pages:
    get:
      operationId: byPage
      parameters: [&page {name: page, in: query, schema: {type: integer}}, &limit {name: limit, in: query, schema: {type: integer}}]
      responses: &bare
        '200': {description: Pots, content: {application/json: {schema: &pots {type: array, items: {$ref: '#/components/schemas/Pot'}}}}}
  /counted:
    get:
      operationId: byCountedPage
      parameters: [{name: page, in: query, description: Zero-based., schema: {type: integer}}]
      responses:
        '200':
          description: Pots
          content: {application/json: {schema: {properties: {content: *pots, totalPages: {type: integer}}}}}
  /offsets:
    get:
      operationId: byOffset
      parameters: [{name: offset, in: query, schema: {type: integer}}, *limit]
      responses:
        '200':
          description: Pots
          content: {application/json: {schema: {properties: {pots: *pots, total: {type: integer}}}}}
  /cursors:
    get:
      operationId: byCursor
      parameters: [{name: cursor, in: query, schema: {type: string}}]
      responses:
        '200':
          description: Pots
          content:
            application/json:
              schema: {properties: {data: *pots, meta: {properties: {next_cursor: {type: string}}}}}
  /after:
    get:
      operationId: byLastItem
      parameters: [{name: after, in: query, schema: {type: string}}]
      responses:
        '200':
          description: Pots
          content: {application/json: {schema: {properties: {data: *pots, has_more: {type: boolean}}}}}
  /links:
    get:
      operationId: byLink
      parameters: [{name: colour, in: query, schema: {type: string}}]
      responses:
        '200':
          description: Pots
          headers: {Link: {schema: {type: string}}}
          content: {application/json: {schema: *pots}}
  /urls:
    get:
      operationId: byUrl
      parameters: [*page]
      responses:
        '200':
          description: Pots
          content: {application/json: {schema: {properties: {results: *pots, next: {type: string, nullable: true}}}}}
  /nested:
    get:
      operationId: byNestedPage
      parameters:
        - {name: page, in: query, style: deepObject, schema: {properties: {number: {type: integer}, size: {type: integer}}}}
      responses: *bare
  /unpaged:
    get: {operationId: unpaged, responses: *bare}
components:
  securitySchemes:
    key: {type: apiKey, in: query, name: key}
  schemas:
    Pot: {properties: {id: {type: integer}, note: {type: string}}}
