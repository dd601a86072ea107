//! What lasts: rules, preferences and facts, and whatever specific thing is said week after week.

use std::collections::HashSet;
use std::sync::LazyLock;

use memlace_engine::Priority;
use memlace_query::outdated::overlap;

use super::calendar::Week;
use super::corpus::Corpus;
use super::features::Kind;
use super::lines::{LineId, refers_back};
use super::select::{Candidate, Room, select};

/// Words with which English states a rule, a habit or a lesson.
const RULE_WORDS: &str = "always never prefer prefers preference rule principle habit lesson allergic \
    favourite favorite dislikes hates loves every whenever must";
const RULE_BONUS: f32 = 1.5;
/// A line recurs if this share of its pairs of words is in several weeks.
const RECURRING: f32 = 0.6;

/// How one feature is spread over the journal.
#[derive(Clone, Default)]
struct Spread {
    lines: f32,
    weeks: f32,
    /// The number of the last week that has it, counting from 1.
    last_week: f32,
}

/// The lasting lines, the best first.
pub(super) fn lasting(corpus: &Corpus, room: Room) -> Vec<Candidate> {
    let mut spreads = vec![Spread::default(); corpus.feature_count];
    let (mut week, mut week_count) = (None, 0.0);
    for (id, reading) in corpus.readings.iter().enumerate() {
        let its_week = Week::of(corpus.note_of(id).day());
        week_count += f32::from(week.replace(its_week) != Some(its_week));
        for (feature, _) in &reading.features {
            let spread = &mut spreads[*feature];
            spread.lines += 1.0;
            spread.weeks += f32::from(std::mem::replace(&mut spread.last_week, week_count) != week_count);
        }
    }
    let mut texts = HashSet::new();
    let latest_copies = (0..corpus.lines.len()).rev().filter(|&id| {
        let (line, note) = (&corpus.lines[id], corpus.note_of(id));
        !note.memory.is_assistants()
            && texts.insert((line.text, note.subject_of(&line.bytes), &note.memory.project))
    });
    let candidates = latest_copies.filter_map(|id| weigh(corpus, id, &spreads, week_count)).collect();
    select(candidates, room, corpus.feature_count)
}

/// Stems would not do here: "avoided" and "ruled" report events.
fn states_rule(text: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| RULE_WORDS.split(' ').collect());
    text.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| WORDS.contains(word))
}

fn can_last(corpus: &Corpus, id: LineId) -> bool {
    let (note, line) = (corpus.note_of(id), &corpus.lines[id]);
    let has_subject = !refers_back(line.text)
        || !(line.lead.is_empty() || refers_back(line.lead))
        || note.subject_of(&line.bytes).is_some();
    !overlap(&note.lapsed, &line.bytes)
        && has_subject
        && note.memory.expires_at.is_none()
        && note.memory.priority != Priority::Low
}

fn weigh(corpus: &Corpus, id: LineId, spreads: &[Spread], week_count: f32) -> Option<Candidate> {
    let (line, reading, note) = (&corpus.lines[id], &corpus.readings[id], corpus.note_of(id));
    let pairs: Vec<_> = reading.of_kind(&[Kind::Pair, Kind::FigurePair]).collect();
    let recurring = pairs.iter().filter(|pair| spreads[**pair].weeks > 1.0).count();
    let recurring = recurring as f32 / pairs.len().max(1) as f32;
    let is_rule = states_rule(line.text) || states_rule(line.lead);
    let is_kept = note.memory.priority == Priority::High
        || note
            .memory
            .said_at
            .iter()
            .any(|said| Week::of(note.memory.timezone.day(*said)) != Week::of(note.memory.day()))
        || note.statements.iter().any(|bytes| line.bytes.contains(&(bytes.end - 1)));
    if !can_last(corpus, id) || !(is_rule || is_kept || recurring >= RECURRING) {
        return None;
    }
    // What names a day is mostly about that day.
    let is_dated = reading.of_kind(&[Kind::Date]).next().is_some();
    let emphasis = if is_dated { 0.6 } else { 1.0 }
        * corpus.emphasis(id).powi(3)
        * if is_rule { RULE_BONUS } else { 1.0 }
        * (0.2 + recurring);
    let timeless = reading.features.iter().filter(|(_, kind)| *kind != Kind::Date);
    let weights = timeless.map(|&(feature, kind)| {
        let Spread { lines, weeks, last_week } = spreads[feature];
        // It recurs if it was said in many weeks and lately, but not everywhere, as a stock phrase is.
        let rarity = (1.0 + corpus.lines.len() as f32 / lines).ln();
        (feature, emphasis * kind.weight() * rarity.powi(2) * weeks.ln_1p().powi(2) * last_week / week_count)
    });
    Some(Candidate::new(id, line, reading.topics, weights.collect()))
}
