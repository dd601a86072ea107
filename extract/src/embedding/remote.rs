//! Embedding over HTTP.

use std::collections::HashMap;
use std::io::Read;
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::blocking::{Client, Response};
use reqwest::redirect::Policy;
use reqwest::{StatusCode, Url};
use serde_json::Value;

use super::choice::is_loopback;
use super::keys::Keys;
use super::protocol::{self, Limits};
use super::retry::{Patience, asked_wait, may_pass};
use super::{EmbedderChoice, Provider, Purpose};
use crate::models::hub::network_error;
use crate::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const LARGEST_REPLY: u64 = 256 << 20;
const LONGEST_EXPLANATION: usize = 300;
const CHECK_FLAGS: &str = "Check the model's name and the URL";
const TRY_LATER: &str = "Try again later";

/// The keys and open connections of the services in use.
pub(crate) struct RemoteEmbedders {
    pub keys: Keys,
    /// By whether they are for this machine.
    clients: Mutex<HashMap<bool, Client>>,
}

impl RemoteEmbedders {
    pub fn new(reads_environment: bool) -> Self {
        Self { keys: Keys::new(reads_environment), clients: Mutex::default() }
    }

    /// One unit vector a text. A text longer than the service takes is averaged over its parts.
    pub fn embed(
        &self,
        choice: &EmbedderChoice,
        purpose: Purpose,
        texts: &[String],
    ) -> Result<Vec<Vec<f32>>> {
        // A blocking client must stay off an async runtime's threads, and the caller may be on one.
        // Each call has its own thread, so that a search does not queue behind an import's backoff.
        let outcome = std::thread::scope(|scope| {
            let work = || self.call(choice, purpose)?.embed(texts);
            std::thread::Builder::new().spawn_scoped(scope, work).ok()?.join().ok()
        });
        outcome.unwrap_or_else(|| Err(failure(choice, "its thread stopped", TRY_LATER)))
    }

    fn call<'a>(&'a self, choice: &'a EmbedderChoice, purpose: Purpose) -> Result<Call<'a>> {
        let variable = choice.provider().key_variable().unwrap_or_default();
        let key = self.keys.get(variable);
        if key.is_none() && choice.provider() != Provider::Compatible {
            return Err(Error::KeyMissing(variable.to_owned()));
        }
        if let Some(key) = key.as_ref().filter(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            self.keys.forget(variable, key);
            let cause = format!("{variable} holds a space or a character that no key has");
            return Err(failure(choice, cause, "Copy the key again"));
        }
        let url = Url::parse(&protocol::endpoint(choice)).map_err(|e| failure(choice, e, CHECK_FLAGS))?;
        let client = self.client(is_loopback(&url));
        let client = client.map_err(|e| failure(choice, network_error(e), "Check the proxy settings"))?;
        Ok(Call { keys: &self.keys, choice, purpose, client, url, variable, key })
    }

    fn client(&self, for_this_machine: bool) -> reqwest::Result<Client> {
        let mut clients = self.clients.lock();
        if let Some(client) = clients.get(&for_this_machine) {
            return Ok(client.clone());
        }
        // A redirect would take the key and the texts somewhere that the user did not name.
        let builder = Client::builder()
            .redirect(Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .user_agent(concat!("memlace/", env!("CARGO_PKG_VERSION")));
        let client = if for_this_machine { builder.no_proxy() } else { builder }.build()?;
        clients.insert(for_this_machine, client.clone());
        Ok(client)
    }
}

impl Drop for RemoteEmbedders {
    /// Closing a client blocks, and this may be an async runtime's thread.
    fn drop(&mut self) {
        let clients = std::mem::take(self.clients.get_mut());
        if !clients.is_empty() {
            let _ = std::thread::Builder::new().spawn(move || drop(clients));
        }
    }
}

/// Why one attempt gave no reply.
enum Setback {
    Lasting(Error),
    Passing { cause: String, asked: Option<Duration> },
}

/// The requests for one list of texts.
struct Call<'a> {
    keys: &'a Keys,
    choice: &'a EmbedderChoice,
    purpose: Purpose,
    client: Client,
    url: Url,
    variable: &'static str,
    key: Option<String>,
}

