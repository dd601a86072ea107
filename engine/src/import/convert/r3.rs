//! The items of r3's `index.json`, which keep the memory inside `metadata`, beside a vector.

use serde_json::Value;

use super::is_content;
use crate::import::line::Fields;

/// r3 adds this to every text that it stores.
const APPENDED: &str = " I'll remember that.";

pub fn is_item(row: &Fields) -> bool {
    row.get("metadata")
        .and_then(Value::as_object)
        .is_some_and(|inner| inner.keys().any(|name| is_content(name)))
}

pub fn flattened(mut item: Fields) -> Fields {
    let Some(Value::Object(mut row)) = item.shift_remove("metadata") else { return item };
    for (_, value) in row.iter_mut().filter(|(name, _)| is_content(name)) {
        if let Some(text) = value.as_str().and_then(|text| text.trim_end().strip_suffix(APPENDED)) {
            *value = text.into();
        }
    }
    item.retain(|name, _| !["vector", "norm"].iter().any(|dropped| name.eq_ignore_ascii_case(dropped)));
    row.extend(item);
    row
}
