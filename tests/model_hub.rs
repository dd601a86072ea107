//! Downloading models, from a hub on this machine that serves the real files.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;

use memlace_models::{DEFAULT_EMBEDDER, DEFAULT_NER, FACT_ENCODER, HUB_VARIABLES, download_model};
use parking_lot::Mutex;

use crate::support::{Store, assert_has, failed, files_under, succeeded};

const WEIGHTS: &str = "model.safetensors";
const ADD: [&str; 2] = ["add", "Maren Holt lives in Riga."];

#[derive(Clone)]
struct Request {
    revision: String,
    file: String,
    offset: usize,
    token: Option<String>,
}

enum Conduct {
    Serve,
    Refuse(u16),
    BreakOffAfter(usize),
    AlterLastByte,
}

/// Every model that it is asked for has the default embedder's files, except the default NER model.
struct Hub {
    address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Hub {
    /// `conduct` is given each request, and how many for its file came before it.
    fn start(conduct: impl Fn(&Request, usize) -> Conduct + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub = Self { address: listener.local_addr().unwrap(), requests: Arc::default() };
        let requests = hub.requests.clone();
        let decide = move |request: &Request| {
            let mut requests = requests.lock();
            let earlier = requests.iter().filter(|earlier| earlier.file == request.file).count();
            requests.push(request.clone());
            conduct(request, earlier)
        };
        std::thread::spawn(move || listener.incoming().try_for_each(|stream| serve(stream.ok()?, &decide)));
        hub
    }

    fn offsets_of(&self, file: &str) -> Vec<usize> {
        self.requests.lock().iter().filter(|request| request.file == file).map(|it| it.offset).collect()
    }

    /// A command on a machine that has no models, and only this hub.
    fn command(&self, store: &Store, arguments: &[&str]) -> Command {
        let mut command = store.command(arguments);
        for name in HUB_VARIABLES {
            command.env_remove(name);
        }
        command.env("HF_HOME", store.beside("models")).env("NO_PROXY", "127.0.0.1");
        command.env("HF_ENDPOINT", format!("http://{}", self.address));
        command
    }

    fn run(&self, store: &Store, arguments: &[&str], variables: &[(&str, &str)]) -> Output {
        self.command(store, arguments).envs(variables.iter().copied()).output().unwrap()
    }
}

impl Drop for Hub {
    /// A connection with no request ends its thread.
    fn drop(&mut self) {
        drop(TcpStream::connect(self.address));
    }
}

fn serve(mut stream: TcpStream, decide: impl Fn(&Request) -> Conduct) -> Option<()> {
    let head: Vec<_> =
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name));
    let (model, rest) = head.first()?.split(' ').nth(1)?[1..].split_once("/resolve/")?;
    let (revision, file) = rest.split_once('/')?;
    let offset = header("range: bytes=").map_or(0, |range| range.trim_end_matches('-').parse().unwrap());
    let token = header("authorization: Bearer ").map(str::to_owned);
    let conduct = decide(&Request { revision: revision.to_owned(), file: file.to_owned(), offset, token });
    let folder = download_model(if model == DEFAULT_NER { model } else { DEFAULT_EMBEDDER }).unwrap();
    let is_served = ["config.json", "vocab.txt", "tokenizer_config.json", WEIGHTS].contains(&file);
    let (status, mut body) = match conduct {
        Conduct::Refuse(status) => (status, Vec::new()),
        _ if !is_served => (404, Vec::new()),
        _ => (if offset > 0 { 206 } else { 200 }, fs::read(folder.join(file)).unwrap().split_off(offset)),
    };
    let headers = format!("Content-Length: {}\r\nRetry-After: 0\r\nConnection: close", body.len());
    match conduct {
        _ if head[0].starts_with("HEAD") => body.clear(),
        Conduct::BreakOffAfter(bytes) => body.truncate(bytes),
        Conduct::AlterLastByte => *body.last_mut()? ^= 1,
        _ => {}
    }
    let _ = write!(stream, "HTTP/1.1 {status} -\r\n{headers}\r\n\r\n").and_then(|()| stream.write_all(&body));
    Some(())
}

/// A store that needs only an embedder, the smallest of the models.
fn store() -> Store {
    let store = Store::new();
    store.json(&["config", "set", "ner", "patterns"]);
    store.stop();
    store
}

fn weights_under(folder: &str) -> Vec<PathBuf> {
    let is_weights = |path: &PathBuf| path.file_name().unwrap().to_string_lossy().starts_with(WEIGHTS);
    files_under(Path::new(folder)).into_iter().filter(is_weights).collect()
}

