//! The exact files of the default models. The heads and the ranker were fitted to these weights, and
//! a repository on the hub can change under its name.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::folder::{CONFIG, ModelFolder, WEIGHTS};
use crate::hub_settings::HubSettings;
use crate::tokenizer_files::{BYTE_PAIRS, TOKENIZER_SETTINGS, WORD_PIECES};
use crate::{DEFAULT_EMBEDDER, DEFAULT_NER, Error, READER, RERANKER, Result};

const BERT_FILES: [&str; 4] = [CONFIG, WORD_PIECES, TOKENIZER_SETTINGS, WEIGHTS];

/// One revision of a model.
pub(crate) struct Pin {
    model: &'static str,
    pub commit: &'static str,
    files: [&'static str; 4],
    /// The SHA-256 sums of those.
    sums: [&'static str; 4],
}

const PINS: [Pin; 4] = [
    Pin {
        model: DEFAULT_NER,
        commit: "dfa2838a127384aabb82ed7719e16dab84c42a2a",
        files: BERT_FILES,
        sums: [
            "50c882556c3e52ce6112a5685c260030118f7a278261f4f3f0020dd9cf533957",
            "eeaa9875b23b04b4c54ef759d03db9d1ba1554838f8fb26c5d96fa551df93d02",
            "691492f0a7e19d8dbfe3faa984eb5cba80237c54b2d54cbd264d478d83dddb0d",
            "235ecd699f650ca36513b122d11ce5a80339be1388f06c33c2278368b99914e1",
        ],
    },
    Pin {
        model: DEFAULT_EMBEDDER,
        commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        files: BERT_FILES,
        sums: [
            "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
            "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
            "acb92769e8195aabd29b7b2137a9e6d6e25c476a4f15aa4355c233426c61576b",
            "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        ],
    },
    Pin {
        model: RERANKER,
        commit: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        files: BERT_FILES,
        sums: [
            "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
            "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
            "a5c2e5a7b1a29a0702cd28c08a399b5ecc110c263009d17f7e3b415f25905fd8",
            "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
        ],
    },
    Pin {
        model: READER,
        commit: "12b287c9df677e28b07f0a023850dba68c997dbf",
        files: [CONFIG, BYTE_PAIRS[0], BYTE_PAIRS[1], WEIGHTS],
        sums: [
            "7ce4cd7a367750fda5a31ac623632463a07f853fc65b1079c27ff4e8bb52ad67",
            "ed19656ea1707df69134c4af35c8ceda2cc9860bf2c3495026153a133670ab5e",
            "fe36cab26d4f4421ed725e10a2e9ddb7f799449c603a96e7f29b5a3c82a95862",
            "39955cbf5f636762a2ef642b718c8c6e172d153c94a13de40b37efd00822cd80",
        ],
    },
];

impl Pin {
    pub fn of(model: &str) -> Option<&'static Self> {
        PINS.iter().find(|pin| pin.model == model)
    }

    /// Whether `path` holds the pinned bytes of `file`.
    pub fn matches(&self, file: &str, path: &Path) -> bool {
        let expected = self.files.iter().position(|pinned| *pinned == file).map(|at| self.sums[at]);
        sha256(path).is_ok_and(|sum| Some(sum.as_str()) == expected)
    }

    /// The first file that `folder` lacks, or has with other bytes. Hashing would slow every start, so
    /// files that have passed are noted in the cache, and are not read again until one changes.
    pub fn wrong_file(&self, folder: &Path) -> Option<&'static str> {
        let note = HubSettings::from_environment().repository(self.model).join("memlace.verified");
        let state = self.state_of(folder).ok();
        if state.is_some() && fs::read_to_string(&note).ok() == state {
            return None;
        }
        let wrong = self.files.into_iter().find(|file| !self.matches(file, &folder.join(file)));
        if let Some(state) = state.filter(|_| wrong.is_none()) {
            // Where the cache is absent or read-only, the files are hashed each time.
            let _ = fs::write(note, state);
        }
        wrong
    }

    /// A fingerprint of the files' inodes, sizes and change times, which any write to them alters.
    fn state_of(&self, folder: &Path) -> io::Result<String> {
        let line = |(file, sum): (&&str, &str)| {
            let found = fs::metadata(folder.join(file))?;
            let (inode, seconds, nanoseconds) = (found.ino(), found.ctime(), found.ctime_nsec());
            Ok(format!("{sum} {inode} {} {seconds}.{nanoseconds}\n", found.len()))
        };
        self.files.iter().zip(self.sums).map(line).collect()
    }
}

impl ModelFolder {
    /// The folder of `model`. A default model must have exactly the pinned files.
    pub fn of(model: &str, path: &Path) -> Result<Self> {
        let Some(pin) = Pin::of(model) else { return Ok(Self::new(path)) };
        match pin.wrong_file(path).map(|file| path.join(file)) {
            Some(file) => Err(Error::Checksum { model: model.to_owned(), commit: pin.commit, file }),
            None => Ok(Self::pinned(path)),
        }
    }
}

fn sha256(path: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut BufReader::with_capacity(1 << 20, File::open(path)?), &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}
