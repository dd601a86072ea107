//! `memlace serve`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use reqwest::blocking::{Client, RequestBuilder};

use crate::support::{Store, assert_has};

/// A server on a free port. Dropping it ends it.
struct Server {
    process: Child,
    endpoint: String,
}

impl Server {
    fn start(store: &Store) -> Self {
        let mut process =
            store.command(&["serve", "--listen", "127.0.0.1:0"]).stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self { endpoint: format!("{}sparql", line.split_whitespace().last().unwrap()), process }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn reply(request: RequestBuilder) -> (u16, String) {
    let response = request.send().unwrap();
    (response.status().as_u16(), response.text().unwrap())
}

#[test]
fn the_endpoint_answers_while_commands_go_on() {
    let (store, _) = Store::with(["Maren Holt lives in Riga."]);
    let mut server = Server::start(&store);
    store.add("Idris Bello lives in Accra.", &["--namespace", "a b"]);
    let (http, url) = (Client::builder().no_proxy().build().unwrap(), &server.endpoint);
    let query = "SELECT ?name { [] schema:homeLocation/rdfs:label ?name }";

    let (status, json) = reply(http.get(url).query(&[("query", query)]));
    assert_eq!(
        (status, serde_json::from_str::<serde_json::Value>(&json).unwrap()),
        (200, store.json(&["sparql", query]))
    );
    let form = http
        .post(url)
        .form(&[("query", query), ("namespace", "a b")])
        .header("Accept", "text/html, text/csv;q=0.9, */*;q=0.1");
    assert_eq!(reply(form), (200, "name\r\nAccra\r\n".to_owned()));
    let direct =
        |body: &'static str| http.post(url).header("Content-Type", "application/sparql-query").body(body);
    assert_has(&reply(direct(query)).1, &["Riga"]);

    for (request, status) in [
        (direct("SELECT"), 400),
        (http.post(url).form(&[("as_of", "2025-01-01")]), 400),
        (http.post(url).form(&[("update", "CLEAR ALL")]), 400),
        (http.post(url).body(query), 415),
        (direct(query).header("Origin", "https://pages.example"), 403),
        (direct(query).header("Host", "pages.example"), 403),
    ] {
        assert_eq!(reply(request).0, status);
    }
    assert_has(&store.error(1, &["serve", "--listen", "127.0.0.1:0"]), &["another `memlace serve`"]);
    store.stop();
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn without_tokens_only_a_free_loopback_address_is_served() {
    let store = Store::new();
    assert_has(&store.error(1, &["serve", "--listen", "0.0.0.0:0"]), &["127.0.0.1"]);
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    assert_has(
        &store.error(1, &["serve", "--listen", &taken.local_addr().unwrap().to_string()]),
        &["--listen"],
    );
}
