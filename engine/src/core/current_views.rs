//! The views that serve now. New ones are built from the ledger while the old ones serve, and then swapped in.

use std::sync::Arc;
use std::time::Duration;

use oxigraph::store::Transaction;
use parking_lot::{Mutex, MutexGuard, RwLock};

use super::backlog::Backlog;
use super::index_saving::save;
use super::indexes::LoadedIndexes;
use crate::failpoint::failpoint;
use crate::folder::{Folder, VIEWS};
use crate::index::Extent;
use crate::ledger::Ledger;
use crate::paging::unless_damaged;
use crate::reach::Reach;
use crate::time;
use crate::views::{GraphView, LedgerIdentity, Views, sweep};
use crate::{Error, ErrorKind, NamespaceIndex, Result};

/// Proof that no other thread is building or swapping views.
pub(crate) type RebuildGuard<'a> = MutexGuard<'a, ()>;

pub(crate) struct CurrentViews {
    /// `None` if they could not be made, as on a full or read-only disk.
    views: RwLock<Option<Arc<Views>>>,
    rebuilding: Mutex<()>,
    indexes: Arc<LoadedIndexes>,
    backlog: Arc<Backlog>,
    ledger: Arc<dyn Ledger>,
    folder: Arc<Folder>,
}

impl CurrentViews {
    pub fn new(
        views: Option<Views>,
        folder: Arc<Folder>,
        ledger: Arc<dyn Ledger>,
        indexes: Arc<LoadedIndexes>,
        backlog: Arc<Backlog>,
    ) -> Self {
        indexes.move_to(views.as_ref().map(|views| &views.layout));
        let views = RwLock::new(views.map(Arc::new));
        Self { views, rebuilding: Mutex::default(), indexes, backlog, ledger, folder }
    }

    /// The views. Hold them briefly, because a rebuild waits for every holder before it deletes them.
    pub fn current(&self) -> Result<Arc<Views>> {
        self.views.read().clone().ok_or_else(|| Error::view("graph", "it could not be made"))
    }

    /// Takes the views out of service, with the indexes that are saved among them, and leaves the store with none.
    pub fn take(&self) -> Option<Arc<Views>> {
        self.indexes.move_to(None);
        self.views.write().take()
    }

    /// Puts the views on disk and marks them as closed in order, unless another thread still holds them.
    pub fn close(&self) -> Result<()> {
        let views = self.views.write().take().filter(|_| self.folder.is_in_place());
        views.and_then(Arc::into_inner).map_or(Ok(()), Views::close)
    }

