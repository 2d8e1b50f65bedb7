//! Renames follow a column's identity.

mod random;

use rowloom_engine::{Answer, Task};
use rowloom_workflow::{Edit, Followed, Workflow};
use serde_json::{Value as Json, json};

use crate::desk::Desk;
use crate::server::Served;

/// Follows the edit that leads from the desk's workflow to `after`.
fn follow(desk: &Desk, after: &Json) -> Followed {
    let edit = Edit::Rename(Workflow::from_json(after.clone()).unwrap());
    match desk.perform(Task::Follow(Box::new(edit))) {
        Ok(Answer::Followed(followed)) => *followed,
        other => panic!("{other:?}"),
    }
}

fn node<'a>(flow: &'a mut Json, id: &str) -> &'a mut Json {
    flow["nodes"].as_array_mut().unwrap().iter_mut().find(|node| node["id"] == id).unwrap()
}

/// Changes a setting, takes the result as the desk's workflow, and gives the messages of its effects.
fn set(desk: &mut Desk, id: &str, setting: &str, value: Json) -> Vec<String> {
    let mut after = desk.flow.clone();
    node(&mut after, id)["config"][setting] = value;
    let followed = follow(desk, &after);
    desk.flow = serde_json::to_value(followed.workflow).unwrap();
    followed.effects.into_iter().map(|effect| effect.message).collect()
}

/// Renames a column in the node `m`.
fn rename(desk: &mut Desk, from: &str, to: &str) -> Vec<String> {
    set(desk, "m", "columns", json!([{"name": from, "rename": to, "in_place": true}]))
}

fn shop() -> Desk {
    let mut desk = Desk::new();
    desk.write("orders.csv", "id,name,amount\n1,Hammer,5\n3,Saw,7\n");
    desk.write("customers.csv", "id,name\n1,Harbor\n2,Alpine\n");
    desk.node("m", "manage_columns", &["orders"], json!({}));
    desk
}

fn shown(desk: &Desk, port: &str) -> String {
    desk.ok(&["show", "flow.json", port, "--format", "csv"])
}

#[test]
fn a_join_keeps_namesakes_apart_and_its_keys_together() {
    let mut desk = shop();
    desk.node("j", "join", &["m", "customers"], json!({"on": [{"left": "id", "right": "id"}], "kind": "full"}));
    desk.node("s", "summarize", &["j"], json!({"group_by": ["id", "name", "name_right"]}));
    assert_eq!(rename(&mut desk, "name", "product"), [""; 0]);
    assert_eq!(shown(&desk, "s"), "id,product,name\n1,Hammer,Harbor\n3,Saw,\n2,,Alpine\n");
    assert_eq!(rename(&mut desk, "id", "customer"), [""; 0]);
    assert_eq!(shown(&desk, "s"), "customer,name,name_right\n1,Hammer,Harbor\n3,Saw,\n2,,Alpine\n");
    assert_eq!(rename(&mut desk, "id", "id"), [""; 0]);
    assert_eq!(node(&mut desk.flow, "j")["config"]["on"], json!([{"left": "id", "right": "id"}]));
}

#[test]
fn a_query_changes_only_where_it_means_that_column() {
    for (query, from, to, expected) in [
        (
            "SELECT o.name, c.name AS who FROM o JOIN c ON o.id = c.id ORDER BY o.name",
            "name",
            "my name",
            "SELECT o.[my name], c.name AS who FROM o JOIN c ON o.id = c.id ORDER BY o.[my name]",
        ),
        (
            "WITH t AS (SELECT id, sum(amount) AS amount FROM o GROUP BY id HAVING sum(Amount) > 1) SELECT amount FROM t",
            "amount",
            "net",
            "WITH t AS (SELECT id, sum(net) AS amount FROM o GROUP BY id HAVING sum(net) > 1) SELECT amount FROM t",
        ),
        (
            "SELECT * EXCEPT (amount) FROM (SELECT id, amount AS amount FROM o) t WHERE amount > 5",
            "amount",
            "net",
            "SELECT * EXCEPT (net) FROM (SELECT id, net AS net FROM o) t WHERE net > 5",
        ),
        (
            "SELECT amount, note FROM o, (SELECT id AS n, name AS note FROM c) x WHERE id = n",
            "amount",
            "net",
            "SELECT net, note FROM o, (SELECT id AS n, name AS note FROM c) x WHERE id = n",
        ),
    ] {
        let mut desk = shop();
        desk.node("q", "sql", &["m", "customers"], json!({"inputs": ["o", "c"], "query": query}));
        desk.node("out", "output", &["q"], json!({"path": "out.csv"}));
        assert_eq!(rename(&mut desk, from, to), [""; 0], "{query}");
        assert_eq!(node(&mut desk.flow, "q")["config"]["query"], expected);
    }
}

