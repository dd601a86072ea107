//! Pairs the sections that files have now with the memories that mirror them.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use memlace_text::markdown::heading;
use memlace_text::terms;

use super::moves::former_root;
use super::originals::Original;
use crate::ledger::{Reader, Record};
use crate::memory::Dating;
use crate::note::without_headings;
use crate::records::sections::{
    DigestedSecret, Edits, ForgottenSection, Masks, Redactions, Secret, has_body_text, is_named_as_copy,
    withheld_lines,
};
use crate::time::Time;
use crate::{Memory, Result};

/// The share of their terms that an edited section has in common with what it was.
const ALIKE: f32 = 0.5;
/// The share that is enough if the heading is unchanged.
const ALIKE_UNDER_HEADING: f32 = 0.1;
/// Past this many pairs of old and new sections in a file, only headings pair them.
const MOST_PAIRS: usize = 250_000;
/// How far ahead of UTC a local day can begin.
pub(super) const EARLIEST_ZONE: TimeDelta = TimeDelta::hours(14);

/// A memory that mirrors a section, or did until that left its file.
pub(super) struct StoredSection {
    pub memory: Memory,
    pub edits: Option<Edits>,
}

impl StoredSection {
    pub fn file_text(&self) -> &str {
        Edits::file_text(self.edits.as_ref(), &self.memory)
    }

    pub fn is_in_trash(&self) -> bool {
        self.memory.removed_at.is_some()
    }
}

/// A section as its file has it.
pub(super) struct FileSection {
    /// Without the text that must stay out.
    pub memory: Memory,
    /// The day that its file or heading gives it. Without one it dates from when the file was saved.
    pub day: Option<Time>,
    /// When its file was saved.
    pub saved: Time,
    /// If its text has changed, the times of the sentences that its file had before.
    pub dating: Option<Dating>,
    pub held: Option<StoredSection>,
    /// Where redacted text was left out of it.
    pub masks: Option<Masks>,
    /// The section with its redacted text, if it had any. `secrets` is that text.
    whole: Option<Memory>,
    secrets: Vec<Secret>,
    has_forgotten_lines: bool,
}

impl FileSection {
    pub fn new(memory: Memory, day: Option<Time>, saved: Time) -> Self {
        Self {
            memory,
            day,
            saved,
            dating: None,
            held: None,
            masks: None,
            whole: None,
            secrets: Vec::new(),
            has_forgotten_lines: false,
        }
    }

    pub fn path(&self) -> &str {
        self.memory.file()
    }

    fn with_secrets(&self) -> &Memory {
        self.whole.as_ref().unwrap_or(&self.memory)
    }

    fn leave_out(&mut self, secrets: Vec<Secret>) {
        if !secrets.is_empty() {
            self.secrets.extend(secrets);
            let (rest, masks) =
                Masks::cut(self.whole.get_or_insert_with(|| self.memory.clone()), &self.secrets);
            (self.memory, self.masks) = (rest, Some(masks));
        }
    }

    /// The lines are left blank, so that the others keep their numbers.
    fn blank(&mut self, is_withheld: impl Fn(usize) -> bool) {
        let mut rest = self.whole.take().unwrap_or_else(|| self.memory.clone());
        let lines =
            rest.content.lines().enumerate().map(|(at, line)| if is_withheld(at) { "" } else { line });
        rest.content = lines.collect::<Vec<_>>().join("\n");
        rest.metadata.shift_remove("headings");
        (self.memory, self.has_forgotten_lines) = (rest, true);
        let secrets = std::mem::take(&mut self.secrets);
        self.leave_out(secrets);
    }

    /// What the store should hold: the file's text and place, with what only the store knows.
    /// `earlier` is the version that it returns to, if the file had been cut short.
    pub fn outcome(&self, earlier: impl FnOnce(&Memory) -> Result<Option<Memory>>) -> Result<Memory> {
        let Some(mirror @ StoredSection { memory: held, edits }) = &self.held else {
            return Ok(self.dated(self.memory.clone()));
        };
        let mut new = Memory { id: held.id.clone(), ..self.memory.clone() };
        edits.iter().for_each(|edits| edits.apply(&mut new));
        let is_same_text = held.content == new.content;
        let has_grown = !is_same_text && self.memory.content.starts_with(mirror.file_text());
        let before = if has_grown { earlier(&new)? } else { is_same_text.then(|| held.clone()) };
        let is_redated = self.day.is_some_and(|day| !(day - EARLIEST_ZONE..=day).contains(&held.created_at));
        let timed = match self.day {
            _ if is_redated => &self.memory,
            Some(_) => held,
            None => before.as_ref().unwrap_or(&self.memory),
        };
        let memory = Memory {
            created_at: timed.created_at,
            timezone: timed.timezone,
            said_at: timed.said_at.clone(),
            stored_at: before.as_ref().unwrap_or(&self.memory).stored_at,
            priority: held.priority,
            expires_at: held.expires_at,
            written_by: held.written_by.clone(),
            supersedes: held.supersedes.clone(),
            ..new
        };
        Ok(match before {
            _ if is_redated => memory,
            Some(Memory { sentence_times, .. }) => Memory { sentence_times, ..memory },
            None => self.dated(memory),
        })
    }

