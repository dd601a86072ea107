//! Downloading a model that the background reading lacks. No command waits for that reading, so none would.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use memlace_engine::Store;

/// Fetches one model at a time, on a thread that the daemon does not wait for when it stops.
#[derive(Default)]
pub(super) struct Fetcher {
    /// A model is tried once. If that fails, `memlace reextract` says why.
    tried: HashSet<String>,
    download: Option<(String, Receiver<PathBuf>)>,
}

impl Fetcher {
    /// Starts or finishes a download. Returns whether one is under way.
    pub fn step(&mut self, store: &Store) -> bool {
        if let Some((model, done)) = &self.download {
            match done.try_recv() {
                Ok(folder) => store.locate_model(model, &folder),
                Err(TryRecvError::Empty) => return true,
                Err(TryRecvError::Disconnected) => {}
            }
        }
        self.download = store.missing_model().filter(|model| self.tried.insert(model.clone())).map(|model| {
            let ((sender, done), name) = (channel(), model.clone());
            let fetch = move || memlace_models::download_model(&name).map(|folder| sender.send(folder));
            let _ = std::thread::Builder::new().name("download".to_owned()).spawn(fetch);
            (model, done)
        });
        self.download.is_some()
    }
}
