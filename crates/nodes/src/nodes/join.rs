use rowloom_plan::{
    Check, Conversion, DataType, Expr, JoinKind, Keep, Matching, Misfit, Notice, OpId, Reason, Result, names, quoted,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::{Node, missing};
use crate::{Configured, Context, Example, Ports};

/// Matches the rows of two tables by key, and keeps the orphans of both.
///
/// `joined` has the left columns, then the right, in left order and then right order. A key with the same name on both
/// sides appears once, and any other clash takes `_right`. `left_only` and `right_only` hold the rows with no match,
/// whatever the kind. The right table is held in memory, so put the smaller one there.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["on"]))]
pub struct Join {
    /// The pairs of columns that must be equal. Numbers match by value.
    #[schemars(title = "Match on")]
    on: Vec<Pair>,
    /// Which rows go to `joined`.
    #[schemars(title = "Joined rows")]
    kind: Kind,
    /// Matches text keys whatever their letter case.
    ignore_case: bool,
    /// Matches text keys whatever spaces stand around them.
    #[schemars(title = "Ignore surrounding spaces")]
    trim: bool,
    /// Lets a null key match another null key.
    #[schemars(extend("x-advanced" = true))]
    match_nulls: bool,
    /// Stops the run if a key repeats on a side where it should not.
    #[schemars(extend("x-advanced" = true))]
    expect: Expect,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["left", "right"]))]
struct Pair {
    /// A column of the left input.
    #[schemars(extend("x-column" = "left"))]
    left: String,
    /// A column of the right input.
    #[schemars(extend("x-column" = "right"))]
    right: String,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    #[default]
    #[schemars(title = "Only matches (inner)")]
    Inner,
    #[schemars(title = "Matches and left orphans (left)")]
    Left,
    #[schemars(title = "Matches and right orphans (right)")]
    Right,
    #[schemars(title = "Matches and all orphans (full)")]
    Full,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Expect {
    #[default]
    #[schemars(title = "Anything")]
    Any,
    #[schemars(title = "One to one")]
    OneToOne,
    #[schemars(title = "Many to one")]
    ManyToOne,
    #[schemars(title = "One to many")]
    OneToMany,
}

impl Node for Join {
    const NAME: &str = "join";
    const TITLE: &str = "Join";
    const CATEGORY: &str = "Combine";
    const EXAMPLES: &[Example] = &[Example {
        title: "Add each order's customer, and see what did not match",
        config: r#"{"on": [{"left": "customer", "right": "customer"}], "expect": "many_to_one"}"#,
        given: &[("left", "order,customer\n1,C2\n2,C9\n3,C2"), ("right", "customer,city\nC1,Lyon\nC2,Graz")],
        gives: &[
            ("joined", "order,customer,city\n1,C2,Graz\n3,C2,Graz"),
            ("left_only", "order,customer\n2,C9"),
            ("right_only", "customer,city\nC1,Lyon"),
        ],
    }];
}

/// The positions of a key's columns, and the type in which they are compared.
struct Key {
    sides: [usize; 2],
    dtype: DataType,
}

impl Configured for Join {
    fn ports(&self) -> Ports {
        Ports::new(&["left", "right"], &["joined", "left_only", "right_only"])
    }

    fn summary(&self) -> String {
        let pair = |pair: &Pair| {
            if pair.left == pair.right { pair.left.clone() } else { format!("{} = {}", pair.left, pair.right) }
        };
        let pairs: Vec<_> =
            self.on.iter().filter(|pair| !pair.left.is_empty() && !pair.right.is_empty()).map(pair).collect();
        if pairs.is_empty() { String::new() } else { format!("on {}", pairs.join(", ")) }
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        let keys = self.keys(context)?;
        let mut sides = [context.input(0), context.input(1)];
        let must_be_unique = match self.expect {
            Expect::Any => [false, false],
            Expect::OneToOne => [true, true],
            Expect::ManyToOne => [false, true],
            Expect::OneToMany => [true, false],
        };
        let [left, right] =
            [0, 1].map(|side| self.key_values(context, sides[side], side, &keys, self.trim, self.ignore_case));
        let values = [left?, right?];
        for side in [0, 1].into_iter().filter(|side| must_be_unique[*side]) {
            let name = ["left", "right"][side];
            let message = format!(
                "The key {} repeats on the {name}, which expect rules out. Repeats: {}.",
                Check::EXAMPLE,
                Check::ROWS
            );
            let notice = Notice::error("join.expect", message)
                .setting("expect")
                .hint(format!("Put a Unique before the {name} input, or change expect."));
            let quote = keys.iter().map(|key| key.sides[side]).collect();
            sides[side] = context.plan.check_unique(sides[side], values[side].clone(), self.match_nulls, quote, notice);
        }
        let matching = context.plan.matching(sides, values, self.match_nulls);
        let joined = self.joined(context, &matching, &keys);
        let (left_only, right_only) = (context.plan.left_orphans(&matching), context.plan.right_orphans(&matching));
        self.diagnose(context, left_only, &keys)?;
        Ok(vec![joined, left_only, right_only])
    }
}

impl Join {
    fn keys(&self, context: &Context) -> Result<Vec<Key>> {
        if self.on.is_empty() || self.on.iter().any(|pair| pair.left.is_empty() || pair.right.is_empty()) {
            return Err(missing("on", "Choose the columns to match on."));
        }
        let key = |pair: &Pair| {
            let sides =
                [context.find(context.input(0), &pair.left, "on")?, context.find(context.input(1), &pair.right, "on")?];
            let [left, right] = [0, 1].map(|side| context.fields(context.input(side))[sides[side]].dtype);
            let dtype = left.common(right).ok_or_else(|| {
                let message = format!(
                    "The key {} is {left} on the left, but {} is {right} on the right.",
                    quoted(&pair.left),
                    quoted(&pair.right)
                );
                let hint = "Give both the same type with the Type control of the nodes before this one.";
                Notice::error("join.key_types", message).setting("on").column(&pair.right).hint(hint)
            })?;
            Ok(Key { sides, dtype })
        };
        self.on.iter().map(key).collect()
    }