    /// Gives a changed text's sentences their times. An undated section is as new as the newest of them.
    fn dated(&self, mut memory: Memory) -> Memory {
        let Some(dating) = self.dating.as_ref().filter(|_| memory.content == self.memory.content) else {
            return memory;
        };
        let times = dating.times(memory.created_at);
        if let Some(newest) = times.iter().map(|time| time.said_at).max().filter(|_| self.day.is_none()) {
            (memory.created_at, memory.said_at) = (newest, vec![newest]);
        }
        memory.set_sentence_times(times);
        memory
    }
}

/// What the ledger says must stay out of the store.
#[derive(PartialEq)]
pub(super) struct Exclusions {
    pub forgotten: Vec<ForgottenSection>,
    pub redacted: Redactions,
    pub digested: Vec<DigestedSecret>,
}

impl Exclusions {
    pub fn of(reader: &dyn Reader, namespace: &str) -> Result<Self> {
        Ok(Self {
            forgotten: ForgottenSection::all(reader, namespace)?,
            redacted: Redactions::of(reader, namespace)?,
            digested: DigestedSecret::all(reader, namespace)?,
        })
    }
}

/// The files that a sync looks at.
pub(super) struct ScannedFiles<'a> {
    pub root: &'a Path,
    pub changed: HashSet<&'a str>,
    /// Those that are gone from `root`, or from any other folder.
    pub missing: HashSet<&'a str>,
    /// For each redacted memory's id, the texts of the other sections of its file.
    pub siblings: HashMap<String, Vec<String>>,
}

/// The sections of the changed files, and the memories of those files and of missing ones.
pub(super) struct Plan {
    pub wanted: Vec<FileSection>,
    /// The memories that no section has claimed.
    pub unclaimed: Vec<StoredSection>,
    /// How many sections lost text that was forgotten or redacted.
    pub withheld: usize,
    /// Where the folder was before, if it has been moved.
    pub former_root: Option<PathBuf>,
    /// The rules for forgotten text, each with the file that it is in now.
    pub forgotten: Vec<ForgottenSection>,
    /// The digests that are no longer needed.
    pub used_digests: Vec<DigestedSecret>,
}

impl Plan {
    /// Pairs all that can be paired.
    pub fn new(
        wanted: Vec<FileSection>,
        held: Vec<StoredSection>,
        exclusions: &Exclusions,
        files: &ScannedFiles,
    ) -> Self {
        let forgotten = exclusions.forgotten.clone();
        let mut plan = Self {
            wanted,
            unclaimed: held,
            withheld: 0,
            former_root: None,
            forgotten,
            used_digests: Vec::new(),
        };
        // Exact matches are paired first: text that the store still holds was not forgotten, however like a
        // forgotten one it is.
        plan.pair_equals();
        plan.leave_out_digested(&exclusions.digested, files);
        plan.leave_out_forgotten(files);
        plan.pair_equals();
        plan.leave_out_of_copies(&exclusions.redacted, files);
        plan.pair_equals();
        plan.former_root = plan.find_former_root(files);
        plan.pair_edits(files.root);
        plan.leave_out_of_edits(&exclusions.redacted);
        plan.withheld +=
            plan.wanted.iter().filter(|wanted| wanted.has_forgotten_lines || wanted.masks.is_some()).count();
        plan
    }

    fn unpaired(&mut self) -> impl Iterator<Item = &mut FileSection> {
        self.wanted.iter_mut().filter(|wanted| wanted.held.is_none())
    }

    fn pair_equals(&mut self) {
        self.pair_by(|path, text| (path.to_owned(), text.to_owned()));
        self.pair_by(|_, text| text.to_owned());
    }

