//! Reading a caller's arguments against their schema, so that a mistyped filter is never ignored.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::{Error, Result};

/// The keywords that every model's tool calling understands.
const PLAIN_KEYWORDS: [&str; 7] =
    ["type", "description", "properties", "required", "items", "enum", "default"];

/// A type's schema with no references, unions or formats.
pub(crate) fn flat_schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = flattened(settings.into_generator().into_root_schema_for::<T>().as_value());
    if schema["type"] == "object" && schema.get("properties").is_none() {
        schema["properties"] = json!({});
    }
    schema
}

fn flattened(schema: &Value) -> Value {
    let mut flat = Map::new();
    let choices = ["anyOf", "oneOf"].iter().filter_map(|keyword| schema[keyword].as_array()).flatten();
    match choices.filter(|choice| choice["type"] != "null").collect::<Vec<_>>().as_slice() {
        [] => {}
        [only] => flat = flattened(only).as_object().cloned().unwrap_or_default(),
        choices if choices.iter().all(|choice| choice["type"] == "string") => {
            let words = choices.iter().flat_map(|choice| {
                choice["enum"].as_array().into_iter().flatten().chain(choice.get("const"))
            });
            flat.extend([
                ("type".to_owned(), json!("string")),
                ("enum".to_owned(), words.cloned().collect()),
            ]);
        }
        _ => {}
    }
    for (keyword, value) in PLAIN_KEYWORDS.iter().filter_map(|keyword| Some((*keyword, schema.get(keyword)?)))
    {
        let value = match (keyword, value) {
            ("type", Value::Array(types)) => {
                types.iter().find(|kind| *kind != "null").cloned().unwrap_or_default()
            }
            ("enum", Value::Array(words)) => words.iter().filter(|word| !word.is_null()).cloned().collect(),
            ("properties", Value::Object(fields)) => {
                fields.iter().map(|(name, field)| (name.clone(), flattened(field))).collect()
            }
            ("items", _) => flattened(value),
            ("description", Value::String(text)) => text.replace('\n', " ").into(),
            _ => value.clone(),
        };
        if !value.is_null() {
            flat.insert(keyword.to_owned(), value);
        }
    }
    flat.into()
}

/// Reads arguments. Null counts as left out, and a number or a flag may come as text.
pub(crate) fn read<T: DeserializeOwned>(schema: &Value, arguments: Map<String, Value>) -> Result<T> {
    serde_path_to_error::deserialize(fitted(schema, arguments.into())?).map_err(|error| {
        let place =
            error.path().iter().next().map(|_| format!("`{}` is wrong: ", error.path())).unwrap_or_default();
        Error::invalid(format!("{place}{}; correct the arguments", error.inner()))
    })
}

/// Takes out an argument that is text, if it is given.
pub(crate) fn take_text(arguments: &mut Map<String, Value>, name: &str) -> Result<Option<String>> {
    match arguments.remove(name) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(text)) => Ok(Some(text)),
        Some(_) => Err(Error::invalid(format!("`{name}` is not text; put it in quotes"))),
    }
}

fn fitted(schema: &Value, value: Value) -> Result<Value> {
    Ok(match (schema["type"].as_str().unwrap_or_default(), value) {
        ("integer" | "number" | "boolean", Value::String(text)) => {
            serde_json::from_str(&text).unwrap_or(text.into())
        }
        ("integer", Value::Number(number))
            if let Some(whole) = number.as_f64().filter(|value| number.is_f64() && value.fract() == 0.0) =>
        {
            json!(whole as i64)
        }
        ("array", Value::String(only)) => json!([only]),
        ("array", Value::Array(items)) => {
            items.into_iter().map(|item| fitted(&schema["items"], item)).collect::<Result<_>>()?
        }
        ("object", Value::Object(fields)) if let Some(known) = schema["properties"].as_object() => {
            let unknown = |name: &str| {
                let names: Vec<_> = known.keys().map(String::as_str).collect();
                let remedy = if names.is_empty() {
                    "leave it out".to_owned()
                } else {
                    format!("use {}", names.join(", "))
                };
                Error::invalid(format!("there is no argument {name:?}; {remedy}"))
            };
            let given = fields.into_iter().filter(|(_, value)| !value.is_null());
            let fit = |(name, value): (String, Value)| {
                fitted(known.get(&name).ok_or_else(|| unknown(&name))?, value).map(|value| (name, value))
            };
            given.map(fit).collect::<Result<_>>()?
        }
        (_, value) => value,
    })
}