    /// Waits for any rebuild, and keeps others from starting.
    pub fn lock_rebuilds(&self) -> RebuildGuard<'_> {
        self.rebuilding.lock()
    }

    /// Runs `read` on a snapshot of the RDF view, in which the namespace's graph is up to date.
    /// With `as_of`, its plain triples are those that were true then.
    pub fn with_rdf<T>(
        &self,
        namespace: &str,
        extent: Extent,
        read: impl FnOnce(&Transaction) -> Result<T>,
    ) -> Result<T> {
        // With no views, as on a full disk, the graph is built in memory for this one read.
        let views = self.current();
        let graph = match &views {
            Ok(views) => self.indexes.with_index(namespace, |index| views.graph(index))?,
            Err(_) => GraphView::in_memory()?,
        };
        let writer = graph.writer();
        let plan = self.indexes.with_index(namespace, |index| writer.plan(index, extent))?;
        // Searches and writes to the namespace go on while oxigraph works.
        let snapshot = writer.carry_out(plan)?;
        // An erasure waits for whoever holds the views, and `read` may take any time.
        drop(views);
        read(&snapshot)
    }

    /// Gives the vector view every change that it lacks.
    pub fn update_vectors(&self) -> Result<()> {
        while self.current()?.vectors.advance(&*self.ledger)? {}
        Ok(())
    }

    /// Builds the views again if they were deleted while the store was open.
    pub fn rebuild_if_deleted(&self) {
        let are_deleted = || self.current().is_ok_and(|views| !views.are_in_place());
        if are_deleted() {
            let guard = self.lock_rebuilds();
            // If this fails, whatever needs a view says why.
            let _ = are_deleted().then(|| self.rebuild(&guard));
        }
    }

    /// Runs `read`. If it finds a view damaged, the views are built again and it runs once more.
    /// If they cannot be built, as on a full disk, it runs without them.
    pub fn with_repair<T>(&self, mut read: impl FnMut() -> Result<T>) -> Result<T> {
        let used = self.current().ok().as_ref().map(Arc::downgrade);
        match read() {
            Err(fault) if fault.is_view_fault => {
                let guard = self.lock_rebuilds();
                let present = self.current().ok().as_ref().map(Arc::as_ptr);
                if present == used.as_ref().map(|views| views.as_ptr())
                    && let Err(error) = self.rebuild(&guard)
                {
                    tracing::warn!(error = %error.for_log(), "damaged views could not be rebuilt; the store runs without them");
                    self.take();
                }
                drop(guard);
                read()
            }
            result => result,
        }
    }

    /// Builds the views again from the ledger. Returns once the old views' files are gone.
    pub fn rebuild(&self, guard: &RebuildGuard) -> Result<()> {
        self.renew(guard, &Reach::Everything)
    }

    /// Does so for the namespaces within `reach`.
    pub fn renew(&self, guard: &RebuildGuard, reach: &Reach) -> Result<()> {
        self.fail_if_closing()?;
        if self.ledger.is_read_only() {
            // Starting a write fails, with the reason, unless the store has become writable.
            self.ledger.write_locally()?;
        }
        match self.build_and_swap(reach) {
            Ok(retired) => self.retire(guard, retired),
            // A damaged view must not keep text in the files.
            Err(fault) if fault.is_view_fault && *reach != Reach::Everything => self.rebuild(guard),
            // This clears away the half-built views.
            Err(error) => {
                self.folder.is_in_place().then(|| self.retire(guard, None)).transpose().and(Err(error))
            }
        }
    }

    fn build_and_swap(&self, reach: &Reach) -> Result<Option<Arc<Views>>> {
        let (identity, mut namespaces) = self
            .ledger
            .read()
            .and_then(|reader| Ok((LedgerIdentity::of(&*reader)?, reader.namespaces()?)))?;
        namespaces.retain(|namespace| reach.covers(namespace));
        let next = match reach {
            Reach::Everything => Views::fresh(&self.folder.path.join(VIEWS), &identity)?,
            Reach::Groups(groups) => self.current()?.renewed(groups.iter().copied()),
        };
        // The graphs are built from private copies of the indexes, so that no caller waits. The copies of
        // loaded namespaces are kept, to catch up later. Any other graph that falls behind is rebuilt when it
        // is next needed.
        let mut copies = Vec::new();
        for namespace in namespaces {
            self.fail_if_closing()?;
            let mut copy = self.indexes.build(&namespace, time::now())?;
            write_graph(&next, &copy)?;
            if copy.is_worth_saving(true) {
                save(&copy, &next.layout.index(&namespace));
                copy.release(false);
            }
            copies.extend(self.indexes.is_loaded(&namespace).then_some(copy));
        }
        while next.vectors.advance(&*self.ledger)? {
            self.fail_if_closing()?;
        }
        if let Reach::Groups(groups) = reach {
            next.vectors.erase(&*self.ledger, groups)?;
        }
        copies = self.catch_up(&next, copies)?;
        failpoint("views-built");

        let _blocks_writes = self.ledger.write_locally()?;
        let copies = self.catch_up(&next, copies)?;
        next.adopt()?;
        // An index that was updated in place has traces of what was removed, so none is kept.
        self.indexes.move_to(Some(&next.layout));
        for copy in copies.iter().filter(|copy| next.layout.index(copy.namespace()).exists()) {
            // Opened before the next write, it lets the new graph follow that write rather than be rebuilt.
            let _ = self.indexes.with_index(copy.namespace(), |_| Ok(()));
        }
        let retired = self.views.write().replace(Arc::new(next));
        self.backlog.wake(None);
        failpoint("views-swapped");
        Ok(retired)
    }

    fn catch_up(&self, views: &Views, copies: Vec<NamespaceIndex>) -> Result<Vec<NamespaceIndex>> {
        let followed =
            copies.into_iter().map(|copy| self.indexes.catch_up(copy)).collect::<Result<Vec<_>>>()?;
        followed.into_iter().flatten().map(|copy| write_graph(views, &copy).map(|()| copy)).collect()
    }

    /// Waits for the last work on retired views, and deletes all but the present ones. A query or an export
    /// is not waited for: it reads on from the files that it has open.
    pub fn retire(&self, _guard: &RebuildGuard, retired: Option<Arc<Views>>) -> Result<()> {
        while retired.as_ref().is_some_and(|views| Arc::strong_count(views) > 1) {
            std::thread::sleep(Duration::from_millis(10));
        }
        drop(retired);
        let present = self.current().ok();
        sweep(&self.folder.path.join(VIEWS), present.as_deref())?;
        present.map_or(Ok(()), |views| views.delete_strays())
    }

    fn fail_if_closing(&self) -> Result<()> {
        match self.backlog.is_closing() || !self.folder.is_in_place() {
            true => Err(Error::new(
                ErrorKind::Storage,
                "the store closed before its views were rebuilt; that is done when it is next opened",
            )),
            false => Ok(()),
        }
    }
}

fn write_graph(views: &Views, index: &NamespaceIndex) -> Result<()> {
    let graph = views.graph(index)?;
    let writer = graph.writer();
    let plan = unless_damaged(|| writer.plan(index, Extent::default()));
    let plan = plan.ok_or_else(|| Error::view("index", "its file is damaged"))??;
    writer.carry_out(plan).map(drop)
}