    /// What one side's keys are compared as.
    fn key_values(
        &self,
        context: &Context,
        op: OpId,
        side: usize,
        keys: &[Key],
        trim: bool,
        ignore_case: bool,
    ) -> Result<Vec<Expr>> {
        // A number that the common type cannot hold equals nothing on the other side, but it must not match a null.
        let misfit = if self.match_nulls { Misfit::Fail } else { Misfit::Ignore };
        let value = |key: &Key| {
            let value =
                context.plan.column(op, key.sides[side]).cast(Conversion::to(key.dtype), misfit, Reason::CommonType);
            let mut steps = [(trim, "trim"), (ignore_case, "lower")]
                .into_iter()
                .filter(|(on, _)| *on && key.dtype == DataType::Text);
            steps.try_fold(value, |value, (_, function)| rowloom_sql::call(function, vec![value]))
        };
        keys.iter().map(value).collect()
    }

    fn joined(&self, context: &mut Context, matching: &Matching, keys: &[Key]) -> OpId {
        let kind = JoinKind {
            keeps_left: matches!(self.kind, Kind::Left | Kind::Full),
            keeps_right: matches!(self.kind, Kind::Right | Kind::Full),
        };
        let (rows, right_start) = (context.plan.joined(matching, kind), context.fields(context.input(0)).len());
        let mut columns: Vec<_> = context.plan.columns(rows).into_iter().map(Some).collect();
        for Key { sides: [left, right], dtype } in keys {
            let name = &context.fields(rows)[*left].name;
            if let Some((_, twin)) =
                columns[right_start + right].take_if(|(other, _)| other == name).filter(|_| kind.keeps_right)
            {
                columns[*left] = Some((
                    name.clone(),
                    context.plan.column(rows, *left).promoted(*dtype).or_else(twin.promoted(*dtype)),
                ));
            }
        }
        let (names, values): (Vec<_>, Vec<_>) = columns.into_iter().flatten().unzip();
        context.plan.project(rows, names::make_distinct(names, "_right").into_iter().zip(values).collect())
    }

    /// Counts the orphans that a looser comparison would match.
    fn diagnose(&self, context: &mut Context, mut orphans: OpId, keys: &[Key]) -> Result<()> {
        if keys.iter().all(|key| key.dtype != DataType::Text) {
            return Ok(());
        }
        let cures = [
            (!self.trim, "trim", "trim", true, self.ignore_case),
            (!self.ignore_case, "ignore_case", "ignore_case", self.trim, true),
            (!self.trim && !self.ignore_case, "trim", "both trim and ignore_case", true, true),
        ];
        for (_, setting, cure, trim, ignore_case) in cures.into_iter().filter(|cure| cure.0) {
            let right = context.input(1);
            let right_keys = self
                .key_values(context, right, 1, keys, trim, ignore_case)?
                .into_iter()
                .map(|value| (String::new(), value));
            let right_keys = context.plan.project(right, right_keys.collect());
            let [right_keys, _] = context.plan.split_repeats(right_keys, (0..keys.len()).collect(), Keep::First);
            let values = [
                self.key_values(context, orphans, 0, keys, trim, ignore_case)?,
                (0..keys.len()).map(|index| context.plan.column(right_keys, index)).collect(),
            ];
            let retry = context.plan.matching([orphans, right_keys], values, self.match_nulls);
            let message =
                format!("{} in left_only would match with {cure} on, such as {}.", Check::ROWS, Check::EXAMPLE);
            let notice = Notice::warning("join.near_miss", message)
                .setting(setting)
                .hint(format!("Turn on {cure} if these keys mean the same."));
            let check =
                Check::rows(context.plan.marker(retry.join), keys.iter().map(|key| key.sides[0]).collect(), notice);
            context.planned.diagnostics.push(context.plan.check(retry.join, check));
            orphans = context.plan.left_orphans(&retry);
        }
        Ok(())
    }
}
