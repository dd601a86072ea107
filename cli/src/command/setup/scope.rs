//! The flags that say what an agent may reach. Each stays in the settings until it is given anew.

use std::path::PathBuf;

#[derive(Default)]
pub(super) struct Scope {
    pub store: Option<PathBuf>,
    pub namespace: Option<String>,
    pub tools: Option<String>,
    pub captures: bool,
}

impl Scope {
    /// Reads a server's or a hook's arguments, which the user may have written in any of the command's spellings.
    pub fn of(arguments: &[String]) -> Self {
        let (mut scope, mut words) = (Self::default(), arguments.iter().map(String::as_str));
        while let Some(word) = words.next() {
            let (flag, attached) = word.split_once('=').map_or((word, None), |(flag, it)| (flag, Some(it)));
            let mut value = || attached.or_else(|| words.next()).map(str::to_owned);
            match flag {
                "--path" => scope.store = value().map(PathBuf::from),
                "--namespace" | "--user-id" | "--userId" => scope.namespace = value(),
                "--tools" => scope.tools = value(),
                "--capture" => scope.captures = true,
                _ => {}
            }
        }
        scope
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_never_taken_for_a_flag() {
        let scope = Scope::of(&["mcp", "--namespace", "--tools", "--path=/a=b"].map(str::to_owned));
        assert_eq!(
            (scope.namespace.as_deref(), scope.tools, scope.store),
            (Some("--tools"), None, Some("/a=b".into()))
        );
    }
}
