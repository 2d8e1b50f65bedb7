//! Views, profiles and charts of a port's rows.

use serde_json::{Value as Json, json};

use crate::cases::render;
use crate::desk::Desk;
use crate::server::{Reply, Served};

fn asked(table: &str, route: &str, questions: &[Json]) -> Vec<Reply> {
    let mut desk = Desk::new();
    desk.write("a.csv", table);
    desk.node("a", "source", &[], json!({"path": "a.csv"}));
    let server = Served::start(&desk);
    let ask = |question: &Json| {
        let mut body = question.clone();
        (body["workflow"], body["node"]) = (desk.flow.clone(), json!("a"));
        server.post(route, &body)
    };
    questions.iter().map(ask).collect()
}

#[test]
fn a_view_searches_the_text_of_every_type_and_sorts_stably() {
    let table = "name,${n},day\nÉlan,1.50,2026-03-04\n50% off,,2026-01-02\nbo,1.50,\n";
    let views = [
        json!({"search": "éLA"}),
        json!({"search": "50"}),
        json!({"search": "%"}),
        json!({"search": "-01-", "filter": "day IS NOT NULL"}),
        json!({"sort": [{"column": "${n}", "descending": true}]}),
        json!({"filter": "nobody = 1"}),
    ];
    let replies = asked(table, "/api/preview", &views.map(|view| json!({"view": view})));
    let names = |reply: &Reply| {
        Vec::from_iter(render(&reply.json()).lines().skip(1).map(|line| line.split('|').next().unwrap().to_owned()))
            .join(",")
    };
    assert_eq!(
        Vec::from_iter(replies[..5].iter().map(names)),
        ["Élan", "Élan,50% off,bo", "50% off", "50% off", "Élan,bo,50% off"]
    );
    assert_eq!(replies[5].refusal(), (422, "column.unknown".into()));
}

#[test]
fn a_profile_counts_every_row_once_even_at_the_ends_of_a_type() {
    let rows = String::from_iter((0..100).map(|n| format!("{n},{},t{n},,1e-3\n", [i64::MIN, i64::MAX][n % 2])));
    let question = json!({"columns": ["wide", "n", "text", "none", "same"], "details": true});
    let profiles = asked(&format!("n,wide,text,none,same\n{rows}"), "/api/profile", &[question])[0].json();
    let facts = |profile: &Json| {
        let binned: u64 = profile["bins"].as_array().unwrap().iter().map(|bin| bin["rows"].as_u64().unwrap()).sum();
        json!([binned, profile["nulls"], profile["distinct"], profile["min"], profile["max"]])
    };
    let expected = json!([
        [100, 0, 2, i64::MIN.to_string(), i64::MAX.to_string()],
        [100, 0, 100, "0", "99"],
        [100, 0, 100, "t0", "t99"],
        [0, 100, 0, null, null],
        [100, 0, 1, "0.001", "0.001"]
    ]);
    assert_eq!(Json::from_iter(profiles.as_array().unwrap().iter().map(facts)), expected);
    assert_eq!(profiles[1]["bins"][19], json!({"label": "95 to 99", "rows": 5}));
}

#[test]
fn a_chart_sums_exactly_and_says_what_it_leaves_out() {
    let rows = String::from_iter((0..3000).map(|n| format!("{n},g{},0.10\n", n % 40)));
    let charts = [
        json!({"kind": "bar", "x": "group", "y": "amount"}),
        json!({"kind": "line", "x": "n", "y": "amount"}),
        json!({"kind": "line", "x": "group"}),
    ];
    let replies =
        asked(&format!("n,group,amount\n{rows},g7,1\n"), "/api/chart", &charts.map(|chart| json!({"chart": chart})));
    let [bars, line] = [0, 1].map(|place| replies[place].json());
    assert_eq!(
        (&bars["points"][0], &bars["notes"]),
        (&json!(["g7", "8.50", "76"]), &json!(["These are the largest 30 of 40."]))
    );
    assert_eq!((line["points"].as_array().unwrap().len(), &line["points"][1]), (1000, &json!(["3", "0.30", "3"])));
    assert_eq!(line["notes"][0], "Rows left out for a null: 1.");
    assert_eq!(replies[2].refusal(), (422, "chart.type".into()));
}

