openapi: 3.1.0
info: {title: Bodies, version: '1'}
paths:
  /parts:
    post:
      operationId: parts
      requestBody:
        content:
          multipart/form-data:
            schema:
              properties:
                tags: {type: array, items: {type: string}}
                table: {type: string, contentMediaType: text/csv}
                raw: {}
                xml: &book {properties: {title: {type: string}}}
                word: {type: string}
            encoding:
              tags: {style: form, explode: false}
              xml: {contentType: application/xml}
              word: {contentType: application/json; charset=utf-8}
    put:
      operationId: files
      requestBody:
        content:
          multipart/form-data:
            schema: {properties: {book: *book}, additionalProperties: &file {type: string, format: binary}}
    patch:
      operationId: onlyFiles
      requestBody: {content: {multipart/form-data: {schema: {additionalProperties: *file}}}}
  /raw:
    put:
      operationId: raw
      requestBody: {content: {application/octet-stream: {schema: {}}}}
  /either:
    post:
      operationId: either
      requestBody:
        content:
          application/json: {schema: *book}
          multipart/form-data: {schema: {properties: {cover: *file}}}
  /nullable:
    put:
      operationId: nullable
      requestBody: {required: true, content: {application/json: {schema: {type: [string, 'null']}}}}
  /open:
    put:
      operationId: open
      requestBody:
        content:
          application/json:
            schema:
              properties: {id: {type: string, readOnly: true}, owner: {type: string}}
              additionalProperties: {type: string}
