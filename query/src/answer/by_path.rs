//! The answer that the graph gives, where a question is a path.

use std::collections::HashSet;

use chrono::NaiveDate;
use memlace_engine::NamespaceIndex;
use memlace_engine::index::{Entity, Extent, Side};
use memlace_text::vocabulary::USER;

use super::citations::{Citation, cited_assertion, cited_sentence};
use super::dates::day_in_words;
use crate::filter::Filter;
use crate::links::{Link, LinkFilter};
use crate::property_path::{PropertyPath, Wish, evidence};
use crate::rank::Question;

/// A longer list is cut, and says how many it leaves out.
const LONGEST_LIST: usize = 50;

pub(super) struct PathAnswer {
    pub short: String,
    /// The last hop's come first.
    pub citations: Vec<Citation>,
    pub hops: usize,
    /// Its subject has had another value.
    pub has_changed: bool,
    pub disputed: Vec<Side>,
    pub links: Vec<Link>,
}

pub(super) fn by_path(
    index: &NamespaceIndex,
    question: &Question,
    path: &PropertyPath,
    filter: &Filter,
) -> Option<PathAnswer> {
    let (graph, mut trails, mut seen) = (index.graph(), path.trails(index, filter), HashSet::new());
    trails.retain(|trail| seen.insert(trail.end));
    trails.sort_by_key(|trail| trail.facts.last().map(|(_, period)| (period.from, period.learned)));
    let is_figure = graph.entity(trails.first()?.end).value().is_some_and(|value| value.number.is_some());
    let short = match path.wish {
        Wish::Count if !is_figure => trails.len().to_string(),
        Wish::Whether(expected) => {
            match trails.iter().position(|trail| graph.entity(trail.end).id == expected) {
                Some(at) => {
                    trails = vec![trails.swap_remove(at)];
                    "Yes".to_owned()
                }
                // That a list lacks it proves nothing.
                None => path.has_one_end().then_some("No")?.to_owned(),
            }
        }
        _ => {
            let names = trails.iter().take(LONGEST_LIST).map(|trail| in_words(graph.entity(trail.end)));
            let more =
                trails.len().checked_sub(LONGEST_LIST + 1).map(|more| format!("and {} more", more + 1));
            Vec::from_iter(names.chain(more)).join(", ")
        }
    };
    let (hops, mut citations) = (trails[0].facts.len(), Vec::new());
    let facts =
        (0..hops).rev().flat_map(|hop| trails.iter().take(LONGEST_LIST).map(move |trail| trail.facts[hop]));
    let mut disputed = Vec::new();
    for fact in facts {
        let mut sides = index.sides(fact.0, fact.1);
        sides.retain(|side| !disputed.contains(side));
        disputed.extend(sides);
        let citation = match evidence(index, filter, fact).into_iter().next() {
            Some((slot, sentence)) => {
                cited_sentence(index.entry(slot), sentence, !fact.1.holds_at(question.now))
            }
            None if fact.1.is_asserted() => cited_assertion(index, question, fact),
            None => return None,
        };
        citations.extend((!citations.contains(&citation)).then_some(citation));
    }
    let (describer, mut seen) = (LinkFilter::new(index, Extent::default(), &[], None).ok()?, HashSet::new());
    let walked = trails.iter().take(LONGEST_LIST).flat_map(|trail| &trail.facts);
    let walked =
        walked.filter(|(edge, _)| !graph.entity(graph.ends(*edge).1).is_literal() && seen.insert(*edge));
    let links = walked.map(|&(edge, period)| describer.link(edge, Some(period), None)).collect();
    let last = trails[0].facts[hops - 1].0;
    let is_rival = |other| other != last && graph.edge(other).predicate == graph.edge(last).predicate;
    let has_changed = trails.len() == 1
        && graph.facts_of(graph.far_end(last, trails[0].end)).any(|(other, _)| is_rival(other));
    Some(PathAnswer { short, citations, hops, has_changed, disputed, links })
}

fn in_words(entity: &Entity) -> String {
    match entity.name.parse::<NaiveDate>() {
        Ok(day) if entity.is_date() => day_in_words(day),
        _ if entity.name == USER => "you".to_owned(),
        _ => entity.name.clone(),
    }
}
