//! The owner's side of the socket: a thread for each command.

use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::Shared;
use super::address::file_error;
use super::client::mismatch;
use super::lifetime::Work;
use super::protocol::{Call, Greeting, Reply, Request, read_line, send};
use crate::blocking::Memlace;
use crate::{Error, Result};

const EXPORT_BUFFER: usize = 64 << 10;
/// A command that reads nothing for this long is given up, so that it cannot keep the owner alive.
const STALLED: Duration = Duration::from_secs(240);

pub(super) fn listen(shared: &Arc<Shared>) -> Result<()> {
    let path = shared.address.socket();
    // Only the store's owner gets here, so a socket that is there was left by a dead one.
    let _ = std::fs::remove_file(&path);
    let listener = UnixListener::bind(&path).map_err(|error| file_error(&path, error))?;
    let shared = shared.clone();
    let accept = move || {
        for stream in listener.incoming() {
            let shared = shared.clone();
            // A command that cannot be served sees its connection close, and tries again.
            if stream
                .and_then(|stream| std::thread::Builder::new().spawn(move || converse(&shared, &stream)))
                .is_err()
            {
                std::thread::sleep(Duration::from_millis(50));
            }
        }
    };
    std::thread::Builder::new()
        .name("socket".to_owned())
        .spawn(accept)
        .map(drop)
        .map_err(|error| file_error(&path, error))
}

impl Shared {
    /// The store for one request, unless the owner is leaving or the store has been deleted.
    pub(super) fn begin(&self) -> Option<Work<'_, Memlace>> {
        let work = self.lifetime.begin()?;
        if !work.store.is_in_place() {
            self.lifetime.end();
            return None;
        }
        Some(work)
    }
}

fn converse(shared: &Shared, stream: &UnixStream) -> io::Result<()> {
    let Some(limits) = shared.begin().map(|work| work.store.config().limits.clone()) else { return Ok(()) };
    stream.set_write_timeout(Some(STALLED))?;
    send(
        stream,
        &Greeting { build: shared.build.clone(), is_server: shared.is_server, limits: limits.clone() },
    )?;
    let mut input = BufReader::new(stream);
    loop {
        let line = read_line(&mut input, limits.request_bytes + 1)?;
        if line.last() != Some(&b'\n') {
            input.skip_until(b'\n')?;
        }
        let request = match limits
            .check_request(line.len())
            .and_then(|()| serde_json::from_slice(&line).map_err(mismatch))
        {
            Ok(request) => request,
            Err(error) => {
                send(stream, &Reply::Failed(error))?;
                continue;
            }
        };
        let Some(work) = shared.begin() else { return Ok(()) };
        send(stream, &Reply::Accepted)?;
        send(stream, &answer(shared, &work, request, stream).map_or_else(Reply::Failed, Reply::Done))?;
    }
}

fn answer(
    shared: &Shared,
    memlace: &Memlace,
    Request { namespace, call }: Request,
    stream: &UnixStream,
) -> Result<Box<RawValue>> {
    fn json(reply: impl Serialize) -> Result<Box<RawValue>> {
        to_raw_value(&reply).map_err(Error::output)
    }
    let store = &memlace.store;
    if !matches!(call, Call::Stop) {
        store.restore_deleted_views()?;
    }
    match call {
        Call::Operation(operation) => operation.run(&memlace.namespace(namespace)),
        Call::Import { lines, options } => json(store.import(&namespace, &lines, options, None)?),
        Call::Export(format) => json(store.export(
            &namespace,
            format,
            &mut BufWriter::with_capacity(EXPORT_BUFFER, Framed(stream)),
        )?),
        Call::Reextract { after } => json(store.reextract(&namespace, after)?),
        Call::Check { repair } => {
            repair.then(|| memlace.repair()).transpose().and_then(|_| json(memlace.check()?))
        }
        Call::Locate { model, folder } => {
            store.models().locate(&model, &folder);
            json(true)
        }
        Call::Stop => {
            shared.lifetime.end();
            json(true)
        }
    }
}

/// Sends bytes, each run behind a line that counts them.
struct Framed<'a>(&'a UnixStream);

impl Write for Framed<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        send(self.0, &Reply::Bytes(bytes.len()))?;
        self.0.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
