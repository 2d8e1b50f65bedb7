//! Any rename, anywhere in a random workflow, leaves every output's values as they were, or says that it would not.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use rowloom_engine::{Answer, Status, Task};
use rowloom_plan::TypeName;
use rowloom_sql::spelled;
use serde_json::{Value as Json, json};

use super::{follow, node};
use crate::desk::Desk;

const UNUSED_NAMES: [&str; 5] = ["fresh", "Two words", "select", "a]b", "é${x}"];
/// These turn the names of columns into values.
const NAMES_AS_VALUES: [&str; 3] = ["unpivot", "check", "compare"];

struct Dice(std::vec::IntoIter<usize>);

impl Dice {
    fn pick<T: Clone>(&mut self, from: &[T]) -> T {
        from[self.0.next().unwrap() % from.len()].clone()
    }
}

#[derive(Clone)]
struct Port {
    end: String,
    columns: Vec<String>,
    numbers: Vec<String>,
}

/// Every output port, unless the workflow has an error.
fn ports(desk: &Desk) -> Option<Vec<Port>> {
    let Ok(Answer::Checked(checked)) = desk.perform(Task::Check) else { panic!("{}", desk.flow) };
    let ports = checked.nodes.iter().flat_map(|(id, node)| node.outputs.iter().map(move |port| (id, port)));
    let port = |(id, port): (&String, &rowloom_engine::PortColumns)| {
        let columns = port.columns.as_ref()?.iter();
        let numbers = columns.clone().filter(|column| column.type_name == TypeName::Integer);
        Some(Port {
            end: format!("{id}.{}", port.name),
            columns: columns.map(|column| column.name.clone()).collect(),
            numbers: numbers.map(|column| column.name.clone()).collect(),
        })
    };
    ports.map(port).collect()
}

/// A node's type, how many inputs it takes, and its settings.
fn step(dice: &mut Dice, id: &str, [left, right]: [&Port; 2]) -> (&'static str, usize, Json) {
    let (a, b, c) = (dice.pick(&left.numbers), dice.pick(&left.numbers), dice.pick(&left.columns));
    let other = if right.numbers.contains(&a) { dice.pick(&[&a, &right.numbers[0]]) } else { &right.numbers[0] };
    let ([x, y, z], made) = ([&a, &b, other].map(|name| spelled(name)), format!("made_{id}"));
    let query = |query: String| ("sql", 2, json!({"inputs": ["l", "r"], "query": query}));
    let kind = dice.pick(&["inner", "left", "right", "full"]);
    let steps = [
        ("join", 2, json!({"on": [{"left": a, "right": other}], "kind": kind})),
        ("join", 2, json!({"on": [{"left": a, "right": other}], "kind": kind})),
        ("union", 2, json!({"source_column": made})),
        ("union", 2, json!({"match": dice.pick(&["name", "position"]), "ignore_case": true})),
        ("cross_join", 2, json!({})),
        ("merge_columns", 2, json!({"auto_rename": true, "left_columns": [a, c]})),
        ("compare", 2, json!({"key": [a]})),
        ("filter", 1, json!({"condition": format!("{x} >= {y} OR {x} IS NULL")})),
        ("sort", 1, json!({"by": [{"column": c, "descending": true}], "types": {&b: "decimal"}})),
        ("unique", 1, json!({"columns": dice.pick(&[vec![&a], vec![]])})),
        ("row_number", 1, json!({"name": made, "group_by": [c], "by": [{"column": a}]})),
        (
            "summarize",
            1,
            json!({"group_by": [c], "measures": [{"function": "sum", "column": a}, {"function": "max", "column": b, "name": made}]}),
        ),
        (
            "formula",
            1,
            json!({"columns": [{"name": made, "expression": format!("{x} * 10")}, {"name": b, "expression": format!("{made} + {y}")}]}),
        ),
        ("clean", 1, json!({"columns": [c]})),
        ("split", 1, json!({"column": c, "separator": "0", "into": [made, format!("rest_{id}")]})),
        ("sample", 1, json!({"rows": 1, "group_by": [c]})),
        ("manage_columns", 1, json!({"columns": [{"name": a, "rename": made}]})),
        ("pivot", 1, json!({"group_by": [c], "name_column": a, "value_column": b})),
        ("unpivot", 1, json!({"columns": [a, b], "value_column": made})),
        ("check", 1, json!({"rules": [{"test": "condition", "condition": format!("{x} > 1")}]})),
        query(format!("SELECT * FROM l LEFT JOIN r ON l.{x} = r.{z} WHERE l.{y} > 0 ORDER BY r.{z}")),
        query(format!("SELECT * FROM l FULL JOIN r USING ({x})")),
        query(format!("SELECT {x}, sum({y}) FROM l GROUP BY {x} HAVING sum({y}) > 0 ORDER BY {x} DESC")),
        query(format!("WITH t AS (SELECT {x} FROM l UNION ALL SELECT {z} FROM r) SELECT {x} + 1 AS {made} FROM t")),
    ];
    dice.pick(&steps)
}

/// What each Output writes below its header.
fn written(desk: &Desk, outputs: usize) -> Option<Vec<String>> {
    let is_ok = matches!(desk.perform(Task::Run), Ok(Answer::Report(report)) if report.status == Status::Ok);
    let rows = |number| desk.read(&format!("out/{number}.csv")).split_once('\n').unwrap().1.to_owned();
    is_ok.then(|| (0..outputs).map(rows).collect())
}

