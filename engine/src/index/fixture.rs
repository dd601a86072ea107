//! Builds an index from hand-made analyses, for unit tests that need no model and no store.
//!
//! It is not behind `cfg(test)` because other crates' tests use it, and a feature would compile this crate
//! twice.

use std::ops::Range;

use memlace_text::vocabulary::{Predicate, THING, VALUE};
use memlace_text::{Analysis, Chunk, Meaning, Mention, Relation, Status};
use serde_json::json;

use super::{Codes, Literal, NamespaceIndex, Update, form_key};
use crate::correction::{Claim, Correction, Named};
use crate::ledger::Row;
use crate::memory::{Dating, Earlier};
use crate::time::{Time, Timezone};
use crate::{Config, Memory};

/// A subject, a predicate and an object. A name has the first type that the predicate allows, unless it is
/// written with one, as in `Lisbon:place`. The object of an attribute is written as in `$55k:value`.
pub type Triple<'a> = (&'a str, &'a str, &'a str);

/// The start of a year in UTC.
pub fn year(year: i32) -> Time {
    Timezone::UTC.midnight(chrono::NaiveDate::from_yo_opt(year, 1).expect("a year of the calendar"))
}

/// Memories and corrections, in order of arrival. The memories' ids are `m0`, `m1` and so on.
#[derive(Clone, Default)]
pub struct Fixture {
    pub(super) rows: Vec<Row>,
    pub(super) corrections: Vec<Correction>,
}

impl Fixture {
    /// Adds a memory in which no name was found.
    pub fn note(self, said: Time, text: &str) -> Self {
        self.naming(said, text, &[])
    }

    /// Adds a memory of one sentence, in which these names were found. Each is written as `Ola:person`.
    pub fn naming(mut self, said: Time, text: &str, names: &[&str]) -> Self {
        let number = self.rows.len() as i64;
        let memory = json!({
            "id": format!("m{number}"), "namespace": "default", "content": text, "priority": "medium",
            "created_at": said, "said_at": [said], "stored_at": said,
            "tags": [], "metadata": {}, "supersedes": [],
        });
        let mention = |name: &&str| {
            let Named { name, kind, .. } = named(name, &[]);
            let start = text.find(&name).expect("the text holds the name");
            let bytes = start..start + name.len();
            Mention { name, kind, bytes, confidence: 1.0, ..Mention::default() }
        };
        let whole = 0..text.len();
        self.rows.push(Row {
            key: number,
            revision: number,
            memory: serde_json::from_value(memory).expect("a whole memory"),
            analysis: Analysis {
                chunks: vec![Chunk { bytes: whole.clone(), headings: Vec::new() }],
                sentences: vec![whole],
                mentions: names.iter().map(mention).collect(),
                relations: Vec::new(),
            },
            extractor: String::new(),
        });
        self
    }

    /// Adds a memory such as "Ola lives in Oslo.", which says that a fact holds.
    pub fn fact(self, said: Time, fact: Triple) -> Self {
        self.stating(said, fact, Status::Holds)
    }

    /// Adds a memory that says that a fact holds, has ended or is false.
    pub fn stating(self, said: Time, fact: Triple, status: Status) -> Self {
        let Claim { subject, predicate, object, .. } = claim(said, fact);
        let text = format!("{} {} {}.", subject.name, predicate.replace('_', " "), object.name);
        let [subject, object] = [subject, object].map(|end| format!("{}:{}", end.name, end.kind));
        let mut fixture = self.naming(said, &text, &[&subject, &object]);
        fixture.last().analysis.relations.push(Relation {
            subject: 0,
            predicate,
            object: 1,
            status,
            confidence: 0.9,
            sentence: 0,
            since: None,
            until: None,
            also: false,
            ..Relation::default()
        });
        fixture
    }

    /// Makes the memory that was added last a section of the note on a subject, such as `Ola:person`.
    pub fn about(self, subject: &str) -> Self {
        let Named { name, kind, .. } = named(subject, &[]);
        let mention = Mention { name, kind, confidence: 1.0, is_subject: true, ..Mention::default() };
        self.with_analysis(|analysis| analysis.mentions.push(mention))
    }

    /// Joins the memory that was added last to the one before it, as a line that was appended at its own time.
    pub fn appended(mut self) -> Self {
        let line = self.rows.pop().expect("a memory has been added");
        let Row { memory, analysis, .. } = self.last();
        let (start, first) = (memory.content.len() + 1, analysis.mentions.len());
        let (shifted, sentence) =
            (|it: Range<usize>| start + it.start..start + it.end, analysis.sentences.len());
        let mut earlier = Earlier::of(memory);
        memory.content = format!("{}\n{}", memory.content, line.memory.content);
        (memory.created_at, memory.said_at) = (line.memory.created_at, line.memory.said_at);
        let mut dating = Dating::of(&memory.content);
        dating.recognise(&mut earlier, memory.created_at);
        memory.set_sentence_times(dating.times(memory.created_at));
        let Analysis { sentences, mentions, relations, .. } = line.analysis;
        analysis.chunks[0].bytes.end = memory.content.len();
        analysis.sentences.extend(sentences.into_iter().map(shifted));
        analysis.mentions.extend(mentions.into_iter().map(|it| Mention {
            bytes: shifted(it.bytes),
            sentence,
            ..it
        }));
        let moved = |it: Relation| Relation {
            subject: first + it.subject,
            object: first + it.object,
            sentence,
            ..it
        };
        analysis.relations.extend(relations.into_iter().map(moved));
        self
    }

