//! Paths, parameters, bodies and responses in normal form.

use serde_json::json;

use crate::{Folder, flaw, load, warnings, yaml};

#[test]
fn an_operation_inherits_from_its_path() {
    let document = load(
        "paths:
          pets/{pet}/{toy}:
            summary: One toy.
            parameters:
              - {name: pet, in: path, schema: {type: integer}}
              - {name: X-Trace, in: header, schema: {type: integer}}
              - {name: owner, in: path}
            GET:
              parameters: [{name: x-trace, in: header, style: matrix, schema: {type: string}}]
              responses: {200: , 4xx: {description: Bad.}}",
    );
    let expected = yaml(
        "summary: One toy.\ntags: []\nparameters:
          - {name: pet, in: path, required: true, schema: {type: integer}}
          - {name: x-trace, in: header, schema: {type: string}}
          - {name: toy, in: path, required: true, schema: {type: string}}
        \nresponses: {'200': {description: '', content: {}}, 4XX: {description: Bad., content: {}}}",
    );
    assert_eq!(document.root()["paths"]["/pets/{pet}/{toy}"]["get"], expected);
    let warned = [
        "a path parameter that its path lacks is left out",
        "a path parameter that is not declared is read as text",
    ];
    assert_eq!(warnings(&document), warned);
}

const SWAGGER: &str = "
swagger: 2.0
info: {title: Pets, version: 1.0}
host: pets.example
basePath: /v1
schemes: [http, https]
produces: [application/json]
securityDefinitions: {login: {type: basic}, key: {type: apiKey, in: query, name: k}}
paths:
  /pets:
    get:
      parameters:
        - {name: a, in: query, type: array, items: {type: integer}}
        - {name: b, in: query, type: array, items: {type: string}, collectionFormat: multi}
        - {name: c, in: query, type: array, items: {type: string}, collectionFormat: pipes}
        - {name: d, in: header, type: array, items: {type: string}}
      responses: {200: {schema: {type: file}}}
    post:
      parameters: [{name: pet, in: body, required: true, schema: {$ref: '#/definitions/Pet'}}]
    put:
      parameters:
        - {name: photo, in: formData, type: file, required: true}
        - {name: tags, in: formData, type: array, items: {type: string}}
    patch:
      parameters: [{name: age, in: formData, type: integer, description: Years.}]
definitions: {Pet: {type: object}}
";

#[test]
fn swagger_becomes_openapi_3() {
    let document = Folder::with(&[("api.yaml", SWAGGER)]).load("api.yaml").unwrap();
    let (root, pets) = (document.root(), &document.root()["paths"]["/pets"]);
    assert_eq!(root["info"], json!({ "title": "Pets", "version": "1.0" }));
    assert_eq!(root["servers"], json!([{ "url": "https://pets.example/v1" }]));
    assert_eq!(
        root["components"]["securitySchemes"],
        yaml("{login: {type: http, scheme: basic}, key: {type: apiKey, in: query, name: k}}")
    );
    let parameters = pets["get"]["parameters"].as_array().unwrap().iter();
    assert_eq!(
        json!(parameters.map(|it| [&it["style"], &it["explode"]]).collect::<Vec<_>>()),
        yaml("[[form, false], [form, true], [pipeDelimited, false], [simple, false]]")
    );
    assert_eq!(
        pets["get"]["responses"]["200"]["content"],
        yaml("application/octet-stream: {schema: {type: string, format: binary}}")
    );
    assert_eq!(
        pets["post"]["requestBody"],
        yaml(
            "{required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}"
        )
    );
    let upload = &pets["put"]["requestBody"]["content"]["multipart/form-data"];
    assert_eq!(upload["schema"]["properties"]["photo"], yaml("{type: string, format: binary}"));
    assert_eq!(upload["schema"]["required"], json!(["photo"]));
    assert_eq!(upload["encoding"], yaml("tags: {style: form, explode: false}"));
    let form = &pets["patch"]["requestBody"]["content"]["application/x-www-form-urlencoded"];
    assert_eq!(form["schema"]["properties"], yaml("age: {type: integer, description: Years.}"));
}

#[test]
fn a_malformed_part_marks_only_its_operation() {
    let document = load(
        "paths:
          /a:
            get: {parameters: [{in: query}]}
            put: {parameters: [{name: q, in: header, style: deepObject}]}
            post: {requestBody: {content: json}}
            head: 7
            delete: {}",
    );
    let item = &document.root()["paths"]["/a"];
    let flaws = ["get", "put", "post", "head"].map(|method| flaw(&document, &item[method]));
    let expected = [
        "a parameter needs both `name` and `in`",
        "OpenAPI 3 has no style `deepObject` for a header parameter",
        "`content` must be a mapping from media types to schemas",
        "an operation must be a mapping",
    ];
    assert_eq!(flaws, expected);
    assert_eq!(item["delete"], yaml("{tags: [], parameters: [], responses: {}}"));
}

#[test]
fn a_list_in_a_header_keeps_its_delimiter() {
    for (format, style) in [("ssv", "space"), ("pipes", "pipe"), ("tsv", "tab")] {
        let parameter = format!("{{name: d, in: header, type: array, collectionFormat: {format}}}");
        let document = load(&format!("paths: {{/a: {{get: {{parameters: [{parameter}]}}}}}}"));
        let parameter = &document.root()["paths"]["/a"]["get"]["parameters"][0];
        assert_eq!(parameter["x-style"], format!("{style}Delimited"));
        assert_eq!(parameter["explode"], false);
    }
}
