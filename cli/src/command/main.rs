//! The `memlace` command: it reads its arguments, asks the daemon, and prints the reply.
//!
//! It never names the library or `memlace-extract`, so it links no libtorch and starts in milliseconds.

mod analyze;
mod arguments;
mod backup;
mod batch;
mod bench;
mod capture;
mod command_line;
mod compact;
mod demo;
mod dispatch;
mod doctor;
mod environment;
mod export;
mod files;
mod hindrance;
mod hook;
mod import;
mod interruption;
mod journal;
mod maintenance;
mod mem0_sync;
mod render;
mod render_graph;
mod session;
mod settings;
mod setup;
mod team;
mod terminal;
mod token;
mod watch;
mod wiki;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use memlace_api::{Error, Result, StoreOperation};
use memlace_server::socket::Client;

use self::bench::Bench;
use self::command_line::{Arguments, Command};
use self::environment::variable;
use self::session::Session;
use self::terminal::Terminal;

/// Runs the command that the process was started with.
fn main() -> ExitCode {
    environment::remove_placeholders();
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) if error.kind() == clap::error::ErrorKind::InvalidUtf8 => {
            report(&Error::invalid(
                "an argument is not valid UTF-8; convert the text to UTF-8, for example with iconv",
            ));
            return ExitCode::from(2);
        }
        Err(error) => error.exit(),
    };
    match arguments.with_piped_query().and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        // A reader that closes the pipe early, as `head` does, is not a failure.
        Err(_) if terminal::is_pipe_closed() => ExitCode::SUCCESS,
        Err(error) => report(&error),
    }
}

fn report(error: &Error) -> ExitCode {
    terminal::print_error(error);
    ExitCode::FAILURE
}

fn run(Arguments { path, namespace, json, team, models, command }: Arguments) -> Result<()> {
    let mut out = Terminal::new(json);
    let path = match &command {
        Command::Setup(flags) if variable("MEMLACE_PATH").is_none() => {
            path.or_else(|| flags.installed_store())
        }
        _ => path,
    };
    match command {
        Command::Demo => demo::run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "memlace", &mut script);
            out.write_all(&script).and_then(|()| out.flush()).map_err(Error::output)
        }
        Command::Bench(given) => {
            Bench { mode: models.mode(), embedding: models.embedding()?, out }.run(given)
        }
        // These two must not make the store's folder, as opening a session would.
        Command::Setup(flags) if flags.dry_run => {
            let folder = store_folder(path)?;
            let absolute = files::resolved(&folder).map_err(|error| Error::file(&folder, error))?;
            setup::run(flags, &absolute, namespace.as_deref(), &mut out)?;
            out.flush().map_err(Error::output)
        }
        Command::Doctor(given) if !doctor::has_store(&store_folder(path.clone())?) => {
            doctor::run(&given, &store_folder(path)?, models.mode(), &mut out)
        }
        command => {
            // r3's MCP server takes its user from this variable, so `mcp` does too, but no other command.
            let r3_user = variable("MEM0_USER_ID").filter(|_| matches!(command, Command::Mcp { .. }));
            let from_environment =
                variable("MEMLACE_NAMESPACE").or(r3_user).map(|name| name.to_string_lossy().into_owned());
            let mut session = Session {
                client: Client::new(&store_folder(path)?)?,
                is_namespace_forced: namespace.is_some(),
                namespace: namespace.or(from_environment).unwrap_or_else(|| "default".to_owned()),
                embedding: models.embedding()?,
                out,
            };
            session.client.mode = models.mode();
            session.out.sequence = session.client.written.clone();
            if !matches!(command, Command::Doctor(_) | Command::Stop) {
                session.join_team(team)?;
            }
            // These commands handle the embedder's flags themselves, or ignore them.
            let is_exempt = matches!(
                command,
                Command::Maintenance(maintenance::Command::RebuildIndex)
                    | Command::Backups(backup::Command::Restore { .. })
                    | Command::Doctor(_)
                    | Command::Serve { .. }
                    | Command::Stop
            );
            if let Some(embedding) = session.embedding.clone().filter(|_| !is_exempt) {
                session.call(StoreOperation::use_embedder(embedding))?;
            }
            let result = session.dispatch(command);
            session.out.flush().map_err(Error::output).and(result)
        }
    }
}

fn store_folder(given: Option<PathBuf>) -> Result<PathBuf> {
    let folder = given
        .or_else(|| variable("MEMLACE_PATH").map(PathBuf::from))
        .or_else(|| Some(dirs::data_dir()?.join("memlace")));
    folder.ok_or_else(|| Error::invalid("there is no home folder to keep the store in; give --path"))
}
