//! Mem0's users, agents, apps and runs, and the namespaces that a request reaches by them.

use std::collections::BTreeSet;

use memlace_api::condition::{Condition, Field, Test};
use memlace_api::{Error, Mem0Owner, Result};
use memlace_engine::EVERY_NAMESPACE;
use serde_json::{Value, json};

use super::filter;
use super::ids::{IdKind, no_id_given};
use super::request::Mem0Request;
use crate::caller::Caller;

/// Every memory is tested against a filter, so its size is bounded.
const LONGEST_FILTER: usize = 64 * 1024;

/// The memories that a request is about.
pub(super) struct Scope {
    pub condition: Condition,
    /// The caller, in each namespace that may hold one.
    pub callers: Vec<Caller>,
}

impl Scope {
    /// Takes `filters` out of the arguments, with the older arguments that say the same.
    pub fn take(request: &mut Mem0Request) -> Result<Self> {
        let mut take = |name: &str| request.arguments.remove(name).filter(|value| !value.is_null());
        let mut parts = Vec::from_iter(take("filters"));
        for name in
            IdKind::ALL.map(IdKind::argument).into_iter().chain(["metadata", "categories", "keywords"])
        {
            let given = take(name).filter(|value| name != "categories" || *value != json!([]));
            parts.extend(given.map(|value| json!({ name: value })));
        }
        for (name, operator) in [("start_date", "gte"), ("end_date", "lte")] {
            parts.extend(take(name).map(|value| json!({ "created_at": { operator: value } })));
        }
        let whole = json!({ "AND": parts });
        if whole.to_string().len() > LONGEST_FILTER {
            return Err(Error::invalid(format!("the filter has over {LONGEST_FILTER} bytes; shorten it")));
        }
        let condition = filter::parse(&whole)?;
        if !IdKind::ALL.into_iter().any(|kind| names(&condition, kind)) {
            return Err(no_id_given());
        }
        Self::of(&request.caller, condition)
    }

    /// An agent, an app or a run alone is looked for among every user's memories. But beside a branch
    /// that names a user, it means only its own: "this user or that agent" makes a prompt for one user,
    /// and must not bring in what others told the agent.
    pub fn of(caller: &Caller, filter: Condition) -> Result<Self> {
        if !names(&filter, IdKind::User) {
            return Ok(Self { callers: caller.in_each_namespace()?, condition: filter });
        }
        let of_no_user = Condition::All(vec![
            Condition::is(Field::Namespace, caller.namespace()),
            Condition::OwnedBy(Mem0Owner::User).negated(),
        ]);
        let mut names = BTreeSet::from([caller.namespace().to_owned()]);
        add_users(&filter, &mut names);
        let condition =
            Condition::All(vec![Condition::Any(vec![of_no_user, through_a_user(&filter)]), filter]);
        let may_hold_in = |namespace: &str| condition.verdict_in(namespace) != Some(false);
        // No namespace has the empty name, so it stands for every namespace that the filter does not name.
        if may_hold_in("") {
            names.extend(caller.namespaces()?.into_iter().map(|namespace| namespace.name));
        }
        let names = names.into_iter().filter(|name| may_hold_in(name));
        Ok(Self { callers: names.map(|name| caller.clone().within(Some(name))).collect(), condition })
    }

    /// The scope of a search or a list. Apps write `{"eq": id}` so that no id is a wildcard, and
    /// expect `*` to find nothing there.
    pub fn take_for_reading(request: &mut Mem0Request) -> Result<Self> {
        let mut scope = Self::take(request)?;
        scope.callers.retain(|caller| caller.namespace() != EVERY_NAMESPACE);
        Ok(scope)
    }
}

/// Whether a branch of the condition asks for an id of this kind.
fn names(condition: &Condition, kind: IdKind) -> bool {
    match condition {
        Condition::All(parts) | Condition::Any(parts) => parts.iter().any(|part| names(part, kind)),
        Condition::Not(_) | Condition::OwnedBy(_) => false,
        Condition::Has(Field::Namespace, _) => kind == IdKind::User,
        Condition::Has(field, _) => *field == kind.field(),
    }
}

fn add_users(condition: &Condition, users: &mut BTreeSet<String>) {
    match condition {
        Condition::All(parts) | Condition::Any(parts) => parts.iter().for_each(|part| add_users(part, users)),
        Condition::Has(Field::User, Test::OneOf(names)) => {
            users.extend(names.iter().filter_map(Value::as_str).map(str::to_owned));
        }
        _ => {}
    }
}

/// A condition that matches only the memories that `condition` matches through a branch that names a user.
fn through_a_user(condition: &Condition) -> Condition {
    let any = |parts: &[Condition]| Condition::Any(parts.iter().map(through_a_user).collect());
    match condition {
        Condition::Any(parts) => any(parts),
        Condition::All(parts) if parts.len() == 1 => any(parts),
        Condition::All(parts) => Condition::All(vec![any(parts), condition.clone()]),
        Condition::Has(Field::Namespace | Field::User, _) => condition.clone(),
        _ => any(&[]),
    }
}
