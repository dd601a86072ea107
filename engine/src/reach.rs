//! Which namespaces an erasure covers.

use std::collections::BTreeSet;

use crate::digest::digest;

/// The first 16 bits of the digest of a namespace's name. Few namespaces share them, and yet they name nobody.
pub(crate) type Group = u16;

pub(crate) fn group_of(namespace: &str) -> Group {
    (digest(&[namespace]) >> 48) as Group
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Reach {
    Everything,
    Groups(BTreeSet<Group>),
}

impl Reach {
    pub fn covers(&self, namespace: &str) -> bool {
        match self {
            Self::Everything => true,
            Self::Groups(groups) => groups.contains(&group_of(namespace)),
        }
    }
}
