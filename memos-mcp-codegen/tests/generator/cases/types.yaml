openapi: 3.1.0
info: {title: Types, version: '1'}
paths:
  /echo:
    post:
      operationId: echo
      requestBody: {required: true, content: &all {application/json: {schema: {$ref: '#/components/schemas/All'}}}}
      responses: {'200': {description: The same, content: *all}}
components:
  schemas:
    All:
      properties:
        id: {type: string, readOnly: true}
        history: {type: array, items: {type: string, readOnly: true}}
        password: {type: string, writeOnly: true}
        tree: {$ref: '#/components/schemas/Tree'}
        pet: {$ref: '#/components/schemas/Pet'}
        overlap:
          allOf:
            - {properties: {size: {type: number, maximum: 9}, a: {type: string}}, required: [a, a]}
            - {properties: {size: {type: integer, minimum: 1, maximum: 20}}, required: [size]}
        contradiction: {allOf: [{type: string}, {type: object}]}
        order: {type: [string, 'null'], enum: [a_b, a__b, '', '-1', Other, null]}
        model: {anyOf: [{type: string}, {enum: [small, large]}]}
        prompt: {oneOf: [{type: string}, {type: array, items: {type: integer, minimum: 0}}]}
        maybe: {anyOf: [{type: integer, enum: [1, 2]}, {nullable: true}]}
        loose: {type: array}
        email: {type: string, pattern: '^(?!\.).+@.+$'}
        count: {type: integer, format: uint64}
        ratio: {type: number}
        weight: {type: number, format: double}
        word: {type: string, pattern: '/^[a-z]+$/i'}
        setting: {oneOf: [{properties: {value: {type: integer}}}, {additionalProperties: {type: string}}]}
        login:
          oneOf: [{type: string}, {properties: {age: {type: integer}, pin: {type: string, writeOnly: true}}}]
    Tree:
      properties:
        left: {$ref: '#/components/schemas/Tree'}
        named: {additionalProperties: {$ref: '#/components/schemas/Tree'}}
        leaf: {type: boolean}
    Pet:
      properties: {kind: {type: string}, name: {type: string}}
      required: [kind]
      discriminator:
        propertyName: kind
        mapping: {cat: '#/components/schemas/Cat', dog: '#/components/schemas/Dog'}
    Cat:
      allOf: [{$ref: '#/components/schemas/Pet'}, {properties: {lives: {type: integer}}, required: [lives]}]
    Dog:
      allOf: [{$ref: '#/components/schemas/Pet'}, {properties: {tricks: {type: boolean}}}]
    Kitten:
      allOf: [{$ref: '#/components/schemas/Cat'}, {properties: {weeks: {type: integer}}}]