impl Call<'_> {
    fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let provider = self.choice.provider();
        let limits = Limits::of(provider);
        let cut: Vec<_> = texts.iter().map(|text| limits.parts(text)).collect();
        let parts = cut.concat();
        let malformed = |cause: &str| failure(self.choice, cause, CHECK_FLAGS);

        let mut vectors = Vec::with_capacity(parts.len());
        while let rest @ [_, ..] = &parts[vectors.len()..] {
            let batch = &rest[..limits.batch_length(rest)];
            let reply = self.send(&protocol::request(self.choice, self.purpose, batch))?;
            vectors.extend(protocol::vectors(provider, &reply, batch.len()).map_err(|e| malformed(&e))?);
        }
        let dimension = vectors.first().map_or(0, Vec::len);
        if vectors.iter().any(|vector| vector.len() != dimension) {
            return Err(malformed("its vectors differ in length"));
        }
        let mut vectors = vectors.into_iter();
        let means = cut.iter().map(|parts| {
            let weighted = parts.iter().map(|part| part.len() as f64).zip(vectors.by_ref());
            unit_mean(dimension, weighted)
                .ok_or_else(|| malformed("it gave an empty, zero or infinite vector"))
        });
        means.collect()
    }

    fn send(&self, body: &Value) -> Result<Vec<u8>> {
        let patience = Patience::of(self.purpose);
        let mut attempts = 0;
        loop {
            attempts += 1;
            let (cause, asked) = match self.attempt(body, patience.timeout) {
                Ok(reply) => return Ok(reply),
                Err(Setback::Lasting(error)) => return Err(error),
                Err(Setback::Passing { cause, asked }) => (cause, asked),
            };
            let Some(wait) = patience.wait(attempts, asked) else {
                let remedy = match asked.map(|asked| asked.as_secs()) {
                    Some(seconds @ 2..) => format!("Try again in {seconds} seconds"),
                    _ => TRY_LATER.to_owned(),
                };
                return Err(failure(self.choice, format!("{cause}, at attempt {attempts}"), &remedy));
            };
            std::thread::sleep(wait);
        }
    }

    fn attempt(&self, body: &Value, timeout: Duration) -> std::result::Result<Vec<u8>, Setback> {
        let mut request = self.client.post(self.url.clone()).timeout(timeout).json(body);
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let response = request.send().map_err(|error| {
            let is_not_running = error.is_connect() && is_loopback(&self.url);
            let cause = network_error(error).to_string();
            match is_not_running {
                true => Setback::Lasting(failure(self.choice, cause, "Start the server, or check the URL")),
                false => Setback::Passing { cause, asked: None },
            }
        })?;
        if !response.status().is_success() {
            return Err(self.refusal(response));
        }
        read(response)
            .map_err(|e| Setback::Passing { cause: format!("its reply broke off ({e})"), asked: None })
    }

    fn refusal(&self, response: Response) -> Setback {
        let (status, asked) = (response.status(), asked_wait(response.headers()));
        // 498 is Cohere's "invalid token".
        if matches!(status.as_u16(), 401 | 403 | 498) {
            return Setback::Lasting(self.key_refusal(status));
        }
        let reply = read(response).ok().and_then(|reply| serde_json::from_slice(&reply).ok());
        let reply: Value = reply.unwrap_or_default();
        let cause = match protocol::explanation(&reply) {
            Some(explanation) => format!("it answered {status} ({})", self.printable(explanation)),
            None => format!("it answered {status}"),
        };
        let remedy = match status {
            _ if protocol::is_out_of_credit(&reply) => "Add credit to the account",
            _ if may_pass(status) => return Setback::Passing { cause, asked },
            _ if status.is_redirection() => "Redirects are not followed, so give the final URL",
            _ => CHECK_FLAGS,
        };
        Setback::Lasting(failure(self.choice, cause, remedy))
    }

    /// The server's own words are left out, as they tend to quote part of the key.
    fn key_refusal(&self, status: StatusCode) -> Error {
        let Some(key) = &self.key else { return Error::KeyMissing(self.variable.to_owned()) };
        self.keys.forget(self.variable, key);
        let remedy = format!("Set {} to a key that may use this model", self.variable);
        failure(self.choice, format!("it refused the key ({status})"), &remedy)
    }

    fn printable(&self, explanation: &str) -> String {
        let keyless = self.key.as_ref().map_or(explanation.to_owned(), |key| explanation.replace(key, "…"));
        keyless.chars().map(|c| if c.is_control() { ' ' } else { c }).take(LONGEST_EXPLANATION).collect()
    }
}

fn read(response: Response) -> std::io::Result<Vec<u8>> {
    let mut reply = Vec::new();
    response.take(LARGEST_REPLY).read_to_end(&mut reply)?;
    Ok(reply)
}

fn failure(choice: &EmbedderChoice, cause: impl ToString, remedy: &str) -> Error {
    Error::Service { embedder: choice.name(), cause: cause.to_string(), remedy: remedy.to_owned() }
}

/// The direction of a weighted sum, if it has one.
fn unit_mean(dimension: usize, weighted: impl Iterator<Item = (f64, Vec<f64>)>) -> Option<Vec<f32>> {
    let mut sum = vec![0.0; dimension];
    for (weight, vector) in weighted {
        sum.iter_mut().zip(vector).for_each(|(total, value)| *total += weight * value);
    }
    let length = sum.iter().map(|value| value * value).sum::<f64>().sqrt();
    length.is_normal().then(|| sum.iter().map(|value| (value / length) as f32).collect())
}