    fn pair_by<K: Eq + std::hash::Hash>(&mut self, key: impl Fn(&str, &str) -> K) {
        // Live memories come first, then those that went to the trash last.
        let place = |held: &StoredSection| {
            let line = held.memory.source.as_ref().and_then(|source| source.start_line);
            (std::cmp::Reverse(held.memory.removed_at.unwrap_or(Time::MAX_UTC)), line)
        };
        self.unclaimed.sort_by_key(place);
        let mut held: HashMap<K, VecDeque<StoredSection>> = HashMap::new();
        for mirror in self.unclaimed.drain(..) {
            held.entry(key(mirror.memory.file(), mirror.file_text())).or_default().push_back(mirror);
        }
        for wanted in self.unpaired() {
            wanted.held =
                held.get_mut(&key(wanted.path(), &wanted.memory.content)).and_then(VecDeque::pop_front);
        }
        self.unclaimed = held.into_values().flatten().collect();
        self.unclaimed.sort_by_key(place);
    }

    fn leave_out_digested(&mut self, digested: &[DigestedSecret], files: &ScannedFiles) {
        for digest in digested {
            let (own, has_moved) = (Path::new(&digest.path), files.missing.contains(digest.path.as_str()));
            let is_same_file = |path: &str| {
                Path::new(path) == own
                    || is_named_as_copy(path, &digest.path)
                    || (has_moved && Path::new(path).file_name() == own.file_name())
            };
            let is_renamed = has_moved && !self.wanted.iter().any(|wanted| is_same_file(wanted.path()));
            let sections = self.wanted.iter().filter(|wanted| is_renamed || is_same_file(wanted.path()));
            let found = sections.filter_map(|wanted| {
                let secret = digest.found_in(wanted.with_secrets())?;
                let is_stored = wanted.held.as_ref().is_some_and(|held| secret.is_in(&held.memory.content));
                (!is_stored).then(|| (wanted.with_secrets().content.clone(), secret))
            });
            let found: HashMap<_, _> = found.collect();
            for wanted in &mut self.wanted {
                wanted.leave_out(found.get(&wanted.with_secrets().content).cloned().into_iter().collect());
            }
            let is_read =
                files.changed.contains(digest.path.as_str()) || (has_moved && own.starts_with(files.root));
            self.used_digests.extend((is_read || (has_moved && !found.is_empty())).then(|| digest.clone()));
        }
    }

    fn leave_out_forgotten(&mut self, files: &ScannedFiles) {
        let mut open: Vec<_> = self.wanted.iter_mut().filter(|wanted| wanted.held.is_none()).collect();
        let sections: Vec<_> = open.iter().map(|wanted| &wanted.memory).collect();
        let mut headings = HashSet::new();
        for (index, lines) in withheld_lines(&mut self.forgotten, &sections, &files.missing) {
            let wanted = &mut open[index];
            let withheld = wanted.memory.content.lines().enumerate().filter(|(at, _)| lines.contains(at));
            let titles = withheld.filter_map(|(_, line)| Some(line[heading(line)?.title].to_owned()));
            headings.extend(titles.map(|title| (wanted.path().to_owned(), title)));
            // The format 1 digest is about to be deleted, so a new rule must recognise the secret's line by
            // its visible part.
            self.forgotten.extend(
                wanted
                    .masks
                    .as_ref()
                    .map(|masks| ForgottenSection::new(wanted.path(), &masks.texts, |_| false)),
            );
            wanted.blank(|line| lines.contains(&line));
        }
        for wanted in self.wanted.iter_mut().filter(|_| !headings.is_empty()) {
            let file = wanted.path().to_owned();
            for memory in wanted.whole.iter_mut().chain([&mut wanted.memory]) {
                *memory =
                    without_headings(memory, |title| headings.contains(&(file.clone(), title.to_owned())));
            }
        }
        let sections = self.wanted.len();
        self.wanted.retain(|wanted| !wanted.has_forgotten_lines || has_body_text(&wanted.memory));
        self.withheld += sections - self.wanted.len();
    }

    fn leave_out_of_copies(&mut self, redacted: &Redactions, files: &ScannedFiles) {
        if self.unpaired().next().is_none() {
            return;
        }
        for (id, (masks, file)) in &redacted.0 {
            let siblings = files.siblings.get(id).map_or(&[][..], Vec::as_slice);
            let has_changed = files.changed.contains(file.as_str()) || files.missing.contains(file.as_str());
            let original = Original::read(masks, file, siblings, has_changed);
            for file in self.wanted.chunk_by_mut(|a, b| a.path() == b.path()) {
                let texts = file.iter().map(|wanted| wanted.memory.content.as_str()).collect();
                let is_copy = original.is_copied_to(file[0].path(), &texts);
                for wanted in file.iter_mut().filter(|wanted| wanted.held.is_none()) {
                    wanted.leave_out(original.secrets_in(wanted.with_secrets(), is_copy));
                }
            }
        }
        self.wanted.retain(|wanted| !wanted.memory.content.trim().is_empty());
    }

