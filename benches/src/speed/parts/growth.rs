//! Work that piles up on one fact or one memory must take time in proportion to its amount.

use std::sync::atomic::AtomicBool;

use memlace_engine::{Edit, Intelligence, Mode, NewMemory, Store};

use super::import::import;
use crate::Result;
use crate::speed::table::{self, Bar, Figure, grouped};
use crate::speed::timing::milliseconds;
use crate::speed::{Bench, NAMESPACE, stores};

/// How much worse than linear still passes.
const SLACK: f64 = 1.5;

/// What is counted, a small and a large count of it, and the work.
type Case = (&'static str, [usize; 2], fn(&Store, usize) -> Result<()>);

pub fn ratios(bench: &Bench) -> Result<()> {
    let cases: [Case; 3] = [
        ("imported values of one fact", [500, 2000], |store, count| {
            import_daily(store, count, |day| format!("Ola lives in Town{day}."))
        }),
        ("imported sayings of one text", [500, 5000], |store, count| {
            import_daily(store, count, |_| "Ola lives in Oslo.".to_owned())
        }),
        ("edits of one memory", [100, 1000], edit),
    ];
    for (counted, counts, work) in cases {
        let [few, many] = counts.map(|count| bench.scaled(count));
        let time = |count: usize| -> Result<Figure> {
            let folder = bench.stores.scratch()?;
            let open = stores::open(folder.path())?;
            let store = open.in_mode(Mode { intelligence: Some(Intelligence::Basic), ..Mode::default() });
            let taken = milliseconds(|| {
                work(&store, count)?;
                Ok(store.with_index(NAMESPACE, |_| Ok(()))?)
            })?;
            Ok(Figure::new(taken, "ms"))
        };
        let bar = Bar::RatioAtMost(SLACK * many as f64 / few as f64);
        table::print(
            &format!("{} {counted}", grouped(many)),
            time(many)?,
            &grouped(few),
            Some(time(few)?),
            bar,
        );
    }
    Ok(())
}

fn import_daily(store: &Store, days: usize, text: fn(usize) -> String) -> Result<()> {
    let row = |day| serde_json::json!({"content": text(day), "created_at": 1_000_000_000 + 86_400 * day});
    let jsonl: String = (0..days).map(|day| format!("{}\n", row(day))).collect();
    import(store, &jsonl, &AtomicBool::new(false))
}

fn edit(store: &Store, times: usize) -> Result<()> {
    let id = store.add(NAMESPACE, NewMemory::new("The counter is new."))?.id;
    for count in 0..times {
        let mut edit = Edit::default();
        edit.content = Some(format!("The counter is at {count}."));
        store.edit(NAMESPACE, &id, &edit)?;
    }
    Ok(())
}
