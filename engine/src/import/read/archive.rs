//! The conversations in an export of ChatGPT or claude.ai, zipped as it was downloaded.

use std::fs::File;
use std::io::BufReader;
use std::sync::mpsc::{SyncSender, sync_channel};

use zip::ZipArchive;

use super::transcript::{self, Client};
use super::{Record, Records, decoded, with_head};
use crate::import::input::{Input, Metered};
use crate::{Error, Result};

type Archive = ZipArchive<BufReader<File>>;

/// How many turns may be unpacked before they are asked for.
const READ_AHEAD: usize = 16;

pub fn records(input: &Input) -> Result<Records<'static>> {
    let path = input.path.as_ref().ok_or_else(|| {
        Error::invalid(
            "a ZIP archive is not text, and cannot be read from a stream; name its file, or unpack it",
        )
    })?;
    let mut archive = Archive::new(BufReader::new(File::open(path).map_err(damaged)?)).map_err(damaged)?;
    let mut names: Vec<_> =
        archive.file_names().filter(|name| is_conversations(name)).map(str::to_owned).collect();
    if names.is_empty() {
        return Err(Error::invalid(
            "the archive has no conversations.json of ChatGPT or claude.ai; unpack it, and name the files or the archive inside",
        ));
    }
    names.sort();
    let sizes = names.iter().filter_map(|name| Some(archive.by_name(name).ok()?.size()));
    input.meter.start(sizes.fold(0, u64::saturating_add));
    // An entry's reader borrows the archive, so the two cannot be kept in one iterator.
    let ((sender, receiver), input) = (sync_channel(READ_AHEAD), input.clone());
    std::thread::spawn(move || {
        names.iter().try_for_each(|name| {
            send(&mut archive, name, &input, &sender)
                .or_else(|error| sender.send(Err(error.at(name))).map_err(drop))
        })
    });
    Ok(Box::new(receiver.into_iter()))
}

/// A large export is cut into `conversations-000.json` and so on.
fn is_conversations(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.starts_with("conversations") && name.ends_with(".json"))
}

fn send(archive: &mut Archive, name: &str, input: &Input, sender: &SyncSender<Result<Record>>) -> Result<()> {
    let entry = archive.by_name(name).map_err(damaged)?;
    let (head, text) = with_head(decoded(Metered(entry, input.meter.clone())))?;
    if head.trim() == "[]" {
        return Ok(());
    }
    for record in transcript::records(Client::required(&head)?, text, input) {
        if sender.send(Ok(record?)).is_err() {
            break;
        }
    }
    Ok(())
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the ZIP archive cannot be read ({cause}); download it again, or unpack it"))
}
