//! A digest of all that decides what is extracted from a text: code, word lists and weights. The build
//! script makes it the extractor's version, so nobody has a number to raise. Comments, layout and tests
//! do not count, as they would have `reextract` redo every memory for nothing.

use std::path::Path;
use std::{fs, io};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use sha2::{Digest, Sha256};

pub(crate) const FOLDERS: [&str; 5] =
    ["extract/data", "extract/src", "extract/weights", "text/data", "text/src"];
/// What has no bearing on an analysis. A new file counts until it is listed here.
const UNRELATED: [&str; 13] = [
    "extract/src/bin",
    "extract/src/error.rs",
    "extract/src/inference/cross_encoder.rs",
    "extract/src/inference/dense.rs",
    "extract/src/inference/resident.rs",
    "extract/src/inference/span_reader.rs",
    "extract/src/inference/system.rs",
    "extract/src/inference/workers.rs",
    "extract/src/rules_digest.rs",
    "extract/src/training",
    "text/src/markdown/escape.rs",
    "text/src/markdown/sections.rs",
    "text/src/markdown/viewer.rs",
];

/// The digest of the workspace in `root`, in 12 hexadecimal digits.
pub(crate) fn of_workspace(root: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    FOLDERS.iter().try_for_each(|folder| add_path(&mut hasher, root, Path::new(folder)))?;
    Ok(format!("{:.12x}", hasher.finalize()))
}

fn add_path(hasher: &mut Sha256, root: &Path, path: &Path) -> io::Result<()> {
    let whole = root.join(path);
    if path.ends_with("tests.rs") || UNRELATED.iter().any(|unrelated| path == Path::new(unrelated)) {
        return Ok(());
    }
    if whole.is_dir() {
        let names = fs::read_dir(&whole)?.map(|entry| Ok(entry?.file_name()));
        let mut names = names.collect::<io::Result<Vec<_>>>()?;
        names.sort();
        return names.iter().try_for_each(|name| add_path(hasher, root, &path.join(name)));
    }
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("md") => {}
        // Code that does not parse is for the compiler to report.
        Some("rs") => add_code(hasher, fs::read_to_string(whole)?.parse().unwrap_or_default()),
        _ => hasher.update(fs::read(whole)?),
    }
    Ok(())
}

fn add_code(hasher: &mut Sha256, code: TokenStream) {
    let mut tokens = code.into_iter().peekable();
    let is_mark = |token: &TokenTree, mark| matches!(token, TokenTree::Punct(it) if it.as_char() == mark);
    while let Some(token) = tokens.next() {
        if is_mark(&token, '#') {
            tokens.next_if(|next| is_mark(next, '!'));
            // A doc comment arrives as an attribute.
            let attribute = tokens.next().map(|attribute| attribute.to_string().replace(' ', ""));
            match attribute.unwrap_or_default().as_str() {
                "[cfg(test)]" => drop(tokens.find(|token| is_mark(token, ';') || is_block(token))),
                attribute if attribute.starts_with("[doc") => {}
                attribute => hasher.update(attribute),
            }
        } else if let TokenTree::Group(group) = token {
            hasher.update("(");
            add_code(hasher, group.stream());
            hasher.update(")");
        // The formatter adds a last comma when it breaks a list over lines.
        } else if !is_mark(&token, ',') || tokens.peek().is_some() {
            hasher.update(format!("{token} "));
        }
    }
}

fn is_block(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULE: &str = "fn is_cue(word: &str) -> bool { [\"died\", \"wed\"].contains(&word) }";

    /// The digest of a workspace that has one rule, after `file` was written.
    fn digest_with(file: &str, text: &str) -> String {
        let root = tempfile::tempdir().expect("a folder");
        for folder in FOLDERS.iter().chain(&["extract/src/inference"]) {
            fs::create_dir_all(root.path().join(folder)).expect("a folder");
        }
        for (file, text) in [("extract/src/rules.rs", RULE), (file, text)] {
            fs::write(root.path().join(file), text).expect("a file");
        }
        of_workspace(root.path()).expect("a digest")
    }

    #[test]
    fn the_version_is_that_of_the_present_rules() {
        assert_eq!(of_workspace("..".as_ref()).expect("a digest"), crate::EXTRACTOR_VERSION);
    }

    #[test]
    fn every_unrelated_file_exists() {
        for path in UNRELATED {
            assert!(Path::new("..").join(path).exists(), "{path}");
        }
    }

    #[test]
    fn rules_lists_and_weights_change_the_digest() {
        for (file, text) in [
            ("extract/src/rules.rs", &*RULE.replace("wed", "married")),
            ("extract/src/rules.rs", &format!("#[cfg(test)] mod tests; {RULE} const LIMIT: u8 = 1;")),
            ("extract/src/new.rs", "const LIMIT: u8 = 1;"),
            ("text/src/dates.rs", "const LIMIT: u8 = 1;"),
            ("extract/data/phrases.txt", "works at"),
            ("extract/weights/facts.safetensors", "0"),
        ] {
            assert_ne!(digest_with(file, text), digest_with("extract/src/rules.rs", RULE), "{text}");
        }
    }

    #[test]
    fn comments_layout_and_tests_do_not() {
        for (file, text) in [
            ("extract/src/rules.rs", &*format!("//! Rules.\n/// Why.\n// How.\n{RULE}")),
            ("extract/src/rules.rs", &RULE.replace("\"wed\"", "\n    \"wed\",\n")),
            (
                "extract/src/rules.rs",
                &format!("#[cfg(test)] mod a; {RULE} #[cfg(test)] mod b {{ fn t() {{}} }}"),
            ),
            ("extract/src/tests.rs", "fn t() {}"),
            ("extract/src/inference/workers.rs", "fn send() {}"),
            ("extract/weights/README.md", "About"),
        ] {
            assert_eq!(digest_with(file, text), digest_with("extract/src/rules.rs", RULE), "{text}");
        }
    }
}
