//! What a user of the command sees: its overhead, and the owner's memory and disk.

use super::search::quiet;
use crate::Result;
use crate::speed::owner::Owner;
use crate::speed::table::{self, Bar, Figure, grouped};
use crate::speed::{Bench, machine, stores};

const ADDS: usize = 10;

pub fn search(bench: &Bench) -> Result<()> {
    let in_process = quiet(bench, bench.small())?;
    let owner = Owner::start(&bench.stores.filled(bench.small())?)?;
    let [queries, others] = bench.queries();
    owner.search(&others.warm_up[0])?;
    machine::wait_until_quiet(owner.id())?;
    let ours = queries.time(|query| owner.search(query))?;
    let work = format!("`memlace search` as a process, at {}", grouped(bench.small()));
    table::print(&work, &ours, "the search itself", Some(&in_process), Bar::MillisecondsMore(15.0));
    Ok(())
}

pub fn footprint(bench: &Bench) -> Result<()> {
    let size = bench.large();
    let folder = bench.stores.disposable(size)?;
    let owner = Owner::start(folder.path())?;
    for index in size..size + ADDS {
        owner.run(&["add", "--", &bench.stores.copies.get(index).0.content])?;
    }
    bench.queries()[0].measured.iter().take(100).try_for_each(|query| owner.search(query))?;
    machine::wait_until_quiet(owner.id())?;
    let resident = Figure::new(machine::resident_gibibytes(owner.id())?, "GiB");
    table::print_alone(&format!("The owner's memory at {}", grouped(size)), resident, Bar::AtMost(1.5));
    drop(owner);
    let each = Figure::new(stores::bytes_in(folder.path())? as f64 / 1024.0 / (size + ADDS) as f64, "KiB");
    table::print_alone(&format!("Disk for each memory at {}", grouped(size)), each, Bar::AtMost(10.0));
    Ok(())
}
