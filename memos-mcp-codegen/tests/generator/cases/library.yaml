openapi: 3.0.3
info: {title: Library, version: '1'}
paths:
  /books:
    get:
      operationId: LibraryService_ListBooks
      summary: List the books.
      parameters:
        - {name: pageSize, in: query, schema: {type: integer, format: int32}}
        - {name: pageToken, in: query, schema: {type: string}}
        - {name: state, in: query, schema: {$ref: '#/components/schemas/State'}}
        - {name: view, in: query, required: true, schema: {type: string}}
      responses:
        '200':
          description: A page
          content:
            application/json:
              schema:
                properties:
                  books: {type: array, items: {$ref: '#/components/schemas/Book'}}
                  nextPageToken: {type: string}
  /books/{book}:
    parameters:
      - {name: book, in: path, required: true, schema: {type: string}}
    patch:
      operationId: LibraryService_UpdateBook
      parameters:
        - {name: updateMask, in: query, required: true, schema: {type: string}}
      requestBody: {required: true, content: &book {application/json: {schema: {$ref: '#/components/schemas/Book'}}}}
      responses: {'200': {description: The book, content: *book}}
    delete:
      operationId: LibraryService_DeleteBook
      responses: {'200': {description: Gone}}
  /broken:
    get:
      operationId: twice
      responses: {'200': {description: Broken, content: {application/json: {schema: {$ref: '#/components/schemas/Bok'}}}}}
    post:
      operationId: twice
      responses: {'200': {description: Endless, content: {text/event-stream: {}}}}
components:
  schemas:
    State: {type: string, enum: [UNSPECIFIED, SHELVED, LENT, LOST]}
    Book:
      required: [name, title]
      properties:
        name: {type: string}
        title: {type: string, description: As printed.}
        state: {$ref: '#/components/schemas/State'}
        dueDate: {type: string}
        etag: {type: string, readOnly: true}
        authors:
          type: array
          items: {properties: {name: {type: string}, id: {type: integer}}}