#[test]
fn missing_models_are_named_then_downloaded_once_and_then_work_offline() {
    let (store, hub) = (Store::new(), Hub::start(|_, _| Conduct::Serve));
    let extract = |offline| hub.run(&store, &["extract-entities", ADD[1]], &[("HF_HUB_OFFLINE", offline)]);
    assert_has(&failed(1, extract("Yes")), &[DEFAULT_NER, "Connect to the network once"]);
    assert!(hub.requests.lock().is_empty());

    let output = extract("False");
    assert_has(&String::from_utf8_lossy(&output.stderr), &["Downloading", DEFAULT_NER, FACT_ENCODER]);
    assert_has(&succeeded(output), &["lives_in"]);
    assert!(hub.requests.lock().iter().all(|request| request.revision.len() == 40), "by its commit");
    store.stop();
    assert_has(&succeeded(extract("1")), &["lives_in"]);
    assert_eq!(hub.offsets_of(WEIGHTS), [0, 0], "each of the extractor's two models");
}

#[test]
fn a_hook_recalls_by_keywords_rather_than_wait_for_a_model() {
    let (store, hub) = (store(), Hub::start(|_, _| Conduct::Serve));
    store.add("The staging server listens on port 8443.", &["--intelligence", "basic"]);
    store.stop();
    let prompt = store.file("prompt.json", r#"{"prompt": "Which port does the staging server listen on?"}"#);
    let mut hook = hub.command(&store, &["hook", "claude-code", "prompt"]);
    assert_has(&succeeded(hook.stdin(fs::File::open(prompt).unwrap()).output().unwrap()), &["8443"]);
    assert!(hub.requests.lock().is_empty());
}

#[test]
fn a_download_is_retried_and_goes_on_from_where_it_broke_off_even_in_a_later_run() {
    let hub = Hub::start(|request, earlier| match (request.file.as_str(), earlier) {
        // As on a mirror that has only the main branch.
        _ if request.revision != "main" => Conduct::Refuse(404),
        ("vocab.txt", 0) => Conduct::Refuse(429),
        (WEIGHTS, 0) => Conduct::Refuse(503),
        (WEIGHTS, 1) => Conduct::BreakOffAfter(1_000),
        (WEIGHTS, 2) => Conduct::Refuse(400),
        _ => Conduct::Serve,
    });
    let store = store();
    let cache = store.beside("cache");
    assert_has(&failed(1, hub.run(&store, &ADD, &[("HF_HUB_CACHE", &cache)])), &["400"]);
    succeeded(hub.run(&store, &ADD, &[("HF_HUB_CACHE", &cache)]));
    assert_eq!(hub.offsets_of(WEIGHTS), [0, 0, 1_000, 1_000]);
    assert_eq!((weights_under(&cache).len(), weights_under(&store.beside("models")).len()), (1, 0));
}

#[test]
fn a_default_model_with_other_bytes_is_never_used() {
    let hub = Hub::start(|request, earlier| match (request.file.as_str(), earlier) {
        (WEIGHTS, 0) => Conduct::AlterLastByte,
        _ => Conduct::Serve,
    });
    let store = store();
    assert_has(&failed(1, hub.run(&store, &ADD, &[])), &[WEIGHTS, "SHA-256"]);
    assert!(weights_under(&store.beside("models")).is_empty());
    succeeded(hub.run(&store, &ADD, &[]));

    let weights = weights_under(&store.beside("models")).remove(0);
    let alter = || {
        store.stop();
        let mut bytes = fs::read(&weights).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        fs::write(&weights, bytes).unwrap();
    };
    let search = ["search", "Riga"];
    alter();
    assert_has(&failed(1, hub.run(&store, &search, &[("HF_HUB_OFFLINE", "1")])), &["no intact copy"]);
    succeeded(hub.run(&store, &search, &[]));
    assert_eq!(hub.offsets_of(WEIGHTS).len(), 3, "the cache's copy is replaced");

    let shelf = store.beside("shelf");
    fs::create_dir(&shelf).unwrap();
    std::os::unix::fs::symlink(weights.parent().unwrap(), format!("{shelf}/all-MiniLM-L6-v2")).unwrap();
    store.json(&["config", "set", "models", &shelf]);
    alter();
    assert_has(&failed(1, hub.run(&store, &search, &[])), &[&shelf, WEIGHTS, "SHA-256"]);
}

#[test]
fn a_private_model_needs_the_token_and_a_stale_token_hides_no_public_one() {
    let private = Hub::start(|request, _| match request.token.as_deref() {
        Some("hf_right") => Conduct::Serve,
        _ => Conduct::Refuse(401),
    });
    let (store, add) = (store(), [ADD[0], ADD[1], "--model", "someone/private"]);
    let message = failed(1, private.run(&store, &add, &[("HF_TOKEN", "hf_wrong")]));
    assert!(message.contains("HF_TOKEN") && !message.contains("hf_wrong"), "{message}");
    succeeded(private.run(&store, &add, &[("HF_TOKEN", "hf_right")]));

    let public = Hub::start(|request, _| match request.token {
        Some(_) => Conduct::Refuse(401),
        None => Conduct::Serve,
    });
    store.file("models/token", "hf_stale\n");
    succeeded(public.run(&store, &["rebuild-index", "--embedder", "local"], &[]));
    assert_eq!(public.requests.lock()[0].token.as_deref(), Some("hf_stale"));
}
