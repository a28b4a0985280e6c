//! Counting things of which two can be alike, such as lines or entries.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::Hash;

/// How often each key occurs.
pub struct Tally<K>(HashMap<K, usize>);

impl<K> Default for Tally<K> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Hash + Eq> FromIterator<K> for Tally<K> {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut counts = HashMap::new();
        keys.into_iter().for_each(|key| *counts.entry(key).or_default() += 1);
        Self(counts)
    }
}

impl<K: Hash + Eq> Tally<K> {
    pub fn count<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> usize
    where
        K: Borrow<Q>,
    {
        self.0.get(key).copied().unwrap_or(0)
    }

    pub fn has(&self, key: &K) -> bool {
        self.count(key) > 0
    }

    /// Counts `key` once less, and says whether any was left.
    pub fn take<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.0.get_mut(key).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }
}
