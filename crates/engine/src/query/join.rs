//! Joining. Left rows are matched to right row numbers, by a [`Lookup`] or, where right keys repeat, by Polars' join.
//! The right columns are gathered afterwards. Noting which numbers come back gives the right orphans and the repeated
//! keys without a second join.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use polars::prelude::{
    self as pl, BooleanChunked, Column, DataFrame, IntoColumn, IntoLazy, JoinArgs, JoinCoalesce, JoinType,
    MaintainOrderJoin, NewChunkedArray,
};
use rowloom_plan::{Field, JoinKey, Notice, OpId, OpKind, Result, counted, quoted};

use super::aggregate::Groups;
use super::facts::{Facts, RepeatedKeys};
use super::lookup::Lookup;
use super::lower::quote;
use super::stream::{Layout, Stream, column_name};
use super::{Query, growth};
use crate::batch::{Batch, internal};

/// The right input, and how often each of its rows has been matched, counting no further than two or so, and only to one
/// where no key repeats.
pub struct Matches {
    right: Batch,
    fields: Vec<Field>,
    keys: Vec<usize>,
    hits: Vec<AtomicU8>,
    warns_of_repeats: bool,
}

impl Query<'_> {
    pub(super) fn join(
        &mut self,
        id: OpId,
        keys: &[JoinKey],
        match_nulls: bool,
        warns_of_repeats: bool,
    ) -> Result<Stream> {
        let op = &self.plan[id];
        let [left_fields, right_fields] = [0, 1].map(|side| &self.plan[op.inputs[side]].fields);
        let (right_start, marker) = (left_fields.len(), op.fields.len() - 1);
        let columns = self.needs[&id].produced();
        let wanted = self.input_columns(id, &columns, false);

        let right = self.lower(op.inputs[1], &wanted[1])?;
        let right = self.collect(right, right_fields, &wanted[1], id)?;
        let hits = (0..right.rows).map(|_| AtomicU8::new(0)).collect();
        let matches = Matches {
            right,
            fields: right_fields.clone(),
            keys: keys.iter().map(|key| key.right).collect(),
            hits,
            warns_of_repeats,
        };
        let left = self.lower(op.inputs[0], &wanted[0])?;
        self.session.control.holds_memory(&op.node);
        let left_keys: Vec<usize> = keys.iter().map(|key| key.left).collect();
        let lookup = Lookup::of(&matches.right, &matches.keys, match_nulls)?;
        let keys_repeat = lookup.is_none();
        let joined = match lookup {
            Some(lookup) => left.then(Arc::new(move |mut batch| {
                let numbers = lookup.find(&batch, &left_keys)?;
                batch.columns.resize(marker, None);
                batch.columns.push(Some(numbers.into_column()));
                Ok(batch)
            })),
            None => {
                let left = match self.session.control.is_preview {
                    true => growth::limited(left, &left_keys, &matches.right, &matches.keys, match_nulls, &op.node)?,
                    false => left,
                };
                let numbered = matches.key_frame()?.with_row_index(column_name(marker), None).map_err(internal)?;
                let left_on: Vec<_> = left_keys.iter().map(|index| pl::Expr::Column(column_name(*index))).collect();
                let right_on: Vec<_> = (0..keys.len()).map(|place| pl::Expr::Column(key_name(place))).collect();
                let arguments = JoinArgs {
                    nulls_equal: match_nulls,
                    coalesce: JoinCoalesce::CoalesceColumns,
                    maintain_order: MaintainOrderJoin::LeftRight,
                    ..JoinArgs::new(JoinType::Left)
                };
                let layout = [Layout::new(left_fields, &wanted[0], 0)];
                Stream::through(vec![left], &layout, &self.session.control, op.fields.len(), |mut frames| {
                    Ok(frames.swap_remove(0).join(numbered.lazy(), left_on, right_on, arguments))
                })?
            }
        };

        let tally = self.tally(id, Some(matches))?;
        let shared = tally.clone();
        let gathered: Vec<usize> = columns.into_iter().filter(|index| (right_start..marker).contains(index)).collect();
        let gather = move |mut batch: Batch| {
            let matches = shared.matches.as_ref().ok_or_else(|| Notice::internal("a join lost its right input"))?;
            let numbers = batch.column(marker).idx().map_err(internal)?.rechunk().into_owned();
            for hits in numbers.downcast_as_array().non_null_values_iter().map(|number| &matches.hits[number as usize])
            {
                match hits.load(Ordering::Relaxed) {
                    0 if !keys_repeat => hits.store(1, Ordering::Relaxed),
                    0 | 1 if keys_repeat => {
                        _ = hits.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |hits| Some(hits.saturating_add(1)))
                    }
                    _ => {}
                }
            }
            for index in &gathered {
                batch.columns[*index] =
                    Some(matches.right.column(index - right_start).take(&numbers).map_err(internal)?);
            }
            batch.columns[marker] = Some(numbers.is_not_null().into_column());
            Ok(batch)
        };
        Ok(joined.then(Arc::new(gather)).observed(tally))
    }

    /// Once a join has run, a pass for each operator that wants its unmatched rows.
    pub(super) fn unmatched_rows(&self, join: OpId, matches: &Matches) -> Result<Vec<(OpId, Stream)>> {
        let wanting =
            self.needs[&join].riders.iter().filter(|rider| matches!(self.plan[**rider].kind, OpKind::Unmatched));
        let pass = |id: &OpId| {
            let rows = matches.right.filter(&matches.mask(|hits| hits == 0), &self.needs[id].produced())?;
            let mut stream = Stream::memory(rows).observed(self.tally(*id, None)?);
            if let Some(riders) = self.riders(*id, &mut stream)? {
                stream = stream.then(riders);
            }
            Ok((*id, stream))
        };
        wanting.map(pass).collect()
    }
}

