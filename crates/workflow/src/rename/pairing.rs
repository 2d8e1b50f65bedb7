//! Which column of a port, after an edit, is each of those that it had before.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use indexmap::IndexMap;
use rowloom_plan::{Field, Identity, OpId};

/// A port's columns.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    pub op: OpId,
    pub rows: rowloom_plan::Hash,
    pub fields: &'a [Field],
    pub identities: &'a [Identity],
}

/// For each old column, its position among the new ones. A column whose identity has changed is known by its name, or
/// else by its place among the others that have changed.
pub fn pair(old: Columns, new: Columns) -> Vec<Option<usize>> {
    let mut found = vec![None; old.fields.len()];
    let sides = [old, new];
    pair_by(&mut found, sides, |side, index| (&side.identities[index], &side.fields[index].name));
    pair_by(&mut found, sides, |side, index| &side.identities[index]);
    pair_by(&mut found, sides, |side, index| &side.fields[index].name);
    // Several columns may have become one.
    for (twin, identity) in found.iter_mut().zip(old.identities) {
        *twin = twin.or_else(|| new.identities.iter().position(|other| other.overlaps(identity)));
    }
    let taken: HashSet<usize> = found.iter().flatten().copied().collect();
    if found.iter().filter(|twin| twin.is_none()).count() == new.fields.len() - taken.len() {
        pair_by(&mut found, sides, |_, _| ());
    }
    found
}

/// Pairs the columns still left that have the same key, in order.
fn pair_by<'a, Key: Eq + Hash>(
    found: &mut [Option<usize>],
    [old, new]: [Columns<'a>; 2],
    key: impl Fn(Columns<'a>, usize) -> Key,
) {
    let taken: HashSet<usize> = found.iter().flatten().copied().collect();
    let mut free: HashMap<Key, VecDeque<usize>> = HashMap::new();
    for index in (0..new.fields.len()).filter(|index| !taken.contains(index)) {
        free.entry(key(new, index)).or_default().push_back(index);
    }
    for (index, twin) in found.iter_mut().enumerate().filter(|(_, twin)| twin.is_none()) {
        *twin = free.get_mut(&key(old, index)).and_then(VecDeque::pop_front);
    }
}

/// What each column of a port is called now, by the name that it had. Where the columns are not known, it holds only the
/// renames that are thought to get there.
#[derive(Clone, Default)]
pub struct Names(pub IndexMap<String, String>);

impl Names {
    pub fn of(old: Columns, new: Columns, pairs: &[Option<usize>]) -> Self {
        let named =
            |(field, twin): (&Field, &Option<usize>)| Some((field.name.clone(), new.fields[(*twin)?].name.clone()));
        Self(old.fields.iter().zip(pairs).filter_map(named).collect())
    }

    /// Those of several ports together, less the names that they disagree on.
    pub fn agreed<'a>(ports: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut all: IndexMap<&String, Option<&String>> = IndexMap::new();
        for (old, new) in ports.into_iter().flat_map(|port| &port.0) {
            all.entry(old).or_insert(Some(new)).take_if(|known| *known != new);
        }
        Self(all.into_iter().filter_map(|(old, new)| Some((old.clone(), new?.clone()))).collect())
    }

    pub fn renames(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter().filter(|(old, new)| old != new)
    }

    pub fn renames_where(&self, holds: impl Fn(&String, &String) -> bool) -> Self {
        Self(self.renames().filter(|(old, new)| holds(old, new)).map(|(old, new)| (old.clone(), new.clone())).collect())
    }

    /// The column's new name, if it has one.
    pub fn new_name(&self, old: &str) -> Option<&str> {
        self.0.get(old).map(String::as_str).filter(|new| *new != old)
    }

    /// As a formula finds it: by its exact name, or else in another letter case.
    pub fn find(&self, written: &str) -> Option<(&String, &String)> {
        let folded = written.to_lowercase();
        self.0.get_key_value(written).or_else(|| self.0.iter().find(|(old, _)| old.to_lowercase() == folded))
    }
}
