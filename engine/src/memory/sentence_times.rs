//! When each sentence of a note was written. A note that is saved again keeps the times of the sentences that it
//! already had, so an edit elsewhere in it does not make them news.
//!
//! Only places and times are stored. Sentences are recognised by the memory's own text, so nothing here can confirm
//! a guess at text that was erased.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::slice::from_ref;

use chrono::NaiveDate;
use memlace_text::markdown::{Outline, PlainText, without_marker};
use memlace_text::sentences;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Memory;
use crate::time::Time;

/// The time of a run of sentences. The run reaches to the start of the next.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct SentenceTime {
    /// Its first byte in the text.
    pub start: usize,
    /// When it was written.
    pub said_at: Time,
    /// For a task that was ticked then, when it had been written unticked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub open_since: Option<Time>,
}

impl SentenceTime {
    fn new(start: usize, said_at: Time) -> Self {
        Self { start, said_at, open_since: None }
    }
}

impl Memory {
    /// The run that holds the last of these bytes, if its sentences have times of their own.
    pub(crate) fn sentence_time(&self, bytes: &Range<usize>) -> Option<&SentenceTime> {
        let after = self.sentence_times.partition_point(|run| run.start < bytes.end);
        self.sentence_times.get(after.saturating_sub(1))
    }

    /// Whether its sentences were not all written at `created_at`.
    #[doc(hidden)]
    pub fn has_sentence_times(&self) -> bool {
        !self.sentence_times.is_empty()
    }

    /// Every time that the sentence at these bytes was said, in order.
    #[doc(hidden)]
    pub fn times_of(&self, sentence: &Range<usize>) -> &[Time] {
        self.sentence_time(sentence).map_or(&self.said_at, |run| from_ref(&run.said_at))
    }

    /// When the sentence at these bytes was written.
    #[doc(hidden)]
    pub fn time_of(&self, sentence: &Range<usize>) -> Time {
        self.sentence_time(sentence).map_or(self.created_at, |run| run.said_at)
    }

    /// The day of that, for its speaker.
    #[doc(hidden)]
    pub fn day_of(&self, sentence: &Range<usize>) -> NaiveDate {
        self.timezone.day(self.time_of(sentence))
    }

    /// Every time that any of it was said. A time may recur, and they are in no order.
    #[doc(hidden)]
    pub fn times(&self) -> impl Iterator<Item = Time> {
        let whole = self.said_at.iter().copied().filter(|_| self.sentence_times.is_empty());
        whole.chain(self.sentence_times.iter().map(|run| run.said_at))
    }

    /// Gives each sentence, in order, its time.
    pub(crate) fn set_sentence_times(&mut self, mut times: Vec<SentenceTime>) {
        times.dedup_by_key(|run| (run.said_at, run.open_since));
        let is_plain = times.iter().all(|run| *run == SentenceTime::new(run.start, self.created_at));
        self.sentence_times = if is_plain { Vec::new() } else { times };
    }

    /// Moves its times to their new places after a correction of the text `before`. A correction is no news, so a
    /// reworded sentence has the time of the one that stood there.
    pub(super) fn follow_correction(&mut self, before: &str) {
        let old = sentences(before);
        let mut places: HashMap<_, VecDeque<_>> = HashMap::new();
        for (place, bytes) in old.iter().enumerate() {
            places.entry(wording(&before[bytes.clone()])).or_default().push_back(place);
        }
        let mut next = 0;
        let times = sentences(&self.content).into_iter().filter_map(|bytes| {
            let same = places.get_mut(&wording(&self.content[bytes.clone()])).and_then(VecDeque::pop_front);
            let place = same.unwrap_or(next).min(old.len().checked_sub(1)?);
            next = place + 1;
            Some(SentenceTime { start: bytes.start, ..*self.sentence_time(&old[place])? })
        });
        self.set_sentence_times(times.collect());
    }
}

