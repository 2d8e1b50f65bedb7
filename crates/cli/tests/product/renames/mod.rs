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
        ["It makes its own column \"profit\", which would overwrite the other of that name."]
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
fn a_formula_that_takes_another_column_s_name_is_asked_about() {
    let mut desk = shop();
    desk.node("f", "formula", &["m"], json!({"columns": [{"name": "net", "expression": "amount * 2"}]}));
    let effects = set(&mut desk, "f", "columns", json!([{"name": "amount", "expression": "amount * 2"}]));
    assert_eq!(effects, ["It makes its own column \"amount\", which would overwrite the other of that name."]);
}

#[test]
fn what_an_error_hides_is_asked_about() {
    let net = json!({"columns": [{"name": "net", "expression": "amount - 1"}, {"name": "x", "expression": ""}]});
    for (kind, config, words) in [("union", json!({}), "It has an error"), ("formula", net, "would overwrite")] {
        let mut desk = shop();
        desk.node("away", "source", &[], json!({"path": "away.csv"}));
        desk.node("broken", kind, &["m", "away"], config);
        desk.node("once", "unique", &["broken"], json!({"columns": ["amount"]}));
        let effects = rename(&mut desk, "amount", "net");
        assert!(effects.len() == 1 && effects[0].contains(words), "{effects:?}");
    }
}

#[test]
fn a_bypassed_node_works_as_it_did_once_it_is_back_on() {
    let mut desk = shop();
    let query = "SELECT o.name FROM o JOIN c USING (id)";
    desk.node("q", "sql", &["m", "customers"], json!({"inputs": ["o", "c"], "query": query, "bypass": true}));
    let columns = |name| json!([{"name": name, "expression": "amount - 1"}]);
    desk.node("f", "formula", &["m"], json!({"columns": columns("net"), "bypass": true}));
    desk.node("big", "filter", &["f"], json!({"condition": "net > 5"}));
    assert_eq!(rename(&mut desk, "name", "tool"), [""; 0]);
    assert_eq!(node(&mut desk.flow, "q")["config"]["query"], "SELECT o.tool FROM o JOIN c USING (id)");
    assert_eq!(set(&mut desk, "f", "columns", columns("less")), [""; 0]);
    assert_eq!(node(&mut desk.flow, "big")["config"]["condition"], "less > 5");
    let effects = rename(&mut desk, "amount", "less");
    assert!(effects[0].starts_with("With bypass off: It makes its own column"), "{effects:?}");
}

#[test]
fn each_of_two_namesakes_keeps_its_own_forced_type() {
    let mut desk = Desk::new();
    desk.write("a.csv", "id,d\n1,03/04/2026\n");
    desk.node("m", "manage_columns", &["a"], json!({}));
    let date = |format| json!({"type": "date", "format": format});
    let types = json!({"d": date("%d/%m/%Y"), "d_right": date("%m/%d/%Y")});
    desk.node("j", "join", &["m", "a"], json!({"on": [{"left": "id", "right": "id"}], "types": types}));
    desk.node("out", "output", &["j"], json!({"path": "out.csv"}));
    assert_eq!(rename(&mut desk, "d", "ordered"), [""; 0]);
    assert_eq!(shown(&desk, "j"), "id,ordered,d\n1,2026-04-03,2026-03-04\n");
}

#[test]
fn a_rename_is_asked_about_if_earlier_rows_or_a_parameter_keep_the_old_name() {
    let mut desk = shop();
    desk.node("out", "output", &["m"], json!({"path": "out.csv", "mode": "append"}));
    assert_eq!(rename(&mut desk, "amount", "net"), [""; 0]);
    desk.ok(&["run", "flow.json"]);
    let effects = rename(&mut desk, "amount", "total");
    assert_eq!(effects, ["It adds to \"out.csv\", where the earlier rows would stay under \"net\"."]);

    desk.flow["parameters"] = json!({"k": "id"});
    desk.node("out", "output", &["orders"], json!({"path": "new.csv"}));
    desk.node("keyed", "output", &["m"], json!({"path": "keyed.csv", "mode": "upsert", "key": ["${k}"]}));
    assert_eq!(
        rename(&mut desk, "id", "n"),
        ["It names column \"id\" through a parameter, whose value is not changed."]
    );
}

#[test]
fn a_remap_reaches_nodes_that_miss_other_columns_too_or_do_not_complain() {
    let mut desk = shop();
    desk.node("q", "sql", &["m"], json!({"query": "SELECT \"price\" FROM input"}));
    desk.node("both", "filter", &["m"], json!({"condition": "qty * price > 1"}));
    desk.node("off", "filter", &["m"], json!({"condition": "price > 5", "bypass": true}));
    desk.node("own", "formula", &["m"], json!({"columns": [{"name": "price", "expression": "id * 2"}]}));
    let body = json!({"workflow": desk.flow, "from": "price", "to": "amount"});
    let mut flow = Served::start(&desk).post("/api/follow-column", &body).json();
    assert_eq!(node(&mut flow, "q")["config"]["query"], "SELECT amount FROM input");
    assert_eq!(node(&mut flow, "both")["config"]["condition"], "qty * amount > 1");
    assert_eq!(node(&mut flow, "off")["config"]["condition"], "amount > 5");
    assert_eq!(node(&mut flow, "own"), node(&mut desk.flow, "own"));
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
    after["parameters"] = json!({"it's": "5", "nn": "x"});
    assert_eq!(follow(&desk, &after).effects[0].code, "parameter.name");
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
