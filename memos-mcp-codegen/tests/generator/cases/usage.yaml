openapi: 3.0.3
info: {title: Usage, version: "1"}
security: [{oauth: []}]
paths:
  /alerts:
    get:
      operationId: list_alerts
      parameters:
        - {name: token, in: query, required: true, description: Authentication token., schema: {type: string}}
        - {name: since, in: query, description: The oldest to show., example: 3d, schema: {type: string, description: A number and a unit.}}
        - name: level
          in: query
          schema: {oneOf: [{const: 1, title: Low, description: Can wait.}, {const: 2, title: High}]}
        - name: teams
          in: query
          schema: {type: array, items: {anyOf: [{const: ops, title: Operations}, {type: string}]}}
        - {name: zone, in: query, examples: {one: {value: Europe/Berlin}}, schema: {type: string}}
      responses:
        "200":
          description: All.
          content: {application/json: {schema: {type: array, items: {properties: {id: {type: integer}}}}}}
    post:
      operationId: add_alert
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              required: [token, text]
              properties:
                token: {type: string, description: Authentication token.}
                text: {type: string, example: Disk full}
      responses: {"204": {description: Done.}}
  /alerts/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    put:
      operationId: set_alert
      parameters: [{name: token, in: header, required: true, schema: {type: string}}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {required: [state], properties: {state: {type: object}, force: {type: boolean}, detail: {}}}
      responses: {"204": {description: Done.}}
  /invitations:
    post:
      operationId: accept
      parameters: [{name: token, in: query, required: true, description: From the e-mail., schema: {type: string}}]
      responses: {"204": {description: Done.}}
  /export:
    get:
      operationId: export
      responses: {"200": {description: A table., content: {text/csv: {}}}}
components:
  securitySchemes:
    oauth: {type: oauth2, flows: {}}
