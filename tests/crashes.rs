//! Killed daemons and damaged views lose nothing that was acknowledged.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::support::{Store, assert_has, column, eventually, files_under};

const PEOPLE: [&str; 4] = ["Maren Holt", "Idris Bello", "Noor Aziz", "Maren Vik"];
const PLACES: [&str; 3] = ["Riga", "Accra", "Perth"];

/// For each id, what it may hold. A write that got no answer may or may not have been made.
type Expected = BTreeMap<String, Vec<Option<String>>>;

fn write_at_random(store: &Store, random: &mut StdRng, expected: &mut Expected) {
    let (person, place) = (PEOPLE.choose(random).unwrap(), PLACES.choose(random).unwrap());
    let text = format!("{person} lives in {place}. Note {}.", random.random::<u32>());
    let live = expected
        .iter()
        .filter(|(_, states)| states.iter().all(Option::is_some))
        .choose(random)
        .map(|(id, _)| id.clone());
    let (id, action) = match live {
        Some(id) if random.random_bool(0.6) => (id, random.random_range(1..20)),
        _ => (format!("n{}", expected.len()), 0),
    };
    let (arguments, result): (&[&str], _) = match action {
        0 => (&["add", &text, "--id", &id], Some(text.clone())),
        1..8 => (&["edit", "--id", &id, "--text", &text], Some(text.clone())),
        8..13 => (&["forget", "--id", &id], None),
        13 => (&["forget", "--id", &id, "--purge"], None),
        14..17 => return drop(store.run(&["facts", "assert", person, "visited", place])),
        _ => return drop(store.run(&["sparql", "ASK { ?s ?p ?o }"])),
    };
    let states = expected.entry(id.clone()).or_insert(vec![None]);
    if store.run(arguments).status.success() {
        states.clear();
    }
    states.push(result);
}

#[test]
fn fifty_kills_in_a_mixed_workload_lose_no_acknowledged_write() {
    let (store, mut random, mut expected) = (Store::basic(), StdRng::seed_from_u64(6), Expected::new());
    for round in 0..50 {
        let daemon = Pid::from_raw(store.daemon().unwrap()).unwrap();
        let (delay, is_killed) = (Duration::from_millis(random.random_range(0..700)), AtomicBool::new(false));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(delay);
                kill_process(daemon, Signal::KILL).unwrap();
                is_killed.store(true, Ordering::Relaxed);
            });
            while !is_killed.load(Ordering::Relaxed) {
                write_at_random(&store, &mut random, &mut expected);
            }
        });
        eventually(|| store.daemon() != Some(daemon.as_raw_pid()));
        let listed = &store.json(&["list", "--limit", "100000"])["memories"];
        let mut held: BTreeMap<_, _> =
            column(listed, "id").into_iter().zip(column(listed, "content")).collect();
        for (id, states) in &mut expected {
            let found = held.remove(id);
            assert!(states.contains(&found), "round {round}: {id} holds {found:?}, not one of {states:?}");
            *states = vec![found];
        }
        assert!(held.is_empty(), "round {round}: {held:?}");
        assert_eq!(store.json(&["check"])["problems"], json!([]), "round {round}");
    }
    assert!(expected.values().any(|states| states[0].is_some()));
}

#[test]
fn a_crash_between_the_ledger_and_either_view_is_made_good() {
    let store = Store::basic();
    let id = store.add("Maren Holt lives in Riga.", &[]);
    let points = [
        "before-ledger",
        "after-ledger",
        "before-graph",
        "after-graph",
        "before-vectors",
        "vectors-half-replaced",
        "after-vectors",
    ];
    for (number, failpoint) in points.into_iter().enumerate() {
        let (before, text) =
            (store.contents(&[]), format!("Maren Holt lives in {}. Move {number}.", PLACES[number % 3]));
        store.arm(failpoint);
        store.run(&["edit", "--id", &id, "--text", &text]);
        store.await_crash();
        let held = store.contents(&[]);
        assert_eq!(held, if failpoint == "before-ledger" { before } else { vec![text] }, "{failpoint}");
        assert_has(&store.triples(&[]).concat(), &[&held[0]]);
        assert_eq!(store.json(&["check"])["problems"], json!([]), "{failpoint}");
    }
    store.arm("graph-half-rebuilt");
    store.run(&["config", "set", "me", "Idris Bello"]);
    store.run(&["add", "I live in Riga."]);
    store.await_crash();
    assert_has(&store.triples(&[]).concat(), &["Idris Bello"]);
    assert_eq!(store.json(&["check"])["ok"], true);
}

#[test]
fn views_whose_data_files_are_corrupt_are_rebuilt_when_read() {
    let (store, ids) = Store::with(["Maren Holt works at Quillon Systems.", "The ferry leaves at dawn."]);
    // With no room in memory, a search reads the vector view.
    store.json(&["config", "set", "cache_mb", "0"]);
    let triples = store.triples(&[]);
    for (view, ending) in [("graphs", "sst"), ("vectors", "lance")] {
        store.stop();
        let folder = store.view(view);
        for file in files_under(&folder)
            .into_iter()
            .filter(|file| file.extension().is_some_and(|found| found == ending))
        {
            let mut bytes = std::fs::read(&file).unwrap();
            // RocksDB reads a file's end when it opens, and the start only when asked. Lance needs the end.
            let damaged = if view == "graphs" { 0..16 } else { bytes.len() - 32..bytes.len() };
            bytes[damaged].fill(0x55);
            std::fs::write(file, bytes).unwrap();
        }
        assert_eq!(store.search("boat departure", &[])[0], ids[1]);
        assert_eq!(store.triples(&[]), triples);
        assert!(store.json(&["check"])["ok"] == true && !folder.exists());
    }
}
