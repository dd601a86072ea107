//! Gives the columns of Google's and Outlook's contacts plain names. Other tables have none of these, and pass.

use std::collections::{HashMap, HashSet};

use memlace_text::bare;

use super::Cells;

/// Headers without punctuation or numbers, each with its plain name. An empty name leaves the column out.
const HEADERS: &[(&str, &str)] = &[
    ("assistantsname", "Assistant"),
    ("email", "Email"),
    ("emailaddress", "Email"),
    ("emaildisplayname", ""),
    ("emailtype", ""),
    ("fileas", ""),
    ("groupmembership", "Labels"),
    ("managersname", "Manager"),
    ("nameprefix", "Honorific"),
    ("organizationdepartment", "Department"),
    ("organizationname", "Company"),
    ("organizationtitle", "Title"),
    ("photo", ""),
    ("webpage", "Website"),
];
/// What Outlook writes where nothing was chosen.
const UNSET: &[(&str, &str)] = &[
    ("anniversary", "0/0/00"),
    ("birthday", "0/0/00"),
    ("gender", "Unspecified"),
    ("priority", "Normal"),
    ("private", "False"),
    ("sensitivity", "Normal"),
];
/// Outlook's three addresses.
const PLACES: &[&str] = &["Home", "Business", "Other"];
/// The parts of an address, in the order in which they are written.
const ADDRESS: &[&str] = &[
    "Street",
    "Street 2",
    "Street 3",
    "Extended Address",
    "PO Box",
    "Address PO Box",
    "City",
    "Region",
    "State",
    "Postal Code",
    "Country",
    "Country/Region",
];
/// Google puts this between the values of one cell.
const BETWEEN: &str = ":::";

pub fn plain_header(header: &str) -> &str {
    let word = bare(header).replace(|c: char| c.is_ascii_digit(), "");
    HEADERS.iter().find(|(known, _)| *known == word).map_or(header, |(_, plain)| plain)
}

pub fn plain_cells(cells: &[(String, String)]) -> Cells {
    let parts: HashMap<_, _> =
        cells.iter().filter_map(|(header, cell)| Some((grouped(header)?, cell))).collect();
    let (mut plain, mut addresses) = (Cells::new(), HashSet::new());
    for (header, cell) in cells {
        let is_unset = |(key, unset): &(&str, &str)| bare(header) == *key && bare(cell) == bare(unset);
        let (key, label) = match grouped(header) {
            _ if UNSET.iter().any(is_unset) => continue,
            None => (plain_header(header).to_owned(), String::new()),
            Some((group, name)) => {
                let all = |name: &str| parts.get(&(group, name)).map(|cell| cell.as_str());
                let part = |name: &str| all(name).map(first_value);
                let label = part("Label").or(part("Type")).unwrap_or_default().trim_start_matches(['*', ' ']);
                let label = if PLACES.contains(&group) { group } else { label }.to_lowercase();
                match (group.trim_end_matches(|c: char| c.is_ascii_digit() || c == ' '), name) {
                    (kind, _) if kind == "Address" || PLACES.contains(&kind) => {
                        let whole = all("Formatted").or(all("Address")).map(|whole| vec![whole]);
                        let lines =
                            whole.unwrap_or_else(|| ADDRESS.iter().copied().filter_map(all).collect());
                        if addresses.insert(group) {
                            plain.extend(address(&lines, part("City").unwrap_or_default(), &label));
                        }
                        continue;
                    }
                    (_, "Label" | "Type") => continue,
                    ("Relation" | "Event" | "Custom Field", "Value") if !label.is_empty() => {
                        (label, String::new())
                    }
                    (kind, "Value") => (plain_header(kind).to_owned(), label),
                    (kind, _) => (plain_header(&format!("{kind} {name}")).to_owned(), String::new()),
                }
            }
        };
        // Google's own labels, such as "* myContacts", start with a star.
        let values =
            cell.split(BETWEEN).map(str::trim).filter(|value| key != "Labels" || !value.starts_with('*'));
        plain.extend(values.filter(|_| !key.is_empty()).map(|value| (key.clone(), labelled(value, &label))));
    }
    plain
}

/// "Phone 1" and "Value" in Google's `Phone 1 - Value`, or "Home" and "City" in Outlook's `Home City`.
fn grouped(header: &str) -> Option<(&str, &str)> {
    let is_address = |(place, part): &(&str, &str)| {
        PLACES.contains(place) && (*part == "Address" || ADDRESS.contains(part))
    };
    let numbered =
        header.split_once(" - ").filter(|(group, _)| group.ends_with(|c: char| c.is_ascii_digit()));
    numbered.or(header.split_once(' ').filter(is_address))
}

fn first_value(cell: &str) -> &str {
    cell.split(BETWEEN).next().unwrap_or_default().trim()
}

/// A value with its label, such as "work", after it.
pub fn labelled(value: &str, label: &str) -> String {
    if value.is_empty() || label.is_empty() { value.to_owned() } else { format!("{value} ({label})") }
}

/// An address on one line, and its city if the contact may live there.
pub fn address(lines: &[&str], city: &str, label: &str) -> Cells {
    let whole = Vec::from_iter(lines.iter().copied().filter(|line| !line.is_empty())).join(", ");
    let city = if ["", "home"].contains(&label) { city } else { "" };
    let whole = if whole == city { String::new() } else { labelled(&whole, label) };
    vec![("Address".to_owned(), whole), ("City".to_owned(), city.to_owned())]
}
