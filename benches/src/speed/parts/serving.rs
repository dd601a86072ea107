//! Many clients at once, over HTTP.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use reqwest::blocking::Client;
use serde_json::{Value, json};

use crate::Result;
use crate::speed::table::{self, Bar, Figure, grouped};
use crate::speed::{Bench, machine};

const SEARCHERS: usize = 16;
const WRITERS: usize = 6;
const REPLICAS: usize = 3;

/// A running `memlace serve`, which is stopped when this is dropped.
struct Server {
    process: Child,
    url: String,
}

impl Server {
    fn start(store: &Path, flags: &[&str]) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?.with_file_name("memlace"));
        command.arg("--path").arg(store).args(["serve", "--listen", "127.0.0.1:0"]).args(flags);
        let mut server = Self { process: command.stderr(Stdio::piped()).spawn()?, url: String::new() };
        let mut lines =
            BufReader::new(server.process.stderr.take().ok_or("the server has no output")?).lines();
        let first = lines.next().transpose()?.unwrap_or_default();
        let url = first.split(' ').find(|word| word.starts_with("http://"));
        server.url =
            url.ok_or(format!("the server did not start: {first}"))?.trim_end_matches('/').to_owned();
        std::thread::spawn(move || lines.for_each(drop));
        machine::wait_until_quiet(server.process.id())?;
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = Command::new("kill").arg(self.process.id().to_string()).status();
        let _ = self.process.wait();
    }
}

/// The requests that are answered in a second. The clients share them out, and are spread over the servers.
fn rate(servers: &[Server], clients: usize, path: &str, bodies: &[Value]) -> Result<Figure> {
    let (http, started) = (Client::builder().no_proxy().build()?, Instant::now());
    let client = |number: usize| -> reqwest::Result<()> {
        let url = format!("{}{path}", servers[number % servers.len()].url);
        let mut own = bodies.iter().skip(number).step_by(clients);
        own.try_for_each(|body| http.post(&url).json(body).send()?.error_for_status()?.bytes().map(drop))
    };
    std::thread::scope(|scope| -> Result<()> {
        let threads: Vec<_> = (0..clients).map(|number| scope.spawn(move || client(number))).collect();
        threads.into_iter().try_for_each(|thread| Ok(thread.join().map_err(|_| "a client panicked")??))
    })?;
    Ok(Figure::new(bodies.len() as f64 / started.elapsed().as_secs_f64(), "a second"))
}

pub fn searchers(bench: &Bench) -> Result<()> {
    let folder = bench.stores.disposable(bench.small())?;
    let server = [Server::start(folder.path(), &[])?];
    let rate_of = |clients, queries: &[String]| {
        rate(&server, clients, "/api/search", &Vec::from_iter(queries.iter().map(|it| json!({"query": it}))))
    };
    let [first, second] = bench.queries();
    rate_of(SEARCHERS, first.warm_up)?;
    let (one, many) = (rate_of(1, first.measured)?, rate_of(SEARCHERS, second.measured)?);
    let work = format!("{SEARCHERS} clients searching over HTTP, at {}", grouped(bench.small()));
    table::print(&work, many, "one client", Some(one), Bar::RatioAtLeast(1.5));
    Ok(())
}

pub fn team(bench: &Bench) -> Result<()> {
    let Some(ledger) = &bench.options.ledger else { return Ok(()) };
    let note = |number| json!({"content": format!("Ola{number} Berg lives in Town{number}.")});
    let notes: Vec<_> = (0..bench.scaled(1200)).map(note).collect();
    let rate_of = |count: usize, flags: &[&str]| {
        let (folder, flags) = (bench.stores.scratch()?, [&["--intelligence", "basic"], flags].concat());
        let servers = (0..count).map(|number| Server::start(&folder.path().join(number.to_string()), &flags));
        let servers = servers.collect::<Result<Vec<_>>>()?;
        rate(&servers, WRITERS, "/api/memories", &notes)
    };
    let (alone, shared) = (rate_of(1, &[])?, rate_of(REPLICAS, &["--ledger", ledger])?);
    let work = format!("Commits from {WRITERS} clients on {REPLICAS} replicas, in basic mode");
    table::print(&work, shared, "one store on SQLite", Some(alone), Bar::RatioAtLeast(0.7));
    Ok(())
}
