//! Many positions looked up together, so that their cache misses overlap and threads can share the table.

use super::{Id, Packing, Store, UNSOLVED, prefetch};
use crate::error::Result;
use crate::index::ToIndex;

/// Marks a key that is no packed position, but a place in `Lookups::loose`.
const LOOSE: u64 = 1 << 63;
/// The fetches that are in flight at once.
const AHEAD: usize = 32;

#[derive(Default)]
pub struct Lookups {
    /// The store's when they were listed; adding a position may change it.
    packing: Option<Packing>,
    keys: Vec<u64>,
    /// The positions that do not pack, each behind its length.
    loose: Vec<i64>,
    /// For each position, once they have been looked up: its value, or [`UNSOLVED`] if the store lacks it.
    pub values: Vec<i64>,
    /// Up to here, the slots of those that it lacks have been fetched again, for adding them.
    fetched: usize,
    words: Vec<i64>,
    bytes: Vec<u8>,
}

fn loose_words(loose: &[i64], key: u64) -> &[i64] {
    let start = (key & !LOOSE) as usize;
    &loose[start + 1..][..loose[start].to_index()]
}

impl Lookups {
    pub fn restart(&mut self, store: &Store) {
        self.packing.clone_from(&store.packing);
        self.keys.clear();
        self.loose.clear();
    }

    /// In words.
    pub fn size(&self) -> usize {
        2 * self.keys.len() + self.loose.len()
    }

    #[inline(always)]
    pub fn push(&mut self, position: &[i64]) {
        if let Some(key) = self.packing.as_ref().and_then(|packing| packing.pack(position)) {
            return self.keys.push(key);
        }
        self.keys.push(LOOSE | self.loose.len() as u64);
        self.loose.push(position.len() as i64);
        self.loose.extend(position);
    }

    /// Fills in `values`, from the store as it was at the restart.
    pub fn look_up(&mut self, store: &Store) {
        self.values.clear();
        self.fetched = 0;
        let value = |id: Option<Id>| id.map_or(UNSOLVED, |id| store.value(id));
        if self.packing.is_none() {
            let find = |&key: &u64| value(store.seek_bytes(loose_words(&self.loose, key), &mut self.bytes).ok());
            return self.values.extend(self.keys.iter().map(find));
        }
        for keys in self.keys.chunks(AHEAD) {
            let packed = keys.iter().filter(|&&key| key < LOOSE);
            packed.clone().for_each(|&key| prefetch(&store.index, store.first_slot(key)));
            packed.for_each(|&key| prefetch(&store.entries, store.first_id(key).unwrap_or(0) as usize));
            self.values
                .extend(keys.iter().map(|&key| value((key < LOOSE).then(|| store.seek_key(key).ok()).flatten())));
        }
    }

    /// [`Store::intern`] for the position at `at`.
    #[inline(always)]
    pub fn intern(&mut self, at: usize, store: &mut Store) -> Result<Id> {
        let key = self.keys[at];
        while self.fetched < self.keys.len().min(at + AHEAD) {
            if self.values[self.fetched] == UNSOLVED {
                prefetch(&store.index, store.first_slot(self.keys[self.fetched]));
            }
            self.fetched += 1;
        }
        match (&self.packing, &store.packing) {
            (Some(own), Some(present)) if key < LOOSE && own.is_same(present) => store.intern_key(key),
            (Some(own), _) if key < LOOSE => {
                own.unpack(key, &mut self.words);
                store.intern(&self.words)
            }
            _ => store.intern(loose_words(&self.loose, key)),
        }
    }
}
