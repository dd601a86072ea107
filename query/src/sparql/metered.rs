//! The graph as the evaluator sees it, with a meter on time and memory.
//!
//! Oxigraph's own cancellation is checked only when data is read, and a cross product can run for
//! hours between two reads. But whatever the evaluator does, it copies terms. So terms carry the
//! meter: each copy counts, and one that is over a limit unwinds the query's thread.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::time::{Duration, Instant};

use oxigraph::model::{GraphNameRef, NamedNode, NamedOrBlankNodeRef, Term, TermRef};
use oxigraph::store::{StorageError, Transaction};
use spareval::{InternalQuad, QueryableDataset};

/// The most that a query may hold at once, by the estimate below.
pub(super) const MOST_BYTES: usize = 1 << 30;
/// A copy is a pointer in a row, and its share of that row's allocation and of a hash table.
const COPY_BYTES: usize = 32;
const TERM_BYTES: usize = 96;
const COPIES_BETWEEN_CHECKS: u32 = 1024;

/// Why a query was stopped. It is the payload of the unwinding.
#[derive(Debug, Clone, Copy)]
pub(super) enum Overrun {
    Time,
    Memory,
}

thread_local! {
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
    static COPIES: Cell<u32> = const { Cell::new(0) };
    static BYTES: Cell<usize> = const { Cell::new(0) };
}

fn charge(bytes: usize) {
    BYTES.set(BYTES.get() + bytes);
    COPIES.set(COPIES.get().wrapping_add(1));
    let overrun = match COPIES.get() % COPIES_BETWEEN_CHECKS {
        _ if BYTES.get() > MOST_BYTES => Overrun::Memory,
        0 if DEADLINE.get().is_some_and(|deadline| deadline < Instant::now()) => Overrun::Time,
        _ => return,
    };
    // Unlike a panic, this prints nothing. A program that cannot unwind is left with the row limit.
    if cfg!(panic = "unwind") && !std::thread::panicking() {
        std::panic::resume_unwind(Box::new(overrun));
    }
}

/// A term whose copies are counted.
#[derive(PartialEq, Eq)]
pub(super) struct Metered(Rc<Term>);

impl Metered {
    fn new(term: impl Into<Term>) -> Self {
        let term = term.into();
        charge(COPY_BYTES + size(&term));
        Self(Rc::new(term))
    }
}

fn size(term: &Term) -> usize {
    match term {
        Term::Literal(literal) => TERM_BYTES + literal.value().len(),
        Term::NamedNode(node) => TERM_BYTES + node.as_str().len(),
        _ => TERM_BYTES,
    }
}

impl Clone for Metered {
    fn clone(&self) -> Self {
        charge(COPY_BYTES);
        Self(self.0.clone())
    }
}

impl Drop for Metered {
    fn drop(&mut self) {
        let own = if Rc::strong_count(&self.0) == 1 { size(&self.0) } else { 0 };
        BYTES.set(BYTES.get().saturating_sub(COPY_BYTES + own));
    }
}

impl Hash for Metered {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

/// One namespace's graph. No other can be reached through it.
pub(super) struct MeteredGraph<'a> {
    snapshot: &'a Transaction<'a>,
    name: NamedNode,
}

impl<'a> MeteredGraph<'a> {
    /// Starts this thread's clock. The thread must run this one query and nothing else.
    pub fn new(snapshot: &'a Transaction<'a>, name: NamedNode, allowed: Duration) -> Self {
        DEADLINE.set(Some(Instant::now() + allowed));
        Self { snapshot, name }
    }
}

impl<'a> QueryableDataset<'a> for MeteredGraph<'a> {
    type InternalTerm = Metered;
    type Error = StorageError;

    fn internal_quads_for_pattern(
        &self,
        subject: Option<&Metered>,
        predicate: Option<&Metered>,
        object: Option<&Metered>,
        graph_name: Option<Option<&Metered>>,
    ) -> impl Iterator<Item = Result<InternalQuad<Metered>, StorageError>> + use<'a> {
        /// The store holds no blank nodes, and only an IRI can be a subject or a predicate in it.
        fn iri(term: Option<&Metered>) -> Option<Option<&NamedNode>> {
            match term.map(|term| &*term.0) {
                None => Some(None),
                Some(Term::NamedNode(node)) => Some(Some(node)),
                Some(_) => None,
            }
        }
        let is_own = graph_name.is_none_or(|name| iri(name) == Some(Some(&self.name)));
        let quads = iri(subject).zip(iri(predicate)).filter(|_| is_own).map(|(subject, predicate)| {
            let (subject, object) =
                (subject.map(NamedOrBlankNodeRef::from), object.map(|term| TermRef::from(&*term.0)));
            self.snapshot.quads_for_pattern(
                subject,
                predicate.map(Into::into),
                object,
                Some(GraphNameRef::from(&self.name)),
            )
        });
        let name = Metered::new(self.name.clone());
        quads.into_iter().flatten().map(move |quad| {
            quad.map(|quad| InternalQuad {
                subject: Metered::new(quad.subject),
                predicate: Metered::new(quad.predicate),
                object: Metered::new(quad.object),
                graph_name: Some(name.clone()),
            })
        })
    }

    fn internalize_term(&self, term: Term) -> Result<Metered, StorageError> {
        Ok(Metered::new(term))
    }

    fn externalize_term(&self, term: Metered) -> Result<Term, StorageError> {
        Ok((*term.0).clone())
    }
}
