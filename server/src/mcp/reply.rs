//! Keeping replies small: they go into a model's context.

use memlace_api::{Error, Memory, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The bytes of one page, about 5,000 tokens.
pub(super) const PAGE_BYTES: usize = 20_000;
pub(super) const LONGEST_TEXT: usize = 2000;
const LONGEST_LIST: usize = 20;

/// The `next_cursor` of the last reply, to go on from there.
#[derive(Default, Deserialize, JsonSchema)]
pub(super) struct Cursor(Option<String>);

impl Cursor {
    /// How many items, or bytes of a text, the earlier pages held.
    pub fn offset(&self) -> Result<usize> {
        let Some(text) = self.0.as_ref().filter(|text| !text.is_empty()) else { return Ok(0) };
        let offset = text.parse::<u32>().map_err(|_| {
            Error::invalid("the cursor is not one that this tool gave; leave it out to start again")
        });
        Ok(offset? as usize)
    }
}

/// As many of the items from `offset` on as fit in a page, and the cursor for the rest.
pub(super) fn fill_page(
    items: impl IntoIterator<Item = Value>,
    offset: usize,
    limit: usize,
) -> (Vec<Value>, Option<String>) {
    let (mut taken, mut bytes) = (Vec::new(), 0);
    for item in items {
        bytes += item.to_string().len() + 1;
        if !taken.is_empty() && (taken.len() >= limit || bytes > PAGE_BYTES) {
            let next = (offset + taken.len()).to_string();
            return (taken, Some(next));
        }
        taken.push(item);
    }
    (taken, None)
}

/// A reply with one page of all the items, under `field`.
pub(super) fn page<T: Serialize>(
    field: &str,
    items: impl IntoIterator<Item = T>,
    cursor: &Cursor,
    limit: usize,
) -> Result<Value> {
    let offset = cursor.offset()?;
    let (items, next_cursor) = fill_page(items.into_iter().skip(offset).map(compact), offset, limit);
    Ok(json!({ field: items, "next_cursor": next_cursor }))
}

/// A value without its empty fields, with long texts and lists cut and numbers rounded.
pub(super) fn compact(value: impl Serialize) -> Value {
    fn trimmed(value: Value, longest: usize) -> Value {
        match value {
            Value::String(text) => cut(text, longest).into(),
            Value::Number(number)
                if let Some(real) = number.as_f64().filter(|real| number.is_f64() && real.abs() <= 1.0) =>
            {
                json!((real * 1000.0).round() / 1000.0)
            }
            Value::Array(items) => {
                let more = items
                    .len()
                    .checked_sub(LONGEST_LIST + 1)
                    .map(|more| format!("[{} more]", more + 1).into());
                items.into_iter().take(LONGEST_LIST).map(|item| trimmed(item, longest)).chain(more).collect()
            }
            Value::Object(fields) => {
                let is_empty = |value: &Value| value.is_null() || *value == json!([]) || *value == json!({});
                let field = |(name, value): (String, Value)| match name.as_str() {
                    // The user's own data is given exactly, or not at all.
                    "metadata" if value.to_string().len() > LONGEST_TEXT => {
                        (name, "[too large to show]".into())
                    }
                    "metadata" => (name, value),
                    _ => (name, trimmed(value, longest)),
                };
                fields.into_iter().filter(|(_, value)| !is_empty(value)).map(field).collect()
            }
            other => other,
        }
    }
    // A value with many long parts has each of them cut shorter.
    let whole = json!(value);
    let mut tries = [LONGEST_TEXT, LONGEST_TEXT / 8, LONGEST_TEXT / 64]
        .into_iter()
        .map(|longest| trimmed(whole.clone(), longest));
    tries.find(|value| value.to_string().len() <= PAGE_BYTES).unwrap_or_else(|| "[too large to show]".into())
}

/// The start of a long text, and how much is left out.
pub(super) fn cut(text: String, longest: usize) -> String {
    let kept = text.floor_char_boundary(longest);
    if kept == text.len() { text } else { format!("{}… [{} more bytes]", &text[..kept], text.len() - kept) }
}

/// A memory, without the bookkeeping fields that a model has no use for.
pub(super) fn memory(memory: &Memory) -> Value {
    let mut fields = json!(memory);
    for name in ["namespace", "stored_at", "said_at", "sentence_times"] {
        fields[name] = Value::Null;
    }
    fields
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn compacting_trims_everything_but_the_users_metadata() {
        let value =
            json!({ "score": 0.12345, "none": null, "tags": [], "metadata": { "n": 0.12345, "none": null } });
        assert_eq!(compact(value), json!({ "score": 0.123, "metadata": { "n": 0.12345, "none": null } }));
        assert_eq!(compact(vec![1; LONGEST_LIST + 5])[LONGEST_LIST], "[5 more]");
        assert_eq!(cut("aé".to_owned(), 2), "a… [2 more bytes]");
    }

    proptest! {
        #![proptest_config(crate::seeded(32))]

        #[test]
        fn following_the_cursors_gives_each_item_once(
            sizes in prop::collection::vec(0..PAGE_BYTES * 3 / 2, 0..8),
            limit in 1..5_usize,
        ) {
            let items: Vec<_> = sizes.iter().map(|size| json!("x".repeat(*size))).collect();
            let (mut read, mut cursor) = (Vec::new(), Cursor::default());
            loop {
                let offset = cursor.offset().expect("a cursor of ours");
                let (page, next) = fill_page(items[offset..].iter().cloned(), offset, limit);
                prop_assert!(page.len() <= limit && (page.len() == 1 || json!(page).to_string().len() <= PAGE_BYTES + 1));
                read.extend(page);
                let Some(next) = next else { break };
                cursor = Cursor(Some(next));
            }
            prop_assert_eq!(read, items);
        }
    }
}
