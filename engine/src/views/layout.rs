//! Where a generation keeps each namespace's index and graph.
//!
//! Oxigraph never forgets a string, so erasing one takes a new database. A large namespace therefore has its own, and
//! the small ones share one that is cheap to fill again. A renewed part gets a new name, so that whoever still holds the
//! old one cannot write to it.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::digest::digest;
use crate::reach::{Group, group_of};

const INDEXES: &str = "indexes";
const GRAPHS: &str = "graphs";
const SHARED: &str = "shared";

#[derive(Clone)]
pub(crate) struct Layout {
    folder: PathBuf,
    /// How often each group's parts have been renewed. `None` stands for the shared graph.
    renewals: HashMap<Option<Group>, u32>,
}

impl Layout {
    /// Takes the newest of each part in `folder`. One that is half built has no stamp, and is built again.
    pub(super) fn open(folder: &Path) -> io::Result<Self> {
        let mut layout = Self { folder: folder.to_owned(), renewals: HashMap::new() };
        layout.folders().iter().try_for_each(fs::create_dir_all)?;
        for (group, renewal) in layout.parts()?.iter().filter_map(|part| read_name(part)) {
            let newest = layout.renewals.entry(group).or_default();
            *newest = renewal.max(*newest);
        }
        Ok(layout)
    }

    pub fn index(&self, namespace: &str) -> PathBuf {
        self.folder.join(INDEXES).join(self.name(namespace))
    }

    pub(super) fn own_graph(&self, namespace: &str) -> PathBuf {
        self.folder.join(GRAPHS).join(self.name(namespace))
    }

    pub(super) fn shared_graph(&self) -> PathBuf {
        self.folder.join(GRAPHS).join(format!("{SHARED}-{}", self.renewal(None)))
    }

    pub(super) fn folders(&self) -> [PathBuf; 2] {
        [INDEXES, GRAPHS].map(|name| self.folder.join(name))
    }

    /// The same, with new places for the parts of these groups. Any of them may have been in the shared graph.
    pub(super) fn renewed(&self, groups: impl Iterator<Item = Group>) -> Self {
        let mut next = self.clone();
        groups.map(Some).chain([None]).for_each(|group| *next.renewals.entry(group).or_default() += 1);
        next
    }

    /// The parts in its folders that it has no use for.
    pub(super) fn strays(&self) -> io::Result<Vec<PathBuf>> {
        let mut parts = self.parts()?;
        parts.retain(|part| read_name(part).is_none_or(|(group, renewal)| renewal != self.renewal(group)));
        Ok(parts)
    }

    fn parts(&self) -> io::Result<Vec<PathBuf>> {
        let [indexes, graphs] = self.folders().map(fs::read_dir);
        indexes?.chain(graphs?).map(|entry| Ok(entry?.path())).collect()
    }

    fn name(&self, namespace: &str) -> String {
        format!("{:016x}-{}", digest(&[namespace]), self.renewal(Some(group_of(namespace))))
    }

    fn renewal(&self, group: Option<Group>) -> u32 {
        self.renewals.get(&group).copied().unwrap_or_default()
    }
}

fn read_name(part: &Path) -> Option<(Option<Group>, u32)> {
    let (owner, renewal) = part.file_name()?.to_str()?.split_once('-')?;
    let group = if owner == SHARED { None } else { Some(Group::from_str_radix(owner.get(..4)?, 16).ok()?) };
    Some((group, renewal.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_renewal_moves_one_group_and_the_shared_graph_and_is_found_again() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let first = Layout::open(folder.path())?;
        let second = first.renewed([group_of("ann")].into_iter());
        let parts = |layout: &Layout| [layout.own_graph("ann"), layout.shared_graph(), layout.index("bo")];
        [parts(&first), parts(&second)].concat().iter().try_for_each(|part| fs::write(part, ""))?;

        let found = Layout::open(folder.path())?;
        assert_eq!(parts(&found), parts(&second));
        let mut strays = found.strays()?;
        strays.sort();
        assert_eq!(strays, parts(&first)[..2]);
        Ok(())
    }
}
