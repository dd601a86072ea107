//! Contacts as vCard 2.1, 3.0 and 4.0.

use std::collections::HashMap;
use std::iter::Peekable;

use encoding_rs::{Encoding, UTF_8};
use memlace_text::vocabulary::{ORGANIZATION, PERSON, PLACE};
use quoted_printable::ParseMode;

use super::{Lines, Record, Records, longest_row, too_long};
use crate::import::DateOrder;
use crate::import::card::{Cells, address, card, labelled};
use crate::import::input::Input;
use crate::{Error, Result};

/// The starts of the names of properties that hold pictures, keys, or a program's bookkeeping.
const IGNORED: &[&str] = &[
    "VERSION",
    "PRODID",
    "REV",
    "UID",
    "CLASS",
    "SOURCE",
    "CLIENTPIDMAP",
    "XML",
    "SORT-STRING",
    "LABEL",
    "PHOTO",
    "LOGO",
    "SOUND",
    "KEY",
    "X-AB",
    "X-MS-OL-",
    "X-MS-CARD",
    "X-IMAGE",
    "X-ADDRESSING",
    "X-EVOLUTION-",
    "X-ANDROID-",
];
/// The types that are worth saying after a number or an address.
const LABELS: &[&str] = &["home", "work", "cell", "fax", "pager"];

pub fn is_vcard(start: &str) -> bool {
    start.get(..11).is_some_and(|start| start.eq_ignore_ascii_case("BEGIN:VCARD"))
}

pub fn records<'a>(head: &str, lines: Lines<'a>, input: &Input) -> Result<Records<'a>> {
    if !head.trim().is_empty() && !head.lines().any(is_vcard) {
        return Err(Error::invalid(
            "no line has BEGIN:VCARD; export the contacts again, or give another --format",
        ));
    }
    let mut file = File {
        lines: lines.peekable(),
        order: input.options.date_order,
        longest: longest_row(&input.limits),
    };
    Ok(Box::new(std::iter::from_fn(move || file.record().transpose())))
}

struct File<'a> {
    lines: Peekable<Lines<'a>>,
    order: Option<DateOrder>,
    longest: usize,
}

impl File<'_> {
    fn record(&mut self) -> Result<Option<Record>> {
        while self.next_if(|line| !is_vcard(line))?.is_some() {}
        let Some(first) = self.lines.next().transpose()? else { return Ok(None) };
        let (mut properties, mut size) = (Vec::new(), 0);
        let fields = loop {
            let Some(line) = self.unfolded()? else {
                break Err(Error::invalid(
                    "the contact has no END:VCARD, so it may be cut short; export it again",
                ));
            };
            match Property::read(&line) {
                Some(end) if end.name == "END" && size > self.longest => break Err(too_long(self.longest)),
                Some(end) if end.name == "END" => break card(cells(&properties), self.order),
                Some(property) if size <= self.longest && property.name != "PHOTO" => {
                    size += line.len();
                    properties.push(property);
                }
                _ => {}
            }
        };
        Ok(Some(Record::new(first.number, fields)))
    }

    /// The next property of this contact, on one line.
    fn unfolded(&mut self) -> Result<Option<String>> {
        let Some(mut line) = self.next_if(|line| !is_vcard(line))? else { return Ok(None) };
        let is_quoted =
            line.split(':').next().is_some_and(|name| name.to_uppercase().contains("QUOTED-PRINTABLE"));
        loop {
            // Version 2.1 ends a broken line with `=`. The others indent the next.
            let is_broken = is_quoted && line.trim_end().ends_with('=');
            let goes_on =
                |next: &str| next.starts_with([' ', '\t']) || (is_broken && !next.starts_with("END:"));
            let Some(next) = self.next_if(goes_on)? else { return Ok(Some(line)) };
            line.truncate(if is_broken { line.trim_end().len() - 1 } else { line.len() });
            if line.len() <= self.longest {
                line += &next[usize::from(!is_broken)..];
            }
        }
    }

    /// A line that is too long can only be a picture, and is read as an empty one.
    fn next_if(&mut self, is_wanted: impl Fn(&str) -> bool) -> Result<Option<String>> {
        let next = self
            .lines
            .next_if(|line| line.as_ref().map_or(true, |line| is_wanted(line.text.as_deref().unwrap_or(""))));
        Ok(next.transpose()?.map(|line| line.text.unwrap_or_default()))
    }
}

struct Property {
    /// Apple ties a property to its label by this, as in `item1.TEL`.
    group: String,
    name: String,
    /// The values of all its parameters, in lower case.
    types: Vec<String>,
    value: String,
}

impl Property {
    fn read(line: &str) -> Option<Self> {
        let mut is_quoted = false;
        let (head, value) = line.split_once(|c| {
            is_quoted ^= c == '"';
            c == ':' && !is_quoted
        })?;
        let (name, parameters) = head.split_once(';').unwrap_or((head, ""));
        let (group, name) = name.rsplit_once('.').unwrap_or(("", name));
        let types = parameters.split([';', ',']).filter_map(|parameter| parameter.rsplit('=').next());
        let types: Vec<_> = types.map(|kind| kind.trim_matches('"').to_lowercase()).collect();
        let value = match types.iter().any(|kind| kind == "quoted-printable") {
            true => unquoted(value, types.iter().find_map(|kind| Encoding::for_label(kind.as_bytes())))?,
            false => value.to_owned(),
        };
        Some(Self { group: group.to_lowercase(), name: name.trim().to_uppercase(), types, value })
    }

