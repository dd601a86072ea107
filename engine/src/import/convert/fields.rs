//! Gives a row's fields the names and the types of ours.

use memlace_text::bare;
use serde::Deserialize;
use serde_json::Value;

use super::dates;
use crate::import::DateOrder;
use crate::import::line::Fields;
use crate::time::{self, Timezone};
use crate::{Error, Result, Role, json};

/// Each of our fields, and its names in order of preference, in lower case and without punctuation.
const NAMES: [(&str, &[&str]); 20] = [
    ("content", &["content", "text", "memory"]),
    ("id", &["id"]),
    ("namespace", &["namespace", "userid"]),
    ("created_at", &["createdat", "created", "timestamp", "date"]),
    ("timezone", &["timezone"]),
    ("expires_at", &["expiresat", "expirationdate", "expires"]),
    ("stored_at", &["storedat"]),
    ("said_at", &["saidat"]),
    ("sentence_times", &["sentencetimes"]),
    ("ttl_days", &["ttldays"]),
    ("tags", &["tags", "tag", "categories", "category"]),
    ("speaker", &["speaker"]),
    ("session", &["session", "sessionid", "runid"]),
    ("priority", &["priority"]),
    ("metadata", &["metadata"]),
    ("source", &["source"]),
    ("written_by", &["writtenby"]),
    ("mem0_owner", &["mem0owner"]),
    ("supersedes", &["supersedes"]),
    ("history", &["history"]),
];

/// Other tools mean other things by these, so they count only as we spell them, and beside `content`.
const OWN_NAMES: [&str; 2] = ["role", "project"];

/// The field that a name means, and how far down its list of names it is.
fn meaning(name: &str) -> Option<(&'static str, usize)> {
    let bare = bare(name);
    NAMES.iter().find_map(|(field, names)| Some((*field, names.iter().position(|name| *name == bare)?)))
}

pub fn canonical_name(name: &str) -> Option<&'static str> {
    meaning(name).map(|(field, _)| field)
}

pub fn is_known(name: &str) -> bool {
    meaning(name).is_some()
}

pub fn is_content(name: &str) -> bool {
    canonical_name(name) == Some("content")
}

/// The row in our form. What has no place in it goes into the metadata, under its own name.
pub fn tidied(row: Fields, order: Option<DateOrder>) -> Result<Fields> {
    let is_ours = row.contains_key("content");
    let own = |name: &str| OWN_NAMES.into_iter().find(|own| is_ours && *own == name).map(|own| (own, 0));
    let mut fields: Vec<_> =
        row.into_iter().map(|(name, value)| (meaning(&name).or(own(&name)), name, value)).collect();
    fields.sort_by_key(|(meaning, name, _)| meaning.map(|(field, rank)| (name != field, rank)));
    let (mut ours, mut others) = (Fields::new(), Fields::new());
    let zones = fields.iter().filter(|(meaning, ..)| meaning.is_some_and(|(field, _)| field == "timezone"));
    let given: Option<Timezone> = zones.filter_map(|(.., value)| value.as_str()?.parse().ok()).next();
    let mut timezone = given;
    for (meaning, name, value) in fields {
        let field = meaning.map(|(field, _)| field).filter(|field| !ours.contains_key(*field));
        // An export's `written_by: null` says that nobody did, and an empty text has its own message.
        let is_absent =
            (value.is_null() && name != "written_by") || (value == "" && field != Some("content"));
        if is_absent {
            continue;
        }
        let wrong = |error: Error| error.at(format_args!("`{name}` is wrong"));
        let typed = field.map(|field| typed(field, &value, order, given)).transpose().map_err(wrong)?;
        if field == Some("created_at") && given.is_none() {
            timezone = dates::parse(&text_of(&value), order, None)?.timezone;
        }
        match field.zip(typed.flatten()) {
            Some((field, value)) => ours.insert(field.to_owned(), value),
            None => others.insert(name, value),
        };
    }
    ours.extend(timezone.map(|zone| ("timezone".to_owned(), zone.to_string().into())));
    if let Value::Object(metadata) = ours.entry("metadata").or_insert(Fields::new().into()) {
        for (name, value) in others {
            metadata.entry(name).or_insert(value);
        }
    }
    Ok(ours)
}

/// `None` for a value that only shares its name with our field, such as `source: "web"`.
fn typed(
    field: &str,
    value: &Value,
    order: Option<DateOrder>,
    timezone: Option<Timezone>,
) -> Result<Option<Value>> {
    let read = |value: &Value| dates::parse(&text_of(value), order, timezone);
    let moment = |value: &Value| read(value).map(|at| Value::from(time::format(at.time)));
    let unpacked = || unpacked(value);
    Ok(match field {
        "created_at" | "stored_at" => Some(moment(value)?),
        "expires_at" => Some(time::format(read(value)?.end()).into()),
        "timezone" => Some(value.clone()).filter(|zone| text_of(zone).parse::<Timezone>().is_ok()),
        "said_at" => Some(list(value).iter().map(moment).collect::<Result<_>>()?),
        "tags" | "supersedes" => Some(list(value).into()),
        "namespace" | "speaker" if value.is_number() => Some(text_of(value).into()),
        "ttl_days" => Some(unpacked()),
        "priority" => Some(priority(&text_of(value)).into()),
        "role" => Some(value.clone()).filter(|role| Role::deserialize(role).is_ok()),
        "project" => Some(value.clone()).filter(Value::is_string),
        "sentence_times" => Some(unpacked()).filter(Value::is_array),
        "metadata" => Some(unpacked()).filter(Value::is_object),
        "source" => Some(unpacked()).filter(|source| source.get("path").is_some()),
        "history" => Some(unpacked()).filter(|history| {
            history
                .as_array()
                .is_some_and(|all| all.iter().all(|version| version.get("replaced_at").is_some()))
        }),
        _ => Some(value.clone()),
    })
}

/// A cell of a table may hold JSON.
pub fn unpacked(value: &Value) -> Value {
    value.as_str().and_then(|text| json::parse(text).ok()).unwrap_or(value.clone())
}

pub fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// A JSON list, or one in a cell: `a, b`, `a; b`, `a|b`, `["a", "b"]` or `['a', 'b']`.
fn list(value: &Value) -> Vec<Value> {
    let items = match value {
        Value::Array(items) => items.clone(),
        Value::String(text) => json::parse(text).unwrap_or_else(|_| {
            let bracketed = text.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
            let quotes: &[char] = if bracketed.is_some() { &['"', '\''] } else { &[] };
            let items = bracketed.unwrap_or(text).split([',', ';', '|']);
            items.map(|item| item.trim().trim_matches(quotes).into()).collect()
        }),
        other => vec![other.clone()],
    };
    let filled = items.into_iter().filter(|item| !item.is_null() && item != "");
    filled.map(|item| if item.is_number() { item.to_string().into() } else { item }).collect()
}

fn priority(word: &str) -> String {
    match word.trim().to_lowercase().as_str() {
        "normal" => "medium",
        "critical" | "urgent" => "high",
        other => other,
    }
    .to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import::record::fields_of;

    #[test]
    fn other_tools_names_become_ours_and_the_rest_is_metadata() -> Result<()> {
        let row = serde_json::json!({"Memory": "Tea.", "Categories": "a; b", "source": "web", "Priority": "URGENT"});
        let ours = serde_json::json!({"content": "Tea.", "tags": ["a", "b"], "priority": "high", "metadata": {"source": "web"}});
        assert_eq!(Value::from(tidied(fields_of(row), None)?), ours);
        Ok(())
    }
}
