//! A hash map in shards, so that a lookup reads one page and a change saves one.

use std::borrow::Borrow;
use std::collections::hash_map::{Entry, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Paged;

/// The shards are doubled when one has this many entries.
const FULL_SHARD: usize = 256;

#[derive(Debug, Serialize, Deserialize)]
#[serde(bound(
    serialize = "K: Hash + Eq + Serialize + DeserializeOwned, V: Serialize + DeserializeOwned",
    deserialize = ""
))]
pub(crate) struct PagedMap<K, V> {
    shards: Vec<Paged<HashMap<K, V>>>,
}

impl<K, V> Default for PagedMap<K, V> {
    fn default() -> Self {
        Self { shards: vec![Paged::default()] }
    }
}

impl<K: Hash + Eq + DeserializeOwned, V: DeserializeOwned> PagedMap<K, V> {
    fn shard_of(&self, key: &(impl Hash + ?Sized)) -> usize {
        match self.shards.len() {
            1 => 0,
            count => BuildHasherDefault::<DefaultHasher>::default().hash_one(key) as usize % count,
        }
    }

    fn shard_mut(&mut self, key: &(impl Hash + ?Sized)) -> &mut HashMap<K, V> {
        let shard = self.shard_of(key);
        &mut self.shards[shard]
    }

    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.shards[self.shard_of(key)].get(key)
    }

    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.shard_mut(key).get_mut(key)
    }

    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        // Looking first leaves a shard without the key saved.
        self.get(key)?;
        self.shard_mut(key).remove(key)
    }

    pub fn entry(&mut self, key: K) -> Entry<'_, K, V> {
        if self.shard_mut(&key).len() >= FULL_SHARD {
            let doubled = (0..2 * self.shards.len()).map(|_| Paged::default()).collect();
            for mut shard in std::mem::replace(&mut self.shards, doubled) {
                shard.drain().for_each(|(key, value)| drop(self.shard_mut(&key).insert(key, value)));
            }
        }
        self.shard_mut(&key).entry(key)
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.entry(key).insert_entry(value);
    }

    pub fn release(&mut self) {
        self.shards.iter_mut().for_each(Paged::release);
    }
}

impl<K, V> PagedMap<K, Paged<V>> {
    /// Releases the values and not the keys, so that hot values can stay.
    pub fn release_values(&mut self) {
        self.shards
            .iter_mut()
            .filter_map(Paged::loaded)
            .flat_map(HashMap::values_mut)
            .for_each(Paged::release);
    }
}
