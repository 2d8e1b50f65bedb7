//! The ledger, the report and tracing, from the command line.

use serde_json::{Value as Json, json};

use crate::desk::Desk;

fn orders() -> Desk {
    let mut desk = Desk::new();
    desk.write("months/jan.csv", "Orders\n\nid,who,amount,note\n1,a,10,\"two\nlines\"\n\n2,x,5,\n3,a,1,\n");
    desk.write(
        "months/feb.jsonl",
        "{\"id\": 1, \"who\": \"a\", \"amount\": 10.25}\n\n{\"id\": 4, \"who\": \"b\", \"amount\": 0.5}\n",
    );
    desk.write("people.csv", "who,team,id\nb,red,2\na,blue,9\nz,blue,8\n");
    desk.node("months", "source", &[], json!({"path": "months/*"}));
    desk.node("once", "unique", &["months"], json!({"columns": ["id"]}));
    desk.node("both", "join", &["once", "people"], json!({"on": [{"left": "who", "right": "who"}]}));
    let renames = json!([{"name": "id", "rename": "order"}, {"name": "amount", "rename": "net"}]);
    desk.node("tidy", "manage_columns", &["both"], json!({"columns": renames}));
    desk
}

fn lines(desk: &Desk, port: &str, row: &str) -> String {
    let traced = desk.json(&["trace", "flow.json", port, "--row", row]);
    let place = |origin: &Json| format!("{}:{}", origin["file"].as_str().unwrap_or("-"), origin["line"]);
    Vec::from_iter(traced["sources"].as_array().unwrap().iter().map(place)).join(" ")
}

fn exits(desk: &Desk, port: &str, condition: &str) -> String {
    let traced = desk.json(&["trace", "flow.json", port, "--missing", condition]);
    let listed = |list: &str, mark: &str| {
        let exit = |left: &Json| format!("{}.{} {}{mark}, ", left["node"], left["port"], left["rows"]).replace('"', "");
        String::from_iter(traced[list].as_array().unwrap().iter().map(exit))
    };
    format!("{}{}{} arrived", listed("left_at", ""), listed("unsearched", "?"), traced["arrived"])
}

#[test]
fn a_total_follows_its_column_both_ways_through_renames_and_sums() {
    let mut desk = orders();
    let measures = json!([{"name": "all", "function": "sum", "column": "net"}]);
    desk.node("teams", "summarize", &["tidy"], json!({"group_by": ["team"], "measures": measures}));
    desk.node("third", "formula", &["tidy"], json!({"columns": [{"name": "net", "expression": "net / 10"}]}));
    desk.flow["totals"] = json!(["net"]);
    let nodes = desk.json(&["run", "flow.json"])["nodes"].take();
    let totals = ["months", "people", "tidy", "teams", "third"]
        .map(|node| nodes[node]["ports"]["out"]["totals"]["net"].as_str());
    assert_eq!(totals, [Some("26.75"), None, Some("11.75"), Some("11.75"), Some("1.175")]);
    assert_eq!(nodes["teams"]["balances"][0]["added"], json!({"rows": -1, "totals": {"net": "0.00"}}));
    assert_eq!(nodes["both"]["balances"][0]["aside"], json!({"rows": 1, "totals": {"net": "5.00"}}));
}

#[test]
fn rows_are_traced_to_their_lines_through_every_kind_of_operator() {
    let mut desk = orders();
    assert_eq!(lines(&desk, "once.duplicates", "1"), "jan.csv:4");
    assert_eq!(lines(&desk, "both.left_only", "1"), "jan.csv:7");
    assert_eq!(lines(&desk, "tidy", "2"), "feb.jsonl:3 people.csv:2");
    let pivot = json!({"group_by": ["team"], "name_column": "who", "value_column": "net", "function": "sum"});
    desk.node("wide", "pivot", &["tidy"], pivot);
    desk.node("long", "unpivot", &["wide"], json!({"keep": ["team"]}));
    assert_eq!(lines(&desk, "long", "2"), "feb.jsonl:1 jan.csv:8 people.csv:3");
    desk.node("parts", "split", &["people"], json!({"column": "team", "separator": "l", "to_rows": true}));
    assert_eq!(lines(&desk, "parts", "4"), "people.csv:4");
    desk.node(
        "q",
        "sql",
        &["people"],
        json!({"inputs": ["p"], "query": "SELECT count(*) AS n FROM p WHERE team = 'blue'"}),
    );
    assert_eq!(lines(&desk, "q", "1"), "people.csv:3 people.csv:4");
    let beyond = desk.call(&["trace", "flow.json", "q", "--row", "2"]);
    assert!(beyond.status == Some(1) && beyond.err.contains("the port has 1 row"), "{beyond:?}");
    assert_eq!(desk.call(&["trace", "flow.json", "q"]).status, Some(2));
}

#[test]
fn a_row_of_a_sheet_is_traced_past_blank_rows() {
    let mut desk = Desk::new();
    desk.write("a.csv", "n\n1\n\"\"\n3\n");
    desk.node("save", "output", &["a"], json!({"path": "a.xlsx", "sheet": "Data"}));
    desk.ok(&["run", "flow.json"]);
    desk.node("book", "source", &[], json!({"path": "a.xlsx"}));
    assert_eq!(
        desk.ok(&["trace", "flow.json", "book", "--row", "2"]),
        "book: 1 row\n  a.xlsx, sheet Data, row 4    3\n"
    );
}

