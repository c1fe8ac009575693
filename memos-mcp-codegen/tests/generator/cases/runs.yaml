openapi: 3.0.3
info: {title: Runs, version: "1"}
paths:
  /runs/filter:
    post: {operationId: read_runs, summary: Query for runs., responses: {"200": {description: ok, content: {application/json: {schema: {type: array, items: {type: object}}}}}}}
  /runs/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get: {operationId: read_run, summary: Get a run by id., responses: {"200": {description: ok}}}
    patch:
      operationId: update_run
      requestBody: {content: {application/json: {schema: {type: object, properties: {tags: {type: array, items: {type: string}}, logs: {type: boolean}}}}}}
      responses: {"204": {description: ok}}
    delete: {operationId: delete_run, summary: Delete a run by id., responses: {"204": {description: ok}}}
  /runs/{id}/set_state:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      operationId: set_run_state
      summary: Set a run's state.
      requestBody: {content: {application/json: {schema: {type: object, properties: {type: {type: string, enum: [RUNNING, CANCELLED]}}}}}}
      responses: {"204": {description: ok}}
  /runs/{id}/logs:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    delete: {operationId: delete_logs, summary: Delete logs., responses: {"204": {description: ok}}}
  /runs/{id}/logs/{log}:
    delete: {operationId: delete_log, summary: Delete a log., responses: {"204": {description: ok}}}
  /runs/{id}/watch:
    delete: {operationId: unwatch_run, responses: {"204": {description: ok}}}
