openapi: 3.0.3
info: {title: Library, version: "1"}
paths:
  /books/{isbn}:
    get:
      operationId: getBook
      parameters:
        - {name: isbn, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The book.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Book"}
    delete:
      operationId: deleteBook
      parameters:
        - {name: isbn, in: path, required: true, schema: {type: string}}
      responses:
        "204": {description: It is gone.}
components:
  schemas:
    Book:
      type: object
      required: [isbn, title, copies]
      properties:
        isbn: {type: string}
        title: {type: string}
        copies: {type: integer, format: int32}
