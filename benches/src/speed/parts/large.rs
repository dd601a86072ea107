//! Namespaces too large for every vector to be compared.

use memlace_engine::{OpenStore, Setting, Store};
use memlace_models::Purpose;
use memlace_query::Search;

use super::search::quiet;
use crate::Result;
use crate::speed::table::{self, Bar, Figure, grouped};
use crate::speed::timing::find;
use crate::speed::{Bench, NAMESPACE, stores};

const NEAREST: usize = 10;
const RECALL_QUERIES: usize = 100;

/// A memory's id, and the number of a chunk within it.
type ChunkId = (String, usize);

pub fn million(bench: &Bench) -> Result<()> {
    let size = if bench.options.quick { 2 * bench.large() } else { 1_000_000 };
    let smaller = quiet(bench, bench.large())?;
    let store = stores::open(&bench.stores.filled(size)?)?;
    let ours = bench.queries()[0].time_search(&store)?;
    let (work, baseline) = (format!("Search at {}", grouped(size)), format!("at {}", grouped(bench.large())));
    table::print(&work, &ours, &baseline, Some(&smaller), Bar::RatioAtMost(3.0));
    recall(bench, &store, &format!("at {}", grouped(size)))?;
    drop(store);
    super::process::footprint_at(bench, size)
}

/// A small budget has pages read from the saved index again and again. With none, LanceDB's index is searched.
pub fn past_the_budget(bench: &Bench) -> Result<()> {
    let (folder, size) = (bench.stores.disposable(bench.large())?, grouped(bench.large()));
    let open_with = |megabytes: usize| -> Result<OpenStore> {
        let store = stores::open(folder.path())?;
        store.configure(
            NAMESPACE,
            Setting::Set { key: "cache_mb".to_owned(), value: megabytes.to_string() },
        )?;
        find(&store, NAMESPACE, &Search::new("This search asks for any index that is needed."))?;
        stores::settle(&store).map(|()| store)
    };
    let within = quiet(bench, bench.large())?;
    for (megabytes, place) in [(32, "past the memory budget"), (0, "in LanceDB")] {
        let (store, place) = (open_with(megabytes)?, format!("at {size}, {place}"));
        let ours = bench.queries()[0].time_search(&store)?;
        table::print(
            &format!("Search {place}"),
            &ours,
            "within the budget",
            Some(&within),
            Bar::RatioAtMost(2.0),
        );
        recall(bench, &store, &place)?;
    }
    Ok(())
}

fn recall(bench: &Bench, store: &Store, place: &str) -> Result<()> {
    let texts = bench.queries()[1].measured.iter().take(RECALL_QUERIES).cloned().collect();
    let vectors = store.embed(&store.embedder(), Purpose::Query, texts)?;
    let mut shared = 0;
    for (vector, exact) in vectors.iter().zip(scan(store, &vectors, bench.stores.copies.dimension)?) {
        let found = nearest(store, vector)?;
        shared += exact.iter().filter(|(_, chunk)| found.contains(chunk)).count();
    }
    let recall = Figure::new(shared as f64 / (NEAREST * vectors.len()) as f64, "");
    let work = format!("Recall@{NEAREST} of the nearest vectors {place}, against exact");
    table::print_alone(&work, recall, Bar::AtLeast(0.95));
    Ok(())
}

fn nearest(store: &Store, vector: &[f32]) -> Result<Vec<ChunkId>> {
    Ok(store.with_index(NAMESPACE, |index| {
        let best = store.similarity(index, vector.to_vec()).best(NEAREST, &|_| true)?;
        let chunks = best.into_iter().map(|(passage, _)| {
            let entry = index.entry(index.slot_of_passage(passage));
            (entry.memory.id.clone(), (passage - entry.passages.start) as usize)
        });
        Ok(chunks.collect())
    })?)
}

/// Each query's truly nearest chunks, from one pass over the ledger.
fn scan(store: &Store, queries: &[Vec<f32>], dimension: usize) -> Result<Vec<Vec<(f32, ChunkId)>>> {
    let mut best: Vec<Vec<(f32, ChunkId)>> = vec![Vec::new(); queries.len()];
    store.each_precomputed(NAMESPACE, |(memory, _, vectors)| {
        for (chunk, vector) in vectors.chunks(dimension).enumerate() {
            for (query, best) in queries.iter().zip(&mut best) {
                let cosine: f32 = query.iter().zip(vector).map(|(a, b)| a * b).sum();
                let rank = best.partition_point(|(other, _)| *other >= cosine);
                if rank < NEAREST {
                    best.insert(rank, (cosine, (memory.id.clone(), chunk)));
                    best.truncate(NEAREST);
                }
            }
        }
    })?;
    Ok(best)
}