fn key_name(place: usize) -> pl::PlSmallStr {
    format!("key{place}").into()
}

impl Matches {
    fn key_frame(&self) -> Result<DataFrame> {
        let named = |(place, column): (usize, Column)| column.with_name(key_name(place));
        DataFrame::new(self.right.rows, self.right.select(&self.keys).into_iter().enumerate().map(named).collect())
            .map_err(internal)
    }

    fn mask(&self, test: impl Fn(u8) -> bool) -> BooleanChunked {
        BooleanChunked::from_iter_values(
            pl::PlSmallStr::EMPTY,
            self.hits.iter().map(|hits| test(hits.load(Ordering::Relaxed))),
        )
    }

    pub fn conclude(&self, left_rows: u64, facts: &mut Facts) -> Result<()> {
        facts.unmatched = self.mask(|hits| hits == 0).num_trues() as u64;
        if facts.rows == left_rows || !self.warns_of_repeats {
            return Ok(());
        }
        let repeated = self.key_frame()?.is_duplicated().map_err(internal)?;
        let matched = self.right.filter(&(&self.mask(|hits| hits > 0) & &repeated), &self.keys)?;
        let (groups, numbers) = Groups::of(&matched, &self.keys)?;
        let example = |group| {
            quote(&matched, numbers.iter().position(|number| *number == group)?, &self.keys, &self.fields)
                .or(Some("null".into()))
        };
        facts.repeats =
            Some(RepeatedKeys { count: groups.count() as u64, examples: (0..3).filter_map(example).collect() });
        let on_both_sides = self.mask(|hits| hits > 1) & repeated;
        if let Some(row) = on_both_sides.iter().position(|repeats| repeats == Some(true)) {
            let key = quote(&self.right, row, &self.keys, &self.fields).unwrap_or("null".into());
            facts.notices.push(many_to_many(&key, facts.rows - left_rows));
        }
        Ok(())
    }
}

pub const MANY_TO_MANY: &str = "join.many_to_many";

pub fn many_to_many(key: &str, added: u64) -> Notice {
    let message = format!(
        "Keys such as {} repeat on both sides, so every left row is paired with every right row of its key. Repeats on the right add {}.",
        quoted(key),
        counted(added, "row")
    );
    let hint = "If that is not meant, put a Unique before one input, or match on more columns.";
    *Notice::warning(MANY_TO_MANY, message).setting("on").example(key).hint(hint)
}
