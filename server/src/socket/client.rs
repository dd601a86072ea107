//! Reaches the daemon, and starts it when there is none.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use memlace_api::{Call, Error, ErrorKind, ExportRequest, Operation, Request, Result, StoreOperation};
use memlace_engine::{Limits, Mode, Store};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tokio_util::sync::CancellationToken;

use super::address::{Address, file_error};
use super::protocol::{Build, Handshake, Reply, receive, send};

const POLL: Duration = Duration::from_millis(10);
/// How long a daemon may take to start, or to finish its work and stop.
pub(crate) const DAEMON_TIMEOUT: Duration = Duration::from_secs(300);

pub(super) struct Connection {
    stream: BufReader<UnixStream>,
    pub handshake: Handshake,
}

impl Connection {
    pub fn open(address: &Address) -> Option<Self> {
        let mut stream = BufReader::new(UnixStream::connect(address.socket()).ok()?);
        Some(Self { handshake: receive(&mut stream).ok()?, stream })
    }

    /// Asks the daemon to stop. Errors are ignored, since it may be stopping already.
    pub fn request_stop(mut self) {
        let sent = send(self.stream.get_ref(), &Request::new("", Call::Stop));
        let _ = sent.and_then(|()| receive::<Reply>(&mut self.stream));
    }
}

/// A connection to the daemon of one store. It starts the daemon, and reconnects, as needed.
pub struct Client {
    address: Address,
    connection: Option<Connection>,
    /// How this client wants the models used. It goes with every request.
    pub mode: Mode,
    /// Whether it downloads a model that the daemon lacks. Otherwise the call fails.
    pub downloads: bool,
    /// Once this is cancelled, a long query is given up.
    pub(crate) cancellation: CancellationToken,
    /// On a replica, the sequence number that its last write reached.
    pub written: Arc<Mutex<Option<u64>>>,
}

/// The daemon's binary lies beside the command's.
pub fn daemon_binary() -> Result<PathBuf> {
    // Its libraries would die of an illegal instruction.
    #[cfg(target_arch = "x86_64")]
    if !is_x86_feature_detected!("sse4.2") {
        let problem = "this processor lacks SSE4.2, which memlace needs; use one from 2011 or later, or give the virtual machine its host's processor type";
        return Err(Error::new(ErrorKind::Incompatible, problem));
    }
    let own = std::env::current_exe().map_err(|error| file_error(Path::new("the running program"), error))?;
    Some(own.with_file_name("memlace-owner")).filter(|path| path.exists()).ok_or_else(|| {
        Error::new(
            ErrorKind::Storage,
            format!("memlace-owner is missing from beside {}; install memlace again", own.display()),
        )
    })
}

/// A command that starts the daemon, with the variables that glibc and OpenMP read only at start-up.
pub(crate) fn daemon_command(binary: &Path) -> Command {
    let tuning = [
        // Otherwise glibc maps every large tensor afresh, and the kernel zeroes it.
        ("MALLOC_MMAP_THRESHOLD_", "33554432"),
        ("MALLOC_TRIM_THRESHOLD_", "134217728"),
        // Otherwise one model's idle threads spin while another's need the cores.
        ("KMP_BLOCKTIME", "1"),
    ];
    let mut command = Command::new(binary);
    command.envs(tuning.into_iter().filter(|(name, _)| std::env::var_os(name).is_none()));
    command
}

impl Client {
    /// Makes the store's folder if there is none. The daemon is not started until the first call.
    pub fn new(store: &Path) -> Result<Self> {
        Ok(Self {
            address: Address::of(store)?,
            connection: None,
            mode: Mode::default(),
            downloads: true,
            cancellation: CancellationToken::new(),
            written: Arc::default(),
        })
    }

    /// The store's folder, as an absolute path.
    pub fn store(&self) -> &Path {
        &self.address.store
    }

    /// The store's limits, which the daemon sends in its handshake.
    pub fn limits(&mut self) -> Result<Limits> {
        Ok(self.connection()?.handshake.limits.clone())
    }