/// Leads the edges that `is_cut` through a Manage Columns, which keeps their feeder's label as the canvas does.
fn insert_rename(flow: &mut Json, is_cut: impl Fn(&Json) -> bool, from: &str, to: &str) {
    let id = format!("rename{}", flow["nodes"].as_array().unwrap().len());
    let edges = flow["edges"].as_array_mut().unwrap();
    let cut = edges.iter_mut().filter(|edge| is_cut(edge));
    let feed =
        Vec::from_iter(cut.map(|edge| std::mem::replace(&mut edge["from"], json!(format!("{id}.out"))))).remove(0);
    edges.push(json!({"from": feed, "to": format!("{id}.in")}));
    let feeder = node(flow, feed.as_str().unwrap().split('.').next().unwrap());
    let label = feeder.get("label").unwrap_or(&feeder["id"]).clone();
    let config = json!({"columns": [{"name": from, "rename": to.replace("${", "$${"), "in_place": true}]});
    flow["nodes"]
        .as_array_mut()
        .unwrap()
        .push(json!({"id": id, "type": "manage_columns", "label": label, "config": config}));
}

/// Gives whether the rename went through with no question.
fn keeps_values(mut dice: Dice) -> bool {
    let mut desk = Desk::new();
    desk.write("a.csv", "k,n,name\n1,20,300\n2,21,300\n4,,302\n");
    desk.write("b.csv", "k,name,M\n2,4000,1\n1,4001,2\n3,4002,2\n");
    desk.node("a", "source", &[], json!({"path": "a.csv"}));
    desk.node("b", "source", &[], json!({"path": "b.csv"}));
    desk.node("c", "table", &[], json!({"columns": ["made_c", "k"], "rows": [["7", "1"], ["8", "2"], ["9", "5"]]}));
    let mut known = ports(&desk).unwrap();
    for id in ["n1", "n2", "n3", "n4", "n5"] {
        let usable = Vec::from_iter(known.iter().filter(|port| !port.numbers.is_empty()));
        // Later ports are favoured, so that chains grow long.
        let feeds = [dice.pick(&usable[usable.len().saturating_sub(4)..]), dice.pick(&usable)];
        let (earlier, (kind, inputs, config)) = (desk.flow.clone(), step(&mut dice, id, feeds));
        desk.node(id, kind, &feeds.map(|port| port.end.as_str())[..inputs], config);
        match ports(&desk).filter(|_| !["merge_columns", "compare"].contains(&kind) || written(&desk, 0).is_some()) {
            Some(now) => known = now,
            None => desk.flow = earlier,
        }
    }
    for (number, port) in known.iter().enumerate() {
        desk.node(&format!("out{number}"), "output", &[&port.end], json!({"path": format!("out/{number}.csv")}));
    }
    let expected = written(&desk, known.len()).unwrap_or_else(|| panic!("{}", desk.flow));

    let port = dice.pick(&known[..known.len().div_ceil(2)]);
    let (from, id) = (dice.pick(&port.columns), port.end.split('.').next().unwrap());
    let (unused, used) = (dice.pick(&UNUSED_NAMES), dice.pick(&known));
    let used = dice.pick(&used.columns);
    let to = dice.pick(&[unused, unused, &used]).to_owned();
    let mut after = desk.flow.clone();
    if from == format!("made_{id}") && node(&mut after, id)["type"] != "sql" {
        let config = &mut node(&mut after, id)["config"];
        let text = config.to_string().replace(&json!(from).to_string(), &json!(to.replace("${", "$${")).to_string());
        *config = serde_json::from_str(&text).unwrap();
    } else {
        insert_rename(&mut after, |edge| edge["from"] == port.end, &from, &to);
    }
    let mut followed = follow(&desk, &after);
    while !followed.namesakes.is_empty() && !followed.effects.iter().any(|effect| effect.is_error()) {
        for namesake in &followed.namesakes {
            let input = format!("{}.{}", namesake.node, namesake.port);
            insert_rename(&mut after, |edge| edge["to"] == input, &namesake.from, &namesake.to);
        }
        followed = follow(&desk, &after);
    }
    let before = std::mem::replace(&mut desk.flow, serde_json::to_value(&followed.workflow).unwrap());
    let story = format!("{from} to {to} at {}\n{before}\n{}\n{:?}", port.end, desk.flow, followed.effects);
    let spells_names = |id: &Option<String>| {
        NAMES_AS_VALUES.iter().any(|kind| node(&mut after.clone(), id.as_deref().unwrap())["type"] == *kind)
    };
    if to == unused {
        assert!(followed.effects.iter().all(|effect| spells_names(&effect.node)), "{story}");
    }
    if followed.effects.is_empty() {
        assert_eq!(written(&desk, known.len()), Some(expected), "{story}");
    }
    followed.effects.is_empty()
}

#[test]
fn any_rename_leaves_every_value_as_it_was() {
    let cases = std::env::var("FUZZ_CASES").map_or(100, |cases| cases.parse().unwrap());
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    };
    let compared = Cell::new(0);
    let trial = |rolls: Vec<usize>| {
        compared.set(compared.get() + u32::from(keeps_values(Dice(rolls.into_iter()))));
        Ok(())
    };
    TestRunner::new(config).run(&prop::collection::vec(0..10_000_usize, 80), trial).unwrap();
    assert!(compared.get() * 3 > cases * 2, "only {} of {cases} renames needed no question", compared.get());
}