/// What a sentence says, without what an editor may change unasked: its bullet, line breaks, emphasis and links.
fn wording(sentence: &str) -> String {
    let plain = PlainText::new(sentence, &Outline::of(sentence));
    without_marker(plain.as_str()).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The wording that a ticked task had while it was open. Obsidian's Tasks adds the day after a check mark.
fn unticked(wording: &str) -> Option<String> {
    let task = wording.strip_prefix("[x]").or_else(|| wording.strip_prefix("[X]"))?;
    Some(format!("[ ]{}", task.split('✅').next()?.trim_end()))
}

/// The sentences that some memories have had, each of which one new sentence can take its time from.
#[derive(Default)]
pub(crate) struct Earlier(HashMap<String, VecDeque<SentenceTime>>);

impl Earlier {
    pub fn of(memory: &Memory) -> Self {
        let mut earlier = Self::default();
        for bytes in sentences(&memory.content) {
            let time =
                memory.sentence_time(&bytes).copied().unwrap_or(SentenceTime::new(0, memory.created_at));
            earlier.0.entry(wording(&memory.content[bytes])).or_default().push_back(time);
        }
        earlier
    }

    pub fn extend(&mut self, other: Self) {
        other.0.into_iter().for_each(|(wording, times)| self.0.entry(wording).or_default().extend(times));
    }

    fn take(&mut self, wording: &str) -> Option<SentenceTime> {
        self.0.get_mut(wording)?.pop_front()
    }
}

/// A new text's sentences, while their times are being found.
pub(crate) struct Dating(Vec<(usize, String, Option<SentenceTime>)>);

impl Dating {
    pub fn of(text: &str) -> Self {
        Self(sentences(text).into_iter().map(|bytes| (bytes.start, wording(&text[bytes]), None)).collect())
    }

    /// Takes out of `earlier` the sentences that the text still has. A task that it has ticked was ticked at `saved`.
    pub fn recognise(&mut self, earlier: &mut Earlier, saved: Time) {
        for (_, wording, time) in self.0.iter_mut().filter(|(.., time)| time.is_none()) {
            *time = earlier.take(wording).or_else(|| {
                let open = earlier.take(&unticked(wording)?)?;
                Some(SentenceTime {
                    said_at: saved.max(open.said_at),
                    open_since: Some(open.said_at),
                    ..open
                })
            });
        }
    }

    /// Each sentence's time, which is `written` for a new one.
    pub fn times(&self, written: Time) -> Vec<SentenceTime> {
        let time = |&(start, _, known): &(usize, String, Option<SentenceTime>)| {
            known.map_or(SentenceTime::new(start, written), |known| SentenceTime { start, ..known })
        };
        self.0.iter().map(time).collect()
    }
}

#[cfg(test)]
mod tests {
    use chrono::Datelike;
    use proptest::prelude::*;

    use super::*;
    use crate::index::fixture::year;
    use crate::testing::{memory, seeded};

    /// A note that was saved with each of these texts, a year apart from 2020 on.
    fn saved<T: AsRef<str>>(texts: &[T]) -> Memory {
        (2020..).zip(texts).fold(memory("Untitled"), |before, (when, text)| {
            let mut note =
                Memory { created_at: year(when), said_at: vec![year(when)], ..memory(text.as_ref()) };
            let mut dating = Dating::of(&note.content);
            dating.recognise(&mut Earlier::of(&before), year(when));
            note.set_sentence_times(dating.times(year(when)));
            note
        })
    }

    fn years(note: &Memory) -> Vec<i32> {
        sentences(&note.content).iter().map(|bytes| note.time_of(bytes).year()).collect()
    }

    #[test]
    fn only_new_and_reworded_sentences_are_dated_anew() {
        let note = saved(&[
            "1. Kite is $8k. It flies.\n2. Blue",
            "1. New\n2. [[Kite]]  is **$8k**. It sinks.\n3. Blue",
        ]);
        assert_eq!(years(&note), [2021, 2020, 2021, 2020]);
        assert_eq!(years(&saved(&["- Paid", "- Paid\n- Paid"])), [2020, 2021]);
        assert!(!saved(&["Old.", "New."]).has_sentence_times());
    }

    #[test]
    fn a_ticked_task_remembers_when_it_was_written() {
        let note = saved(&["- [ ] Hire", "- [x] Hire ✅ 2021-01-01", "- [x] Hire ✅ 2021-01-01\n- More"]);
        let SentenceTime { said_at, open_since, .. } = note.sentence_times[0];
        assert_eq!((said_at, open_since), (year(2021), Some(year(2020))));
    }

    #[test]
    fn a_redaction_leaves_the_same_record_whatever_it_took_out() {
        let redacted = |secret: &str| {
            let mut note =
                saved(&[format!("- PIN {secret}\n- Blue"), format!("- PIN {secret}\n- Blue\n- Red")]);
            note.rewrite(&mut |text| *text = text.replace(secret, ""));
            (years(&note), note.sentence_times)
        };
        assert_eq!(redacted("4471"), redacted("a longer\nsecret"));
        assert_eq!(redacted("4471").0, [2020, 2020, 2021]);
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn a_line_dates_from_when_it_last_came(
            versions in prop::collection::vec(prop::sample::subsequence(vec!["- a", "- b", "- é", "- d"], 1..=4).prop_shuffle(), 1..6),
        ) {
            let note = saved(&Vec::from_iter(versions.iter().map(|lines| lines.join("\n"))));
            let came = |line: &&str| versions.iter().rposition(|lines| !lines.contains(line)).map_or(2020, |at| 2021 + at as i32);
            prop_assert_eq!(years(&note), Vec::from_iter(versions[versions.len() - 1].iter().map(came)));
        }
    }
}
