openapi: 3.0.3
info: {title: Requests, version: '1'}
servers:
  - url: 'https://{region}.example.com/v1/'
    variables: {region: {default: eu}}
paths:
  /query:
    get:
      operationId: query
      parameters:
        - {name: repeated, in: query, schema: &list {type: array, items: {type: string}}}
        - {name: commas, in: query, explode: false, schema: *list}
        - {name: pipes, in: query, style: pipeDelimited, schema: *list}
        - {name: spaces, in: query, style: spaceDelimited, schema: *list}
        - {name: spread, in: query, schema: &map {type: object, additionalProperties: {type: integer}}}
        - {name: deep, in: query, style: deepObject, explode: true, schema: {type: object}}
        - {name: json, in: query, content: {application/json: {schema: *map}}}
        - {name: X-Tags, in: header, schema: *list}
        - {name: Content-Type, in: header, schema: {type: string}}
        - {name: theme, in: cookie, schema: {type: string}}
        - {name: lang, in: cookie, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, default: 20}}
        - {name: StartTime<, in: query, schema: {type: string}}
        - {name: 'page[size]', in: query, schema: {type: integer}}
        - {name: url, in: query, allowReserved: true, schema: {type: string}}
        - {name: $filter, in: query, schema: {type: string}}
      responses: &done {'204': {description: Done}}
  /styles/{simple}/{label}/{matrix}:
    parameters:
      - {name: simple, in: path, required: true, schema: *list}
      - {name: label, in: path, required: true, style: label, explode: true, schema: *list}
      - {name: matrix, in: path, required: true, style: matrix, explode: true, schema: *map}
    delete: {operationId: styles, responses: *done}
  /pipes/{ids}:
    get:
      operationId: pipes
      parameters: [{name: ids, in: path, type: array, items: {type: string}, collectionFormat: pipes}]
  /v1/{name}:undelete?beta=true:
    post:
      operationId: undelete
      parameters:
        - {name: name, in: path, required: true, schema: {type: string, pattern: '^shelves/[^/]+$'}}
        - {name: version, in: query, required: true, schema: {type: string, default: '2024'}}
      responses: *done
  /books/{id}:
    patch:
      operationId: update
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - {name: id, in: query, schema: {type: number}}
        - {name: body, in: query, schema: {type: string}}
      requestBody:
        content:
          application/xml: {schema: {type: string}}
          application/merge-patch+json:
            schema:
              type: object
              properties:
                id: {type: integer, format: int64}
                note: {type: string, nullable: true}
                title: {type: string}
                public: {type: boolean, default: true}
      responses: *done
  /books:
    delete:
      operationId: deleteMany
      requestBody:
        required: true
        content:
          application/json-patch+json: {schema: *list}
          text/json: {schema: *list}
          application/json: {schema: *list}
          application/*+json: {schema: *list}
      responses: *done
    put:
      operationId: label
      requestBody: {content: {application/json: {schema: {type: object, properties: {}}}}}
      responses: *done
  /form:
    post:
      operationId: form
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              properties: {to: {type: string}, media: *list, tags: *list, card: {type: object}}
            encoding: {tags: {style: form, explode: false}}
      responses: *done
  /upload:
    post:
      operationId: multipart
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                title: {type: string}
                sizes: *map
                pages: {type: array, items: {}}
                sound: {type: string, format: binary}
            encoding: {pages: {contentType: image/png}}
      responses: *done
    put:
      operationId: bytes
      requestBody: {content: {application/pdf: {schema: {type: string, format: binary}}}}
      responses: *done
    patch:
      operationId: text
      requestBody: {content: {text/csv: {}}}
      responses: *done
