//! For `#[serde(with)]`. A page has no field names, so a type that leaves fields out is kept there as JSON.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn serialize<S: Serializer>(value: &impl Serialize, output: S) -> Result<S::Ok, S::Error> {
    output.serialize_str(&serde_json::to_string(value).map_err(serde::ser::Error::custom)?)
}

pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(input: D) -> Result<T, D::Error> {
    serde_json::from_str(<&str>::deserialize(input)?).map_err(serde::de::Error::custom)
}
