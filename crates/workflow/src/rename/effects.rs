//! What an edit does to a node beyond the names of its columns, once its settings have followed, in words.

use std::collections::HashSet;

use rowloom_nodes::{Data, Overrides};
use rowloom_plan::{SourceFile, Target, quoted, quoted_list};

use super::pairing::{Columns, Names};

pub const UNCHECKED: &str = "It has an error, or comes after one, so its inputs' columns cannot be told apart. \
    Later nodes may take the wrong one. Mend the error first.";

pub fn overwritten(name: &str) -> String {
    format!("It makes its own column {}, which would overwrite the other of that name.", quoted(name))
}

pub fn named_by_parameter(name: &str) -> String {
    format!("It names column {} through a parameter, whose value is not changed.", quoted(name))
}

/// Rows that were written before keep their columns' names.
pub fn at_target(target: &Target, arriving: &Names, data: &dyn Data) -> Option<String> {
    let stranded = match target.file().filter(|request| request.table.is_none()) {
        Some(request) => {
            let files = data.read(request.merged_with.as_ref()?).ok()?.files;
            fn names(file: &SourceFile) -> impl Iterator<Item = &String> {
                file.loaded.fields.iter().map(|field| &field.name).chain(file.partition.keys())
            }
            let held: HashSet<&String> = files.iter().flat_map(names).collect();
            arriving.renames_where(|old, _| held.contains(old))
        }
        // A table refuses a column that it lacks, so only one that takes another's name goes astray unnoticed.
        None => arriving.renames_where(|_, new| arriving.0.contains_key(new)),
    };
    let (target, names) = (quoted(target.name()), quoted_list(stranded.0.keys()));
    (!names.is_empty()).then(|| format!("It adds to {target}, where the earlier rows would stay under {names}."))
}

pub struct PortChange<'a> {
    pub old: Columns<'a>,
    pub new: Columns<'a>,
    /// For each old column, its position among the new ones.
    pub pairs: Vec<Option<usize>>,
}

impl PortChange<'_> {
    pub fn has_other_values(&self) -> bool {
        let is_kept = |(old, twin): (usize, &Option<usize>)| twin.is_some_and(|new| self.is_same(old, new));
        self.old.rows != self.new.rows || !self.pairs.iter().enumerate().all(is_kept)
    }

    fn is_same(&self, old: usize, new: usize) -> bool {
        self.old.identities[old] == self.new.identities[new]
    }

    /// Columns that are no longer there. `arriving` has the names at the node's inputs.
    pub fn losses(&self, arriving: &Names) -> Vec<String> {
        let lost = self.old.fields.iter().zip(&self.pairs).filter(|(_, twin)| twin.is_none());
        let describe = |name: &String| match arriving.0.get(name) {
            Some(now) if self.new.fields.iter().any(|field| field.name == *now) => overwritten(now),
            _ => format!("Column {} would be lost.", quoted(name)),
        };
        lost.map(|(field, _)| describe(&field.name)).collect()
    }

    pub fn gains(&self) -> Option<String> {
        let paired: HashSet<usize> = self.pairs.iter().flatten().copied().collect();
        let gained = self.new.fields.iter().enumerate().filter(|(index, _)| !paired.contains(index));
        let names = quoted_list(gained.map(|(_, field)| &field.name));
        (!names.is_empty()).then(|| format!("It would also give {names}."))
    }

    /// Columns that are still there, with other values or rows. `types` are the node's overrides, before and after.
    pub fn differences(&self, types: [&Overrides; 2]) -> Vec<String> {
        let mut sources = vec![Vec::new(); self.new.fields.len()];
        for (index, twin) in self.pairs.iter().enumerate() {
            twin.iter().for_each(|twin| sources[*twin].push(index));
        }
        let (mut messages, mut changed) = (Vec::new(), Vec::new());
        for (index, (field, sources)) in self.new.fields.iter().zip(&sources).enumerate() {
            match sources[..] {
                [] => {}
                [old] if !self.is_same(old, index) => changed.push(&field.name),
                [old] if self.old.fields[old].dtype != field.dtype => {
                    messages.push(format!(
                        "Column {} would become {}.",
                        quoted(&field.name),
                        field.dtype.name().noun()
                    ));
                }
                [old] if types[0].get(&self.old.fields[old].name) != types[1].get(&field.name) => {
                    messages.push(format!("Column {} would get another forced type.", quoted(&field.name)));
                }
                [_] => {}
                _ => {
                    let names = quoted_list(sources.iter().map(|old| &self.old.fields[*old].name));
                    messages.push(format!("Columns {names} would become one."));
                }
            }
        }
        messages.extend((!changed.is_empty()).then(|| format!("The values in {} would change.", quoted_list(changed))));
        messages.extend((self.old.rows != self.new.rows).then(|| "It could give other rows, or another order.".into()));
        messages
    }
}