    /// The value, cut at each separator that no backslash escapes.
    fn parts(&self, separator: Option<char>) -> Vec<String> {
        let (mut parts, mut part, mut signs) = (Vec::new(), String::new(), self.value.chars());
        while let Some(sign) = signs.next() {
            match sign {
                '\\' => match signs.next() {
                    Some('n' | 'N') => part.push('\n'),
                    Some(escaped @ ('\\' | ',' | ';' | ':' | '"')) => part.push(escaped),
                    other => part.extend(['\\'].into_iter().chain(other)),
                },
                _ if Some(sign) == separator => parts.push(std::mem::take(&mut part)),
                _ => part.push(sign),
            }
        }
        parts.into_iter().chain([part]).map(|part| part.trim().to_owned()).collect()
    }

    fn text(&self) -> String {
        self.parts(None).concat()
    }
}

fn unquoted(value: &str, encoding: Option<&'static Encoding>) -> Option<String> {
    // The decoder drops what is not ASCII, which a careless program leaves unquoted.
    let mut text = String::new();
    for piece in value.split_inclusive(|c: char| !c.is_ascii()) {
        let (quoted, rest) = piece.split_at(piece.find(|c: char| !c.is_ascii()).unwrap_or(piece.len()));
        let bytes = quoted_printable::decode(quoted.replace(' ', "=20"), ParseMode::Robust).ok()?;
        text += &encoding.unwrap_or(UTF_8).decode(&bytes).0.replace("\r\n", "\n");
        text += rest;
    }
    Some(text)
}

fn cells(properties: &[Property]) -> Cells {
    let labels = properties.iter().filter(|it| it.name == "X-ABLABEL" && !it.group.is_empty());
    let labels: HashMap<_, _> = labels
        .map(|it| (&it.group, it.text().trim_matches(['_', '$', '!', '<', '>']).to_lowercase()))
        .collect();
    let mut cells = Cells::new();
    for property in properties {
        let own_label = labels.get(&property.group).cloned();
        let usual = property.types.iter().find(|kind| LABELS.contains(&kind.as_str()));
        let label = own_label.clone().or(usual.cloned()).unwrap_or_default();
        let (text, parts) = (property.text(), property.parts(Some(';')));
        let mut put = |keys: &[&str], values: Vec<String>| {
            cells.extend(keys.iter().map(|key| (*key).to_owned()).zip(values))
        };
        match property.name.as_str() {
            "FN" => put(&["Name"], vec![text]),
            "N" => put(&["Last name", "First name", "Middle name", "Honorific", "Suffix"], parts),
            "ORG" => put(&["Company", "Department", "Team"], parts),
            "EMAIL" => put(&["Email"], vec![labelled(text.trim_start_matches("mailto:"), &label)]),
            "TEL" => put(&["Phone"], vec![labelled(text.trim_start_matches("tel:"), &label)]),
            "URL" => put(&["Website"], vec![text]),
            "BDAY" => put(&["Birthday"], vec![text]),
            "ADR" => {
                let lines: Vec<_> = parts.iter().map(String::as_str).collect();
                cells.extend(address(&lines, lines.get(3).unwrap_or(&""), &label));
            }
            "KIND" | "X-ABSHOWAS" | "X-ADDRESSBOOKSERVER-KIND" => {
                put(&["Type"], vec![kind(&text).to_owned()])
            }
            "X-ABRELATEDNAMES" => put(&[own_label.as_deref().unwrap_or("Related")], vec![text]),
            "X-ABDATE" => put(&[own_label.as_deref().unwrap_or("Date")], vec![text]),
            "RELATED" | "MEMBER" if text.starts_with("urn:") => {}
            "RELATED" => {
                let relation =
                    property.types.iter().find(|kind| !["", "text", "uri"].contains(&kind.as_str()));
                put(&[relation.map_or("Related", String::as_str)], vec![text]);
            }
            "X-ANDROID-CUSTOM" if text.contains("/nickname;") => put(&["Nickname"], parts[1..].to_vec()),
            name if IGNORED.iter().any(|start| name.starts_with(start)) => {}
            name => {
                let key = name.trim_start_matches("X-").trim_start_matches("MS-").replace('-', " ");
                put(&[&key.to_lowercase()], vec![text]);
            }
        }
    }
    let has = |wanted: &str| cells.iter().any(|(key, value)| key == wanted && !value.is_empty());
    if has("Name") && !has("Type") {
        cells.push(("Type".to_owned(), PERSON.to_owned()));
    }
    cells
}

fn kind(word: &str) -> &'static str {
    match word.to_lowercase().as_str() {
        "org" | "group" | "company" => ORGANIZATION,
        "location" => PLACE,
        _ => PERSON,
    }
}
