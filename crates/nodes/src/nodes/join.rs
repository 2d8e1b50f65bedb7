use rowloom_plan::{
    Action, Check, Conversion, DataType, Expr, Fix, JoinKind, Keep, Matching, Misfit, Notice, OpId, Phrase, Reason,
    Result, names, phrase, quoted,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::account::Repeats;
use crate::node::{Node, missing};
use crate::{Account, Configured, Context, Example, Ports};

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
    /// Matches text keys whatever zeros they start with.
    #[schemars(title = "Ignore leading zeros")]
    ignore_zeros: bool,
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
    /// Shows the two as one column, under the left's name. Unless set, they are one if they have the same name.
    #[schemars(title = "Show as one column", extend("x-advanced" = true))]
    as_one: Option<bool>,
}

impl Pair {
    fn is_one_column(&self) -> bool {
        self.as_one.unwrap_or(self.left == self.right)
    }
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

    fn after_rename(before: &Json, config: &mut Json) {
        let old_pairs = before["on"].as_array().into_iter().flatten();
        for (old, pair) in old_pairs.zip(config.get_mut("on").and_then(Json::as_array_mut).into_iter().flatten()) {
            let (true, Ok(was), Some(parts)) = (pair != old, Pair::deserialize(old), pair.as_object_mut()) else {
                continue;
            };
            if was.is_one_column() == (parts.get("left") == parts.get("right")) {
                parts.shift_remove("as_one");
            } else {
                parts.insert("as_one".into(), was.is_one_column().into());
            }
        }
    }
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

