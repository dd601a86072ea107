//! The OpenAPI document, made from the same table and types as the routes.

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::rest::{DEFER, InputPlace, Route};
use super::routes::routes;

fn generator(settings: fn(SchemaSettings) -> SchemaSettings) -> SchemaGenerator {
    let common = SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = "/components/schemas".into());
    settings(common).into_generator()
}

pub(super) fn document() -> Value {
    // What is read and what is written differ in which fields are required, so inputs are inlined.
    let mut inputs = generator(|settings| settings.with(|settings| settings.inline_subschemas = true));
    let mut replies = generator(SchemaSettings::for_serialize);
    let mut paths = json!({});
    for route in routes() {
        paths[route.path][route.method.as_str().to_lowercase()] =
            operation(&route, &mut inputs, &mut replies);
    }
    let mut schemas = Value::Object(replies.take_definitions(true));
    let text = json!({ "type": "string" });
    schemas["Error"] =
        object("error", json!({ "type": "object", "properties": { "kind": text, "message": text } }));
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "memlace",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Memory for AI agents, kept as a knowledge graph. The same server speaks the SPARQL 1.1 Protocol at /sparql and MCP at /mcp, and has /health and /metrics.",
        },
        "paths": paths,
        "security": [{ "token": [] }, {}],
        "components": { "schemas": schemas, "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } } },
    })
}

fn object(field: &str, schema: Value) -> Value {
    json!({ "type": "object", "properties": { field: schema }, "required": [field] })
}

fn operation(route: &Route, inputs: &mut SchemaGenerator, replies: &mut SchemaGenerator) -> Value {
    let as_json = |schema: Value| json!({ "application/json": { "schema": schema } });
    let file = json!({ "*/*": { "schema": { "type": "string", "format": "binary" } } });
    let reply = match route.reply {
        Some((describe, "")) => as_json(describe(replies).into()),
        Some((describe, field)) => as_json(object(field, describe(replies).into())),
        None => file.clone(),
    };
    let mut operation = json!({
        "operationId": route.name,
        "summary": route.summary,
        "parameters": parameters(route),
        "responses": {
            "200": { "description": "Done", "content": reply },
            "default": { "description": "The cause and the remedy", "content": as_json(json!({ "$ref": "#/components/schemas/Error" })) },
        },
    });
    match route.input_place {
        InputPlace::Query => {}
        InputPlace::Json => {
            operation["requestBody"] = json!({ "content": as_json((route.input)(inputs).into()) })
        }
        InputPlace::QueryAndFile => operation["requestBody"] = json!({ "required": true, "content": file }),
    }
    operation
}

fn parameters(route: &Route) -> Vec<Value> {
    let is_required = |name: &str| {
        route.flat_input["required"].as_array().is_some_and(|names| names.contains(&name.into()))
    };
    let parameter = |name: &str, place: &str, schema: &Value| json!({ "name": name, "in": place, "required": place == "path" || is_required(name), "schema": schema });
    let text = json!({ "type": "string" });
    let defer = json!({ "type": "boolean", "description": "Reply once the text is on disk, and let the models read it in the background." });
    let in_path = route.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
    let in_query =
        route.flat_input["properties"].as_object().filter(|_| route.input_place != InputPlace::Json);
    (in_path.map(|name| parameter(name, "path", &text)))
        .chain([parameter("namespace", "query", &text)])
        .chain(route.is_deferrable.then(|| parameter(DEFER, "query", &defer)))
        .chain(in_query.into_iter().flatten().map(|(name, schema)| parameter(name, "query", schema)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_route_is_described_and_every_reference_resolves() {
        let document = document();
        for route in routes() {
            assert_eq!(
                document["paths"][route.path][route.method.as_str().to_lowercase()]["operationId"],
                route.name
            );
        }
        for rest in document.to_string().split(r##""$ref":"#"##).skip(1) {
            let pointer = rest.split('"').next().unwrap_or_default();
            assert!(document.pointer(pointer).is_some(), "{pointer}");
        }
    }
}
