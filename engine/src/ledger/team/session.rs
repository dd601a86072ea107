//! One connection to PostgreSQL, for callers that block. No call waits for ever.

use std::future::Future;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use tokio::runtime::Runtime;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config, Row};

use super::tls::{Tls, TlsOptions};
use crate::{Error, ErrorKind, Result};

/// A server that takes longer to connect or to begin is taken for unreachable.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Longer than the server's own wait for the ledger's lock, which has the better message.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(75);

/// Never dropped, so that a store can be closed from within another runtime.
static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    tokio::runtime::Builder::new_multi_thread().worker_threads(1).thread_name("postgres").enable_all().build()
});

/// A statement's parameter. With its type given, the statement needs no round trip to be prepared.
pub(super) struct Parameter(Box<dyn ToSql + Send + Sync>, Type);

impl Parameter {
    pub fn new(value: impl ToSql + Send + Sync + 'static, kind: Type) -> Self {
        Self(Box::new(value), kind)
    }
}

impl From<i64> for Parameter {
    fn from(number: i64) -> Self {
        Self::new(number, Type::INT8)
    }
}

impl From<&str> for Parameter {
    fn from(text: &str) -> Self {
        Self::new(text.to_owned(), Type::TEXT)
    }
}

impl From<&[String]> for Parameter {
    fn from(texts: &[String]) -> Self {
        Self::new(texts.to_vec(), Type::TEXT_ARRAY)
    }
}

pub(super) struct Session {
    config: Config,
    tls: Tls,
    /// The server and the database, without the password.
    pub place: String,
    client: Option<(Client, tokio::task::AbortHandle)>,
    /// The statements that go with the next query, in one round trip.
    queued: Vec<(String, Vec<Parameter>)>,
    /// The last time that the server could not be reached.
    outage: Option<(Instant, Error)>,
}

impl Drop for Session {
    fn drop(&mut self) {
        self.disconnect();
    }
}

impl Session {
    /// Reads the URL, and does not connect yet. No message repeats it, as it may hold a password.
    pub fn new(url: &str) -> Result<Self> {
        let wrong = |cause: &str| {
            Error::invalid(format!(
                "the ledger's URL {cause}; write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE"
            ))
        };
        if !["postgres://", "postgresql://"].iter().any(|scheme| url.starts_with(scheme)) {
            return Err(wrong("is not PostgreSQL's"));
        }
        let (url, options) = TlsOptions::take_from(url);
        let mut config: Config =
            url.parse().map_err(|error| wrong(&format!("cannot be read ({})", cause(&error))))?;
        let host = match config.get_hosts().first().ok_or_else(|| wrong("names no host"))? {
            Host::Tcp(name) => name.clone(),
            Host::Unix(folder) => folder.display().to_string(),
        };
        let (port, database) =
            (config.get_ports().first().unwrap_or(&5432), config.get_dbname().or(config.get_user()));
        let place = format!("{host}:{port}/{}", database.unwrap_or_default());
        config.application_name("memlace");
        Ok(Self {
            tls: options.settle(&config)?,
            config,
            place,
            client: None,
            queued: Vec::new(),
            outage: None,
        })
    }

    /// Makes a first request, connecting if need be. A caller that has queued behind a failure since
    /// `asked_at` shares it, so that many writes fail as quickly as one.
    pub fn start(&mut self, asked_at: Instant, statements: &str) -> Result<()> {
        if let Some((_, error)) = self.outage.as_ref().filter(|(at, _)| *at > asked_at) {
            return Err(error.clone());
        }
        let attempt = |session: &mut Self| {
            let outcome =
                session.client().and_then(|client| wait(CONNECT_TIMEOUT, client.batch_execute(statements)));
            session.check_outcome(outcome)
        };
        let (was_connected, started) = (self.client.is_some(), Instant::now());
        match attempt(self) {
            // The server may have restarted since the connection was last used.
            Err(_) if was_connected && self.client.is_none() && started.elapsed() < CONNECT_TIMEOUT => {
                attempt(self)
            }
            outcome => outcome,
        }
    }

    pub fn run(&mut self, statements: &str) -> Result<()> {
        let outcome =
            self.connected().and_then(|client| wait(REQUEST_TIMEOUT, client.batch_execute(statements)));
        self.check_outcome(outcome)
    }

    /// Has a statement sent with the next query, which fails if this does.
    pub fn queue(&mut self, statement: impl Into<String>, values: Vec<Parameter>) {
        self.queued.push((statement.into(), values));
    }

    pub fn query(&mut self, statement: impl Into<String>, values: Vec<Parameter>) -> Result<Vec<Row>> {
        self.queue(statement, values);
        self.flush()
    }

    /// Sends the queued statements without waiting in between, and returns the rows of the last.
    pub fn flush(&mut self) -> Result<Vec<Row>> {
        let queued = std::mem::take(&mut self.queued);
        let outcome = self.connected().and_then(|client| {
            let requests = queued.iter().map(|(statement, values)| async move {
                let typed = values.iter().map(|Parameter(value, kind)| (&**value as _, kind.clone()));
                client.query_typed(statement, &Vec::from_iter(typed)).await
            });
            // The driver sends each request when it is first polled, which is in this order.
            let replies = wait_for(REQUEST_TIMEOUT, futures::future::join_all(requests))?;
            replies.into_iter().try_fold(Vec::new(), |_, rows| rows.map_err(Failure::Server))
        });
        self.check_outcome(outcome)
    }