    fn why_rows_leave_by(&self, port: Option<&str>) -> Option<String> {
        let keys = |side: fn(&Pair) -> &str| Vec::from_iter(self.on.iter().map(side)).join(" and ");
        Some(match port? {
            "left_only" => format!("No row on the right matches their {}.", keys(|pair| &pair.left)),
            "right_only" => format!("No row on the left matches their {}.", keys(|pair| &pair.right)),
            _ => "They found a match.".into(),
        })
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
        let [left, right] = [0, 1].map(|side| self.key_values(context, sides[side], side, &keys, &[]));
        let values = [left?, right?];
        for side in [0, 1].into_iter().filter(|side| must_be_unique[*side]) {
            let name = ["left", "right"][side];
            let message = phrase!(
                "The key {} repeats on the {}, which [expect] rules out. Repeats: {}.",
                Check::EXAMPLE,
                name,
                Check::ROWS
            );
            let notice = Notice::error("join.expect", message)
                .setting("expect")
                .hint(phrase!("Put a Unique before the {} input, or change [expect].", name));
            let quote = keys.iter().map(|key| key.sides[side]).collect();
            sides[side] = context.plan.check_unique(sides[side], values[side].clone(), self.match_nulls, quote, notice);
        }
        let matching = context.plan.matching(sides, values, self.match_nulls);
        let joined = self.joined(context, &matching, &keys);
        let (left_only, right_only) = (context.plan.left_orphans(&matching), context.plan.right_orphans(&matching));
        context.planned.accounts = [0, 1].map(|side| self.account(side, &matching, &keys)).into();
        self.count_null_keys(context, [left_only, context.input(1)], &keys);
        self.count_near_misses(context, left_only, &keys)?;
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
                let message = phrase!(
                    "The key {} is {} on the left, but {} is {} on the right.",
                    quoted(&pair.left),
                    left,
                    quoted(&pair.right),
                    right
                );
                let retype = |label: &str, input: &str, column: &str, to: DataType| {
                    Fix::new(
                        label,
                        Action::Retype {
                            input: input.into(),
                            column: column.into(),
                            to: to.name(),
                            blanks_misfits: false,
                        },
                    )
                };
                let mut both = [("left", &pair.left, left), ("right", &pair.right, right)];
                both.sort_by_key(|(.., dtype)| *dtype == DataType::Text);
                let [(typed_input, typed, dtype), (text_input, text, other)] = both;
                let fixes = [
                    retype("Compare as text", typed_input, typed, DataType::Text),
                    retype(&format!("Compare as {}", dtype.name().noun()), text_input, text, dtype),
                ];
                let hint = "Give both the same type with the Type control of the nodes before this one.";
                let notice = Notice::error("join.key_types", message).setting("on").column(&pair.right).hint(hint);
                notice.fixes(fixes.into_iter().filter(|_| other == DataType::Text))
            })?;
            Ok(Key { sides, dtype })
        };
        self.on.iter().map(key).collect()
    }

    /// The settings that loosen a text key, in the order that they apply, and whether each is on.
    fn loosening(&self) -> [(&'static str, bool); 3] {
        [("trim", self.trim), ("ignore_case", self.ignore_case), ("ignore_zeros", self.ignore_zeros)]
    }

    /// The function of each such setting that is on or among `also`.
    fn steps(&self, key: &Key, also: &[&str]) -> Vec<&'static str> {
        let steps = self.loosening().into_iter().zip(["trim", "lower", "strip_zeros"]);
        steps
            .filter(|((name, is_on), _)| key.dtype == DataType::Text && (*is_on || also.contains(name)))
            .map(|(_, step)| step)
            .collect()
    }

    /// What one side's keys are compared as.
    fn key_values(&self, context: &Context, op: OpId, side: usize, keys: &[Key], also: &[&str]) -> Result<Vec<Expr>> {
        // A number that the common type cannot hold equals nothing on the other side, but it must not match a null.
        let misfit = if self.match_nulls { Misfit::Fail } else { Misfit::Ignore };
        let value = |key: &Key| {
            let value =
                context.plan.column(op, key.sides[side]).cast(Conversion::to(key.dtype), misfit, Reason::CommonType);
            self.steps(key, also)
                .into_iter()
                .try_fold(value, |value, function| rowloom_sql::call(function, vec![value]))
        };
        keys.iter().map(value).collect()
    }

    /// Whether a side's orphans go to `joined` too.
    fn keeps(&self, side: usize) -> bool {
        matches!((self.kind, side), (Kind::Full, _) | (Kind::Left, 0) | (Kind::Right, 1))
    }

    fn names(&self, side: usize) -> Vec<&str> {
        self.on.iter().map(|pair| [&*pair.left, &pair.right][side]).collect()
    }

    /// A side's rows are repeated by the keys that repeat on the other.
    fn account(&self, side: usize, matching: &Matching, keys: &[Key]) -> Account {
        let (other, input) = (1 - side, ["right", "left"][side].to_owned());
        let compared = |(name, key): (&str, &Key)| {
            let wrap = |inner, function| format!("{function}({inner})");
            self.steps(key, &[]).into_iter().fold(rowloom_sql::spelled(name), wrap)
        };
        let compared = Vec::from_iter(self.names(other).into_iter().zip(keys).map(compared)).join(", ");
        let condition = format!("count(*) OVER (PARTITION BY {compared}) > 1");
        let mut fixes = vec![Fix::new(
            ["Show the repeats", "Show the left repeats"][side],
            Action::Show { input: input.clone(), condition },
        )];
        // Unique compares keys exactly, so where the join does not, a Filter numbers them as the join sees them.
        let (node_type, config) = match keys.iter().all(|key| self.steps(key, &[]).is_empty()) {
            true => ("unique", json!({"columns": Vec::from_iter(self.names(other).into_iter().map(crate::escaped))})),
            false => ("filter", json!({"condition": format!("row_number() OVER (PARTITION BY {compared}) = 1")})),
        };
        fixes.extend((side == 0).then(|| {
            Fix::new("Keep the first of each", Action::Insert { input, node_type: node_type.into(), config })
        }));
        Account {
            aside: Vec::from_iter((!self.keeps(side)).then_some(1 + side)),
            strangers: self.keeps(other).then_some(1 + other),
            repeats: Some(Repeats { join: matching.join, fixes }),
            ..Account::of_side(side)
        }
    }

    fn joined(&self, context: &mut Context, matching: &Matching, keys: &[Key]) -> OpId {
        let kind = JoinKind { keeps_left: self.keeps(0), keeps_right: self.keeps(1) };
        let (rows, right_start) = (context.plan.joined(matching, kind), context.fields(context.input(0)).len());
        let mut columns: Vec<_> = context.plan.columns(rows).into_iter().map(Some).collect();
        for (Key { sides: [left, right], dtype }, pair) in keys.iter().zip(&self.on) {
            let name = &context.fields(rows)[*left].name;
            if let Some((_, twin)) =
                columns[right_start + right].take_if(|_| pair.is_one_column()).filter(|_| kind.keeps_right)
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

    fn count_null_keys(&self, context: &mut Context, sides: [OpId; 2], keys: &[Key]) {
        for (side, input) in ["left", "right"].into_iter().enumerate().filter(|_| !self.match_nulls) {
            let condition =
                Vec::from_iter(self.names(side).into_iter().map(|name| rowloom_sql::spelled(name) + " IS NULL"))
                    .join(" OR ");
            let notice = Notice::info(
                "join.null_keys",
                format!("On the {input}, the key is null in {}. A null matches nothing.", Check::ROWS),
            )
            .setting("on")
            .fixes([
                Fix::new("Show them", Action::Show { input: input.into(), condition }),
                Fix::new("Match nulls", Action::TurnOn { settings: vec!["match_nulls".into()] }),
            ]);
            let is_null =
                Expr::any(keys.iter().map(|key| context.plan.column(sides[side], key.sides[side]).null_test()));
            context.planned.diagnostics.push(context.plan.check(sides[side], Check::rows(is_null, Vec::new(), notice)));
        }
    }

    /// Looks for each row of one side among the keys of the other, with `also` turned on.
    fn look_up(
        &self,
        context: &mut Context,
        sides: [OpId; 2],
        side: usize,
        keys: &[Key],
        also: &[&str],
    ) -> Result<Matching> {
        let (rows, other) = (sides[side], sides[1 - side]);
        let known =
            self.key_values(context, other, 1 - side, keys, also)?.into_iter().map(|value| (String::new(), value));
        let known = context.plan.project(other, known.collect());
        let [known, _] = context.plan.split_repeats(known, (0..keys.len()).collect(), Keep::First);
        let values = [
            self.key_values(context, rows, side, keys, also)?,
            (0..keys.len()).map(|index| context.plan.column(known, index)).collect(),
        ];
        Ok(context.plan.matching([rows, known], values, self.match_nulls))
    }

    /// Counts the orphans that a looser comparison would match.
    fn count_near_misses(&self, context: &mut Context, mut orphans: OpId, keys: &[Key]) -> Result<()> {
        if keys.iter().all(|key| key.dtype != DataType::Text) {
            return Ok(());
        }
        let off = Vec::from_iter(self.loosening().into_iter().filter(|(_, is_on)| !is_on).map(|(name, _)| name));
        let mut right = context.input(1);
        // Few rows match only loosely. Finding those first spares each cure a pass over both inputs.
        if off.len() > 1 {
            let loosest = self.look_up(context, [orphans, right], 1, keys, &off)?;
            right = context.plan.filter(loosest.join, context.plan.marker(loosest.join));
            let loosest = self.look_up(context, [orphans, right], 0, keys, &off)?;
            orphans = context.plan.filter(loosest.join, context.plan.marker(loosest.join));
        }
        let cures: [(&[&str], _); 7] = [
            (&["trim"], "Ignore the spaces"),
            (&["ignore_case"], "Ignore the case"),
            (&["ignore_zeros"], "Ignore the zeros"),
            (&["trim", "ignore_case"], "Ignore spaces and case"),
            (&["trim", "ignore_zeros"], "Ignore spaces and zeros"),
            (&["ignore_case", "ignore_zeros"], "Ignore case and zeros"),
            (&["trim", "ignore_case", "ignore_zeros"], "Ignore spaces, case and zeros"),
        ];
        for (also, label) in cures.into_iter().filter(|(also, _)| also.iter().all(|name| off.contains(name))) {
            let cure = match Vec::from_iter(also.iter().copied().map(Phrase::setting))[..] {
                [ref one, ref other] => phrase!("both {} and {}", one.clone(), other.clone()),
                ref settings => {
                    phrase!("{}{}", if settings.len() > 2 { "all of " } else { "" }, Phrase::list(settings.to_vec()))
                }
            };
            let retry = self.look_up(context, [orphans, right], 0, keys, also)?;
            let message = phrase!(
                "{} in [.left_only] would match with {} on, such as {}.",
                Check::ROWS,
                cure.clone(),
                Check::EXAMPLE
            );
            let notice = Notice::warning("join.near_miss", message)
                .setting(also[0])
                .fixes([Fix::new(label, Action::TurnOn { settings: also.iter().map(ToString::to_string).collect() })])
                .hint(phrase!("Turn on {} if these keys mean the same.", cure));
            let check =
                Check::rows(context.plan.marker(retry.join), keys.iter().map(|key| key.sides[0]).collect(), notice);
            context.planned.diagnostics.push(context.plan.check(retry.join, check));
            orphans = context.plan.left_orphans(&retry);
        }
        Ok(())
    }
}
