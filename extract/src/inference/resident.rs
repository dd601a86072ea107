//! The models that are in memory.

use std::ops::Deref;
use std::sync::Arc;

use memlace_models::release_freed_memory;
use parking_lot::Mutex;

use crate::Result;

/// A loaded model, which several threads run at once.
pub(crate) struct Shared<M>(M);

// SAFETY: libtorch allows concurrent reads of a tensor, and no model writes to its weights once loaded.
#[expect(unsafe_code, reason = "tch's tensors are not Sync, and a copy for each thread is too large")]
unsafe impl<M: Send> Sync for Shared<M> {}

impl<M> Deref for Shared<M> {
    type Target = M;

    fn deref(&self) -> &M {
        &self.0
    }
}

/// Up to `N` models of one kind, the latest used first.
pub(crate) struct Resident<M, const N: usize = 1> {
    models: Mutex<Vec<(String, Arc<Shared<M>>)>>,
    /// Held while a model loads, so that it loads once and the others stay usable.
    loading: Mutex<()>,
}

impl<M, const N: usize> Default for Resident<M, N> {
    fn default() -> Self {
        Self { models: Mutex::default(), loading: Mutex::default() }
    }
}

impl<M, const N: usize> Resident<M, N> {
    pub fn names(&self) -> Vec<String> {
        self.models.lock().iter().map(|(name, _)| name.clone()).collect()
    }

    pub fn get(&self, name: &str) -> Option<Arc<Shared<M>>> {
        let mut models = self.models.lock();
        let place = models.iter().position(|(loaded, _)| loaded == name)?;
        models[..=place].rotate_right(1);
        Some(models[0].1.clone())
    }

    pub fn get_or_load(&self, name: &str, load: impl FnOnce() -> Result<M>) -> Result<Arc<Shared<M>>> {
        if let Some(model) = self.get(name) {
            return Ok(model);
        }
        let _loading = self.loading.lock();
        if let Some(model) = self.get(name) {
            return Ok(model);
        }
        self.models.lock().truncate(N - 1);
        let model = Arc::new(Shared(load()?));
        self.models.lock().insert(0, (name.to_owned(), model.clone()));
        release_freed_memory();
        Ok(model)
    }
}
