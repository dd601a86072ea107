//! Memories as Mem0's service lists them.

use serde_json::json;

use super::dates;
use super::fields::{canonical_name, text_of, unpacked};
use crate::Mem0Owner;
use crate::import::DateOrder;
use crate::import::line::Fields;

/// Marks a row of Mem0's as its clients' own, so that they can go on deleting it by its ids.
pub fn with_owner(mut row: Fields) -> Fields {
    let has = |name: &str| row.get(name).is_some_and(|value| !value.is_null());
    let owner = if has("user_id") { Mem0Owner::User } else { Mem0Owner::Agent };
    if has("memory") && ["user_id", "agent_id", "app_id", "run_id", "session_id"].into_iter().any(has) {
        row.entry("mem0_owner").or_insert(json!(owner));
    }
    row
}

/// Dates a row of Mem0's by its metadata, if it has no date of its own. What is no sure date there is only data.
pub fn with_date(mut row: Fields, order: Option<DateOrder>) -> Fields {
    let date_in = |fields: &Fields| {
        let dates = fields.iter().filter(|(name, _)| canonical_name(name) == Some("created_at"));
        Vec::from_iter(dates.map(|(_, date)| date.clone()).filter(|date| !date.is_null() && date != ""))
    };
    if row.contains_key("memory") && date_in(&row).is_empty() {
        let inner = row.get("metadata").map(unpacked).and_then(|metadata| metadata.as_object().map(date_in));
        let date = inner.into_iter().flatten().find(|date| dates::parse(&text_of(date), order, None).is_ok());
        row.extend(date.map(|date| ("created_at".to_owned(), date)));
    }
    row
}
