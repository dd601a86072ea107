//! Finds keys, tokens, private keys, passwords and card numbers in a text.
//!
//! `leakguard` knows vendors' formats, and has nothing to compile when a hook starts. The rules here find a
//! secret of any vendor: by the name that it is given, by its place in a URL, or by looking random.

use std::ops::Range;
use std::sync::LazyLock;

use leakguard::{Kind, Redactor};
use regex::bytes::{Captures, Regex, RegexBuilder};

/// What stands in a secret's place.
const MASK: &str = "[secret]";

const VENDORS: &[Kind] = &[
    Kind::AwsAccessKey,
    Kind::AzureConnectionString,
    Kind::DiscordToken,
    Kind::GitHubToken,
    Kind::GoogleApiKey,
    Kind::Jwt,
    Kind::OpenAiKey,
    Kind::PrivateKey,
    Kind::SlackToken,
    Kind::StripeKey,
    Kind::TelegramToken,
];

/// A pattern, and a check of what it matched. The last group that took part is the secret.
struct Rule(Regex, fn(&str, &Captures) -> bool);

static RULES: LazyLock<[Rule; 8]> = LazyLock::new(|| {
    let rule = |pattern: &str, check| {
        Rule(RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid"), check)
    };
    [
        rule(
            r#"(?ix) (?<name> pass(?:word|wd|phrase) | [_.-]p(?:ass|wd) | ;pwd | secret | token | credentials?
                | (?:api|access|secret|private|auth|signing|encryption|master|license|account)[\ _-]?key | _key )
            (?:\\?["'`]|\*\*)? (?<sign> [\ \t]*(?:=>|:=|[=:])(?:\*\*)?[\ \t]* | \ (?:is|was|to):?\ | \ )
            (?: \\?"(?<quoted>[^"\\\n]+)\\?" | '([^'\n]+)' | `([^`\n]+)` | (?<bare>[^\s"'`]*[^\s"'`.,;:)}]) )"#,
            is_assigned_secret,
        ),
        // A port is no password, though an `@` may follow it in the path.
        rule(r#"://[^\s:/@"']*:([^\s"']+)@"#, |value, _| {
            value.split_once('/').is_none_or(|(port, _)| port.parse::<u16>().is_err())
        }),
        rule(r#"\bcurl\b[^\n]*? (?:-u|--user)[ =]?["']?[^\s:]+:([^\s"']+)"#, |_, _| true),
        rule(r"(?:[Bb]earer|(?i:authorization)\W+\w+) +([\w.~+/=-]{11,}[\w=])", |value, _| !is_words(value)),
        // A private key whose end was not pasted.
        rule(r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?:\s|\\[nr])*[\w+/=]{16,})+)", |_, _| true),
        rule(r"\b([a-z]{2,8}[_-](?:\w{2,4}[_-])?[0-9a-f]{32,})\b", |_, _| true),
        // `leakguard` alone would run on into an expiry date, and take one timestamp in ten for a card.
        rule(
            r"(?x) (?: ^ | [^\w.-] | \D[.-] ) ( (?: 2[2-7] | 35 | [4-6]\d ) \d\d (?: [\ -]? \d{4} ){3}
                | 3[046-9] \d\d [\ -]? \d{6} [\ -]? \d{4,5} ) \b",
            |value, _| !Redactor::only(&[Kind::CreditCard]).find(value).is_empty(),
        ),
        // The path of a link names a document, and is passed over, unless it is a webhook's.
        rule(r"://[^\s?#]*hooks?[./][^\s?#]*/([\w-]{20,})|://[^\s?#]*|([\w+/-]{24,}=*)", |value, _| {
            is_random(value)
        }),
    ]
});

/// Whether the text has a key, a token, a private key, a password or a card number.
pub fn holds_secret(text: &str) -> bool {
    !secrets(text).is_empty()
}

/// The text with `[secret]` in the place of each secret.
pub fn without_secrets(text: &str) -> String {
    let (mut kept, mut end) = (String::new(), 0);
    for secret in secrets(text) {
        if secret.start > end || kept.is_empty() {
            kept.extend([&text[end..secret.start], MASK]);
        }
        end = end.max(secret.end);
    }
    kept + &text[end..]
}

/// Ordered by their starts. They may overlap.
fn secrets(text: &str) -> Vec<Range<usize>> {
    let of_vendors = Redactor::only(VENDORS).find(text).into_iter().map(|found| found.start..found.end);
    let mut secrets: Vec<_> = of_vendors.filter(|range| !is_words(&text[range.clone()])).collect();
    for Rule(pattern, check) in &*RULES {
        let mut from = 0;
        while let Some(groups) = pattern.captures_at(text.as_bytes(), from) {
            let place = groups.iter().skip(1).flatten().last().map(|group| group.range());
            let value = place.clone().and_then(|place| text.get(place));
            let is_secret = value.is_some_and(|value| !is_placeholder(value) && check(value, &groups));
            secrets.extend(place.filter(|_| is_secret));
            // What was taken for a value may be the next name, as in "the secret token=…".
            let name = groups.name("name").filter(|_| !is_secret && groups.get_match().len() < 256);
            from = name.unwrap_or(groups.get_match()).end();
        }
    }
    secrets.sort_by_key(|secret| secret.start);
    secrets
}

/// Whether a value only stands for a secret, as `$TOKEN`, `<your key>` and `****` do.
fn is_placeholder(value: &str) -> bool {
    let is_variable = |name: &str| name.starts_with(['{', '(']) || is_words(name);
    value.starts_with(['<', '{'])
        || value.starts_with(MASK)
        || value.strip_prefix('$').is_some_and(is_variable)
        || value.chars().all(|c| "*xX.…".contains(c))
}

/// Whether the text could be words or a name in code: it has no digit, no odd sign and no random capitals.
fn is_words(text: &str) -> bool {
    text.chars().all(|c| c.is_alphabetic() || " _-./?".contains(c)) && !is_random(text)
}

fn is_assigned_secret(value: &str, groups: &Captures) -> bool {
    let group =
        |name| groups.name(name).map(|group| String::from_utf8_lossy(group.as_bytes()).to_lowercase());
    let (name, sign) = (group("name").unwrap_or_default(), group("sign").unwrap_or_default());
    let (is_password, is_bare) = (name.contains("pass") || name.contains("pwd"), group("bare").is_some());
    let is_code = value.starts_with(['=', '&', '/', '~', ':', '[', '(']) || value.contains("://") || {
        let rest = value.trim_start_matches(|c: char| c.is_alphabetic() || "_.:!".contains(c));
        rest.starts_with(['(', '[', '<']) || (rest.is_empty() && value.contains('.'))
    };
    let is_keyword =
        ["true", "false", "null", "none", "nil", "undefined", "str", "string", "required", &name]
            .contains(&value.to_lowercase().as_str());
    if is_keyword || (is_bare && is_code) {
        return false;
    }
    let is_generated = value.len() >= 12 && !is_words(value) && !value.contains(' ');
    match sign.trim() {
        "" if value.trim_end_matches('=').contains('=') => false,
        // In a sentence, most of what follows these names is ordinary words.
        "" | "to" => is_generated || (is_password && value.len() >= 6 && !is_words(value)),
        "is" | "was" => is_generated || (is_password && (!is_bare || !is_words(value))),
        _ if name == "_key" => is_generated,
        _ => {
            is_password || is_generated || (value.len() >= 6 && (!is_bare || sign == "=" || !is_words(value)))
        }
    }
}

/// Whether the text mixes both cases as a generator would, with few runs of letters that could be syllables.
fn is_random(text: &str) -> bool {
    let count = |is_counted: fn(&u8) -> bool| text.bytes().filter(is_counted).count();
    let is_syllable = |run: &&str| run.len() >= 3 && run.contains(['a', 'e', 'i', 'o', 'u']);
    let in_syllables: usize =
        text.split(|c: char| !c.is_ascii_lowercase()).filter(is_syllable).map(str::len).sum();
    let (length, rarer_case) = (text.len(), count(u8::is_ascii_uppercase).min(count(u8::is_ascii_lowercase)));
    let separators = length - count(u8::is_ascii_alphanumeric);
    length >= 16 && rarer_case * 7 >= length && separators * 7 <= length && in_syllables * 5 < length * 2
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    use super::*;

    /// Made here, so that the source holds nothing that a scanner would take for a key.
    fn generated(seed: usize, length: usize) -> String {
        let signs = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
        let sign = |place| signs[usize::from(Sha256::digest(format!("{seed} {place}"))[0]) % signs.len()];
        (0..length).map(sign).map(char::from).collect()
    }

    #[test]
    fn a_secret_goes_and_the_text_around_it_stays() {
        let key = generated(0, 40);
        let cases = [
            ("Use § now.", format!("ghp_{key}")),
            ("Use § now.", format!("sk-ant-api03-{key}")),
            ("Use § now.", format!("AKIA{}", key[..16].to_uppercase())),
            ("Use § now.", format!("glpat-{}", &key[..20])),
            ("Use § now.", format!("shpat_{}", "0f3a".repeat(8))),
            (
                "Use § now.",
                format!("-----BEGIN RSA PRIVATE KEY-----\n{key}\nAB==\n-----END RSA PRIVATE KEY-----"),
            ),
            ("§\nIs it valid?", format!("-----BEGIN OPENSSH PRIVATE KEY-----\n{key}\n{key}")),
            ("https://hooks.example.org/services/T01/§", key.clone()),
            ("https://example.org/a?sig=§&page=2", key.clone()),
            ("postgres://ada:§@db.example:5432/app", "p@ss/wörd".into()),
            ("redis://:§@localhost", "swordfish".into()),
            ("curl -s -u ada:§ localhost", "swordfish".into()),
            ("Authorization: Bearer §", "0f3a".repeat(5)),
            ("export DB_PASSWORD=§ && run", "swordfish".into()),
            ("db:\n  password: §\n", "swordfish".into()),
            ("{\"client_secret\": \"§\", \"port\": 1}", "two words".into()),
            ("**Password:** §", "hunter2".into()),
            ("The secret token=§.", "abcd1234".into()),
            ("My wifi password is §.", "hunter2!".into()),
            ("psql --password § app", "hunter2".into()),
            ("The API key is §, I think.", "0f3a".repeat(8)),
            ("My card is § 12/28, code 123.", "4111 1111 1111 1111".into()),
            ("§", "5555-5555-5555-4444".into()),
            ("Amex no.§.", "378282246310005".into()),
            ("MAPS_KEY='§'", "0f3a".repeat(8)),
        ];
        for (frame, secret) in cases {
            let clean = frame.replace('§', MASK);
            assert_eq!(without_secrets(&frame.replace('§', &secret)), clean);
            assert!(!holds_secret(&clean), "{clean}");
        }
    }

    #[test]
    fn talk_of_secrets_and_ordinary_code_stay() {
        for text in [
            "The password is stored in the vault, and the token is valid for 3600 seconds.",
            "Set max_tokens=4096, token_count: 12345678 and sort_key = \"created_at\".",
            "password = os.environ[\"DB_PASSWORD\"]; let token = self.token; secret: String,",
            "DB_PASSWORD=$DB_PASSWORD API_KEY=<your key> postgres://ada:${PASS}@db",
            "Commit 9fceb02d0ae598e95dc970b74767f19372d61af8 and 6513270e-269e-4d37-b2a7-4de452e6b438.",
            "See src/components/UserProfileCard2/useOAuth2ClientCredentials.tsx and sk-learn-pipeline-tutorial-notes.",
            "At 1700000000004 it read 0.4111111111111111, and order 4111 1111 1111 1112 shipped.",
            "http://localhost:3000/@ada uses Bearer authentication.",
            &format!("https://docs.example.org/document/d/{}/edit", generated(1, 44)),
        ] {
            assert_eq!(without_secrets(text), text);
        }
    }

    #[test]
    fn nearly_every_token_of_an_unknown_vendor_is_found() {
        let found =
            (0..1000).filter(|seed| holds_secret(&format!("Try zq_{}", generated(*seed, 36)))).count();
        assert!(found >= 980, "{found}");
    }
}
