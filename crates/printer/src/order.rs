//! Row order, as hidden columns: any values that a Sort put first, and then positions, which no two rows share.

use std::collections::HashSet;

use rowloom_plan::{DataType, Dialect, OpId, OpKind, Plan};

use crate::steps::needs_order;
use crate::{Columns, Printer, Relation, listed};

/// The bits of Spark's `monotonically_increasing_id` that number a task's rows. The others are its partition.
pub const ROW_IN_TASK: u64 = (1 << 33) - 1;

#[derive(Clone, Copy)]
pub enum Key {
    /// Less than `span`. Rows whose positions differ only in the last `grain` bits are a fair share for one worker.
    Position {
        span: u64,
        grain: u32,
    },
    Value {
        dtype: DataType,
        descending: bool,
        nulls_first: bool,
    },
}

impl Key {
    /// Room for 17 million million rows, or bytes of one file.
    pub const SPAN: u64 = 1 << 44;
    pub const ROW: Self = Self::Position { span: Self::SPAN, grain: 20 };
    pub const BYTE: Self = Self::Position { span: Self::SPAN, grain: 25 };

    pub fn is_position(&self) -> bool {
        matches!(self, Self::Position { .. })
    }

    pub fn directed(self, value: &str, is_reversed: bool) -> String {
        let (descending, nulls) = match self {
            Self::Position { .. } => (false, None),
            Self::Value { descending, nulls_first, .. } => (descending, Some(nulls_first != is_reversed)),
        };
        let nulls = nulls.map_or("", |first| if first { " NULLS FIRST" } else { " NULLS LAST" });
        format!("{value}{}{nulls}", if descending != is_reversed { " DESC" } else { "" })
    }

    /// Cuts the order into runs: rows that differ in this stand in the order that it gives.
    pub fn run(self, value: &str) -> String {
        let logarithm = |number: String| format!("rint(signum({number}) * log1p(abs({number})) * 4096)");
        match self {
            Self::Position { grain, .. } => format!("shiftright({value}, {grain})"),
            Self::Value { dtype, .. } => match dtype {
                DataType::Text => format!("left({value}, 6)"),
                DataType::Datetime | DataType::Timestamp => format!("CAST({value} AS DATE)"),
                DataType::Time => format!("hour({value})"),
                _ if dtype.is_number() => logarithm(format!("CAST({value} AS DOUBLE)")),
                _ => value.into(),
            },
        }
    }
}

pub fn names(order: &[Key]) -> impl Iterator<Item = String> + use<> {
    (1..=order.len()).map(|number| if number == 1 { "_order".into() } else { format!("_order_{number}") })
}

/// The operators whose rows only reach what does not mind their order.
pub fn unneeded(plan: &Plan, involved: &[OpId], wanted: &[OpId]) -> HashSet<OpId> {
    let mut needed: HashSet<OpId> = wanted.iter().copied().collect();
    for id in involved.iter().rev() {
        let op = &plan[*id];
        let is_needed = needed.contains(id);
        match &op.kind {
            OpKind::Aggregate { keys, measures } => {
                let minds = measures.iter().any(|measure| needs_order(&measure.aggregate));
                needed.extend((minds || (is_needed && !keys.is_empty())).then_some(op.inputs[0]));
            }
            OpKind::Distinct { .. } | OpKind::Number | OpKind::Zip | OpKind::Window(_) => needed.extend(&op.inputs),
            _ if is_needed => needed.extend(&op.inputs),
            _ => {}
        }
    }
    involved.iter().copied().filter(|id| !needed.contains(id)).collect()
}

impl Relation {
    /// The items of an `ORDER BY`. `table` is empty, or ends with a dot.
    pub(crate) fn ordering(&self, table: &str, is_reversed: bool) -> Vec<String> {
        let item = |(key, name): (&Key, String)| key.directed(&format!("{table}{name}"), is_reversed);
        self.order.iter().zip(self.keys()).map(item).collect()
    }

    pub(crate) fn is_by_position(&self) -> bool {
        self.order.iter().all(Key::is_position)
    }

    /// One value that grows with the rows' order, or with their order before any Sort.
    pub fn rank(&self, dialect: Dialect) -> String {
        let is_wanted = |key: &Key| key.is_position() || !self.order.iter().any(Key::is_position);
        let keys =
            Vec::from_iter(self.order.iter().zip(self.keys()).filter(|(key, _)| is_wanted(key)).map(|key| key.1));
        match &keys[..] {
            [] => "0".into(),
            [only] => only.clone(),
            _ => {
                let fields =
                    Vec::from_iter(keys.iter().map(|key| dialect.pick(format!("{key} := {key}"), key.clone())));
                format!("{}({})", dialect.pick("struct_pack", "struct"), fields.join(", "))
            }
        }
    }
}

impl Printer<'_> {
    /// The same rows, whose one key numbers them from 1.
    pub(crate) fn numbered(&mut self, id: OpId, input: &Relation) -> Relation {
        let (ordering, columns) = (input.ordering("", false).join(", "), input.columns.iter().cloned());
        let shape = Columns { names: input.columns.clone(), order: vec![Key::ROW] };
        let Some(first) = input.order.first().filter(|_| self.dialect == Dialect::Spark) else {
            let ordering = if ordering.is_empty() { "1".into() } else { ordering };
            let number = format!("CAST(row_number() OVER (ORDER BY {ordering}) AS BIGINT)");
            let sql = format!("{}\nFROM {}", shape.select(columns.chain([number])), input.name);
            return self.step(id, "numbered", sql, &[input], shape);
        };
        // One window over all the rows would pull them into one partition, so each run is numbered by itself.
        let run = first.run("_order");
        let before = format!("sum(count(*)) OVER (ORDER BY {}) - count(*) AS _before", first.directed(&run, false));
        let sql = format!("{}\nFROM {}\nGROUP BY {run}", listed([format!("{run} AS _run"), before]), input.name);
        let runs = self.step(id, "runs", sql, &[input], Columns::default());
        let failure = self.failure(id, "The rows changed while they were being numbered.", None);
        let number =
            format!("coalesce(_before, {failure}) + row_number() OVER (PARTITION BY _run ORDER BY {ordering})");
        let select = shape.select(columns.chain([number])).replacen("SELECT", "SELECT /*+ BROADCAST(runs) */", 1);
        let sql = format!("{select}\nFROM {}\nLEFT JOIN {} AS runs ON {run} <=> _run", input.name, runs.name);
        self.step(id, "numbered", sql, &[input, &runs], shape)
    }

    /// An operator's rows, with keys that are all positions.
    pub(crate) fn positioned(&mut self, id: OpId, input: OpId) -> rowloom_plan::Result<Relation> {
        let rows = self.relation(input)?;
        Ok(if rows.is_by_position() { rows } else { self.numbered(id, &rows) })
    }
}
