//! A wiki link is an entity, whatever the tagger made of its words.

use std::ops::Range;

use memlace_text::gazetteer::Gazetteer;
use memlace_text::vocabulary::{NAME_TYPES, THING, UNTYPED};
use memlace_text::{Word, fold, is_stop_word, name_key, words};

use crate::mentions::{Name, Source, overlap, written};
use crate::pronouns::Pronoun;

/// `[[Page]]` or `[[Page|label]]`.
#[derive(Debug, Clone)]
pub(crate) struct PageLink {
    /// The words that it shows.
    pub bytes: Range<usize>,
    pub page: String,
}

/// Puts each link's page in the place of the names among its words.
pub(crate) fn with_pages(
    (text, sentence): (&str, &[Word]),
    mut names: Vec<Name>,
    links: &[PageLink],
    own: &Gazetteer,
) -> Vec<Name> {
    for link in links {
        let range = sentence.partition_point(|word| word.bytes.start < link.bytes.start)
            ..sentence.partition_point(|word| word.bytes.end <= link.bytes.end);
        let is_within = |name: &&Name| overlap(&name.words, &range) && !name.common;
        let tagged = names.iter().filter(is_within).max_by_key(|name| name.words.len());
        let Some(page) = page(&link.page, tagged, own).filter(|_| !range.is_empty()) else { continue };
        // A label may be any words that fit the sentence, such as "she" or "the new office".
        let (label, first) = (written(text, sentence, &range), &sentence[range.start]);
        let is_name = tagged.is_some_and(|name| name.words == range)
            || (first.is_capitalised() && Pronoun::of(first).is_none() && !is_stop_word(&fold(first.text)));
        let is_alias =
            is_name && ![&page.name, &link.page].iter().any(|name| name_key(name) == name_key(label));
        let aliases = Vec::from_iter(is_alias.then(|| label.to_owned()));
        // The label spells the name better in `[[ada-voss|Ada Voss]]`.
        let is_respelt =
            page.source == Source::Model && label != link.page && name_key(label) == name_key(&page.name);
        let name = if is_respelt && first.is_capitalised() { label.to_owned() } else { page.name };
        names.retain(|name| !overlap(&name.words, &range));
        names.push(Name { name, words: range, aliases, is_linked: true, common: false, ..page });
    }
    names.sort_by_key(|name| name.words.start);
    names
}

/// The page's entity, of the type that the tagger gave to the link's words.
fn page(title: &str, tagged: Option<&Name>, own: &Gazetteer) -> Option<Name> {
    // A file's name may have an aside, as "Kite (2024)" does.
    let title = title.split(" (").next().unwrap_or(title);
    if let Some(entry) = own.get(title) {
        return Some(Name::listed(0..0, entry, Source::Config));
    }
    let kind = tagged.and_then(|name| NAME_TYPES.into_iter().find(|kind| *kind == name.kind));
    let words = words(title);
    let page = Name::typed(title, &words, 0..words.len(), kind.unwrap_or(THING))?;
    Some(match tagged.filter(|_| kind.is_some()) {
        _ if page.source != Source::Model => page,
        Some(tagged) => {
            let total: f32 = tagged.odds.iter().sum();
            Name { odds: tagged.odds.map(|odds| odds / total), confidence: tagged.confidence, ..page }
        }
        None => Name { odds: [1.0 / NAME_TYPES.len() as f32; _], confidence: UNTYPED, ..page },
    })
}
