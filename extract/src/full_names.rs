//! Within one text, a lone first name or surname means the only person who bears it.

use std::collections::HashMap;

use memlace_text::vocabulary::PERSON;
use memlace_text::{name_key, name_words};

use crate::arguments::{Argument, Referent};
use crate::reading::Reading;

pub(crate) fn complete_names(readings: Vec<&mut Reading>) {
    let mut bearers: HashMap<String, Option<String>> = HashMap::new();
    let arguments = readings.iter().flat_map(|reading| &reading.arguments);
    for person in arguments.filter_map(Argument::name).filter(|name| name.kind == PERSON) {
        if let [first, .., last] = name_words(&person.name).as_slice() {
            for part in [first, last] {
                let bearer = bearers.entry(part.clone()).or_insert_with(|| Some(person.name.clone()));
                bearer.take_if(|bearer| name_key(bearer) != name_key(&person.name));
            }
        }
    }
    for reading in readings {
        // "Ola Berg met Ola" speaks of two people.
        let names: Vec<_> =
            reading.arguments.iter().map(|argument| Some(argument.name()?.name.clone())).collect();
        for (index, argument) in reading.arguments.iter_mut().enumerate() {
            if let Referent::Name(name) = &mut argument.referent
                && !name.common
                && (name.kind == PERSON || name.confidence < 0.8)
                && let Some(Some(full)) = bearers.get(&name_key(&name.name))
                && !reading
                    .links
                    .iter()
                    .any(|link| link.far_end(index).is_some_and(|end| names[end].as_ref() == Some(full)))
            {
                name.name = full.clone();
                name.kind = PERSON.to_owned();
                name.distinctive = false;
            }
        }
    }
}