    /// Runs an operation in a namespace, starting the daemon if need be.
    pub fn call<T: DeserializeOwned>(
        &mut self,
        namespace: &str,
        operation: impl Into<Operation<T>>,
    ) -> Result<T> {
        operation.into().send(|call| self.ask(Request::new(namespace, call), &mut io::sink()))
    }

    /// Streams a namespace to `out`.
    pub fn export(&mut self, namespace: &str, request: ExportRequest, out: &mut dyn Write) -> Result<()> {
        Operation::export(request).send(|call| self.ask(Request::new(namespace, call), out))
    }

    /// Sends a request, and supplies what the daemon lacks: a model is downloaded here, where there is a
    /// terminal to show progress on, and an API key is read from this process's environment.
    pub(crate) fn ask(&mut self, mut request: Request, out: &mut dyn Write) -> Result<Box<RawValue>> {
        request.mode = request.mode.or(self.mode);
        let mut supplied = HashSet::new();
        loop {
            let error = match self.exchange(&request, out) {
                Err(error) if supplied.insert(error.to_string()) => error,
                result => return result,
            };
            let remedy = match (error.missing_model(), error.missing_key()) {
                (Some(model), _) if self.downloads => {
                    let folder = memlace_models::download_model(model)?;
                    let folder = std::path::absolute(&folder).map_err(|error| file_error(&folder, error))?;
                    StoreOperation::locate_model(model.to_owned(), folder)
                }
                (_, Some(variable)) if let Ok(key) = std::env::var(variable) => {
                    StoreOperation::supply_key(variable.to_owned(), key)
                }
                _ => return Err(error),
            };
            Operation::from(remedy).send(|call| self.exchange(&Request::new("", call), out))?;
        }
    }

    fn exchange(&mut self, request: &Request, out: &mut dyn Write) -> Result<Box<RawValue>> {
        let mut line = Vec::new();
        send(&mut line, request).map_err(Error::output)?;
        let (started, log, cancellation) = (Instant::now(), self.address.log(), self.cancellation.clone());
        let written = self.written.clone();
        let stream = loop {
            let Connection { stream, handshake } = self.connection()?;
            handshake.limits.check_request(line.len())?;
            match stream.get_ref().write_all(&line).and_then(|()| receive(stream)) {
                Ok(Reply::Failed(error)) => return Err(error),
                Ok(_) => break &mut self.connection()?.stream,
                // The daemon was stopping and did not accept the request, so it is safe to send it again.
                Err(_) if started.elapsed() < DAEMON_TIMEOUT => self.connection = None,
                Err(error) => return Err(connection_lost(error, &log)),
            }
        };
        loop {
            match receive(stream).map_err(|error| connection_lost(error, &log))? {
                Reply::Done(reply) => return Ok(reply),
                Reply::Failed(error) => return Err(error),
                Reply::Bytes(count) => {
                    let mut bytes = vec![0; count];
                    stream.read_exact(&mut bytes).map_err(|error| connection_lost(error, &log))?;
                    out.write_all(&bytes).map_err(Error::output)?;
                }
                Reply::Accepted if cancellation.is_cancelled() => {
                    self.connection = None;
                    return Err(Error::new(ErrorKind::Output, "the call was cancelled; make it again"));
                }
                Reply::Accepted => {}
                Reply::Written(sequence) => *written.lock() = Some(sequence),
            }
        }
    }

    fn connection(&mut self) -> Result<&mut Connection> {
        let connection = self.connection.take().map_or_else(|| self.connect(), Ok)?;
        Ok(self.connection.insert(connection))
    }

    fn connect(&self) -> Result<Connection> {
        let (binary, started) = (daemon_binary()?, Instant::now());
        loop {
            match Connection::open(&self.address) {
                Some(older) if older.handshake.build < Build::of(&binary) && !older.handshake.is_server => {
                    older.request_stop()
                }
                Some(connection) => return Ok(connection),
                None if started.elapsed() > DAEMON_TIMEOUT => return Err(unresponsive(&self.address)),
                None if self.address.is_running() => std::thread::sleep(POLL),
                None => self.start(&binary)?,
            }
        }
    }

