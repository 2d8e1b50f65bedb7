//! Random workflows, compared with a naive row-by-row model: every port's rows, their order, every count and
//! total, the ledger's balances, and the lines that each row is traced to.
//! Ports are shared and left unconnected at random, which exercises what the engine stores, prunes and only counts.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};
use rowloom_engine::{Answer, Figure, Placement, PortName, Question, Task};
use serde_json::{Value as Json, json};

use crate::desk::Desk;
use crate::engines::spark;

/// Every table has the columns `a` (a whole number), `b` (text) and `c` (a decimal), so any port can feed any node.
/// In the model, a fourth holds a bit for each source line behind the row.
type Row = [Option<u32>; 4];
const LINES: usize = 3;

fn behind<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Option<u32> {
    Some(rows.into_iter().filter_map(|row| row[LINES]).fold(0, |all, lines| all | lines))
}

/// The rows, and the total of `c` in tenths.
fn figure<'a>(rows: impl IntoIterator<Item = &'a Row>) -> (i64, i64) {
    rows.into_iter().fold((0, 0), |(rows, total), row| (rows + 1, total + row[2].map_or(0, |c| i64::from(c) * 10 + 5)))
}

fn reported(figure: &Figure) -> (i64, Option<i64>) {
    (figure.rows, figure.totals.get("c").map(|total| total.replace('.', "").parse().unwrap()))
}

/// A node, which of its balances, and what that should show as added.
type Added = (String, usize, (i64, i64));

const NAMES: [&str; 3] = ["a", "b", "c"];

fn texts(row: &Row) -> Vec<Option<String>> {
    vec![row[0].map(|a| a.to_string()), row[1].map(|b| format!("t{b}")), row[2].map(|c| format!("{c}.5"))]
}

#[derive(Clone, Debug)]
enum Step {
    Union,
    Unique {
        keys: Vec<usize>,
        keep: &'static str,
    },
    Join {
        keys: Vec<usize>,
        kind: &'static str,
        match_nulls: bool,
    },
    MergeWithItself,
    Sort {
        by: Vec<(usize, bool)>,
    },
    /// Groups by `b`.
    Summarize {
        of_a: &'static str,
        of_c: &'static str,
    },
    Filter {
        least: u32,
    },
    /// Replaces `a` with a window function of it, over the groups of `b`.
    Window {
        function: &'static str,
        ordered: bool,
    },
}

fn step() -> impl Strategy<Value = Step> {
    let keys = |from: Vec<usize>| prop::sample::subsequence(from.clone(), 1..=from.len()).prop_shuffle();
    let one_of = prop::sample::select::<&str>;
    prop_oneof![
        2 => Just(Step::Union),
        3 => (keys(vec![0, 1, 2]), one_of(vec!["first", "last", "none"])).prop_map(|(keys, keep)| Step::Unique { keys, keep }),
        3 => (keys(vec![0, 1, 2]), one_of(vec!["inner", "left", "right", "full"]), any::<bool>()).prop_map(|(keys, kind, match_nulls)| Step::Join { keys, kind, match_nulls }),
        1 => Just(Step::MergeWithItself),
        2 => (keys(vec![0, 1, 2]), any::<[bool; 3]>()).prop_map(|(keys, descending)| Step::Sort { by: keys.into_iter().zip(descending).collect() }),
        2 => (one_of(vec!["sum", "count", "count_distinct", "max", "last"]), one_of(vec!["min", "first"])).prop_map(|(of_a, of_c)| Step::Summarize { of_a, of_c }),
        1 => (0..3_u32).prop_map(|least| Step::Filter { least }),
        2 => (one_of(vec!["rank", "lag", "running", "moving", "to_end", "moving_max"]), any::<bool>()).prop_map(|(function, ordered)| Step::Window { function, ordered }),
    ]
}