#[test]
fn a_formula_follows_its_own_columns_and_captures_no_other() {
    let mut desk = shop();
    let columns = |name| json!([{"name": name, "expression": "amount * 2"}, {"name": "more", "expression": "net + 1"}]);
    desk.node("f", "formula", &["m"], json!({"columns": columns("net"), "types": {"net": "float"}}));
    desk.flow["totals"] = json!(["net", "amount"]);
    assert_eq!(set(&mut desk, "f", "columns", columns("profit")), [""; 0]);
    assert_eq!(shown(&desk, "f"), "id,name,amount,profit,more\n1,Hammer,5,10,11\n3,Saw,7,14,15\n");
    assert_eq!(node(&mut desk.flow, "f")["types"], json!({"profit": "float"}));
    assert_eq!(desk.flow["totals"], json!(["profit", "amount"]));
    assert_eq!(
        rename(&mut desk, "amount", "profit"),
        ["It makes its own column \"profit\", which would overwrite the renamed one."]
    );
}

#[test]
fn a_rename_passes_a_node_that_is_not_finished() {
    let mut desk = shop();
    desk.node("half", "sort", &["m"], json!({}));
    desk.node("big", "filter", &["half"], json!({"condition": "amount > 5"}));
    assert_eq!(rename(&mut desk, "amount", "net"), [""; 0]);
    assert_eq!(node(&mut desk.flow, "big")["config"]["condition"], "net > 5");
}

#[test]
fn a_parameter_is_renamed_wherever_it_is_one() {
    let mut desk = shop();
    desk.flow["parameters"] = json!({"n": "5", "nn": "x"});
    desk.node("big", "filter", &["m"], json!({"condition": "amount > ${n} AND name <> '${n}'"}));
    desk.node("out", "output", &["big"], json!({"path": "${n}_${nn}_$${n}.csv"}));
    let mut after = desk.flow.clone();
    after["parameters"] = json!({"least": "5", "nn": "x"});
    after = serde_json::to_value(follow(&desk, &after).workflow).unwrap();
    assert_eq!(node(&mut after, "big")["config"]["condition"], "amount > ${least} AND name <> '${n}'");
    assert_eq!(node(&mut after, "out")["config"]["path"], "${least}_${nn}_$${n}.csv");
}

#[test]
fn a_remap_reaches_made_up_names_and_control_totals() {
    let mut desk = shop();
    desk.node("s", "summarize", &["m"], json!({"measures": [{"function": "sum", "column": "price"}]}));
    desk.node("big", "filter", &["s"], json!({"condition": "sum_price > 5"}));
    desk.flow["totals"] = json!(["price"]);
    let body = json!({"workflow": desk.flow, "from": "price", "to": "amount"});
    desk.flow = Served::start(&desk).post("/api/follow-column", &body).json();
    assert_eq!((shown(&desk, "big").as_str(), &desk.flow["totals"]), ("sum_amount\n12\n", &json!(["amount"])));
}

#[test]
fn a_remap_follows_the_column_and_leaves_text_and_namesakes_alone() {
    let mut desk = Desk::new();
    desk.write("a.csv", "id,net total\n1,5\n");
    desk.write("b.csv", "id,amount\n1,5\n");
    let label = json!({"name": "label", "expression": "concat('amount', amount) -- amount"});
    desk.node("f", "formula", &["a"], json!({"columns": [label], "types": {"amount": "decimal"}}));
    desk.node("j", "join", &["f", "b"], json!({"on": [{"left": "amount", "right": "amount"}]}));
    desk.node("q", "sql", &["f"], json!({"inputs": ["t"], "query": "SELECT t.amount + 1 AS more FROM t"}));
    let body = json!({"workflow": desk.flow, "from": "amount", "to": "net total"});
    desk.flow = Served::start(&desk).post("/api/follow-column", &body).json();
    let node = |id: &str| desk.flow["nodes"].as_array().unwrap().iter().find(|node| node["id"] == id).unwrap();
    assert_eq!(node("f")["config"]["columns"][0]["expression"], "concat('amount', [net total]) -- amount");
    assert_eq!(node("f")["types"], json!({"net total": "decimal"}));
    assert_eq!(node("j")["config"]["on"], json!([{"left": "net total", "right": "amount", "as_one": true}]));
    assert_eq!(desk.ok(&["show", "flow.json", "q", "--format", "csv"]), "more\n6\n");
}
