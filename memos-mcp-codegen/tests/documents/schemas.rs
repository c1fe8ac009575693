//! Schemas of every dialect, beside their normal form.

use crate::{load, warnings, yaml};

const PET: &str = "{$ref: '#/components/schemas/Pet'}";

/// Each line is `written => normal`, where PET stands for a reference.
#[track_caller]
fn check(cases: &str) -> Vec<String> {
    let mut warned = Vec::new();
    for case in cases.replace("PET", PET).lines().filter(|line| !line.trim().is_empty()) {
        let (written, normal) = case.split_once("=>").unwrap();
        let schemas = format!("{{Pet: {{type: object}}, It: {written}}}");
        let document = load(&format!("paths: {{}}\ncomponents: {{schemas: {schemas}}}"));
        assert_eq!(document.root()["components"]["schemas"]["It"], yaml(normal), "{written}");
        warned.extend(warnings(&document));
    }
    warned
}

#[test]
fn null_becomes_nullable() {
    let warned = check(
        "{type: [string, 'null']} => {type: string, nullable: true}
        {type: [string, null]} => {type: string, nullable: true}
        {type: string, x-nullable: true} => {type: string, nullable: true, x-nullable: true}
        {anyOf: [{type: integer}, {type: 'null'}], title: N} => {type: integer, nullable: true, title: 'N'}
        {oneOf: [{type: 'null'}, PET]} => {allOf: [PET], nullable: true}
        {anyOf: [PET, {type: string}, {const: null}]} => {anyOf: [PET, {type: string}], nullable: true}
        {enum: [a, null]} => {type: string, enum: [a], nullable: true}
        {type: 'null'} => {enum: [null], nullable: true}",
    );
    assert_eq!(warned, [""; 0]);
}

#[test]
fn json_schema_2020_is_said_in_3_0() {
    let warned = check(
        "{const: 3} => {type: integer, enum: [3]}
        true => {}
        false => {not: {}}
        {type: [string, integer], minLength: 1, minimum: 2} => {anyOf: [{type: string, minLength: 1}, {type: integer, minimum: 2}]}
        {enum: [auto, 1]} => {anyOf: [{type: integer, enum: [1]}, {type: string, enum: [auto]}]}
        {type: number, exclusiveMinimum: 0, maximum: 5, exclusiveMaximum: 9} => {type: number, minimum: 0, exclusiveMinimum: true, maximum: 5}
        {$ref: '#/components/schemas/Pet', readOnly: true} => {allOf: [PET], readOnly: true}
        {type: string, contentMediaType: image/png} => {type: string, format: binary, contentMediaType: image/png}
        {type: string, contentMediaType: application/json} => {type: string, contentMediaType: application/json}
        {type: string, contentEncoding: base64} => {type: string, format: byte}
        {type: string, examples: [a, b]} => {type: string, example: a}
        {prefixItems: [PET, PET], items: false} => {type: array, maxItems: 2, items: PET}
        {properties: {a: false, b: true}} => {type: object, properties: {b: {}}}
        {type: object, unevaluatedProperties: PET} => {type: object, additionalProperties: PET}
        {$recursiveAnchor: true, items: {$recursiveRef: '#'}} => {type: array, items: {$ref: '#/components/schemas/It'}}",
    );
    assert_eq!(warned, [""; 0]);
}

#[test]
fn harmless_departures_are_repaired() {
    let warned = check(
        "{type: array} => {type: array, items: {}}
        {required: [a]} => {type: object, required: [a]}
        {maxLength: 3} => {type: string, maxLength: 3}
        {anyOf: [{type: string}, {type: integer}], maxLength: 3} => {anyOf: [{type: string}, {type: integer}]}
        {type: String, enum: [1, true, NO, 010, 1], default: 1} => {type: string, enum: ['1', 'true', 'NO', '010'], default: '1'}
        {type: integer, enum: ['1'], minimum: '1', maximum: 5.0} => {type: integer, enum: [1], minimum: 1, maximum: 5}
        {type: integer, minimum: -9223372036854776000, maximum: 9223372036854775807} => {type: integer, maximum: 9223372036854775807}
        {type: number, maximum: .inf} => {type: number}
        {type: long, readOnly: 'true', description: 7} => {type: integer, format: int64, readOnly: true, description: '7'}
        {properties: {a: {required: true}, b: string}, required: [b, b]} => {type: object, properties: {a: {}, b: {type: string}}, required: [b, a]}
        {properties: {$ref: {type: string}, 200: {}, on: {}}} => {type: object, properties: {$ref: {type: string}, '200': {}, 'on': {}}}
        {type: array, items: {type: string}, enum: [a]} => {type: array, items: {type: string, enum: [a]}}
        {type: object, discriminator: kind} => {type: object, discriminator: {propertyName: kind, mapping: {}}}
        {oneOf: [PET], discriminator: {propertyName: k, mapping: {p: Pet}}} => {oneOf: [PET], discriminator: {propertyName: k, mapping: {p: '#/components/schemas/Pet'}}}
        {$ref: '#/definitions/Pet'} => PET
        {type: string, enum: [1.10, 1e3, 0x1F, True], default: 1.10} => {type: string, enum: ['1.10', '1e3', '0x1F', 'True'], default: '1.10'}
        {type: [string, 'null'], const: 2.50} => {type: string, enum: ['2.50'], nullable: true}
        {type: string, x-flaw: 0} => {type: string}",
    );
    assert_eq!(warned, [""; 0]);
}

#[test]
fn what_is_loosened_is_said() {
    let warned = check(
        "{prefixItems: [PET, {type: string}]} => {type: array, items: {anyOf: [PET, {type: string}]}}
        {patternProperties: {'^a': PET}, additionalProperties: false} => {type: object, additionalProperties: PET}
        {type: object, if: {}, then: {properties: {zip: {type: string}}}} => {type: object, properties: {zip: {$ref: '#/components/schemas/zip'}}}
        {type: strnig} => {}",
    );
    let expected = [
        "the order of a tuple's members is left for the API to check",
        "`patternProperties` is left for the API to check",
        "`if` is left for the API to check",
        "the unknown type `strnig` is left out",
    ];
    assert_eq!(warned, expected);
}
