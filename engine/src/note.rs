//! What a section's file says about it: its titles, and the type of entity that it is the page of.

use std::path::Path;

use memlace_text::fields::{Key, Purpose, type_named};
use memlace_text::markdown::{FrontMatter, Outline, PlainText, Section, heading};
use memlace_text::{Note, name_words};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::Memory;

const HEADINGS: &str = "headings";
const ENDINGS: [&str; 3] = ["md", "markdown", "txt"];
/// A longer title is no name.
const LONGEST_NAME: usize = 6;

/// The note that a memory is a section of.
pub(crate) fn note_of(memory: &Memory) -> Note {
    let path = Path::new(memory.file());
    let Some(stem) = file_title(path) else { return Note::default() };
    let field = |name: &str| {
        let mut fields = memory.metadata.iter().filter(|(known, _)| known.eq_ignore_ascii_case(name));
        fields.find_map(|(_, value)| value.as_str())
    };
    // In "Ada Voss.md", the title may be her job.
    let is_full_name = stem.split(' ').filter(|word| word.starts_with(char::is_uppercase)).count() > 1;
    let is_own =
        |title: &&str| !is_full_name || name_words(title).iter().any(|word| name_words(&stem).contains(word));
    let title = field("name").or(field("title")).filter(is_own);
    let outer = inherited_headings(memory);
    let plain = |title: &str| PlainText::new(title, &Outline::of(title)).as_str().to_owned();
    let mut titles: Vec<_> = [stem.as_str()].into_iter().chain(title).chain(outer).map(plain).collect();
    // A day or an id names no subject, and leaving it out spares the models when only it changes.
    let is_stamp = |title: &str| title.chars().take(4).filter(char::is_ascii_digit).count() == 4;
    titles.retain(|title| !title.is_empty() && !is_stamp(title));
    titles.dedup();
    let folder = path.parent().and_then(Path::file_name).and_then(|name| name.to_str()).unwrap_or_default();
    // Folders are often numbered, as "02 People" is.
    let folder = folder.trim_matches(|c: char| !c.is_alphabetic());
    let labels = field("type").into_iter().chain(memory.tags.iter().map(String::as_str)).chain([folder]);
    Note {
        kind: labels.filter(|_| title.is_some() || titles.first() == Some(&stem)).find_map(type_named),
        is_template: ["template", "templates"].iter().any(|name| folder.eq_ignore_ascii_case(name)),
        titles,
    }
}

/// The headings that a section's text opens with.
pub(crate) fn own_headings(memory: &Memory) -> Vec<&str> {
    let lines = memory.content.lines().filter(|line| !line.trim().is_empty());
    lines.map_while(|line| Some(&line[heading(line)?.title])).collect()
}

/// The headings above a section that are in the text of earlier ones, outermost first.
pub(crate) fn inherited_headings(memory: &Memory) -> Vec<&str> {
    let (all, own) = (memory.metadata.get(HEADINGS).and_then(Value::as_array), own_headings(memory));
    all.into_iter().flatten().filter_map(Value::as_str).take_while(|title| !own.contains(title)).collect()
}

/// A section without some of the headings that it inherits.
pub(crate) fn without_headings(memory: &Memory, is_gone: impl Fn(&str) -> bool) -> Memory {
    let (mut rest, inherited) = (memory.clone(), inherited_headings(memory));
    if let Some(Value::Array(titles)) = rest.metadata.get_mut(HEADINGS) {
        titles.retain(|title| {
            !title.as_str().is_some_and(|title| inherited.contains(&title) && is_gone(title))
        });
    }
    rest
}

/// The name of a note's file, as a title. It is empty if the name only follows a convention, as `CLAUDE.md` does.
fn file_title(path: &Path) -> Option<String> {
    path.extension().filter(|ending| ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)))?;
    // Logseq escapes signs, and writes the page "People/Ada" as "People___Ada".
    let stem = percent_decode_str(path.file_stem()?.to_str()?).decode_utf8_lossy();
    let stem = stem.rsplit("___").next()?;
    let is_conventional = stem.eq_ignore_ascii_case("index")
        || (stem.len() > 3 && stem.bytes().all(|c| c.is_ascii_uppercase() || c == b'_'));
    Some(if is_conventional { String::new() } else { stem.replace('_', " ") })
}

/// The front matter as a section of its own, if it may state facts: the file may be named after an entity, and
/// not all of its fields are about the file.
pub(crate) fn front_matter_section(path: &Path, text: &str, front: &FrontMatter) -> Option<Section> {
    let is_about_subject = |(name, value): &(String, String)| {
        let key = Key::read(name);
        let says_more = matches!(key.purpose(), Purpose::Relation | Purpose::Attribute | Purpose::Aliases);
        says_more && key.noun != "title" && value.contains(char::is_alphanumeric)
    };
    let may_be_name = |title: &str| {
        title.trim_start_matches('@').starts_with(char::is_alphabetic)
            && title.split([' ', '-']).count() <= LONGEST_NAME
    };
    let stem = file_title(path)?;
    let has_name = [Some(stem.as_str()), front.field("name"), front.field("title")]
        .into_iter()
        .flatten()
        .any(may_be_name);
    (has_name && front.fields.iter().any(is_about_subject)).then(|| Section {
        text: text.lines().take(front.lines).collect::<Vec<_>>().join("\n"),
        start_line: 1,
        end_line: front.lines,
        headings: Vec::new(),
    })
}

#[cfg(test)]
mod tests {
    use memlace_text::vocabulary::PERSON;
    use serde_json::json;

    use super::*;
    use crate::Source;
    use crate::testing::memory;

    fn note(path: &str, text: &str, metadata: Value) -> Note {
        let source = Some(Source { path: path.to_owned(), start_line: None, end_line: None });
        note_of(&Memory {
            source,
            metadata: metadata.as_object().cloned().unwrap_or_default(),
            ..memory(text)
        })
    }

    #[test]
    fn the_titles_are_the_files_name_and_the_headings_that_the_text_lacks() {
        let headings = json!({"headings": ["[[Ola]]", "Work", "Now"], "title": "CTO"});
        assert_eq!(note("/a/Ola_Berg.md", "## Work\n\n### Now\nHere", headings).titles, ["Ola Berg", "Ola"]);
        assert_eq!(note("/a/ola.md", "Here", json!({"title": "Ola Berg"})).titles, ["ola", "Ola Berg"]);
        assert_eq!(note("/a/People___Ola%20Berg.md", "Here", json!({})).titles, ["Ola Berg"]);
        for path in ["/people/CLAUDE.md", "/a/index.md", "/a/Ola Berg.csv"] {
            assert_eq!(note(path, "Here", json!({})), Note::default(), "{path}");
        }
    }

    #[test]
    fn a_folder_may_tell_what_its_notes_are() {
        assert_eq!(note("/02 People/Pim.md", "Here", json!({})).kind, Some(PERSON));
        assert!(note("/_templates/Person.md", "Here", json!({})).is_template);
    }

    #[test]
    fn front_matter_is_a_section_only_if_it_may_state_facts() {
        let is_section = |path: &str, fields: &str| {
            let text = format!("---\n{fields}\n---\nBody");
            FrontMatter::of(&text)
                .and_then(|front| front_matter_section(Path::new(path), &text, &front))
                .is_some()
        };
        assert!(is_section("Ola.md", "tags: a\ncompany: Tamber") && is_section("Pier.md", "port: 80"));
        assert!(
            !is_section("Ola.md", "tags: a\ntitle: Ola\naliases: []")
                && !is_section("2025-03-14.md", "mood: good")
        );
    }
}