#[test]
fn many_dates_are_charted_by_the_calendar() {
    let start = chrono::NaiveDate::from_ymd_opt(2022, 1, 3).unwrap();
    let rows = String::from_iter(start.iter_days().take(1500).map(|day| format!("{day},{day} 12:00:00,1\n")));
    let charts = [
        json!({"kind": "line", "x": "day", "y": "n"}),
        json!({"kind": "bar", "x": "noon", "y": "n", "in_order": true}),
    ];
    let replies = asked(&format!("day,noon,n\n{rows}"), "/api/chart", &charts.map(|chart| json!({"chart": chart})));
    let [line, bars] = [0, 1].map(|place| replies[place].json());
    assert_eq!((&line["period"], &line["points"][1]), (&json!("week"), &json!(["2022-01-10", "7", "7"])));
    assert_eq!(line["buckets"][0], json!({"name": "Week of 2022-01-03", "is_partial": false}));
    assert_eq!(
        line["buckets"][214],
        json!({"name": "Week of 2026-02-09 (only 2026-02-09 to 2026-02-10)", "is_partial": true})
    );
    assert_eq!((&bars["buckets"][1]["name"], &bars["points"][1][1]), (&json!("2022-02"), &json!("28")));
    assert_eq!(bars["buckets"][0]["is_partial"], true);
}

#[test]
fn ranges_of_decimals_hold_equally_many_and_a_short_one_is_marked() {
    let rows = String::from_iter((0..2002).map(|n| format!("{}.{:02}\n", n / 100, n % 100)));
    let line = asked(&format!("x\n{rows}"), "/api/chart", &[json!({"chart": {"kind": "line", "x": "x"}})])[0].json();
    let (last, others) = line["points"].as_array().unwrap().split_last().unwrap();
    assert!(others.iter().all(|point| point[1] == "3"));
    assert_eq!((last, &line["buckets"][1]["name"]), (&json!(["20.01", "1", "1"]), &json!("0.03 to 0.05")));
    assert_eq!(line["buckets"][others.len()]["is_partial"], true);
}

#[test]
fn evenly_spaced_values_are_shared_evenly_among_ranges() {
    let rows = String::from_iter((0..1400).map(|n| format!("{},{n}e-20\n", n * 5)));
    let charts = ["fives", "tiny"].map(|x| json!({"chart": {"kind": "line", "x": x}}));
    for line in asked(&format!("fives,tiny\n{rows}"), "/api/chart", &charts) {
        let line = line.json();
        assert_eq!(Vec::from_iter(line["points"].as_array().unwrap().iter().map(|point| &point[1])), ["2"; 700]);
    }
}

#[test]
fn a_quarter_of_monthly_figures_is_partial_only_if_it_lacks_a_month() {
    let rows = String::from_iter((0..72).map(|n| format!("{}-{:02}-15,{n}\n", 2018 + n / 12, n % 12 + 1)));
    let chart = json!({"kind": "bar", "x": "month", "in_order": true});
    let questions = ["n >= 0", "n BETWEEN 1 AND 70"].map(|filter| json!({"chart": chart, "view": {"filter": filter}}));
    let replies = asked(&format!("month,n\n{rows}"), "/api/chart", &questions);
    for (reply, is_partial) in replies.iter().zip([false, true]) {
        let buckets = &reply.json()["buckets"];
        assert_eq!([0, 1, 23].map(|place| buckets[place]["is_partial"] == true), [is_partial, false, is_partial]);
    }
}

#[test]
fn a_null_does_not_push_bars_into_ranges() {
    let rows = String::from_iter((0..62).map(|n| format!("{n},a\n")));
    let chart = json!({"chart": {"kind": "bar", "x": "x", "in_order": true}});
    let bars = asked(&format!("x,other\n{rows},a\n"), "/api/chart", &[chart])[0].json();
    assert_eq!([&bars["points"][62], &bars["notes"]], [&json!([null, "1", "1"]), &json!([])]);
}

#[test]
fn a_search_beyond_ascii_is_printed_as_the_formula_that_it_is() {
    let views = [json!({"search": "ΟΔΟΣ"}), json!({"filter": "contains(lower(name), 'οδος')"})];
    let replies = asked("name\nΟΔΟΣ\n", "/api/sql", &views.map(|view| json!({"view": view, "to": "duckdb"})));
    assert_eq!(replies[0].json()["sql"], replies[1].json()["sql"]);
}