    fn start(&self, binary: &Path) -> Result<()> {
        let _startup_lock = self.address.lock_startup()?;
        if self.address.is_running() {
            return Ok(());
        }
        let log = self.address.log();
        let mut command = daemon_command(binary);
        command.arg(&self.address.store).current_dir("/").stdin(Stdio::null()).stdout(Stdio::piped());
        // A store that cannot be written is read without a log.
        command.stderr(empty_log(&log).map_or_else(|_| Stdio::null(), Stdio::from));
        // It is meant to outlive this command, so it is not waited for.
        let mut daemon = command.spawn().map_err(|error| file_error(binary, error))?;
        let outcome =
            daemon.stdout.take().and_then(|pipe| receive::<Result<()>>(&mut BufReader::new(pipe)).ok());
        outcome.unwrap_or_else(|| {
            let said = fs::read_to_string(&log).unwrap_or_default();
            let cause = said.lines().find(|line| !line.trim().is_empty()).unwrap_or("it gave no reason");
            Err(Error::new(
                ErrorKind::Storage,
                format!("memlace-owner could not start: {cause}. Install memlace again"),
            ))
        })
    }

    /// Makes the store a replica of the ledger at `url`, unless it is one.
    pub fn attach(&mut self, url: &str) -> Result<()> {
        let is_attached = || Store::is_attached(&self.address.store, url);
        if is_attached() {
            return Ok(());
        }
        let _startup_lock = self.address.lock_startup()?;
        if !is_attached() {
            self.connection = None;
            wait_until_gone(&self.address, unless_served)?;
        }
        Store::attach(&self.address.store, url)
    }

    /// Whether `memlace serve` has the store.
    pub fn is_served(&self) -> bool {
        Connection::open(&self.address).is_some_and(|connection| connection.handshake.is_server)
    }

    /// Returns once no process holds the store, and says whether one did.
    pub fn stop(&mut self) -> Result<bool> {
        self.connection = None;
        let was_running = self.address.is_running();
        wait_until_gone(&self.address, |_| Ok(()))?;
        if Store::is_owned(&self.address.store) && !self.address.is_running() {
            let problem = format!(
                "a program has {} open through the library; close that program",
                self.address.store.display()
            );
            return Err(Error::new(ErrorKind::StoreInUse, problem));
        }
        Ok(was_running)
    }
}

/// Erasure empties the log while the daemon runs. Without appending, the next line would land at the old offset.
fn empty_log(path: &Path) -> io::Result<File> {
    File::create(path).and_then(|_| File::options().append(true).open(path))
}

/// Allows an on-demand daemon to be stopped, but not `memlace serve`.
pub(crate) fn unless_served(daemon: &Handshake) -> Result<()> {
    let problem = "another `memlace serve` has this store; use that one, or run `memlace stop`";
    if daemon.is_server { Err(Error::new(ErrorKind::StoreInUse, problem)) } else { Ok(()) }
}

/// Stops the daemon, if `may_stop` allows it, and waits for it to exit.
pub(crate) fn wait_until_gone(address: &Address, may_stop: impl Fn(&Handshake) -> Result<()>) -> Result<()> {
    let started = Instant::now();
    while address.is_running() {
        if let Some(connection) = Connection::open(address) {
            may_stop(&connection.handshake)?;
            connection.request_stop();
        }
        if started.elapsed() > DAEMON_TIMEOUT {
            return Err(unresponsive(address));
        }
        std::thread::sleep(POLL);
    }
    Ok(())
}

fn unresponsive(address: &Address) -> Error {
    let problem = format!(
        "the daemon of {} does not answer; end its memlace-owner process, which loses nothing",
        address.store.display()
    );
    Error::new(ErrorKind::StoreInUse, problem)
}

fn connection_lost(cause: io::Error, log: &Path) -> Error {
    let problem = format!(
        "the daemon stopped in mid-request ({cause}), so a write may or may not have been made; see {}, and try again",
        log.display()
    );
    Error::new(ErrorKind::Storage, problem)
}
