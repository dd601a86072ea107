//! Single writes, and what they do to later searches.

use std::path::Path;

use memlace_engine::{EntityChange, Forget, NewMemory, Store, Utterance};
use memlace_models::Purpose;

use super::connections::linked_entities;
use super::search::quiet;
use crate::Result;
use crate::speed::copies::Precomputed;
use crate::speed::table::{self, Bar, grouped};
use crate::speed::timing::{Times, milliseconds};
use crate::speed::{Bench, NAMESPACE, stores};

const FEW_MEMORIES: usize = 1000;
const SMALL_NAMESPACE: usize = 100;
const WARM_UP: usize = 5;
/// How far apart two medians may be and still count as the same.
const THE_SAME: Bar = Bar::RatioAtMost(1.1);

/// Both stores end up with the same memories, so only the way in which they got there differs.
pub fn search_after_adds(bench: &Bench) -> Result<()> {
    let size = bench.small();
    let adds = bench.scaled(5000).min(size);
    let filled_at_once = quiet(bench, size)?;
    let folder = bench.stores.disposable(size - adds)?;
    let store = stores::open(folder.path())?;
    (size - adds..size).try_for_each(|index| store.add_precomputed(bench.stores.copies.get(index)))?;
    stores::settle(&store)?;
    let ours = bench.queries()[0].time_search(&store)?;
    let work = format!("Search at {} after {} single adds", grouped(size), grouped(adds));
    table::print(&work, &ours, "filled at once", Some(&filled_at_once), Bar::RatioAtMost(1.2));
    Ok(())
}

pub fn add(bench: &Bench) -> Result<()> {
    let (few, many) = (add_at(bench, FEW_MEMORIES)?, add_at(bench, bench.large())?);
    let work = format!("One `add` at {}", grouped(bench.large()));
    table::print(&work, &many, &format!("at {}", grouped(FEW_MEMORIES)), Some(&few), THE_SAME);
    Ok(())
}

fn add_at(bench: &Bench, size: usize) -> Result<Times> {
    let folder = bench.stores.disposable(size)?;
    let store = stores::open(folder.path())?;
    // The same new texts at every size.
    let unseen = (bench.large().max(FEW_MEMORIES)..).map(|index| bench.stores.copies.get(index));
    let rows: Vec<_> = unseen.take(WARM_UP + bench.scaled(100)).collect();
    // The models are timed first, while no upkeep competes with them.
    let models = time_each(&rows, |row| run_models(&store, row))?;
    let ours = time_each(&rows, |(memory, ..)| {
        let mut new = NewMemory::new(&memory.content);
        (new.speaker, new.session) = (memory.speaker.clone(), memory.session.clone());
        Ok(store.add(NAMESPACE, new).map(drop)?)
    })?;
    let work = format!("One `add` at {}", grouped(size));
    table::print(&work, &ours, "its model time", Some(&models), Bar::RatioAtMost(1.3));
    Ok(ours)
}

pub fn corrections(bench: &Bench) -> Result<()> {
    let (many, few) = (corrections_at(bench, bench.large())?, corrections_at(bench, FEW_MEMORIES)?);
    let (size, baseline) = (grouped(bench.large()), format!("at {}", grouped(FEW_MEMORIES)));
    for ((work, many), few) in ["Merge or rename", "Oxigraph's update after one"].iter().zip(&many).zip(&few)
    {
        table::print(&format!("{work}, at {size}"), many, &baseline, Some(few), Bar::RatioAtMost(2.0));
    }
    Ok(())
}

/// Renames and merges take turns, on entities that are in two to ten memories.
fn corrections_at(bench: &Bench, size: usize) -> Result<[Times; 2]> {
    let folder = bench.stores.disposable(size)?;
    let store = stores::open(folder.path())?;
    let mut entities = store.with_index(NAMESPACE, |index| Ok(linked_entities(index)))?;
    entities.retain(|(memories, _)| (2..=10).contains(&memories.0));
    let [mut corrections, mut updates] = [Times::default(), Times::default()];
    for (turn, [(_, entity), (_, other)]) in entities.as_chunks().0.iter().take(bench.scaled(30)).enumerate()
    {
        let change = match turn % 2 {
            0 => EntityChange::Rename(format!("Renamed {turn}")),
            _ => EntityChange::MergeInto(other.clone()),
        };
        corrections.0.push(milliseconds(|| Ok(store.change_entity(NAMESPACE, entity, &change)?))?);
        updates.0.push(milliseconds(|| Ok(store.with_rdf(NAMESPACE, None, |_| Ok(()))?))?);
    }
    Ok([corrections, updates])
}

pub fn purge(bench: &Bench) -> Result<()> {
    let beside = purges_in(bench, bench.stores.disposable(bench.large())?.path())?;
    let alone = purges_in(bench, bench.stores.scratch()?.path())?;
    let work = format!("Purge in a namespace of {SMALL_NAMESPACE} beside one of {}", grouped(bench.large()));
    table::print(&work, &beside, "alone", Some(&alone), Bar::RatioAtMost(2.0));
    Ok(())
}

fn purges_in(bench: &Bench, folder: &Path) -> Result<Times> {
    let (store, namespace) = (stores::open(folder)?, "small");
    let mut rows: Vec<_> = (0..SMALL_NAMESPACE).map(|index| bench.stores.copies.get(index)).collect();
    rows.iter_mut().for_each(|(memory, ..)| namespace.clone_into(&mut memory.namespace));
    store.preload(rows.clone())?;
    stores::settle(&store)?;
    time_each(&rows[..WARM_UP + bench.scaled(20)], |(memory, ..)| {
        Ok(store.forget(namespace, &Forget::id(&memory.id).purged()).map(drop)?)
    })
}

fn time_each(rows: &[Precomputed], work: impl Fn(&Precomputed) -> Result<()>) -> Result<Times> {
    rows[..WARM_UP].iter().try_for_each(&work)?;
    rows[WARM_UP..].iter().map(|row| milliseconds(|| work(row))).collect()
}

fn run_models(store: &Store, (memory, analysis, _): &Precomputed) -> Result<()> {
    let mut utterance = Utterance::from(memory.content.as_str());
    utterance.speaker = memory.speaker.clone();
    store.extract(&[utterance])?;
    let chunks = analysis.chunks.iter().map(|chunk| chunk.with_headings(&memory.content));
    store.embed(&store.embedder(), Purpose::Document, chunks.collect())?;
    Ok(())
}