#[test]
fn missing_rows_are_followed_under_any_name_to_where_they_left() {
    let mut desk = orders();
    desk.node("q", "sql", &["tidy"], json!({"inputs": ["t"], "query": "SELECT team FROM t WHERE net > 1"}));
    assert_eq!(exits(&desk, "tidy", "[order] = 2"), "both.left_only 1, 0 arrived");
    assert_eq!(exits(&desk, "tidy", "[order] = 1"), "once.duplicates 1, 1 arrived");
    assert_eq!(exits(&desk, "tidy", "who = 'z'"), "both.right_only 1, 0 arrived");
    assert_eq!(exits(&desk, "both.left_only", "id = 4"), "both.joined 1, 0 arrived");
    assert_eq!(exits(&desk, "q", "net < 2"), "q.null 2, 0 arrived");
    assert_eq!(exits(&desk, "q", "net > 99"), "0 arrived");
    let words = desk.ok(&["trace", "flow.json", "tidy", "--missing", "[order] = 2"]);
    assert_eq!(
        words,
        "1 row left at both.left_only. No row on the right matches their who.\n0 rows arrived at tidy.\n"
    );
    assert!(desk.call(&["trace", "flow.json", "q", "--missing", "nobody = 1"]).err.contains("column.unknown"));
}

#[test]
fn a_missing_row_is_searched_for_at_every_port_or_the_port_is_named() {
    let mut desk = Desk::new();
    desk.write("jan.csv", "id,who,amount\n1002,a,5\n1003,a,50\n");
    desk.write("feb.csv", "id,who,amount\n1020-R,b,60\n1021,b,7\n");
    desk.write("people.csv", "who,city\na,Oslo\nb,Graz\n");
    desk.node("early", "filter", &["jan"], json!({"condition": "amount > 10"}));
    desk.node("all", "union", &["early", "feb"], json!({}));
    desk.node("big", "filter", &["all"], json!({"condition": "amount > 10"}));
    desk.node(
        "keyed",
        "formula",
        &["big"],
        json!({"columns": [{"name": "key", "expression": "concat(who, '-', id)"}]}),
    );
    desk.node("both", "join", &["keyed", "people"], json!({"on": [{"left": "who", "right": "who"}]}));
    let measures = ["amount", "total"].map(|name| json!({"name": name, "function": "sum", "column": "amount"}));
    desk.node("sum", "summarize", &["both"], json!({"measures": measures}));
    for (condition, expected) in [
        ("id IN ('1002', 'X9')", "early.false 1, 0 arrived"),
        ("id = 1021", "big.false 1, 0 arrived"),
        ("amount = 5", "early.false 1, 0 arrived"),
        ("key = 'a-1002'", "early.false 1, 0 arrived"),
        ("city = 'Graz' AND amount = 7", "big.false 1?, 0 arrived"),
        ("city = 'Graz' AND amount = 8", "0 arrived"),
        ("total = 5", "early.false 1?, big.false 1?, 0 arrived"),
    ] {
        assert_eq!(exits(&desk, "sum", condition), expected, "{condition}");
    }
    let words = desk.ok(&["trace", "flow.json", "sum", "--missing", "city = 'Graz' AND amount = 7"]);
    assert!(words.contains("no column \"city\"") && !words.contains("not in the sources"), "{words}");
}

#[test]
fn a_row_is_traced_past_totals_and_stray_quotes() {
    let mut desk = Desk::new();
    desk.write("a.csv", "n,size,amount\n1,\"a,4\n2,5\",6\n,Total,10\n3,b,1\n");
    desk.node("a", "source", &[], json!({"path": "a.csv"}));
    assert_eq!([lines(&desk, "a", "2"), lines(&desk, "a", "3")], ["a.csv:3", "a.csv:5"]);
}

#[test]
fn the_report_holds_the_hashes_and_the_ledger_and_keeps_text_as_text() {
    let mut desk = Desk::new();
    desk.write("a.csv", "n\n1200\n34\n");
    desk.node("once", "unique", &["a"], json!({"label": "<script>"}));
    (desk.flow["totals"], desk.flow["parameters"]) = (json!(["n"]), json!({"who": "<b>"}));
    desk.ok(&["run", "flow.json", "--report", "audit/run.html"]);
    let page = desk.read("audit/run.html");
    let expected = [
        "ad1758bb5ea2982e969b0ae97e82797e91bea99dac62d098a2c2a42aa49b59b0",
        ">1234<",
        "&lt;script&gt;",
        "&lt;b&gt;",
        "<svg",
    ];
    assert!(
        expected.iter().all(|part| page.contains(part)) && !page.contains("<script") && !page.contains("<b>"),
        "{page}"
    );
    assert_eq!(desk.call(&["run", "flow.json", "--report", "a.csv"]).status, Some(2));
    desk.write("a.csv", "n\n\"1\n");
    assert_eq!(desk.call(&["run", "flow.json", "--report", "audit/run.html"]).status, Some(1));
    assert!(desk.read("audit/run.html").contains("is never closed"));
}
