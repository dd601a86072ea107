//! A real import: its rate, and what it does to searches.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use memlace_engine::import::{ImportOptions, Rows};
use memlace_engine::{Mode, Store};
use memlace_models::Precision;
use memlace_query::Search;

use crate::Result;
use crate::speed::table::{self, Bar, Figure, grouped};
use crate::speed::timing::{Times, find, milliseconds};
use crate::speed::{Bench, NAMESPACE, set_name, stores};

/// The rate is measured on this much of the start of a set's file.
const SAMPLE_BYTES: usize = 100_000;
/// Between searches, so that they are spread over all the stages of an import, its commits included.
const PAUSE: Duration = Duration::from_millis(100);

pub fn rates(bench: &Bench) -> Result<()> {
    for set in &bench.options.sets {
        let file = memories(set)?;
        let sample = file.split_inclusive('\n').scan(0, |bytes, line| {
            let is_within = *bytes < bench.scaled(SAMPLE_BYTES);
            *bytes += line.len();
            is_within.then_some(line)
        });
        let sample: String = sample.collect();
        let full = timed_import(bench, &sample, Precision::F32)?;
        let int8 = timed_import(bench, &sample, Precision::Int8)?;
        let theirs = bench.baselines.pytorch_models(&full.sentences, &full.chunks)?;
        let rate = |milliseconds: f64| Figure::new(full.memories as f64 * 1000.0 / milliseconds, "a second");
        for (precision, run, bar) in [("f32", &full, 0.8), ("int8", &int8, 2.5)] {
            let work = format!("Import {} memories of {}, {precision}", full.memories, set_name(set)?);
            let baseline = "PyTorch f32, the three encoders alone";
            table::print(&work, rate(run.milliseconds), baseline, theirs.map(rate), Bar::RatioAtLeast(bar));
        }
    }
    Ok(())
}

/// How long an import took, and what its models read.
#[derive(Default)]
struct Run {
    milliseconds: f64,
    memories: usize,
    sentences: Vec<String>,
    chunks: Vec<String>,
}

/// From JSONL to both views of an empty store, with the models loaded beforehand.
fn timed_import(bench: &Bench, jsonl: &str, precision: Precision) -> Result<Run> {
    let folder = bench.stores.scratch()?;
    let open = stores::open(folder.path())?;
    let store = open.in_mode(Mode { precision: Some(precision), ..Mode::default() });
    store.warm(NAMESPACE, false)?;
    let milliseconds = milliseconds(|| {
        import(&store, jsonl, &AtomicBool::new(false))?;
        Ok(store.feed_views_now(NAMESPACE)?)
    })?;
    let mut run = Run { milliseconds, ..Run::default() };
    store.each_precomputed(NAMESPACE, |(memory, analysis, _)| {
        run.memories += 1;
        run.sentences.extend(analysis.sentences.into_iter().map(|bytes| memory.content[bytes].to_owned()));
        run.chunks.extend(analysis.chunks.iter().map(|chunk| chunk.with_headings(&memory.content)));
    })?;
    Ok(run)
}

/// The import goes into the namespace that is searched.
pub fn search_meanwhile(bench: &Bench) -> Result<()> {
    let (folder, jsonl) = (bench.stores.disposable(bench.small())?, memories(&bench.options.sets[0])?);
    let store = stores::open(folder.path())?;
    let [before, meanwhile] = bench.queries();
    before.warm_up.iter().try_for_each(|query| find(&store, NAMESPACE, &Search::new(query)))?;
    let fewer = &before.measured[..before.measured.len().div_ceil(3)];
    let quiet = paced(&store, fewer, || true)?;
    let stop = AtomicBool::new(false);
    let ours = std::thread::scope(|scope| -> Result<Times> {
        let importer = scope.spawn(|| import(&store, &jsonl, &stop).map_err(|error| error.to_string()));
        let times = paced(&store, meanwhile.measured, || !importer.is_finished());
        stop.store(true, Ordering::Relaxed);
        importer.join().map_err(|_| "the import panicked")??;
        times
    })?;
    let work = format!("Search at {} during an import", grouped(bench.small()));
    table::print(&work, &ours, "with no import", Some(&quiet), Bar::RatioAtMost(4.0));
    Ok(())
}

fn paced(store: &Store, queries: &[String], goes_on: impl Fn() -> bool) -> Result<Times> {
    let due = queries.iter().inspect(|_| std::thread::sleep(PAUSE)).take_while(|_| goes_on());
    due.map(|query| milliseconds(|| find(store, NAMESPACE, &Search::new(query)))).collect()
}

fn memories(set: &Path) -> Result<String> {
    let path = set.join("memories.jsonl");
    Ok(fs::read_to_string(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?)
}

/// What `memlace import` and the daemon do between them.
pub(super) fn import(store: &Store, jsonl: &str, stop: &AtomicBool) -> Result<()> {
    let mut options = ImportOptions::default();
    options.ignore_row_namespaces = true;
    let mut rows = Rows::from_reader(jsonl.as_bytes(), options, store.config().limits.clone())?;
    while let Some(lines) = rows.read()?.filter(|_| !stop.load(Ordering::Relaxed)) {
        if let Some(error) = store.import(NAMESPACE, &lines, options, None)?.errors.pop() {
            return Err(error.into());
        }
    }
    Ok(())
}
