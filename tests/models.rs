//! Where models come from: a download, the cache, or a folder.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;

use memlace_extract::{DEFAULT_EMBEDDER, DEFAULT_NER, download_model};

use crate::support::{Store, assert_has, failed, succeeded};

/// Answers one request as the model hub would, from the real files.
fn serve_file(mut stream: TcpStream) {
    let head: Vec<_> =
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let Some(request) = head.first() else { return };
    let (model, file) = request.split(' ').nth(1).unwrap()[1..].split_once("/resolve/main/").unwrap();
    let body = std::fs::read(download_model(model).unwrap().join(file)).unwrap();
    write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len()).unwrap();
    stream.write_all(if request.starts_with("GET") { &body } else { &[] }).unwrap();
}

#[test]
fn a_missing_model_is_named_then_downloaded_once_and_then_works_offline() {
    let store = Store::new();
    let extract = |variable: &str, value: &str| {
        let mut command = store.command(&["extract-entities", "Maren Holt lives in Riga."]);
        command
            .env("HF_HOME", store.beside("models"))
            .env("NO_PROXY", "127.0.0.1")
            .env(variable, value)
            .output()
            .unwrap()
    };
    assert_has(&failed(1, extract("HF_HUB_OFFLINE", "1")), &[DEFAULT_NER, "Connect to the network once"]);

    let hub = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = hub.local_addr().unwrap();
    let output = std::thread::scope(|scope| {
        // One request for the revision, and one for each of four files.
        scope.spawn(|| hub.incoming().take(5).flatten().for_each(serve_file));
        let output = extract("HF_ENDPOINT", &format!("http://{address}"));
        (0..5).for_each(|_| drop(TcpStream::connect(address)));
        output
    });
    assert_has(&String::from_utf8_lossy(&output.stderr), &["Downloading", DEFAULT_NER]);
    assert_has(&succeeded(output), &["lives_in"]);
    store.stop();
    assert_has(&succeeded(extract("HF_HUB_OFFLINE", "1")), &["lives_in"]);
}

#[test]
fn a_local_folder_serves_instead() {
    let store = Store::new();
    let shelf = store.beside("shelf");
    std::fs::create_dir(&shelf).unwrap();
    for model in [DEFAULT_NER, DEFAULT_EMBEDDER] {
        std::os::unix::fs::symlink(
            download_model(model).unwrap(),
            Path::new(&shelf).join(model.rsplit('/').next().unwrap()),
        )
        .unwrap();
    }
    let offline = |arguments: &[&str]| {
        store
            .command(arguments)
            .env("HF_HOME", store.beside("empty"))
            .env("HF_HUB_OFFLINE", "1")
            .output()
            .unwrap()
    };
    succeeded(offline(&["config", "set", "models", &shelf]));
    assert_has(&succeeded(offline(&["add", "Maren Holt lives in Riga."])), &["lives_in"]);
    succeeded(offline(&["config", "set", "ner", &shelf]));
    assert_has(&failed(1, offline(&["add", "Not stored."])), &["config.json"]);
}

#[test]
fn reextract_applies_another_ner_model_and_keeps_corrections() {
    let (store, _) = Store::with(["Maren Holt works at Quillon Systems."]);
    store.json(&["entities", "rename", "Quillon Systems", "Quillon"]);
    assert_eq!(store.json(&["reextract"])["updated"], 0);
    store.json(&["config", "set", "ner", "bert-base-NER"]);
    assert_eq!(store.json(&["reextract"])["updated"], 1);
    assert_eq!(store.json(&["stats"])["ner"], "dslim/bert-base-NER");
    assert_eq!(store.facts(&[]), ["Maren Holt works_for Quillon"]);
}
