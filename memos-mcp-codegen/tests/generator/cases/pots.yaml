openapi: 3.0.3
info: {title: Pots, version: '1'}
security: [{Token: []}, {Header: []}, {Sudo: []}, {robot: [read]}]
paths:
  /pots:
    get:
      operationId: listPots
      responses:
        '200':
          description: Pots
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Pot'}}}}
    post:
      operationId: createPot
      requestBody: {content: {application/json: {schema: {required: [name], properties: {name: {type: string}}}}}}
      responses:
        '201': {description: Made, headers: {X-Version: {schema: {type: string}}, Set-Cookie: {schema: {type: string}}}}
  /pots/search:
    get: {operationId: searchPots, responses: {'200': {description: Anything}}}
  /pots/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getPot
      responses: &pot {'200': {description: A pot, content: {application/json: {schema: {$ref: '#/components/schemas/Pot'}}}}}
    patch:
      operationId: patchPot
      requestBody:
        required: true
        content:
          application/json-patch+json: {schema: {$ref: '#/components/schemas/Pot'}}
          application/merge-patch+json: {schema: {$ref: '#/components/schemas/Pot'}}
      responses: *pot
  /plants:
    post:
      operationId: plant
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - {required: [kind, seeds], properties: {kind: {enum: [sown]}, seeds: {type: integer}}}
                - {required: [kind], properties: {kind: {enum: [cut]}, parent: {type: string}}}
      responses: {'204': {description: Planted}}
  /branches/{branch}:
    delete: {operationId: deleteBranch, parameters: [&branch {name: branch, in: path, required: true, schema: {type: string}}]}
  /branches/{branch}/protection:
    delete: {operationId: unprotect, parameters: [*branch]}
  /files/{name}:
    parameters: [{name: name, in: path, required: true, x-multi-segment: true, schema: {type: string}}]
    get:
      operationId: getFile
      responses: {'200': {description: Its bytes, content: &bytes {application/octet-stream: {schema: {type: string, format: binary}}}}}
    put: {operationId: putFile, requestBody: {required: true, content: *bytes}}
  /archive:
    get:
      operationId: getArchive
      responses: {'302': {description: Where it is}}
  /labels:
    put:
      operationId: setLabels
      requestBody: {content: {application/json: {schema: {type: object, additionalProperties: 'true'}}}}
components:
  securitySchemes:
    Token: {type: apiKey, in: query, name: token}
    Header: {type: apiKey, in: header, name: Authorization, description: Starts with the word "token".}
    Sudo: {type: apiKey, in: header, name: Sudo}
    robot: {type: oauth2, flows: {clientCredentials: {tokenUrl: /token, scopes: {read: Reads.}}}}
  schemas:
    Pot:
      properties:
        name: {type: string}
        size: {type: integer}
        weight: {type: number}
        note: {type: string, nullable: true}
        tags: {type: array, items: {type: string}}
        pin: {type: string, writeOnly: true}
        glaze: {properties: {colour: {type: string}, coats: {type: integer}}}
