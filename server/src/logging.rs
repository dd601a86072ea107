//! The daemon's log. It goes to standard error, which is `owner.log` for a daemon that a command started.
//!
//! A log may be kept where erasure cannot reach, so it must never hold users' text: no memories, queries, names,
//! namespaces or keys. That is why only memlace's own crates may log, and why a panic's message is withheld.
//! Nothing reads `RUST_LOG` or `LANCE_LOG`, and the `log` crate is given no logger.

use std::any::Any;
use std::backtrace::{Backtrace, BacktraceStatus};
use std::ffi::OsStr;
use std::io::{self, Write};
use std::panic::PanicHookInfo;
use std::time::Instant;

use memlace_api::blocking::StoreHandle;
use memlace_api::{Error, ErrorKind, Request, Result};
use serde_json::value::RawValue;
use tracing::Subscriber;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::layer::SubscriberExt;

const VARIABLE: &str = "MEMLACE_LOG";
/// Every crate of ours has a name that starts with this. rmcp, hyper, Lance and tokio-postgres log payloads.
const OWN_TARGETS: &str = "memlace";
const LEVELS: [(&str, LevelFilter); 6] = [
    ("off", LevelFilter::OFF),
    ("error", LevelFilter::ERROR),
    ("warn", LevelFilter::WARN),
    ("info", LevelFilter::INFO),
    ("debug", LevelFilter::DEBUG),
    ("trace", LevelFilter::TRACE),
];

/// Starts logging at the level that the environment names, and routes panics through the log.
pub(crate) fn install() -> Result<()> {
    let level = parse_level(&std::env::var_os(VARIABLE).unwrap_or_default())?;
    tracing::subscriber::set_global_default(subscriber(level, io::stderr)).map_err(Error::output)?;
    std::panic::set_hook(Box::new(log_panic));
    Ok(())
}

fn parse_level(value: &OsStr) -> Result<LevelFilter> {
    if value.is_empty() {
        return Ok(LevelFilter::INFO);
    }
    LEVELS.iter().find(|(name, _)| value.eq_ignore_ascii_case(name)).map(|(_, level)| *level).ok_or_else(
        || {
            Error::invalid(format!(
                "{VARIABLE} is {value:?}; set it to off, error, warn, info, debug or trace"
            ))
        },
    )
}

fn subscriber<W>(level: LevelFilter, writer: W) -> impl Subscriber + Send + Sync
where
    W: for<'a> MakeWriter<'a> + Send + Sync + 'static,
{
    // A failed write would be reported with `eprintln!`, which panics when the disk is full.
    let lines = tracing_subscriber::fmt::layer().with_writer(writer).log_internal_errors(false);
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target(OWN_TARGETS, level))
}

fn log_panic(panic: &PanicHookInfo) {
    let place = panic.location().map(ToString::to_string).unwrap_or_default();
    tracing::error!("a thread panicked at {place}: {}", loggable_message(panic.payload()));
    let backtrace = Backtrace::capture();
    if backtrace.status() == BacktraceStatus::Captured {
        tracing::error!("{backtrace}");
    }
}

/// A message that is a literal in the source is safe. A formatted one may quote anything: slicing a string
/// inside a character, for example, quotes from the string.
fn loggable_message(payload: &(dyn Any + Send)) -> &'static str {
    payload
        .downcast_ref::<&'static str>()
        .copied()
        .unwrap_or("its message is withheld, as it may quote memories")
}

/// Runs a request, and logs its operation, outcome and duration. An error's message may quote the request,
/// so only its kind is logged.
pub(crate) fn run_logged(
    request: Request,
    store: &StoreHandle,
    out: &mut dyn Write,
) -> Result<Box<RawValue>> {
    let (operation, started) = (request.call.name(), Instant::now());
    let reply = request.run(store, out);
    let outcome = || reply.as_ref().map_or_else(|error| format!("{:?}", error.kind()), |_| "Ok".to_owned());
    // The callers' own mistakes are not the store's.
    let is_fault = |error: &&Error| {
        matches!(
            error.kind(),
            ErrorKind::Storage | ErrorKind::Model | ErrorKind::Unavailable | ErrorKind::Incompatible
        )
    };
    if let Some(error) = reply.as_ref().err().filter(is_fault).filter(|it| it.missing_model().is_none()) {
        tracing::error!(%operation, error = %error.for_log(), "an operation failed");
    }
    tracing::debug!(%operation, outcome = %outcome(), elapsed = ?started.elapsed());
    reply
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use parking_lot::Mutex;

    use super::*;

    #[derive(Clone, Default)]
    struct Captured(Arc<Mutex<Vec<u8>>>);

    impl Write for Captured {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.lock().write(bytes)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    fn logged(level: LevelFilter, events: impl FnOnce()) -> String {
        let log = Captured::default();
        let writer = log.clone();
        tracing::subscriber::with_default(subscriber(level, move || writer.clone()), events);
        String::from_utf8_lossy(&log.0.lock()).into_owned()
    }

    #[test]
    fn levels_are_read_in_any_letter_case() {
        let level = |text: &str| parse_level(OsStr::new(text)).ok();
        assert_eq!(level(""), Some(LevelFilter::INFO));
        assert_eq!(level("OFF"), Some(LevelFilter::OFF));
        assert_eq!(level("Debug"), Some(LevelFilter::DEBUG));
        for other in ["verbose", "5", "rmcp=trace", "info,hyper=trace"] {
            assert_eq!(level(other), None, "{other}");
        }
    }

    #[test]
    fn only_our_own_crates_log_and_only_down_to_the_level() {
        let events = || {
            tracing::info!(target: "memlace_engine::store", "ours");
            tracing::trace!("a detail");
            tracing::error!(target: "rmcp::service", "a payload");
            tracing::info_span!(target: "lance", "scan", filter = "a payload")
                .in_scope(|| tracing::warn!("inside"));
        };
        let (info, trace) = (logged(LevelFilter::INFO, events), logged(LevelFilter::TRACE, events));
        assert!(info.contains("ours") && !info.contains("a detail"), "{info}");
        assert!(
            trace.contains("a detail") && trace.contains("inside") && !trace.contains("payload"),
            "{trace}"
        );
        assert_eq!(logged(LevelFilter::OFF, events), "");
    }

    #[test]
    fn a_panic_that_quotes_text_is_withheld() {
        let text = String::from("né in Tallinn");
        let sliced = std::panic::catch_unwind(|| text[..2].len()).expect_err("2 is inside a character");

        assert!(loggable_message(&*sliced).contains("withheld"));
        assert_eq!(loggable_message(&"a literal"), "a literal");
    }
}
