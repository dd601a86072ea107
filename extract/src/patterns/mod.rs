//! Reads single sentences with no model: capitals and cue words give names, and phrases link them.

mod links;
mod names;
mod phrases;
mod roles;
mod status;
mod verbs;

use memlace_text::gazetteer::Gazetteer;
use memlace_text::{Word, words};

use self::names::{Guesses, guess_names};
pub(crate) use self::verbs::PREPOSITIONS;
use self::verbs::verb_links;
use crate::arguments::{arguments, dates};
use crate::links::Link;
use crate::mentions::{Name, overlap, with_known_names};
use crate::page_links::with_pages;
use crate::passage::{Passage, is_question};
use crate::reading::Reading;

/// The passage must have no context.
pub(crate) fn read(passage: &Passage, own_names: &Gazetteer) -> Reading {
    let (text, words) = (passage.text.as_str(), words(&passage.text));
    let dates = dates(text, &words, passage.said_on);
    let Guesses { likely, mut doubtful } = guess_names(text, &words, &dates);
    let likely = with_known_names(text, &words, likely, own_names);
    let likely = with_pages((text, &words), likely, &passage.links, own_names);
    doubtful.retain(|name| likely.iter().all(|kept| !overlap(&kept.words, &name.words)));

    let read_with = |doubtful: &[Name]| {
        let mut arguments = arguments(&words, [&likely, doubtful].concat(), dates.clone());
        let mut links = Vec::new();
        if !is_question(&words) {
            links = links::find(&words, &mut arguments);
            links.iter_mut().for_each(|link| link.replaces = replaces(&words, link));
            links.extend(verb_links(&words, &arguments, &links));
        }
        Reading { arguments, links, pretends: false }
    };
    // A doubtful name stays only if a link vouches for it.
    let trial = read_with(&doubtful);
    let ends = |link: &Link| [link.subject, link.object].map(|end| &trial.arguments[end].words);
    doubtful.retain(|name| trial.links.iter().flat_map(ends).any(|words| *words == name.words));
    read_with(&doubtful)
}

/// Whether the link takes the place of earlier teams or leads.
fn replaces(words: &[Word], link: &Link) -> bool {
    let has = |cues: &[&str]| words.iter().any(|word| word.is_any(cues));
    match link.predicate.as_str() {
        "member_of" => has(&["moved", "moves", "transferred", "transfers", "switched", "reassigned"]),
        "leads" => {
            (has(&["took", "taken", "takes"]) && has(&["over"]))
                || has(&["replaced", "replaces", "succeeded"])
        }
        _ => false,
    }
}
