//! Finding models on disk, and fetching them into the Hugging Face cache.
//!
//! hf-hub supplies the cache's layout. Its own downloader is not used, because it needs headers on
//! ranged requests that some mirrors leave out.

use std::error::Error as _;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hf_hub::{Cache, Repo};
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::blocking::Client;

use crate::{Error, Result};

/// The weights come last, so that their presence marks a complete download.
const FILES: [&str; 4] = ["config.json", "vocab.txt", "tokenizer_config.json", "model.safetensors"];

/// The folder of a model that is already on this machine.
pub(crate) fn find_model(model: &str) -> Option<PathBuf> {
    if Path::new(model).is_absolute() {
        return Some(model.into());
    }
    let cache = Cache::from_env().model(model.to_owned());
    let files: Option<Vec<_>> = FILES.iter().map(|file| cache.get(file)).collect();
    Some(files?.first()?.parent()?.to_owned())
}

/// The folder of a model, downloaded first if need be, with progress on stderr.
/// `HF_HOME`, `HF_ENDPOINT` and `HF_HUB_OFFLINE` are honoured.
pub fn download_model(model: &str) -> Result<PathBuf> {
    if let Some(folder) = find_model(model) {
        return Ok(folder);
    }
    let failed = |cause: String| Error::Download { model: model.to_owned(), cause };
    if std::env::var("HF_HUB_OFFLINE").is_ok_and(|value| !matches!(value.as_str(), "" | "0" | "false")) {
        return Err(failed("HF_HUB_OFFLINE is set".to_owned()));
    }
    fetch(model).map_err(|error| failed(error.to_string()))
}

fn fetch(model: &str) -> io::Result<PathBuf> {
    let endpoint = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
    let address = |file: &str| format!("{}/{model}/resolve/main/{file}", endpoint.trim_end_matches('/'));
    let client = Client::builder()
        .connect_timeout(Duration::from_secs(15))
        .timeout(Duration::from_secs(300))
        .build()
        .map_err(network_error)?;
    let head = client.head(address(FILES[0])).send().and_then(|reply| reply.error_for_status());
    let head = head.map_err(network_error)?;
    let commit = head.headers().get("x-repo-commit").and_then(|value| value.to_str().ok());
    let commit = commit.filter(|id| id.chars().all(|c| c.is_ascii_hexdigit())).unwrap_or("main");

    let cache = Cache::from_env();
    let repository = cache.path().join(Repo::model(model.to_owned()).folder_name());
    let folder = repository.join("snapshots").join(commit);
    fs::create_dir_all(&folder)?;
    // Several commands may start at once; one downloads while the others wait.
    let lock = fs::File::create(repository.join("memlace.lock"))?;
    lock.lock()?;
    for file in FILES.iter().filter(|file| !folder.join(file).exists()) {
        save(&client, &address(file), &folder.join(file), model)?;
    }
    cache.model(model.to_owned()).create_ref(commit)?;
    Ok(folder)
}

fn save(client: &Client, address: &str, path: &Path, model: &str) -> io::Result<()> {
    let reply = client.get(address).send().and_then(|reply| reply.error_for_status());
    let reply = reply.map_err(network_error)?;
    let bar = if path.ends_with(FILES[3]) {
        let length = reply.content_length().unwrap_or(0);
        eprintln!("Downloading {model} ({} MB), once", length / 1_000_000);
        let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}");
        ProgressBar::new(length).with_style(style.map_err(io::Error::other)?)
    } else {
        ProgressBar::hidden()
    };
    let partial = path.with_extension("partial");
    let mut file = fs::File::create(&partial)?;
    io::copy(&mut bar.wrap_read(reply), &mut file)?;
    bar.finish_and_clear();
    file.sync_all()?;
    fs::rename(partial, path)
}

/// reqwest keeps the useful part, such as "connection refused", in the innermost source.
fn network_error(error: reqwest::Error) -> io::Error {
    let root = std::iter::successors(error.source(), |cause| (*cause).source()).last();
    io::Error::other(root.map_or_else(|| error.to_string(), |root| format!("{error} ({root})")))
}
