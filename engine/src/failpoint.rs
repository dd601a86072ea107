//! Named points at which the tests kill the process, to rehearse a crash between two steps.

use std::sync::LazyLock;

static CHOSEN: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("MEMLACE_FAILPOINT").ok());

/// Ends the process on the spot, with no clean-up, if `MEMLACE_FAILPOINT` names this point.
pub(crate) fn failpoint(name: &str) {
    if CHOSEN.as_deref() == Some(name) {
        eprintln!("memlace: stopped at the failpoint {name}");
        let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL);
    }
}