/// Adds the step's nodes, and gives the rows that the model expects at their ports.
fn add(
    desk: &mut Desk,
    id: &str,
    step: &Step,
    [(first, left), (second, right)]: [&(String, Vec<Row>); 2],
    added: &mut Vec<Added>,
) -> Vec<(String, Vec<Row>)> {
    let names = |keys: &[usize]| Json::from_iter(keys.iter().map(|key| NAMES[*key]));
    let port = |name: &str, rows: Vec<Row>| (format!("{id}.{name}"), rows);
    added.extend((!matches!(step, Step::Join { .. })).then(|| (id.to_owned(), 0, (0, 0))));
    match step {
        Step::Union => {
            desk.node(id, "union", &[first, second], json!({}));
            vec![port("out", [&left[..], right].concat())]
        }
        Step::MergeWithItself => {
            desk.node(
                id,
                "merge_columns",
                &[first, first],
                json!({"left_columns": ["a"], "right_columns": ["b", "c"]}),
            );
            vec![port("out", left.clone())]
        }
        Step::Sort { by } => {
            desk.node(id, "sort", &[first], json!({"by": Json::from_iter(by.iter().map(|(key, descending)| json!({"column": NAMES[*key], "descending": descending})))}));
            let mut rows = left.clone();
            rows.sort_by_key(|row| {
                Vec::from_iter(by.iter().map(|(key, descending)| {
                    row[*key].map_or(i64::MAX, |value| i64::from(value) * if *descending { -1 } else { 1 })
                }))
            });
            vec![port("out", rows)]
        }
        Step::Filter { least } => {
            desk.node(id, "filter", &[first], json!({"condition": format!("a + 1 > {least}")}));
            let (kept, others) = left.iter().partition(|row| row[0] >= Some(*least));
            vec![port("true", kept), port("false", others)]
        }
        Step::Summarize { of_a, of_c } => {
            let measures =
                json!([{"name": "a", "function": of_a, "column": "a"}, {"name": "c", "function": of_c, "column": "c"}]);
            desk.node(&format!("{id}_groups"), "summarize", &[first], json!({"group_by": ["b"], "measures": measures}));
            desk.node(id, "manage_columns", &[&format!("{id}_groups")], json!({"columns": [{"name": "a"}]}));
            let firsts =
                left.iter().enumerate().filter(|(at, row)| left[..*at].iter().all(|earlier| earlier[1] != row[1]));
            let group = |b, column: usize| Vec::from_iter(left.iter().filter(|row| row[1] == b).map(|row| row[column]));
            vec![port(
                "out",
                firsts
                    .map(|(_, row)| {
                        [
                            aggregated(of_a, &group(row[1], 0)),
                            row[1],
                            aggregated(of_c, &group(row[1], 2)),
                            behind(left.iter().filter(|other| other[1] == row[1])),
                        ]
                    })
                    .collect(),
            )]
        }
        Step::Window { function, ordered } => {
            let over = format!("PARTITION BY b {}", if *ordered { "ORDER BY c" } else { "" });
            let expression = match *function {
                "rank" => format!("rank() OVER ({over})"),
                "lag" => format!("lag(a) OVER ({over})"),
                "running" => format!("sum(a) OVER ({over})"),
                "moving" => format!("sum(a) OVER ({over} ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING)"),
                "to_end" => format!("min(a) OVER ({over} ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)"),
                _ => format!("max(a) OVER ({over} ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING)"),
            };
            desk.node(id, "formula", &[first], json!({"columns": [{"name": "a", "expression": expression}]}));
            let order = |at: &usize| if *ordered { left[*at][2].unwrap_or(u32::MAX) } else { 0 };
            let value = |at: usize| {
                let mut group = Vec::from_iter((0..left.len()).filter(|other| left[*other][1] == left[at][1]));
                group.sort_by_key(order);
                let (place, values) = (
                    group.iter().position(|other| *other == at).unwrap(),
                    Vec::from_iter(group.iter().map(|other| left[*other][0])),
                );
                match *function {
                    "rank" => Some(1 + group.iter().filter(|other| order(other) < order(&at)).count() as u32),
                    "lag" => values[place.checked_sub(1)?],
                    "running" => {
                        aggregated("sum", &values[..group.iter().filter(|other| order(other) <= order(&at)).count()])
                    }
                    "moving" => aggregated("sum", &values[place.saturating_sub(2)..place]),
                    "to_end" => aggregated("min", &values[place + 1..]),
                    _ => aggregated("max", &values[place.saturating_sub(1)..values.len().min(place + 2)]),
                }
            };
            vec![port(
                "out",
                left.iter().enumerate().map(|(at, row)| [value(at), row[1], row[2], row[LINES]]).collect(),
            )]
        }
        Step::Unique { keys, keep } => {
            desk.node(id, "unique", &[first], json!({"columns": names(keys), "keep": keep}));
            let is_kept = |at: &usize| {
                let has_twin =
                    |rows: &[Row]| rows.iter().any(|row| keys.iter().all(|key| row[*key] == left[*at][*key]));
                !(*keep != "last" && has_twin(&left[..*at]) || *keep != "first" && has_twin(&left[at + 1..]))
            };
            let rows = |kept| (0..left.len()).filter(|at| is_kept(at) == kept).map(|at| left[at]).collect();
            vec![port("unique", rows(true)), port("duplicates", rows(false))]
        }
        Step::Join { keys, kind, match_nulls } => {
            let on = Json::from_iter(keys.iter().map(|key| json!({"left": NAMES[*key], "right": NAMES[*key]})));
            desk.node(id, "join", &[first, second], json!({"on": on, "kind": kind, "match_nulls": match_nulls}));
            // The three columns again: the keys and `a` as on the left, and the others as on the right.
            let from_left = |column: usize| keys.contains(&column) || column == 0;
            let renamed = |column: usize| json!({"name": format!("{}{}", NAMES[column], if from_left(column) { "" } else { "_right" }), "rename": NAMES[column]});
            desk.node(
                &format!("{id}_tidy"),
                "manage_columns",
                &[id],
                json!({"columns": [renamed(0), renamed(1), renamed(2)], "others": "drop"}),
            );

            let matches =
                |l: &Row, r: &Row| keys.iter().all(|key| l[*key] == r[*key] && (*match_nulls || l[*key].is_some()));
            let both = |l: &Row, r: &Row| {
                [0, 1, 2, LINES].map(|column| {
                    if column == LINES {
                        behind([l, r])
                    } else if from_left(column) {
                        l[column]
                    } else {
                        r[column]
                    }
                })
            };
            let left_only: Vec<Row> = left.iter().filter(|l| !right.iter().any(|r| matches(l, r))).copied().collect();
            let right_only: Vec<Row> = right.iter().filter(|r| !left.iter().any(|l| matches(l, r))).copied().collect();
            let again = left.iter().flat_map(|l| right.iter().filter(|r| matches(l, r)).skip(1).map(move |_| l));
            added.push((id.to_owned(), 0, figure(again)));
            let again = right.iter().flat_map(|r| left.iter().filter(|l| matches(l, r)).skip(1).map(move |_| r));
            added.push((id.to_owned(), 1, figure(again)));
            let mut joined = Vec::new();
            for l in left {
                joined.extend(right.iter().filter(|r| matches(l, r)).map(|r| both(l, r)));
                joined.extend((["left", "full"].contains(kind) && left_only.contains(l)).then(|| both(l, &[None; 4])));
            }
            let keys_only = |r: &Row| [0, 1, 2, LINES].map(|column| r[column].filter(|_| keys.contains(&column)));
            joined
                .extend(right_only.iter().filter(|_| ["right", "full"].contains(kind)).map(|r| both(&keys_only(r), r)));
            vec![port("left_only", left_only), port("right_only", right_only), (format!("{id}_tidy.out"), joined)]
        }
    }
}

