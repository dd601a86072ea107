//! Embedding and searching in a store that is otherwise idle.

use std::sync::Arc;

use memlace_engine::{NamespaceIndex, OpenStore};
use memlace_extract::BertModels;
use memlace_models::{Downloads, Purpose};
use memlace_query::Search;

use crate::Result;
use crate::speed::copies::renaming::words;
use crate::speed::table::{self, Bar, grouped};
use crate::speed::timing::{Times, find, milliseconds};
use crate::speed::{Bench, NAMESPACE, machine, stores};

/// The size at which a search has a bar in milliseconds too.
const ADVERTISED: (usize, Bar) = (10_000, Bar::AtMost(10.0));

/// The times that others are compared with: the first set of queries, in an idle store opened for them.
pub fn quiet(bench: &Bench, size: usize) -> Result<Times> {
    bench.queries()[0].time_search(&*stores::open(&bench.stores.filled(size)?)?)
}

pub fn embed(bench: &Bench) -> Result<()> {
    let ([queries, _], scratch) = (bench.queries(), bench.stores.scratch()?);
    let store = stores::open(scratch.path())?;
    let ours = queries
        .time(|query| Ok(store.embed(&store.embedder(), Purpose::Query, vec![query.to_owned()])?))?;
    let theirs = bench.baselines.onnx_embedding(queries)?;
    table::print("Embed one query", &ours, "ONNX Runtime f32", theirs.as_ref(), Bar::RatioAtMost(1.0));
    Ok(())
}

pub fn against_lancedb(bench: &Bench) -> Result<()> {
    for size in bench.sizes() {
        let ours = quiet(bench, size)?;
        let theirs = bench.baselines.lancedb_search(&bench.stores.copies, size, bench.queries()[0])?;
        let work = format!("Search at {}", grouped(size));
        let bar = Bar::TimesFaster(if size > ADVERTISED.0 { 5.0 } else { 3.0 });
        table::print(&work, &ours, "LanceDB hybrid search", theirs.as_ref(), bar);
        if size == ADVERTISED.0 {
            table::print_alone(&work, &ours, ADVERTISED.1);
        }
    }
    Ok(())
}

/// Each question is filtered by the first entity that it names.
pub fn filtered(bench: &Bench) -> Result<()> {
    let store = stores::open(&bench.stores.filled(bench.large())?)?;
    let [plain, narrowed] = bench.queries();
    plain.warm_up.iter().try_for_each(|query| find(&store, NAMESPACE, &Search::new(query)))?;
    let (mut ours, mut unfiltered) = (Times::default(), Times::default());
    for (plain, narrowed) in plain.measured.iter().zip(narrowed.measured) {
        let mut request = Search::new(narrowed);
        request.entities.extend(store.with_index(NAMESPACE, |index| Ok(first_entity(index, narrowed)))?);
        if !request.entities.is_empty() {
            ours.0.push(milliseconds(|| find(&store, NAMESPACE, &request))?);
            unfiltered.0.push(milliseconds(|| find(&store, NAMESPACE, &Search::new(plain)))?);
        }
    }
    let work = format!("Entity-filtered search at {}", grouped(bench.large()));
    table::print(&work, &ours, "unfiltered", Some(&unfiltered), Bar::RatioAtMost(1.2));
    Ok(())
}

fn first_entity(index: &NamespaceIndex, question: &str) -> Option<String> {
    let names = words(question).skip(1).map(|(_, word)| word);
    let mut names = names.filter(|word| word.starts_with(char::is_uppercase));
    names
        .find(|name| index.bearer_of_name(name).is_some() && index.find_entity(name).is_ok())
        .map(str::to_owned)
}

/// Every search is in another namespace. The first round has to load each; the second finds it loaded.
pub fn many_namespaces(bench: &Bench) -> Result<()> {
    const EACH: usize = 50;
    let count = bench.scaled(2000);
    let single = quiet(bench, bench.small())?;
    let store =
        OpenStore::open(&bench.stores.divided(count, EACH)?, Arc::new(BertModels::new(Downloads::Fetch)))?;
    machine::wait_until_quiet(std::process::id())?;
    let baseline = format!("one of {}", grouped(bench.small()));
    for (queries, state) in bench.queries().into_iter().rev().zip(["not yet loaded", "loaded"]) {
        let stride = count / (queries.warm_up.len() + queries.measured.len());
        let mut turn = 0;
        let ours = queries.time(|query| {
            turn += 1;
            find(&store, &((turn - 1) * stride).to_string(), &Search::new(query))
        })?;
        let work = format!("Search in one of {} namespaces of {EACH}, {state}", grouped(count));
        table::print(&work, &ours, &baseline, Some(&single), Bar::RatioAtMost(1.0));
    }
    Ok(())
}
