//! Whether two first names may be one person's.

const NICKNAMES: &str = include_str!("../../data/nicknames.txt");
/// A shorter beginning, such as "Jo", fits too many names.
const SHORTEST_FORM: usize = 3;

/// A folded first name, with what it may be short for.
pub(super) struct FirstName {
    name: String,
    /// Without a pet ending: "bob" for "bobby".
    stem: String,
    /// The names that it is, or is a known nickname of.
    formal: Vec<&'static str>,
}

impl FirstName {
    pub fn of(name: &str) -> Self {
        let bare = ["ie", "ey", "y"].iter().find_map(|ending| name.strip_suffix(ending));
        let mut stem: Vec<_> =
            bare.filter(|bare| bare.len() >= SHORTEST_FORM).unwrap_or(name).chars().collect();
        stem.dedup();
        let stem = String::from_iter(stem);
        let lines = NICKNAMES.lines().filter(|line| !line.starts_with('#'));
        let listed = lines.filter(|line| line.split(' ').any(|known| known == name || known == stem));
        Self {
            formal: listed.filter_map(|line| line.split(' ').next()).collect(),
            name: name.to_owned(),
            stem,
        }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        // One more letter makes another name, as "Adam" is to "Ada".
        let abridges = |short: &Self, long: &Self| {
            short.stem.len() >= SHORTEST_FORM
                && long.name.len() > short.stem.len() + 1
                && long.stem.starts_with(&short.stem)
        };
        self.stem == other.stem
            || self.formal.iter().any(|name| other.formal.contains(name))
            || abridges(self, other)
            || abridges(other, self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_like_its_nicknames_and_its_short_and_pet_forms() {
        let is_like = |(a, b)| FirstName::of(a).is_like(&FirstName::of(b));
        for pair in
            [("bob", "robert"), ("bobby", "robert"), ("bobby", "bob"), ("sammy", "samuel"), ("liz", "beth")]
        {
            assert!(is_like(pair), "{pair:?}");
        }
        for pair in [("ada", "adam"), ("bob", "bill"), ("jo", "john"), ("maren", "marek")] {
            assert!(!is_like(pair), "{pair:?}");
        }
    }
}
