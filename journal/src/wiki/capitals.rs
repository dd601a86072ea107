//! Tells names from common words that only have a capital because they open a line, by how a whole
//! namespace writes them. The extractor sees one text at a time, and cannot.

use std::collections::HashMap;

use memlace_engine::NamespaceIndex;
use memlace_engine::index::Entity;
use memlace_text::dates::find_dates;
use memlace_text::markdown::may_be_heading;
use memlace_text::vocabulary::{PERSON, THING, USER};
use memlace_text::{canonical_technology, fold, is_stop_word};

use super::rubrics::is_rubric;

/// A word is common if it is in lower case this many times as often as it is capitalised.
const COMMON: u32 = 4;
/// After this many capitals in mid-sentence, it is clear that the writer capitalises names.
const CASED: u32 = 1000;

/// How often a word has a capital in mid-sentence, and how often it has none.
#[derive(Default, Clone, Copy)]
struct Usage {
    capitalised: u32,
    plain: u32,
}

/// How each word is written.
pub(super) struct Capitals {
    usages: HashMap<String, Usage>,
    is_cased: bool,
}

fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty())
}

impl Capitals {
    /// Counts over every memory of a namespace.
    pub fn of(index: &NamespaceIndex) -> Self {
        let mut written: HashMap<(&str, bool), u32> = HashMap::new();
        let lines = index.entries().flat_map(|(_, entry)| entry.memory.content.lines());
        for line in lines.filter(|line| !may_be_heading(line) && !line.starts_with('|')) {
            let mut is_midway = false;
            for piece in line.split(' ') {
                *written.entry((piece, is_midway)).or_default() += 1;
                let leads_on = is_midway
                    || piece.starts_with(char::is_lowercase)
                    || matches!(piece, "The" | "Our" | "Project" | "For");
                is_midway = leads_on && piece.ends_with(char::is_alphabetic);
            }
        }
        let mut usages: HashMap<String, Usage> = HashMap::new();
        // Code, paths and addresses write names in lower case.
        for ((piece, is_midway), count) in
            written.into_iter().filter(|((piece, _), _)| !piece.contains(['`', '/', '@', '_', '#']))
        {
            for word in parts(piece) {
                let usage = usages.entry(fold(word)).or_default();
                usage.plain += count * u32::from(word.starts_with(char::is_lowercase));
                usage.capitalised += count * u32::from(is_midway && word.starts_with(char::is_uppercase));
            }
        }
        Self { is_cased: usages.values().map(|usage| usage.capitalised).sum::<u32>() >= CASED, usages }
    }

    fn usage(&self, folded: &str) -> Usage {
        self.usages.get(folded).copied().unwrap_or_default()
    }

    /// False for "Budget", "Monday" and "Q1", and for a name with a common word on it: "Atlas review".
    pub fn is_proper(&self, entity: &Entity) -> bool {
        let name = entity.name.as_str();
        if name == USER || canonical_technology(name).is_some() && !is_rubric(name) {
            return true;
        }
        let telling = || parts(name).filter(|word| !is_stop_word(&fold(word)));
        let is_attached = |word: &str| {
            let usage = self.usage(&fold(word));
            usage.plain > COMMON && (usage.capitalised == 0 || word.starts_with(char::is_lowercase))
        };
        let letters = name.matches(char::is_alphabetic).count();
        let is_code = name.is_ascii() && letters < 2 + usize::from(name.contains(char::is_numeric));
        let is_date = find_dates(&format!("in {name}"), Default::default())
            .iter()
            .any(|date| date.bytes.len() == name.len());
        let is_misread = if entity.kind == PERSON { name.contains('/') } else { is_date };
        let is_ordinary = telling().all(|word| self.is_common(word)) || telling().any(is_attached);
        let is_judged = self.is_cased || name.contains(char::is_uppercase);
        !(is_code || is_misread || is_rubric(name) || (is_judged && is_ordinary))
    }

    /// Whether a thing's name has capitals only where they open a sentence.
    pub fn is_plain(&self, entity: &Entity) -> bool {
        let is_plain = |word: &str| {
            let usage = self.usage(&fold(word));
            usage.plain > 0 && usage.capitalised == 0
        };
        entity.kind == THING
            && (entity.name.starts_with(char::is_lowercase) || parts(&entity.name).all(is_plain))
    }

    fn is_common(&self, word: &str) -> bool {
        let usage = self.usage(&fold(word));
        usage.plain > COMMON * usage.capitalised + 1
    }
}
