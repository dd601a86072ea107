//! The project that a folder belongs to. Git's files are read directly: a hook has no time to run `git`.

use std::fs;
use std::path::{Path, PathBuf};

/// No turn is stored from a folder that has a file of this name, or from any folder below it.
pub const OPT_OUT: &str = ".memlace-no-capture";

/// How many local clones of clones are followed to their origin.
const MOST_CLONES: usize = 8;
/// The longest name in bytes, well under that of a label.
const LONGEST_NAME: usize = 512;

/// The name of a folder's project, which is the same in all worktrees and clones of a repository.
///
/// That is its remote, as in `github.com/acme/orchard`, or else the path of the repository or of the folder, as in
/// `~/code/orchard`. The home folder, and those above it, belong to no project.
pub fn project_of(folder: &Path) -> Option<String> {
    names(folder, home().as_deref(), MOST_CLONES).map(|(path, remote)| shortened(&remote.unwrap_or(path)))
}

/// The name that the project of a repository with a remote had before it got one.
pub fn former_project_of(folder: &Path) -> Option<String> {
    names(folder, home().as_deref(), MOST_CLONES).and_then(|(path, remote)| remote.map(|_| shortened(&path)))
}

fn shortened(name: &str) -> String {
    name[name.ceil_char_boundary(name.len().saturating_sub(LONGEST_NAME))..].to_owned()
}

/// The [`OPT_OUT`] file in the folder or above it. A worktree also follows its main checkout.
pub fn opted_out(folder: &Path) -> Option<PathBuf> {
    let folder = resolved(folder);
    let checkout = folder.ancestors().find_map(git_folder);
    let places = [Some(&folder), checkout.as_ref()].into_iter().flatten().flat_map(|path| path.ancestors());
    places.map(|place| place.join(OPT_OUT)).find(|file| file.is_absolute() && file.exists())
}

fn home() -> Option<PathBuf> {
    dirs::home_dir().map(|home| resolved(&home))
}

/// A transcript's folder may be gone, or on another machine.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.components().collect())
}

/// A project's path, and its remote if it has one.
fn names(folder: &Path, home: Option<&Path>, clones: usize) -> Option<(String, Option<String>)> {
    let folder = resolved(folder);
    // A repository of dotfiles does not make one project of all that is in the home folder.
    let is_own =
        |place: &&Path| place.parent().is_some() && !home.is_some_and(|home| home.starts_with(place));
    Some(folder.as_path()).filter(is_own)?;
    let mut places = folder.ancestors().take_while(|place| place.is_absolute()).take_while(is_own);
    let Some(git) = places.find_map(git_folder) else { return Some((shown(&folder, home), None)) };
    let root = git.parent().filter(|_| git.ends_with(".git")).unwrap_or(&git);
    let config = fs::read_to_string(git.join("config")).unwrap_or_default();
    let url = remote(&config);
    let of_remote = url.and_then(project_of_remote);
    let local_origin =
        url.filter(|_| of_remote.is_none()).map(|url| root.join(url.trim_start_matches("file://")));
    let of_origin = local_origin.and_then(|origin| names(&origin, home, clones.checked_sub(1)?));
    of_origin.or_else(|| Some((shown(root, home), of_remote)))
}

fn shown(path: &Path, home: Option<&Path>) -> String {
    let within = home.and_then(|home| path.strip_prefix(home).ok());
    within.map_or_else(|| path.display().to_string(), |rest| format!("~/{}", rest.display()))
}

/// The folder that all worktrees of the repository at `root` share.
fn git_folder(root: &Path) -> Option<PathBuf> {
    let mut git = root.join(".git");
    if !git.is_dir() {
        git = root.join(fs::read_to_string(git).ok()?.strip_prefix("gitdir:")?.trim());
    }
    let shared = fs::read_to_string(git.join("commondir")).unwrap_or_default();
    Some(resolved(&git.join(shared.trim())))
}

/// The address of `origin`, or else of the first remote.
fn remote(config: &str) -> Option<&str> {
    let mut section = "";
    let urls = config.lines().map(str::trim).filter_map(|line| {
        if line.starts_with('[') {
            section = line;
        }
        let (key, url) = line.split_once('=')?;
        let is_url = section.starts_with("[remote ") && key.trim().eq_ignore_ascii_case("url");
        is_url.then(|| (section.contains("\"origin\""), url.trim().trim_matches('"')))
    });
    urls.min_by_key(|(is_origin, _)| !is_origin).map(|(_, url)| url)
}

/// The host and path of a remote, without the scheme, credentials and port, which differ between clones. A
/// remote that is a local path has none.
pub(crate) fn project_of_remote(url: &str) -> Option<String> {
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => rest.rsplit('@').next()?.split_once('/')?,
        None => url.rsplit('@').next()?.split_once(':').filter(|(host, _)| !host.contains('/'))?,
    };
    let host = host.split(':').next().filter(|host| !host.is_empty())?;
    let path = path.split(['?', '#']).next()?.trim_matches('/');
    Some(format!("{host}/{}", path.strip_suffix(".git").unwrap_or(path)).to_lowercase())
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    fn git(folder: &Path, arguments: &str) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Ada", "-c", "user.email=ada@example.org"]).args(arguments.split(' '));
        assert!(git.current_dir(folder).output().is_ok_and(|output| output.status.success()), "{arguments}");
    }

    #[test]
    fn every_spelling_of_a_remote_gives_one_name_without_credentials() {
        for url in [
            "https://github.com/acme/orchard",
            "https://ada:p@ss/word@GitHub.com/Acme/orchard.git/",
            "https://github.com/acme/orchard.git?token=abc",
            "ssh://git@github.com:22/acme/orchard.git",
            "git@github.com:acme/orchard.git",
        ] {
            assert_eq!(project_of_remote(url).as_deref(), Some("github.com/acme/orchard"), "{url}");
        }
        assert_eq!(
            ["../orchard", "/srv/a:b", "file:///srv/orchard"].map(project_of_remote),
            [None, None, None]
        );
    }

    #[test]
    fn worktrees_and_clones_share_a_project_and_an_opt_out() -> std::io::Result<()> {
        let folder = tempfile::tempdir()?;
        let home = resolved(folder.path());
        let orchard = home.join("orchard");
        let both = |path: &str| names(&home.join(path), Some(&home), MOST_CLONES);
        let of = |path: &str| both(path).map(|(path, remote)| remote.unwrap_or(path));
        git(&home, "init .");
        git(&home, "init orchard");
        git(&orchard, "commit --allow-empty --message First");
        git(&orchard, "worktree add ../tree");
        git(&home, "clone orchard clone");
        let places = ["orchard", "orchard/deleted/src", "tree", "clone"];
        assert!(places.iter().all(|place| of(place).as_deref() == Some("~/orchard")));
        git(&orchard, "remote add backup git@example.org:old.git");
        git(&orchard, "remote add origin git@example.org:acme/orchard.git");
        assert!(places.iter().all(|place| of(place).as_deref() == Some("example.org/acme/orchard")));
        assert!(places.iter().all(|place| both(place).is_some_and(|(path, _)| path == "~/orchard")));
        assert_eq!([of(""), of(".."), of("notes")], [None, None, Some("~/notes".to_owned())]);

        fs::write(orchard.join(OPT_OUT), "")?;
        assert_eq!(places.map(|place| opted_out(&home.join(place)).is_some()), [true, true, true, false]);
        Ok(())
    }
}