    /// Ends whatever transaction is open. If that fails, so does the connection, which ends it too.
    pub fn roll_back(&mut self) {
        self.queued.clear();
        if self
            .connected()
            .and_then(|client| wait(CONNECT_TIMEOUT, client.batch_execute("ROLLBACK")))
            .is_err()
        {
            self.disconnect();
        }
    }

    fn disconnect(&mut self) {
        self.client.take().into_iter().for_each(|(_, connection)| connection.abort());
    }

    /// A transaction must never go on over a new connection.
    fn connected(&self) -> Outcome<&Client> {
        self.client.as_ref().map(|(client, _)| client).ok_or(Failure::Silence)
    }

    fn client(&mut self) -> Outcome<&Client> {
        if self.client.is_none() {
            self.client = Some(wait_for(CONNECT_TIMEOUT, connect(&self.config, &self.tls))??);
        }
        self.connected()
    }

    fn check_outcome<T>(&mut self, outcome: Outcome<T>) -> Result<T> {
        let place = &self.place;
        let mut remedy = "Try again when it is back";
        // The server's own message may quote a row, so only its code may be logged.
        let safe_cause = match &outcome {
            Err(Failure::Server(error)) => match error.code() {
                Some(code) => format!("PostgreSQL at {place}: SQLSTATE {}", code.code()),
                None => format!("PostgreSQL at {place}: the connection failed"),
            },
            Err(Failure::Tls(_)) => format!("PostgreSQL at {place}: TLS failed"),
            Err(_) => format!("PostgreSQL at {place} does not answer"),
            Ok(_) => String::new(),
        };
        let cause = match outcome {
            Ok(value) => return Ok(value),
            Err(Failure::Silence) => "it does not answer".to_owned(),
            Err(Failure::Local(cause)) => cause,
            Err(Failure::Tls(cause)) => {
                remedy = "Check the server's TLS, and sslmode and sslrootcert in the ledger's URL; on a network that you trust, sslmode=disable does without";
                cause
            }
            Err(Failure::Server(error)) => match error.code() {
                Some(&SqlState::LOCK_NOT_AVAILABLE) => {
                    let problem = "another replica has held the ledger for a minute, and nothing was changed; try again";
                    return Err(Error::new(ErrorKind::Unavailable, problem).with_safe_cause(safe_cause));
                }
                Some(&SqlState::CHARACTER_NOT_IN_REPERTOIRE) => {
                    return Err(Error::invalid(
                        "PostgreSQL cannot hold a NUL in an id or a namespace; choose another",
                    ));
                }
                // These classes are about the connection, the server's resources and its shutdown.
                Some(code) if !["08", "25", "53", "57"].contains(&&code.code()[..2]) => {
                    let problem = format!(
                        "PostgreSQL at {place} refused: {}. Check the ledger's URL, that the database exists, and that the user may create in it",
                        cause(&error)
                    );
                    return Err(Error::new(ErrorKind::Storage, problem).with_safe_cause(safe_cause));
                }
                _ => cause(&error),
            },
        };
        let problem = format!("PostgreSQL at {place} cannot be reached: {cause}. {remedy}");
        let error = Error::new(ErrorKind::Unavailable, problem).with_safe_cause(safe_cause);
        self.disconnect();
        self.outage = Some((Instant::now(), error.clone()));
        Err(error)
    }
}

enum Failure {
    Silence,
    Server(tokio_postgres::Error),
    Local(String),
    Tls(String),
}

type Outcome<T> = std::result::Result<T, Failure>;

fn cause(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), std::error::Error::source(error)) {
        (Some(refusal), _) => refusal.message().to_owned(),
        (None, Some(source)) => format!("{error}: {source}"),
        (None, None) => error.to_string(),
    }
}

fn wait<T>(
    longest: Duration,
    request: impl Future<Output = std::result::Result<T, tokio_postgres::Error>>,
) -> Outcome<T> {
    wait_for(longest, request)?.map_err(Failure::Server)
}

/// Unlike the runtime's own `block_on`, this may be called from within another runtime.
fn wait_for<T>(longest: Duration, work: impl Future<Output = T>) -> Outcome<T> {
    let _context = RUNTIME.as_ref().map_err(|error| Failure::Local(error.to_string()))?.enter();
    let bounded = tokio::task::unconstrained(tokio::time::timeout(longest, work));
    futures::executor::block_on(bounded).map_err(|_| Failure::Silence)
}

async fn connect(config: &Config, tls: &Tls) -> Outcome<(Client, tokio::task::AbortHandle)> {
    let (connector, mut failure) = (tls.connector().map_err(Failure::Tls)?, Failure::Silence);
    for (attempt, &mode) in tls.attempts().iter().enumerate() {
        let error = match config.clone().ssl_mode(mode).connect(connector.clone()).await {
            Ok((client, connection)) => return Ok((client, tokio::spawn(connection).abort_handle())),
            Err(error) => error,
        };
        // The driver has no other sign of a failed handshake than its wording.
        let is_handshake = error.to_string().contains("TLS");
        // Only a failed handshake or a rule in pg_hba.conf can come out differently in the other way.
        let may_differ = is_handshake || error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION);
        if attempt == 0 || mode != SslMode::Disable || !may_differ {
            failure = if is_handshake { Failure::Tls(cause(&error)) } else { Failure::Server(error) };
        }
        if !may_differ {
            break;
        }
    }
    Err(failure)
}
