//! Keeps `CONCAT` and `REPLACE` within the budget.
//!
//! Nested, they can grow a text beyond any memory without making one term. So their arguments are
//! passed through functions of ours, which ask for room first.

use std::cell::Cell;

use oxigraph::model::{NamedNodeRef, Term};
use oxigraph::sparql::SparqlEvaluator;
use spargebra::algebra::{AggregateExpression, Expression, Function, GraphPattern, OrderExpression};

use super::budget::make_room;

const PART: NamedNodeRef = NamedNodeRef::new_unchecked("urn:memlace:internal:part");
const TEXT: NamedNodeRef = NamedNodeRef::new_unchecked("urn:memlace:internal:text");
const REPLACEMENT: NamedNodeRef = NamedNodeRef::new_unchecked("urn:memlace:internal:replacement");

thread_local! {
    /// The longest text and the longest replacement so far. No result exceeds their product.
    static LONGEST: Cell<[usize; 2]> = const { Cell::new([0; 2]) };
}

fn length(term: &Term) -> usize {
    if let Term::Literal(literal) = term { literal.value().len() } else { 0 }
}

/// An evaluator that knows the functions which [`watch`] puts in.
pub(super) fn evaluator() -> SparqlEvaluator {
    let replacing = |side: usize| {
        move |arguments: &[Term]| {
            let mut longest = LONGEST.get();
            longest[side] = longest[side].max(length(arguments.first()?));
            LONGEST.set(longest);
            make_room(longest[0].saturating_mul(longest[1]));
            arguments.first().cloned()
        }
    };
    SparqlEvaluator::new()
        .with_custom_function(PART.into(), |arguments| {
            arguments.first().inspect(|part| make_room(length(part))).cloned()
        })
        .with_custom_function(TEXT.into(), replacing(0))
        .with_custom_function(REPLACEMENT.into(), replacing(1))
}

/// Wraps the arguments of every `CONCAT` and `REPLACE` in a pattern.
pub(super) fn watch(pattern: &mut GraphPattern) {
    use GraphPattern::*;
    match pattern {
        LeftJoin { expression, .. } => expression.iter_mut().for_each(watch_expression),
        Filter { expr: expression, .. } | Extend { expression, .. } => watch_expression(expression),
        OrderBy { expression, .. } => {
            for OrderExpression::Asc(key) | OrderExpression::Desc(key) in expression {
                watch_expression(key);
            }
        }
        Group { aggregates, .. } => {
            for (_, aggregate) in aggregates {
                if let AggregateExpression::FunctionCall { expr, .. } = aggregate {
                    watch_expression(expr);
                }
            }
        }
        _ => {}
    }
    match pattern {
        Join { left, right }
        | LeftJoin { left, right, .. }
        | Lateral { left, right }
        | Union { left, right }
        | Minus { left, right } => {
            watch(left);
            watch(right);
        }
        Filter { inner, .. }
        | Graph { inner, .. }
        | Extend { inner, .. }
        | OrderBy { inner, .. }
        | Project { inner, .. }
        | Distinct { inner }
        | Reduced { inner }
        | Slice { inner, .. }
        | Group { inner, .. }
        | Service { inner, .. } => watch(inner),
        Bgp { .. } | Path { .. } | Values { .. } => {}
    }
}

fn watch_expression(expression: &mut Expression) {
    use Expression::*;
    match expression {
        NamedNode(_) | Literal(_) | Variable(_) | Bound(_) => {}
        Or(a, b)
        | And(a, b)
        | Equal(a, b)
        | SameTerm(a, b)
        | Greater(a, b)
        | GreaterOrEqual(a, b)
        | Less(a, b)
        | LessOrEqual(a, b)
        | Add(a, b)
        | Subtract(a, b)
        | Multiply(a, b)
        | Divide(a, b) => {
            [a, b].into_iter().for_each(|side| watch_expression(side));
        }
        UnaryPlus(inner) | UnaryMinus(inner) | Not(inner) => watch_expression(inner),
        If(a, b, c) => [a, b, c].into_iter().for_each(|part| watch_expression(part)),
        In(needle, list) => list.iter_mut().chain([&mut **needle]).for_each(watch_expression),
        Coalesce(list) => list.iter_mut().for_each(watch_expression),
        Exists(pattern) => watch(pattern),
        FunctionCall(function, arguments) => {
            for (place, argument) in arguments.iter_mut().enumerate() {
                watch_expression(argument);
                let wrapper = match (&*function, place) {
                    (Function::Concat, _) => PART,
                    (Function::Replace, 0) => TEXT,
                    (Function::Replace, 2) => REPLACEMENT,
                    _ => continue,
                };
                let inner = std::mem::replace(argument, Coalesce(Vec::new()));
                *argument = FunctionCall(Function::Custom(wrapper.into()), vec![inner]);
            }
        }
    }
}
