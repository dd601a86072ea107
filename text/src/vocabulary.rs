//! The entity types and predicates of the graph. Users query by these names, so none may be
//! renamed or removed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Named people, and the speaker.
pub const PERSON: &str = "person";
/// Companies, teams, departments, schools and clubs.
pub const ORGANIZATION: &str = "organization";
/// Cities, countries, regions and venues.
pub const PLACE: &str = "place";
/// Projects, in-house products and services.
pub const PROJECT: &str = "project";
/// Languages, frameworks, databases, tools and platforms.
pub const TECHNOLOGY: &str = "technology";
/// Other named things, and the common noun phrases that facts are about.
pub const THING: &str = "thing";
/// The confidence in the type of a name whose type nothing tells, as a link's or a title's may be.
pub const UNTYPED: f32 = 0.5;
/// A time. It is a value, never a node.
pub const DATE: &str = "date";
/// The object of an attribute: an amount, a date, a version, an address, an identifier or a setting.
pub const VALUE: &str = "value";
/// What was decided, promised or required, as written. Like a value, it is never a node.
pub const CLAUSE: &str = "clause";

/// Whether mentions of this type are values or clauses.
pub fn is_literal_kind(kind: &str) -> bool {
    kind == VALUE || kind == CLAUSE
}

/// The types that the tagger finds, in the order of its outputs.
pub const NAME_TYPES: [&str; 6] = [PERSON, ORGANIZATION, PLACE, PROJECT, TECHNOLOGY, THING];

/// The person whom "I" means when a memory has no speaker.
pub const USER: &str = "user";

/// From whoever decided, or the project decided for, to what was chosen.
pub const DECIDED: &str = "decided";
/// From whoever promised or was assigned to the task.
pub const COMMITTED_TO: &str = "committed_to";
/// From the user or a project to a standing rule.
pub const REQUIRES: &str = "requires";

/// The weak link between two entities of one sentence that no relation connects.
pub const MENTIONED_WITH: &str = "mentioned_with";

/// From whoever finished a piece of work to its clause. It is no fact, but ends a commitment to the same.
pub const DID: &str = "did";

/// A predicate that a user has added.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OwnPredicate {
    /// Its name, in snake case.
    pub name: String,
    /// Sentences that state it, each with its subject before its object.
    pub examples: Vec<String>,
    /// A newer value ends an older one.
    #[serde(default)]
    pub single: bool,
}

/// A predicate of the vocabulary and its rules.
#[derive(Debug)]
pub struct Predicate {
    /// Its name in JSON.
    pub name: &'static str,
    /// Its RDF property, as a prefixed name.
    pub property: &'static str,
    /// The types that its subject may have.
    pub subjects: &'static [&'static str],
    /// The types that its object may have.
    pub objects: &'static [&'static str],
    /// A newer value ends an older one.
    pub single: bool,
    /// It holds both ways.
    pub symmetric: bool,
    /// It has no start: birth, founding, parents and siblings.
    pub timeless: bool,
}

impl Predicate {
    const fn new(
        name: &'static str,
        property: &'static str,
        subjects: &'static [&'static str],
        objects: &'static [&'static str],
    ) -> Self {
        Self { name, property, subjects, objects, single: false, symmetric: false, timeless: false }
    }

    const fn single(self) -> Self {
        Self { single: true, ..self }
    }

    const fn symmetric(self) -> Self {
        Self { symmetric: true, ..self }
    }

    const fn timeless(self) -> Self {
        Self { timeless: true, ..self }
    }

    /// The predicate of that name, unless it is a sentence's own verb.
    pub fn named(name: &str) -> Option<&'static Self> {
        PREDICATES.iter().find(|predicate| predicate.name == name)
    }
}