fn aggregated(function: &str, values: &[Option<u32>]) -> Option<u32> {
    let present = values.iter().flatten().copied();
    match function {
        "sum" => present.reduce(|a, b| a + b),
        "count" => Some(present.count() as u32),
        "count_distinct" => Some(present.collect::<std::collections::HashSet<_>>().len() as u32),
        "min" => present.min(),
        "max" => present.max(),
        "first" => values[0],
        _ => values[values.len() - 1],
    }
}

fn csv(rows: &[Row]) -> String {
    let line = |row: &Row| {
        if row[..LINES] == [None; 3] {
            "\"\",,\n".into()
        } else {
            texts(row).into_iter().map(Option::unwrap_or_default).collect::<Vec<_>>().join(",") + "\n"
        }
    };
    "a,b,c\n".to_owned() + &rows.iter().map(line).collect::<String>()
}

fn perform(desk: &Desk, task: Task) -> Answer {
    desk.perform(task).unwrap_or_else(|failure| panic!("{failure:?}\n{}", desk.flow))
}

type Trial = (Vec<Vec<[Option<u32>; 3]>>, Vec<(Step, [Index; 2])>, Vec<Index>, [Index; 3], bool);

fn try_random_workflows(cases: u32, placement: Placement) {
    let cell = prop::option::weighted(0.8, 0..3_u32);
    let sources = prop::collection::vec(prop::collection::vec(prop::array::uniform3(cell), 0..9), 2);
    let steps = prop::collection::vec((step(), any::<[Index; 2]>()), 1..6);
    let trials = (sources, steps, prop::collection::vec(any::<Index>(), 0..3), any::<[Index; 3]>(), any::<bool>());
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: cases,
        ..ProptestConfig::default()
    };
    TestRunner::new(config).run(&trials, |trial| matches_the_model(trial, placement.clone())).unwrap();
}

#[test]
fn random_workflows_match_the_model() {
    try_random_workflows(160, Placement::Local);
}