    /// Says which extractor read the fact that was added last, and how sure it was.
    pub fn read_by(mut self, extractor: &str, confidence: f32) -> Self {
        self.last().extractor = extractor.to_owned();
        self.with_analysis(|analysis| analysis.relations[0].confidence = confidence)
    }

    /// Changes the memory that was added last.
    pub fn with(mut self, change: impl FnOnce(&mut Memory)) -> Self {
        change(&mut self.last().memory);
        self
    }

    /// Changes the analysis of the memory that was added last.
    pub fn with_analysis(mut self, change: impl FnOnce(&mut Analysis)) -> Self {
        change(&mut self.last().analysis);
        self
    }

    /// Gives the commitment that was added last a due date, such as "Friday".
    pub fn due(self, written: &str) -> Self {
        self.with_analysis(|analysis| {
            analysis.relations[0].due = Some(analysis.mentions.len());
            analysis.mentions.push(Mention {
                name: written.to_owned(),
                kind: VALUE.to_owned(),
                ..Mention::default()
            });
        })
    }

    /// Makes the object of the fact that was added last a common noun phrase.
    pub fn common(self) -> Self {
        self.with_analysis(|analysis| analysis.mentions[1].common = true)
    }

    /// Gives that object a meaning. The cosine of two meanings is that of the difference of their angles.
    pub fn meaning(self, degrees: f32) -> Self {
        let wave = |at: u16| (f32::from(at) + degrees).to_radians().cos() / 180_f32.sqrt();
        let meaning = Meaning::of(&Vec::from_iter((0..360).map(wave)));
        self.with_analysis(|analysis| analysis.mentions[1].meaning = Some(meaning))
    }

    /// Makes the fact that was added last take the place of an earlier one.
    pub fn replacing(self) -> Self {
        self.with_analysis(|analysis| analysis.relations[0].replaces = true)
    }

    /// Adds a user's assertion of a fact.
    pub fn assert(mut self, at: Time, fact: Triple) -> Self {
        self.corrections.push(Correction::Assert(claim(at, fact)));
        self
    }

    /// Adds a user's retraction of a fact that has been stated: from a time on, or else as never true.
    pub fn retract(mut self, from: Option<Time>, fact: Triple) -> Self {
        let index = self.build();
        let retraction = claim(from.unwrap_or(index.clock()), fact);
        let retraction = Claim { never: from.is_none(), stored_at: index.clock(), ..retraction };
        let edge = index.edge_of(&retraction).expect("the fact has been stated");
        self.corrections.push(Correction::Retract(index.in_view_of(edge, retraction)));
        self
    }

    /// The index as it stands at the start of 2025. It holds no vectors. It is read from a file, so that every
    /// test also checks that saving loses nothing.
    pub fn build(&self) -> NamespaceIndex {
        let rows = self.rows.iter().map(|row| (row.clone(), Codes::default())).collect();
        let contents = Update { rows, corrections: self.corrections.clone(), ..Update::default() };
        let built = NamespaceIndex::build("default", &Config::default(), contents, 1, year(2025));
        built.reopened().expect("a temporary file")
    }

    fn last(&mut self) -> &mut Row {
        self.rows.last_mut().expect("a memory has been added")
    }
}

pub(super) fn named(written: &str, kinds: &[&str]) -> Named {
    let (name, kind) = written.rsplit_once(':').unwrap_or((written, kinds.first().copied().unwrap_or(THING)));
    Named { key: form_key(name, kind, 1.0), name: name.to_owned(), kind: kind.to_owned() }
}

pub(super) fn claim(at: Time, (subject, predicate, object): Triple) -> Claim {
    let (subjects, objects) =
        Predicate::named(predicate).map(|known| (known.subjects, known.objects)).unwrap_or_default();
    let object = named(object, objects);
    let literal = Literal::read(predicate, &object.name, &object.kind, Timezone::UTC.day(at));
    Claim {
        subject: named(subject, subjects),
        predicate: predicate.to_owned(),
        object: literal.map_or(object, |literal| literal.named),
        at,
        timezone: Timezone::UTC,
        stored_at: at,
        never: false,
        known: None,
        source: None,
    }
}
