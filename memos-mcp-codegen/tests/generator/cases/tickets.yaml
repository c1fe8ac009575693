openapi: 3.0.3
paths:
  /search/projects:
    get:
      operationId: searchProjects
      summary: Search for projects
      parameters: [{name: q, in: query, schema: {type: string}}]
      responses: {200: {content: {application/json: {schema: {items: {$ref: '#/components/schemas/Project'}}}}}}
  /projects/{project_id}/tickets:
    parameters: [{name: project_id, in: path, schema: {type: integer}}]
    get:
      operationId: listTickets
      summary: List a project's tickets
      parameters: [{name: page, in: query, schema: {type: integer, default: 1}}]
      responses: {200: {content: {application/json: {schema: {items: {$ref: '#/components/schemas/Ticket'}}}}}}
  /projects/{project_id}/tickets/{index}:
    parameters:
      - {name: project_id, in: path, schema: {type: integer}}
      - {name: index, in: path, schema: {type: integer}}
    get:
      operationId: getTicket
      responses: {200: {content: {application/json: {schema: {$ref: '#/components/schemas/Ticket'}}}}}
    patch:
      operationId: editTicket
      summary: Edit a ticket
      requestBody:
        required: true
        content:
          application/json:
            schema:
              properties:
                state: {enum: [open, closed]}
                labels: {items: {type: integer}}
      responses: {200: {content: {application/json: {schema: {$ref: '#/components/schemas/Ticket'}}}}}
  /labels:
    get:
      operationId: listLabels
      responses: {200: {content: {application/json: {schema: {items: {$ref: '#/components/schemas/Label'}}}}}}
components:
  schemas:
    Project: {properties: {id: {type: integer}, name: {type: string}}}
    Label: {properties: {id: {type: integer}, name: {type: string}}}
    Ticket:
      properties:
        id: {type: integer}
        number: {type: integer}
        title: {type: string}
        closed: {type: boolean}
        due: {type: string, format: date-time}
        labels: {items: {$ref: '#/components/schemas/Label'}}
