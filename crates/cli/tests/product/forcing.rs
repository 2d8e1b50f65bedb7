//! Trying a type before it is forced, and finding the node to force it on.

use serde_json::{Value as Json, json};

use crate::desk::Desk;
use crate::server::Served;

fn desk() -> Desk {
    let mut desk = Desk::new();
    desk.write("a.csv", "id,section,size,code\n1,1.1,\"1,200.0\",7\n2,1.25,3,tbc\n");
    desk.write("b.csv", "id,section\n3,2.125\n");
    desk.node("first", "filter", &["a"], json!({"condition": "id = 1"}));
    desk
}

fn tried(desk: &Desk, node: &str, column: &str, forced: &str) -> Json {
    let body =
        json!({"workflow": desk.flow, "node": node, "column": column, "override": forced, "prefer_source": true});
    Served::start(desk).post("/api/try-type", &body).json()
}

#[test]
fn a_type_is_tried_on_every_port_that_has_the_column() {
    let mut desk = desk();
    desk.node("both", "join", &["a", "b"], json!({"on": [{"left": "id", "right": "id"}]}));
    for (node, port) in [("first", "false"), ("both", "left_only")] {
        let trial = tried(&desk, node, "code", "integer");
        assert_eq!(
            [&trial["misfits"], &trial["ports"], &trial["examples"]],
            [&json!(1), &json!([port]), &json!(["tbc"])]
        );
    }
}

#[test]
fn text_goes_to_every_source_of_an_unchanged_column() {
    let mut desk = desk();
    desk.node("all", "union", &["first", "b"], json!({}));
    desk.node("named", "manage_columns", &["all"], json!({"columns": [{"name": "section", "rename": "part"}]}));
    let source = |node: &str| json!({"node": node, "column": "section", "type": "decimal"});
    assert_eq!(
        tried(&desk, "named", "part", "text")["at_source"],
        json!({"column": "part", "sources": [source("a"), source("b")], "shared_with": []})
    );
    assert_eq!(tried(&desk, "named", "part", "float")["at_source"], Json::Null);
    assert_eq!(tried(&desk, "all", "id", "text")["at_source"], Json::Null);
}

#[test]
fn text_goes_to_the_source_from_an_output_or_a_query() {
    let mut desk = desk();
    desk.node("query", "sql", &["first"], json!({"query": "SELECT id, section FROM input"}));
    assert_eq!(tried(&desk, "query", "section", "text")["at_source"]["sources"][0]["node"], "a");
    desk.node("save", "output", &["query"], json!({"path": "out.csv"}));
    let found = &tried(&desk, "save", "section", "text")["at_source"];
    assert_eq!([&found["sources"][0]["node"], &found["shared_with"]], [&json!("a"), &json!([])]);
}

#[test]
fn nodes_that_a_type_at_the_source_would_change_are_named() {
    let mut desk = desk();
    desk.node("ordered", "sort", &["first"], json!({"by": [{"column": "section"}]}));
    desk.node("copied", "formula", &["ordered"], json!({"columns": [{"name": "twin", "expression": "section"}]}));
    desk.node("rest", "unique", &["first.false"], json!({}));
    desk.node("ids", "manage_columns", &["copied"], json!({"columns": [{"name": "section"}], "others": "drop"}));
    assert_eq!(
        tried(&desk, "ids", "section", "text")["at_source"]["shared_with"],
        json!(["ordered", "rest", "copied"])
    );
}

#[test]
fn a_column_that_is_changed_or_forced_on_its_way_stays_where_it_is() {
    let mut desk = desk();
    desk.node("more", "formula", &["first"], json!({"columns": [{"name": "section", "expression": "section + 1"}]}));
    desk.node("kept", "manage_columns", &["more"], json!({"columns": [{"name": "size", "type": "decimal"}]}));
    for column in ["section", "size"] {
        let trial = tried(&desk, "kept", column, "text");
        assert_eq!([&trial["at_source"], &trial["misfits"]], [&Json::Null, &json!(0)]);
    }
}

#[test]
fn a_plain_date_does_not_replace_the_formats_of_its_sources() {
    let mut desk = Desk::new();
    desk.write("days.csv", "day\n03/04/2026\n");
    for (id, format) in [("eu", "%d/%m/%Y"), ("us", "%m/%d/%Y")] {
        desk.node(id, "source", &[], json!({"path": "days.csv", "types": {"day": {"type": "date", "format": format}}}));
    }
    desk.node("all", "union", &["eu", "us"], json!({}));
    let trial = tried(&desk, "all", "day", "date");
    assert_eq!([&trial["at_source"], &trial["misfits"]], [&Json::Null, &json!(0)]);
}