    fn leave_out_of_edits(&mut self, redacted: &Redactions) {
        for wanted in &mut self.wanted {
            let Some(held) = &wanted.held else { continue };
            let Some((masks, _)) = redacted.0.get(&held.memory.id) else { continue };
            let mut secrets = masks.secrets_in(wanted.with_secrets());
            secrets.retain(|secret| !secret.is_in(held.file_text()));
            wanted.leave_out(secrets);
        }
    }

    fn find_former_root(&self, files: &ScannedFiles) -> Option<PathBuf> {
        let is_stray = |held: &&StoredSection| {
            let file = held.memory.file();
            !held.is_in_trash() && files.missing.contains(file) && !Path::new(file).starts_with(files.root)
        };
        let moved = self
            .wanted
            .iter()
            .filter_map(|wanted| Some((wanted.held.as_ref().filter(is_stray)?.memory.file(), wanted.path())));
        former_root(files.root, moved, self.unclaimed.iter().filter(is_stray).map(|held| held.memory.file()))
    }

    /// Pairs what is left by likeness, within each file and the file that it was renamed from.
    fn pair_edits(&mut self, root: &Path) {
        let mut unclaimed: HashMap<String, Vec<StoredSection>> = HashMap::new();
        self.unclaimed
            .drain(..)
            .for_each(|held| unclaimed.entry(held.memory.file().to_owned()).or_default().push(held));
        for file in self.wanted.chunk_by_mut(|a, b| a.path() == b.path()) {
            let within = Path::new(file[0].path()).strip_prefix(root).ok();
            let before_move =
                self.former_root.as_ref().zip(within).map(|(former, within)| former.join(within));
            let origins = [file[0].path()].into_iter().chain(before_move.as_deref().and_then(Path::to_str));
            let origins =
                origins.chain(file.iter().filter_map(|wanted| Some(wanted.held.as_ref()?.memory.file())));
            let mut old: Vec<_> =
                origins.filter_map(|origin| unclaimed.remove(origin)).flatten().map(Some).collect();
            for (new, index) in likely_pairs(file, &old) {
                if file[new].held.is_none() {
                    file[new].held = old[index].take();
                }
            }
            for held in old.into_iter().flatten() {
                unclaimed.entry(held.memory.file().to_owned()).or_default().push(held);
            }
        }
        self.unclaimed = unclaimed.into_values().flatten().collect();
    }
}

/// Pairs of positions in `new` and `old` that may be one section, the most alike first.
fn likely_pairs(new: &[FileSection], old: &[Option<StoredSection>]) -> Vec<(usize, usize)> {
    let profile = |memory: &Memory, text: &str| {
        (memory.metadata.get("headings").cloned(), terms(text).into_iter().collect::<HashSet<_>>())
    };
    let open = new.iter().enumerate().filter(|(_, wanted)| wanted.held.is_none() && !old.is_empty());
    let new: Vec<_> =
        open.map(|(index, wanted)| (index, profile(&wanted.memory, &wanted.memory.content))).collect();
    let old = old.iter().flatten().filter(|_| !new.is_empty());
    let old: Vec<_> = old.map(|held| (held.is_in_trash(), profile(&held.memory, held.file_text()))).collect();
    let is_crowded = new.len() * old.len() > MOST_PAIRS;
    let mut pairs = Vec::new();
    for (new_index, (heading, words)) in &new {
        for (old_index, (is_in_trash, (old_heading, old_words))) in old.iter().enumerate() {
            // A heading may be used again for something new, long after its section was removed.
            let least = match heading == old_heading {
                true if !is_in_trash => ALIKE_UNDER_HEADING,
                false if is_crowded => continue,
                _ => ALIKE,
            };
            let shared = words.intersection(old_words).count();
            let likeness = shared as f32 / (words.len() + old_words.len() - shared).max(1) as f32;
            pairs.extend((likeness >= least).then_some((likeness - least, *new_index, old_index)));
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs.into_iter().map(|(_, new, old)| (new, old)).collect()
}
