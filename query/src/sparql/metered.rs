//! The graph as the evaluator sees it, with a meter on its terms.
//!
//! Oxigraph's own cancellation is checked only when data is read, and a cross product can run for
//! hours between two reads. But whatever the evaluator does, it copies terms. So each copy asks the
//! budget whether the query may go on.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use oxigraph::model::{GraphNameRef, NamedNode, NamedOrBlankNodeRef, Term, TermRef};
use oxigraph::store::{StorageError, Transaction};
use spareval::{InternalQuad, QueryableDataset};

use super::budget::{charge, refund};

/// A copy is a pointer in a row, and its share of that row's allocation and of a hash table.
const COPY_BYTES: usize = 32;
const TERM_BYTES: usize = 96;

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
        refund(COPY_BYTES + own);
    }
}

impl Hash for Metered {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

/// One namespace's graph. No other can be reached through it.
pub(super) struct MeteredGraph<'a> {
    pub snapshot: &'a Transaction<'a>,
    pub name: NamedNode,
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
        /// `None` for a term that cannot stand where only an IRI can.
        fn iri(term: Option<&Metered>) -> Option<Option<&NamedNode>> {
            match term.map(|term| &*term.0) {
                None => Some(None),
                Some(Term::NamedNode(node)) => Some(Some(node)),
                Some(_) => None,
            }
        }
        let is_own = graph_name.is_none_or(|name| iri(name) == Some(Some(&self.name)));
        let subject = match subject.map(|term| &*term.0) {
            Some(Term::BlankNode(node)) => Some(Some(NamedOrBlankNodeRef::from(node))),
            _ => iri(subject).map(|subject| subject.map(NamedOrBlankNodeRef::from)),
        };
        let quads = subject.zip(iri(predicate)).filter(|_| is_own).map(|(subject, predicate)| {
            let object = object.map(|term| TermRef::from(&*term.0));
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
