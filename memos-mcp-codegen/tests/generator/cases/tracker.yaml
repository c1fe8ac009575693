openapi: 3.0.3
info: {title: Tracker, version: '1'}
paths:
  /issues:
    get:
      operationId: listIssues
      parameters:
        - {name: state, in: query, schema: {type: string}}
        - {name: sudo, in: query, schema: {type: string}}
        - {name: page, in: query, schema: {type: integer, default: 1}}
      responses:
        '200':
          description: Issues
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Issue'}}}}
  /issues/{index}:
    patch:
      operationId: editIssue
      parameters:
        - {name: index, in: path, required: true, schema: {type: integer}}
        - {name: notify, in: query, schema: {type: boolean}}
      requestBody:
        content:
          application/json:
            schema:
              required: [title]
              properties: {title: {type: string}, body: {type: string}, due: {type: string}, source: {type: string}}
      responses: {'200': {description: The issue, content: {application/json: {schema: {$ref: '#/components/schemas/Issue'}}}}}
components:
  schemas:
    Issue:
      properties: {number: {type: integer}, title: {type: string}, user: {$ref: '#/components/schemas/User'}}
    User: {properties: {login: {type: string}, email: {type: string}}}
