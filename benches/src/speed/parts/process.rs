//! What a user of the command sees: its overhead, and the daemon's memory and disk.

use std::time::Instant;

use super::search::quiet;
use crate::Result;
use crate::speed::daemon::Daemon;
use crate::speed::table::{self, Bar, Figure, grouped};
use crate::speed::timing::Times;
use crate::speed::{Bench, machine, stores};

const ADDS: usize = 10;
const FEW_MEMORIES: usize = 100;
const STARTS: usize = 9;

/// From starting the daemon to the first results, with the files in the system's cache.
pub fn first_search(bench: &Bench) -> Result<()> {
    let folders = [bench.stores.filled(bench.large())?, bench.stores.filled(FEW_MEMORIES)?];
    let mut times = [Times::default(), Times::default()];
    // The first round saves any index that another build has left.
    for (round, query) in bench.questions.iter().take(1 + STARTS).enumerate() {
        for (folder, times) in folders.iter().zip(&mut times) {
            let started = Instant::now();
            let daemon = Daemon::start(folder)?;
            daemon.search(query)?;
            times.0.extend((round > 0).then(|| started.elapsed().as_secs_f64() * 1000.0));
        }
    }
    let work = format!("First search with no daemon, at {}", grouped(bench.large()));
    table::print(&work, &times[0], &format!("at {FEW_MEMORIES}"), Some(&times[1]), Bar::RatioAtMost(1.3));
    Ok(())
}

pub fn search(bench: &Bench) -> Result<()> {
    let in_process = quiet(bench, bench.small())?;
    let daemon = Daemon::start(&bench.stores.filled(bench.small())?)?;
    let [queries, others] = bench.queries();
    daemon.search(&others.warm_up[0])?;
    machine::wait_until_quiet(daemon.id())?;
    let ours = queries.time(|query| daemon.search(query))?;
    let work = format!("`memlace search` as a process, at {}", grouped(bench.small()));
    table::print(&work, &ours, "the search itself", Some(&in_process), Bar::MillisecondsMore(15.0));
    Ok(())
}

pub fn footprint(bench: &Bench) -> Result<()> {
    footprint_at(bench, bench.large())
}

pub fn footprint_at(bench: &Bench, size: usize) -> Result<()> {
    let folder = bench.stores.disposable(size)?;
    let daemon = Daemon::start(folder.path())?;
    daemon.run(&["config", "set", "cache_mb", "512"])?;
    for index in size..size + ADDS {
        daemon.run(&["add", "--", &bench.stores.copies.get(index).0.content])?;
    }
    bench.queries()[0].measured.iter().take(100).try_for_each(|query| daemon.search(query))?;
    machine::wait_until_quiet(daemon.id())?;
    let resident = Figure::new(machine::resident_gibibytes(daemon.id())?, "GiB");
    table::print_alone(
        &format!("The daemon's memory at {}, with `cache_mb` 512", grouped(size)),
        resident,
        Bar::AtMost(1.5),
    );
    drop(daemon);
    let each = Figure::new(stores::bytes_in(folder.path())? as f64 / 1024.0 / (size + ADDS) as f64, "KiB");
    table::print_alone(&format!("Disk for each memory at {}", grouped(size)), each, Bar::AtMost(10.0));
    Ok(())
}
