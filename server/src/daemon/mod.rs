//! The daemon: the one process that holds a store.
//!
//! Oxigraph allows one process a store, and models take seconds to load. So commands start a daemon
//! on demand, and it stays until it has been idle for a while. `serve` is the same with HTTP on.

mod fetching;
mod lifecycle;
mod listener;
pub mod probe;

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use memlace_api::blocking::StoreHandle;
use memlace_api::{Error, ErrorKind, Result};
use memlace_models::{Downloads, Models};
use tokio::signal::unix::{SignalKind, signal};

use self::fetching::Fetcher;
use self::lifecycle::Lifecycle;
use crate::socket::address::Address;
use crate::socket::protocol::Build;
use crate::socket::{client, protocol};
use crate::{http, logging};

/// How often the daemon checks whether it should stop.
const TICK: Duration = Duration::from_millis(500);

/// Supplied by the program, so that this crate, which the command uses too, links no model.
pub type MakeModels = fn(Downloads) -> Arc<dyn Models>;

/// `memlace-owner STORE` runs on demand, and `memlace-owner STORE OPTIONS` serves HTTP.
/// `memlace-owner --probe PROBE` opens no store, and answers one question of `doctor`'s.
pub fn run(make_models: MakeModels) -> Result<()> {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    match arguments.as_slice() {
        [flag, probe] if flag == probe::FLAG => probe::answer(probe, &*make_models(Downloads::Report)),
        // The command that needs a missing model downloads it, with its own terminal and settings. `serve` has
        // both, and its HTTP clients cannot download for it, so it fetches models itself.
        [store] if Path::new(store).is_absolute() => {
            on_demand(store.as_ref(), make_models(Downloads::Report))
        }
        [store, options] if let Some(Ok(options)) = options.to_str().map(serde_json::from_str) => {
            serve(store.as_ref(), options, make_models(Downloads::Fetch))
        }
        _ => Err(Error::invalid("memlace starts this program by itself; run `memlace --help`")),
    }
}

/// Replaces this process with a daemon that serves HTTP. It returns only if that fails.
pub fn exec_server(store: &Path, options: &http::Options) -> Result<()> {
    let mut daemon = client::daemon_command(&client::daemon_binary()?);
    let error = daemon.arg(store).arg(serde_json::json!(options).to_string()).exec();
    Err(Error::new(
        ErrorKind::Storage,
        format!("memlace-owner could not start: {error}. Install memlace again"),
    ))
}

fn on_demand(store: &Path, models: Arc<dyn Models>) -> Result<()> {
    // The daemon gets a session of its own, so that neither Ctrl-C nor a closing terminal reaches it.
    let _ = rustix::process::setsid();
    let daemon = logging::install().and_then(|()| Daemon::start(Address::of(store)?, false, models));
    // The command that started the daemon waits for this line. If that command has exited, others may still
    // connect.
    let _ = protocol::send(io::stdout(), &daemon.as_ref().map(drop));
    // That command shows the cause. It stays out of the log, since an error about a damaged row may quote it.
    let unstarted =
        |error: Error| Error::new(error.kind(), format!("the daemon did not start ({:?})", error.kind()));
    daemon.map_err(unstarted)?.run(None)
}

fn serve(store: &Path, options: http::Options, models: Arc<dyn Models>) -> Result<()> {
    logging::install()?;
    let address = Address::of(store)?;
    let startup_lock = address.lock_startup()?;
    client::wait_until_gone(&address, client::unless_served)?;
    let daemon = Daemon::start(address, true, models)?;
    drop(startup_lock);
    daemon.run(Some(options))
}

/// What the daemon's threads share.
struct DaemonState {
    address: Address,
    build: Build,
    is_server: bool,
    lifecycle: Lifecycle<StoreHandle>,
}

struct Daemon {
    state: Arc<DaemonState>,
    _process_lock: File,
}

impl Daemon {
    fn start(address: Address, is_server: bool, models: Arc<dyn Models>) -> Result<Self> {
        let process_lock = address.lock_process()?;
        let store = StoreHandle::open(&address.store, models)?;
        let build = Build::of(&client::daemon_binary()?);
        let state = Arc::new(DaemonState { address, build, is_server, lifecycle: Lifecycle::new(store) });
        listener::listen(&state)?;
        Ok(Self { state, _process_lock: process_lock })
    }

    fn run(self, http: Option<http::Options>) -> Result<()> {
        let failed = |error: io::Error| {
            Error::new(
                ErrorKind::Storage,
                format!("the daemon cannot run: {error}; check the limits on threads and files"),
            )
        };
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(if http.is_some() { 2 } else { 1 })
            .enable_all()
            .build()
            .map_err(failed)?;
        let context = runtime.enter();
        for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
            let (mut signals, state) = (signal(kind).map_err(failed)?, self.state.clone());
            runtime.spawn(async move { signals.recv().await.map(|()| state.lifecycle.end()) });
        }
        let DaemonState { address, is_server, lifecycle, .. } = &*self.state;
        let store = lifecycle.begin().map(|work| work.clone());
        let server =
            http.zip(store).map(|(options, store)| http::Server::start(store, &address.store, options));
        let server = server.transpose().inspect_err(|_| lifecycle.end());
        if server.is_ok() {
            // This must follow the line with the address of `serve`, which scripts expect to come first.
            let (version, pid) = (env!("CARGO_PKG_VERSION"), std::process::id());
            tracing::info!(%version, pid, serves_http = is_server, "the daemon started");
        }

        let mut fetcher = Fetcher::default();
        while let Some((store, idle)) = lifecycle.wait(TICK) {
            let store = store.engine();
            let is_busy = fetcher.step(store) || store.is_reading();
            let is_idle = idle.as_secs() >= store.config().idle_seconds as u64 && !is_busy;
            if !store.is_in_place() || (!is_server && is_idle) {
                lifecycle.end();
            } else if !address.socket().exists() {
                // Cleaners of /tmp remove sockets too.
                Address::of(&address.store).and_then(|_| listener::listen(&self.state))?;
            }
        }
        let outcome =
            server.map(|server| server.into_iter().for_each(|server| runtime.block_on(server.close())));
        let store = lifecycle.take();
        // A store that was deleted may have a new daemon at the same address by now.
        if store.as_ref().is_some_and(|store| store.engine().is_in_place()) || !address.store.exists() {
            let _ = std::fs::remove_file(address.socket());
        }
        drop(context);
        // A write whose HTTP client has left is still finished.
        runtime.shutdown_timeout(client::DAEMON_TIMEOUT);
        drop(store);
        outcome.inspect(|()| tracing::info!("the daemon stopped"))
    }
}
