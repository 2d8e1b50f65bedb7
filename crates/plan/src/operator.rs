//! The operators that every node is built from. Each one defines the order of its rows.

use std::fmt;
use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Aggregate, Expr, Field, Notice, SortKey, Value, Window};

/// An operator's place in its plan. Inputs always come before the operators that read them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct OpId(pub usize);

/// Names some content: two operators with one hash give the same rows and notices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Hash([u8; 32]);

impl Hash {
    pub fn of(content: &impl Serialize) -> Self {
        let json = serde_json::to_vec(content).expect("what is hashed has no map with keys other than text");
        Self(blake3::hash(&json).into())
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(f)
    }
}

#[derive(Clone, Debug)]
pub struct Op {
    pub kind: OpKind,
    pub inputs: Vec<OpId>,
    pub fields: Vec<Field>,
    /// The id of the node that planned it.
    pub node: String,
    pub hash: Hash,
}

#[derive(Clone, Debug, Serialize)]
pub enum OpKind {
    /// The rows of a loaded file.
    Scan { table: Hash },
    /// Rows that are written in the workflow.
    Values { rows: Vec<Vec<Value<'static>>> },
    /// One expression for each column.
    Project { columns: Vec<Expr> },
    /// The rows where the condition is true.
    Filter { condition: Expr },
    /// Every row unchanged, with a notice if any meets a condition.
    Check(Box<Check>),
    /// Every row unchanged, while a column is added up as a control total.
    Total { column: usize },
    /// Each input's rows in turn. The inputs have the same types.
    Union,
    /// Two inputs side by side. Unequal lengths are an error.
    Zip,
    /// Every row, and a last column that is true for the rows to keep. Nulls equal each other.
    Distinct { keys: Vec<usize>, keep: Keep },
    /// Each left row with each of its matches in right order, or once with nulls. A last column says whether it matched.
    Join { keys: Vec<JoinKey>, match_nulls: bool, warns_of_repeats: bool },
    /// The right rows that its input, a `Join`, never matched.
    Unmatched,
    /// Every row, and a last column that numbers them from 1.
    Number,
    /// Stable.
    Sort { keys: Vec<SortKey> },
    /// The keys and then the measures of each group, in the order first seen. With no keys there is always one row.
    Aggregate { keys: Vec<usize>, measures: Vec<Measure> },
    /// Only the function's value, for each input row in input order.
    Window(Window<usize>),
    /// For each row, one row for each column after the first `kept`: the kept columns, its name, and its value.
    Unpivot { kept: usize, names: Vec<String> },
    /// From keys, a name and a value, with no keys and name twice, to the keys and a column for each name.
    /// `names` lists them all, in the order first seen.
    Pivot { keys: usize, names: Vec<Value<'static>> },
    /// One row for each part of a text column. A null stays one row.
    Split { column: usize, separator: String },
}

#[derive(Clone, Debug, Serialize)]
pub struct Measure {
    pub aggregate: Aggregate,
    pub column: usize,
}

/// Two columns of one type.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct JoinKey {
    pub left: usize,
    pub right: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Keep {
    #[default]
    #[schemars(title = "The first row")]
    First,
    #[schemars(title = "The last row")]
    Last,
    #[schemars(title = "None of them")]
    None,
}

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub condition: Expr,
    /// How many rows may meet the condition with no notice.
    pub allowed: RangeInclusive<u64>,
    /// The columns of the first such row that make the example.
    pub quote: Vec<usize>,
    /// Its message may hold [`Self::ROWS`] and [`Self::EXAMPLE`].
    pub notice: Box<Notice>,
}

impl Check {
    // Private-use characters, so that no column name in a message is mistaken for one.
    /// Stands for "3 rows".
    pub const ROWS: &str = "\u{e000}";
    /// Stands for "3".
    pub const COUNT: &str = "\u{e002}";
    pub const EXAMPLE: &str = "\u{e001}";

    /// The code of an error that lets its rows pass. It fails a run, but in a preview it is only a warning, so that
    /// the rows at fault can be seen.
    pub const STOPS_RUN_ONLY: &str = "check.failed";

    /// Raises the notice if any row meets the condition.
    pub fn rows(condition: Expr, quote: Vec<usize>, notice: Box<Notice>) -> Self {
        Self { condition, allowed: 0..=0, quote, notice }
    }
}

impl Op {
    /// The expressions that decide its rows or notices, whichever of its columns are read.
    pub fn essential_expressions(&self) -> Vec<&Expr> {
        match &self.kind {
            OpKind::Project { columns } => columns.iter().filter(|expr| expr.can_raise()).collect(),
            OpKind::Filter { condition } => vec![condition],
            OpKind::Check(check) => vec![&check.condition],
            _ => Vec::new(),
        }
    }

    /// Whether it need not run to be counted, and has no notice that only running would show.
    pub fn count_follows_from_inputs(&self) -> bool {
        self.is_transparent()
            || matches!(self.kind, OpKind::Zip | OpKind::Unmatched | OpKind::Number | OpKind::Sort { .. })
    }

    /// Whether it passes on every row of its inputs, and cannot fail or warn.
    pub fn is_transparent(&self) -> bool {
        matches!(self.kind, OpKind::Scan { .. } | OpKind::Values { .. } | OpKind::Project { .. } | OpKind::Union)
            && self.essential_expressions().is_empty()
    }

    /// Whether it works on any batch of rows without seeing the others.
    pub fn is_row_wise(&self) -> bool {
        matches!(
            self.kind,
            OpKind::Project { .. }
                | OpKind::Filter { .. }
                | OpKind::Check(_)
                | OpKind::Total { .. }
                | OpKind::Unpivot { .. }
                | OpKind::Split { .. }
        )
    }
}
