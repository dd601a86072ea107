//! Who a memory is from, as far as its fields say.

use super::Memory;

/// The metadata fields that name a source, and those that give its address, the best first.
const PUBLISHERS: [&str; 5] = ["outlet", "publisher", "publication", "source", "author"];
const URLS: [&str; 3] = ["url", "link", "source_url"];

impl Memory {
    fn first_field(&self, names: &[&str]) -> Option<&str> {
        names.iter().find_map(|name| {
            let fields = self.metadata.iter().filter(|(known, _)| known.eq_ignore_ascii_case(name));
            fields.filter_map(|(_, value)| value.as_str()).map(str::trim).find(|value| !value.is_empty())
        })
    }

    pub(crate) fn publisher(&self) -> Option<&str> {
        self.first_field(&PUBLISHERS)
    }

    pub(crate) fn url(&self) -> Option<&str> {
        self.first_field(&URLS)
    }

    /// Its publisher or speaker, and its URL or file.
    pub(crate) fn attribution(&self) -> Option<String> {
        let who =
            self.publisher().or(self.is_assistants().then_some("assistant")).or(self.speaker.as_deref());
        match (who, self.url().or(self.source.as_ref().map(|source| source.path.as_str()))) {
            (Some(who), Some(place)) if who != place => Some(format!("{who} ({place})")),
            (who, place) => who.or(place).map(str::to_owned),
        }
    }
}
