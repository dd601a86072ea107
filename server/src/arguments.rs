//! Reading a caller's arguments against their schema, so that a mistyped filter is never ignored.

use std::path::Path;

use memlace_api::{Error, Result};
use memlace_engine::capture::project_of;
use memlace_engine::json;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

/// The keywords that every model's tool calling understands.
const PLAIN_KEYWORDS: [&str; 7] =
    ["type", "description", "properties", "required", "items", "enum", "default"];

/// The lists of short labels. In any other list, such as names or sentences, a comma is part of an item.
const COMMA_SEPARATED: [&str; 5] = ["tags", "categories", "supersedes", "ids", "fields"];

/// A type's schema with no references, unions or formats.
pub fn flat_schema<T: JsonSchema>() -> Value {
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

/// Reads arguments. Null counts as left out, and a number, a flag, a list or an object may come as text.
pub fn read<T: DeserializeOwned>(schema: &Value, arguments: Map<String, Value>) -> Result<T> {
    serde_path_to_error::deserialize(coerced("", schema, arguments.into())?).map_err(|error| {
        let place =
            error.path().iter().next().map(|_| format!("`{}` is wrong: ", error.path())).unwrap_or_default();
        Error::invalid(format!("{place}{}; correct the arguments", error.inner()))
    })
}

/// The name of a project that a caller on this machine gives by its name or by one of its folders.
pub fn project_name(given: &str) -> Result<String> {
    let path = Path::new(given);
    if given.trim().is_empty() {
        return Err(Error::invalid("the project is empty; give a folder or a project's name"));
    }
    if !path.is_absolute() && !path.is_dir() {
        return Ok(given.to_owned());
    }
    project_of(&std::path::absolute(path).map_err(|error| Error::file(path, error))?).ok_or_else(|| {
        Error::invalid(format!(
            "{given} belongs to no project; give a folder below your home folder, or a project's name"
        ))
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

/// Takes out an argument that is true or false. Left out, it is false.
pub(crate) fn take_flag(arguments: &mut Map<String, Value>, name: &str) -> Result<bool> {
    match coerced(name, &json!({ "type": "boolean" }), arguments.remove(name).unwrap_or_default())? {
        Value::Null => Ok(false),
        Value::Bool(flag) => Ok(flag),
        _ => Err(Error::invalid(format!("`{name}` is neither true nor false; give one of those"))),
    }
}

/// Converts the argument called `name` to the type in its schema, where that is possible.
fn coerced(name: &str, schema: &Value, value: Value) -> Result<Value> {
    Ok(match (schema["type"].as_str().unwrap_or_default(), value) {
        ("integer" | "number" | "boolean", Value::String(text)) => {
            serde_json::from_str(&text).unwrap_or(text.into())
        }
        ("integer", Value::Number(number))
            if let Some(whole) = number.as_f64().filter(|value| number.is_f64() && value.fract() == 0.0) =>
        {
            json!(whole as i64)
        }
        ("array", Value::String(text)) => {
            coerced(name, schema, items_in(name, &schema["items"], text).into())?
        }
        ("array", only @ Value::Object(_)) => coerced(name, schema, json!([only]))?,
        ("object", Value::String(text))
            if let Some(object) = parse_embedded(&text).filter(Value::is_object) =>
        {
            coerced(name, schema, object)?
        }
        ("string", Value::Number(label)) if COMMA_SEPARATED.contains(&name) => label.to_string().into(),
        ("array", Value::Array(items)) => {
            items.into_iter().map(|item| coerced(name, &schema["items"], item)).collect::<Result<_>>()?
        }
        ("object", Value::Object(mut fields)) if let Some(known) = schema["properties"].as_object() => {
            if known.contains_key("timezone") {
                memlace_engine::time::keep_timezone(&mut fields);
            }
            let unknown = |name: &str| {
                let names: Vec<_> = known.keys().map(String::as_str).collect();
                let remedy = if names.is_empty() {
                    "leave it out".to_owned()
                } else {
                    format!("use {}", names.join(", "))
                };
                Error::invalid(format!("there is no argument {name:?}; {remedy}"))
            };
            // Models write an empty text for a list or an object that they mean to leave out.
            let is_left_out = |name: &str, value: &Value| {
                let is_compound = |schema: &Value| schema["type"] == "array" || schema["type"] == "object";
                value.is_null() || (value == "" && known.get(name).is_some_and(is_compound))
            };
            let given = fields.into_iter().filter(|(name, value)| !is_left_out(name, value));
            let fit = |(name, value): (String, Value)| {
                coerced(&name, known.get(&name).ok_or_else(|| unknown(&name))?, value)
                    .map(|value| (name, value))
            };
            given.map(fit).collect::<Result<_>>()?
        }
        (_, value) => value,
    })
}

/// The items of a list that was sent as text.
fn items_in(name: &str, item_schema: &Value, text: String) -> Vec<Value> {
    let (is_labels, is_texts) = (COMMA_SEPARATED.contains(&name), item_schema["type"] == "string");
    match parse_embedded(&text) {
        Some(Value::Array(items)) if is_labels || !is_texts || items.iter().all(Value::is_string) => items,
        _ if is_labels => {
            let bare = text.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(&text);
            bare.split(',').map(str::trim).filter(|label| !label.is_empty()).map(Value::from).collect()
        }
        _ => vec![text.into()],
    }
}

/// Parses a list or an object in a text, written as JSON or as Python prints it. YAML reads the latter
/// correctly
/// unless it has an escape or `None`.
pub(crate) fn parse_embedded(text: &str) -> Option<Value> {
    let is_printed = ["['", "[{'", "{'"].iter().any(|start| text.trim_start().starts_with(start))
        && !text.contains('\\')
        && !text.contains("None");
    json::parse(text).ok().or_else(|| is_printed.then(|| serde_saphyr::from_str(text).ok()).flatten())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_and_objects_may_come_as_text() -> Result<()> {
        let texts = json!({ "type": "array", "items": { "type": "string" } });
        let turn = json!({ "type": "object", "properties": { "tags": texts } });
        let schema = json!({ "type": "object", "properties": {
            "tags": texts, "notes": texts, "metadata": { "type": "object" }, "turns": { "type": "array", "items": turn },
        } });
        for (name, given, wanted) in [
            ("tags", json!("a, b c,"), json!(["a", "b c"])),
            ("tags", json!(r#"["a", "b, c", 7]"#), json!(["a", "b, c", "7"])),
            ("tags", json!("['a', 'b']"), json!(["a", "b"])),
            ("tags", json!("[a, b]"), json!(["a", "b"])),
            ("tags", json!("2025"), json!(["2025"])),
            ("tags", json!(["a, b"]), json!(["a, b"])),
            ("tags", json!(""), Value::Null),
            ("notes", json!("Lives in Oslo, Norway"), json!(["Lives in Oslo, Norway"])),
            ("notes", json!("[1]"), json!(["[1]"])),
            ("notes", json!(r#"["One.", "Two\ud83c"]"#), json!(["One.", "Two\u{FFFD}"])),
            ("metadata", json!(r#"{"n": 1}"#), json!({ "n": 1 })),
            ("metadata", json!("{'n': 'one'}"), json!({ "n": "one" })),
            ("metadata", json!("n: 1"), json!("n: 1")),
            ("turns", json!(r#"[{"tags": "a,b"}]"#), json!([{ "tags": ["a", "b"] }])),
            ("turns", json!(r#"{"tags": "a"}"#), json!([{ "tags": ["a"] }])),
            ("turns", json!({ "tags": "a" }), json!([{ "tags": ["a"] }])),
        ] {
            assert_eq!(coerced("", &schema, json!({ name: given }))?[name], wanted, "{name}: {given}");
        }
        Ok(())
    }
}