#[test]
#[ignore = "needs Spark: see tests/engines/install"]
fn random_workflows_match_the_model_on_spark() {
    let cases = std::env::var("FUZZ_CASES").map_or(6, |cases| cases.parse().unwrap());
    try_random_workflows(cases, Placement::Spark(spark()));
}

fn matches_the_model(
    (sources, steps, written, previewed, run_first): Trial,
    placement: Placement,
) -> Result<(), TestCaseError> {
    let mut desk = Desk::new();
    desk.placement = placement;
    let mut ports: Vec<(String, Vec<Row>)> = Vec::new();
    let mut added = Vec::new();
    desk.flow["totals"] = json!(["c"]);
    for (number, rows) in sources.into_iter().enumerate() {
        let rows = Vec::from_iter(
            rows.into_iter().zip(2..).map(|([a, b, c], line)| [a, b, c, Some(1 << (16 * number + line))]),
        );
        desk.write(&format!("s{number}.csv"), csv(&rows));
        desk.node(&format!("s{number}"), "source", &[], json!({"path": format!("s{number}.csv")}));
        ports.push((format!("s{number}.out"), rows));
    }
    for (number, (step, feeds)) in steps.iter().enumerate() {
        let small: Vec<_> = ports.iter().filter(|(_, rows)| rows.len() < 60).cloned().collect();
        ports.extend(add(
            &mut desk,
            &format!("n{number}"),
            step,
            feeds.each_ref().map(|feed| feed.get(&small)),
            &mut added,
        ));
    }
    for (number, port) in written.iter().enumerate() {
        desk.node(&format!("o{number}"), "output", &[&port.get(&ports).0], json!({"path": format!("o{number}.csv")}));
    }

    for running in [run_first, !run_first, run_first] {
        if running {
            let Answer::Report(report) = perform(&desk, Task::Run) else { unreachable!() };
            for (name, rows) in &ports {
                let (node, port) = name.split_once('.').unwrap();
                prop_assert_eq!(
                    reported(&report.nodes[node].ports[port]),
                    (figure(rows).0, Some(figure(rows).1)),
                    "{} in {}",
                    name,
                    &desk.flow
                );
            }
            for (node, place, (rows, total)) in &added {
                let balance = &report.nodes[node].balances[*place];
                let [arrived, out, aside, added] =
                    [&balance.arrived, &balance.out, &balance.aside, &balance.added].map(reported);
                prop_assert_eq!((added.0, arrived.0), (*rows, out.0 + aside.0 - rows), "{} in {}", node, &desk.flow);
                // A side has no total of its own where its column is a key that both share, or is left behind.
                if let (Some(arrived), Some(out), Some(aside)) = (arrived.1, out.1, aside.1) {
                    prop_assert_eq!(
                        (added.1, arrived),
                        (Some(*total), out + aside - total),
                        "{} in {}",
                        node,
                        &desk.flow
                    );
                }
            }
            for (number, port) in written.iter().enumerate() {
                prop_assert_eq!(
                    desk.read(&format!("o{number}.csv")),
                    csv(&port.get(&ports).1),
                    "output {} of {}",
                    number,
                    &desk.flow
                );
            }
            continue;
        }
        for (offset, (name, rows)) in
            previewed.iter().map(|port| port.get(&ports)).chain(ports.last()).rev().enumerate()
        {
            let (node, port) = name.split_once('.').unwrap();
            let port = PortName { node: node.into(), port: Some(port.into()) };
            if let Some(row) = rows.len().checked_sub(1).map(|last| last.min(offset * 2)) {
                let question = Question::Origins { view: Default::default(), row: row as u64 + 1, page: 0..u64::MAX };
                let Answer::Origins(origins) = perform(&desk, Task::Ask(port.clone(), question)) else {
                    unreachable!()
                };
                let lines = origins
                    .sources
                    .iter()
                    .map(|origin| 1 << (origin.line + if origin.node == "s0" { 0 } else { 16 }))
                    .sum();
                prop_assert_eq!(Some(lines), rows[row][LINES], "row {} of {} in {}", row, name, &desk.flow);
            }
            let Answer::Preview(preview) = perform(
                &desk,
                Task::Preview { port, view: Default::default(), offset: offset as u64, limit: 1000, haste: None },
            ) else {
                unreachable!()
            };
            prop_assert_eq!(
                preview.rows,
                Vec::from_iter(rows.iter().skip(offset).map(texts)),
                "{} in {}",
                name,
                &desk.flow
            );
            prop_assert_eq!(preview.total_rows, Some(rows.len() as u64));
        }
    }
    Ok(())
}
