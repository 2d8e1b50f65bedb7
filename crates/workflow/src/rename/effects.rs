//! What an edit does to a node beyond the names of its columns, once its settings have followed.

use std::collections::HashMap;

use rowloom_plan::{Notice, quoted, quoted_list};

use super::pairing::{Columns, Names};

pub struct PortChange<'a> {
    pub old: Columns<'a>,
    pub new: Columns<'a>,
    pub pairs: &'a [Option<usize>],
    pub has_other_rows: bool,
}

impl PortChange<'_> {
    /// Columns that are no longer there. `arriving` has the names at the node's inputs.
    pub fn losses(&self, arriving: &Names) -> Vec<Notice> {
        let lost = self.old.fields.iter().zip(self.pairs).filter(|(_, twin)| twin.is_none());
        let describe = |name: &str| match arriving.new_name(name) {
            Some(new) => format!("It makes its own column {}, which would overwrite the renamed one.", quoted(new)),
            None => format!("Column {} would be lost.", quoted(name)),
        };
        lost.map(|(field, _)| *Notice::warning("rename.column_lost", describe(&field.name))).collect()
    }

    /// Columns that are still there, with other values or rows.
    pub fn differences(&self) -> Vec<Notice> {
        let mut sources: HashMap<usize, Vec<usize>> = HashMap::new();
        for (index, twin) in self.pairs.iter().enumerate() {
            twin.iter().for_each(|twin| sources.entry(*twin).or_default().push(index));
        }
        let (mut messages, mut changed) = (Vec::new(), Vec::new());
        for (index, field) in self.new.fields.iter().enumerate() {
            match sources.get(&index).map_or(&[][..], Vec::as_slice) {
                [] => {}
                &[old] if self.old.identities[old] != self.new.identities[index] => changed.push(&field.name),
                &[old] if self.old.fields[old].dtype != field.dtype => {
                    messages.push(format!(
                        "Column {} would become {}.",
                        quoted(&field.name),
                        field.dtype.name().noun()
                    ));
                }
                [_] => {}
                several => {
                    let names = quoted_list(several.iter().map(|old| &self.old.fields[*old].name));
                    messages.push(format!("Columns {names} would become one."));
                }
            }
        }
        messages.extend((!changed.is_empty()).then(|| format!("The values in {} would change.", quoted_list(changed))));
        messages.extend(self.has_other_rows.then(|| "It could give other rows, or another order.".into()));
        messages.into_iter().map(|message| *Notice::warning("rename.values_change", message)).collect()
    }
}