const PEOPLE: &[&str] = &[PERSON];
const ORGANIZATIONS: &[&str] = &[ORGANIZATION];
const PLACES: &[&str] = &[PLACE];
const PROJECTS: &[&str] = &[PROJECT];
const DATES: &[&str] = &[DATE];
const THINGS: &[&str] = &[THING];
const CLAUSES: &[&str] = &[CLAUSE];
const PARTIES: &[&str] = &[PERSON, ORGANIZATION, PROJECT];
const AGENTS: &[&str] = &[PERSON, ORGANIZATION];
const VENTURES: &[&str] = &[ORGANIZATION, PROJECT];

/// Every predicate, in the order of the fact model's outputs.
pub static PREDICATES: [Predicate; 31] = [
    Predicate::new("works_for", "schema:worksFor", PEOPLE, ORGANIZATIONS).single(),
    Predicate::new("member_of", "schema:memberOf", PEOPLE, ORGANIZATIONS),
    Predicate::new("works_on", "ml:worksOn", AGENTS, PROJECTS),
    Predicate::new("leads", "ml:leads", PEOPLE, VENTURES),
    Predicate::new("reports_to", "ml:reportsTo", PEOPLE, PEOPLE).single(),
    Predicate::new("founded", "ml:founded", AGENTS, ORGANIZATIONS).timeless(),
    Predicate::new("owns", "schema:owns", AGENTS, &[PROJECT, THING]),
    Predicate::new("uses", "ml:uses", &[PROJECT, PERSON, ORGANIZATION], &[TECHNOLOGY]),
    Predicate::new("depends_on", "ml:dependsOn", PROJECTS, PROJECTS),
    Predicate::new("part_of", "schema:isPartOf", VENTURES, VENTURES),
    Predicate::new("located_in", "schema:location", &[ORGANIZATION, PLACE], PLACES),
    Predicate::new("lives_in", "schema:homeLocation", PEOPLE, PLACES).single(),
    Predicate::new("born_in", "schema:birthPlace", PEOPLE, PLACES).single().timeless(),
    Predicate::new("studied_at", "schema:alumniOf", PEOPLE, ORGANIZATIONS),
    Predicate::new("married_to", "schema:spouse", PEOPLE, PEOPLE).single().symmetric(),
    Predicate::new("child_of", "schema:parent", PEOPLE, PEOPLE).timeless(),
    Predicate::new("sibling_of", "schema:sibling", PEOPLE, PEOPLE).symmetric().timeless(),
    Predicate::new("knows", "schema:knows", PEOPLE, PEOPLE).symmetric(),
    Predicate::new("likes", "ml:likes", PEOPLE, &NAME_TYPES),
    Predicate::new("dislikes", "ml:dislikes", PEOPLE, &NAME_TYPES),
    Predicate::new("born_on", "schema:birthDate", PEOPLE, DATES).single().timeless(),
    Predicate::new("died_on", "schema:deathDate", PEOPLE, DATES).single().timeless(),
    Predicate::new("founded_on", "schema:foundingDate", ORGANIZATIONS, DATES).single().timeless(),
    Predicate::new("works_as", "schema:jobTitle", PEOPLE, THINGS).single(),
    Predicate::new("has_relative", "schema:relatedTo", PEOPLE, &[PERSON, THING]),
    Predicate::new("has_trait", "ml:hasTrait", PEOPLE, THINGS),
    Predicate::new("allergic_to", "ml:allergicTo", PEOPLE, THINGS),
    Predicate::new("practices", "ml:practices", PEOPLE, THINGS),
    Predicate::new("decided", "ml:decided", PARTIES, CLAUSES),
    Predicate::new("committed_to", "ml:committedTo", PARTIES, CLAUSES),
    Predicate::new("requires", "ml:requires", PARTIES, CLAUSES),
];

/// The entity type that a filter means: any letter case, and r3's plurals.
pub fn entity_type(filter: &str) -> String {
    let filter = filter.trim().to_lowercase();
    match filter.as_str() {
        "people" | "persons" => PERSON,
        "organizations" | "organisation" | "organisations" => ORGANIZATION,
        "places" => PLACE,
        "projects" => PROJECT,
        "technologies" => TECHNOLOGY,
        "things" => THING,
        "dates" => DATE,
        other => other,
    }
    .to_owned()
}
