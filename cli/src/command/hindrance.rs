//! The switches that keep hooks from storing turns.

use std::fmt;
use std::path::{Path, PathBuf};

use memlace_api::language_model::CAPTURE_VARIABLE;
use memlace_engine::capture::opted_out;

use crate::environment::variable;

/// While the store's folder has this file, no hook stores a turn. A hook can see that without the daemon.
pub(super) const PAUSED: &str = "capture.paused";

/// Why a hook would store no turn.
pub(super) enum Hindrance {
    Paused,
    Variable,
    Folder(PathBuf),
}

impl Hindrance {
    /// `folder` is the one that the agent works in.
    pub fn find(store: &Path, folder: Option<&Path>) -> Option<Self> {
        // Any other value turns it off, so that a misspelt one records nothing.
        let is_on = |value: &std::ffi::OsString| {
            ["1", "on", "true", "yes"].iter().any(|on| value.eq_ignore_ascii_case(on))
        };
        (store.join(PAUSED).exists().then_some(Self::Paused))
            .or_else(|| variable(CAPTURE_VARIABLE).filter(|value| !is_on(value)).map(|_| Self::Variable))
            .or_else(|| opted_out(folder?).map(Self::Folder))
    }
}

impl fmt::Display for Hindrance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Paused => write!(f, "Capture is paused. `memlace capture resume` turns it on again."),
            Self::Variable => write!(f, "Capture is off where {CAPTURE_VARIABLE} is set as it is here."),
            Self::Folder(file) => write!(f, "Capture is off in this folder, because of {}.", file.display()),
        }
    }
}
