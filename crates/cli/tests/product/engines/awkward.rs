//! Every function, aggregate and conversion over awkward values: DuckDB and Spark must give what the local engine does.

use serde_json::{Value as Json, json};

use crate::desk::Desk;
use crate::engines::{Runner, spark};

const TEXTS: &[&str] = &[
    "",
    " a b ",
    "Straße",
    "ΟΔΟΣ Α",
    "İz",
    "e\u{301}x😀",
    "it's \"q\" \\E ${x} #0 %_!",
    "a;;b;;;c",
    "line\nbreak\n",
    "\u{a0}nb\t",
    "٣4 Zoë-o'neil",
    "aaa",
    "=1+1",
    "-A1",
    "@x(y)",
];
const WHOLES: &[&str] = &["0", "1", "-1", "2", "-3", "5", "12", "-15", "250", "40"];
const DECIMALS: &[&str] = &["0.000", "1.005", "-2.500", "0.001", "-0.499", "123456789012.345", "15.000"];
const FLOATS: &[&str] = &[
    "1e-7",
    "0.1",
    "-2.5",
    "1.005",
    "1e+21",
    "123456789.125",
    "2e+23",
    "0.000001234",
    "-1.5e-300",
    "0",
    "282879384806159000",
];
const MOMENTS: &[&str] = &[
    "2026-03-08 02:30:00",
    "2028-02-29 23:59:59.250",
    "1969-12-31 00:00:00.000001",
    "2027-01-01 12:00:00",
    "1500-01-31 13:05:09",
    "2026-11-01 01:30:00",
];

const OF_VALUES: &str = r#"
if(n > 1, t, 'x')|coalesce(t, n)|nullif(n, 2)|isnull(t)|isnotnull(t)|isempty(t)|isempty(n)|n IN (1, 2, NULL)|t NOT IN ('aaa', 'x')
concat(t, n, d, f, m, z)|concat_ws(t, n, NULL, d)|t || n|length(t)|upper(t)|lower(t)|title(t)|reverse(t)
trim(t)|ltrim(t)|rtrim(t)|strip_zeros(t)|strip_zeros(concat(0, n))|trim(t, 'a ')|ltrim(t, 'a')|rtrim(t, 'c;')|left(t, n)|right(t, n)|left(t, 2)|right(t, -2)
substring(t, n)|substring(t, n, 2)|substring(t, 2, n)|substring(t, -2, 1)|position('b', t)|position('', t)
contains(t, 'a')|starts_with(t, 'a')|ends_with(t, '')|replace(t, 'a', '$1\')|replace(t, '', 'x')
split_part(t, ';;', n)|split_part(t, '\E', 1)|split_part(t, '', -1)|split_part(t, 'aa', -1)|lpad(t, n, 'xy')|rpad(t, n)|lpad(t, 9, '')|repeat(t, n % 4)
t LIKE 'a%'|t LIKE '%!%!_!!' ESCAPE '!'|t LIKE '%\E%'|t LIKE t|t ILIKE '_TRA%'
regexp_match(t, '^\d')|regexp_match(t, 'k$')|regexp_match(t, '(?i)STRA')|regexp_extract(t, '(\w+)\W')|regexp_extract(t, '(x)?a')|regexp_extract(t, '[^\s;]+')
regexp_replace(t, '(a)(.)', '$2\$$1 $11')|regexp_replace(t, '\s+', '')|regexp_count(t, '\w')|regexp_replace(t, '^', '>')
n + 1|n * d|d - 0.0000001|d * d * 0.5|n / 3|d / n|f + d|f * 2|f / n|-d|n % 4|d % 0.3|f % 2|mod(n, 0)|abs(n)|abs(d)|abs(f)|sign(d)|sign(f)
round(d)|round(d, 2)|round(d, -1)|round(n, -1)|round(f, 2)|round(f, -3)|floor(d)|ceil(d)|floor(f)|ceil(f)|trunc(d, 1)|trunc(n, -1)|trunc(f, 1)
round(d * (n / 100), 4)|floor(f * 30)|ceil(n / 10 * 3 * 10)|trunc(n / 100 * 29, 2)|TRY_CAST(n / 10 * 3 * 10 AS integer)
round(power(d, 0.5), 6)|power(n, 2)|sqrt(f)|round(exp(n % 5), 9)|round(ln(d), 9)|round(log(n), 9)|round(log(2, n), 9)|round(log10(f), 9)|greatest(n, d)|least(t, 'b')|n = d|f < d
date(m)|time(m)|today()|last_day(m)|make_date(2026, 2, 1 + abs(n) % 28)|make_time(1, 2, abs(n) % 60)|make_datetime(date(m), time(z))|to_zone(if(m > '1970-01-01' AND z > '1970-01-01T00:00:00Z', z, NULL), 'America/New_York')|date(m) + n|date(m) - date(z)
date_add('month', n, m)|date_add('hour', n, date(m))|date_add('year', n, date(m))|date_add('minute', n * 100, time(m))|date_add('day', n, z)
date_diff('month', m, '2026-02-28 02:30:00')|date_diff('year', '2000-02-29', date(m))|date_diff('hour', m, '2026-03-09 00:00:00')|date_diff('week', m, '2026-01-01')
date_trunc('week', m)|date_trunc('quarter', date(m))|date_trunc('hour', z)|date_trunc('minute', time(m))
date_part('epoch', m)|date_part('dow', m)|date_part('doy', m)|date_part('isoyear', m)|year(m)|quarter(m)|month(m)|week(m)|day(z)|weekday(m)|hour(m)|minute(z)|second(m)
format_date(m, '%a %A %-d %e %b %B %y %Y %j %I%p %H:%M:%S%.3f '' %% %V %u %s')|format_date(time(m), '%H.%M')|format_date(z, '%F %T')
parse_date(format_date(m, '%d/%m/%Y'), '%d/%m/%Y')|parse_datetime(format_date(m, '%a %-d %b %Y %I:%M %p'), '%a %d %b %Y %I:%M %p')|try_parse_date(t, '%Y%m%d')
CAST(f AS text)|CAST(time(m) AS text)|CAST(n > 1 AS integer)|TRY_CAST(d AS integer)|TRY_CAST(f AS integer)|TRY_CAST(d AS float)|TRY_CAST(d AS decimal(4, 3))|TRY_CAST(m AS date)|CAST(m AS timestamp)
CASE WHEN n = 0 THEN NULL WHEN 10 / n > 2 THEN d END|n <> 0 AND 10 % n = 0|n = 0 OR 10 / n > 1"#;

const OF_ROWS: &str = "
count(t)|count(DISTINCT n)|count_distinct(t)|sum(n)|sum(d)|sum(DISTINCT n)|avg(n)|avg(d)|min(t)|max(m)|median(d)|percentile(n, 0.9)|first(t)|last(t)
round(stddev(n), 9)|round(variance(n), 9)|string_agg(d, '|')|string_agg(DISTINCT n, '; ')|sum(n / 4)|avg(n / 4)";

const OF_WINDOWS: &str = "
row_number() OVER (ORDER BY t DESC)|row_number() OVER (PARTITION BY n % 2 ORDER BY m)|row_number() OVER (ORDER BY f, m DESC NULLS FIRST)|rank() OVER (ORDER BY n)|dense_rank() OVER (PARTITION BY d)
fill_down(d) OVER (ORDER BY n)|ntile(4) OVER (ORDER BY d)|lag(t) OVER ()|lead(n, 2, 0) OVER (PARTITION BY d ORDER BY f)|sum(d) OVER (ORDER BY n)|sum(n) OVER (ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING)
avg(n) OVER (PARTITION BY d)|count(DISTINCT n) OVER (PARTITION BY d)|first_value(t) OVER (ORDER BY n)|last_value(t) OVER (ORDER BY n)|string_agg(n, ',') OVER (PARTITION BY d ORDER BY m)|median(n) OVER ()";

/// Each is converted to every type.
const CELLS: &str = "007|+5|1.|.5|1,234.50|1'234|1 234|1,23|$ (12.00)|-€3|12.5 %|(5%)|5-|−2|--1|1%%|1e3|1.5E-2|9223372036854775807|9223372036854775808|9007199254740993|0.30000000000000004|1.999| 4 |NaN|-inf|Yes|f|  |tbc
2026-03-04|2026/3/4|4 Mar 2026|04-MAR-26|March 25th, 2026|Sept. 4, 2026|25.03.2026|25/3/69|1.2.10|2026-02-30|2026-03|4 Marx 2026|2026-03/04|12-10-0042|2026 Dec 1
2026-03-08 02:30|2026-03-04T00:00:00|25/3/2026 12:05 AM|2026-03-04T00:05:00+01:00|2026-03-04 13:05:00.1234567|2026-03-04, 1:05:00.25 pm utc|2026-03-04 24:00|2026-03-04 10:00-1530|13:05|1:05:09.5 PM|13:05 pm";

fn items(list: &str) -> Vec<String> {
    let marked = list.trim().replace(" || ", " ‖ ").replace("'|'", "'¦'");
    marked.split(['|', '\n']).map(|item| item.replace('‖', "||").replace('¦', "|")).collect()
}

fn table() -> Desk {
    let mut desk = Desk::new();
    let cell = |values: &[&str], row: usize| values.get(row % (values.len() + 1)).map(|value| value.to_string());
    let row = |row| {
        let moments = [cell(MOMENTS, row), cell(MOMENTS, row + 2).map(|moment| moment + "Z")];
        let [t, n, d, f] = [TEXTS, WHOLES, DECIMALS, FLOATS].map(|values| cell(values, row));
        let cells = [t, n, d, f]
            .into_iter()
            .chain(moments)
            .map(|cell| cell.map(|cell| format!("\"{}\"", cell.replace('"', "\"\""))));
        Vec::from_iter(cells.map(Option::unwrap_or_default)).join(",") + "\n"
    };
    desk.write("t.csv", "t,n,d,f,m,z\n".to_owned() + &String::from_iter((0..90).map(row)));
    desk.write(
        "c.csv",
        "cell\n".to_owned() + &String::from_iter(items(CELLS).iter().map(|cell| format!("\"{cell}\"\n"))),
    );
    desk.node("t", "source", &[], json!({"path": "t.csv"}));
    desk.node("c", "source", &[], json!({"path": "c.csv", "delimiter": "|", "types": {"cell": "text"}}));
    desk
}

/// Names the first cell that differs in each column.
fn differences(here: &Json, there: &Json) -> Vec<String> {
    let [ours, theirs] = [here, there].map(|shown| shown["rows"].as_array().unwrap());
    assert_eq!(ours.len(), theirs.len());
    let difference = |(place, column): (usize, &Json)| {
        let row = (0..ours.len()).find(|row| ours[*row][place] != theirs[*row][place]);
        let cell =
            row.map(|row| format!("{column} of {}: {} and not {}", ours[row][0], theirs[row][place], ours[row][place]));
        cell.or((*column != there["columns"][place]).then(|| format!("{column} is {}", there["columns"][place])))
    };
    here["columns"].as_array().unwrap().iter().enumerate().filter_map(difference).collect()
}

#[test]
fn every_function_has_awkward_values() {
    let everything = [OF_VALUES, OF_ROWS, OF_WINDOWS].concat();
    let untried =
        rowloom_sql::catalogue().into_iter().filter(|function| !everything.contains(&format!("{}(", function.name)));
    assert_eq!(Vec::from_iter(untried.map(|function| function.name)), ["json_value", "json_length"]);
}

#[test]
#[ignore = "needs DuckDB and Spark: see tests/engines/install"]
fn every_function_agrees_on_awkward_values() {
    let types = ["integer", "decimal", "float", "boolean", "date", "time", "datetime", "timestamp"];
    let conversions = Vec::from_iter(types.map(|to| format!("TRY_CAST(cell AS {to})")));
    let mut queries =
        Vec::from_iter(items(OF_VALUES).chunks(40).map(|some| ("concat_ws(' ', t, n, d, f, m)", some.to_vec(), "t")));
    queries.extend([
        ("n % 3", items(OF_ROWS), "t GROUP BY 1"),
        ("n", items(OF_WINDOWS), "t"),
        ("cell", conversions, "c"),
    ]);
    let (mut desk, runners, mut faults) = (table(), ["duckdb", "spark"].map(Runner::start), Vec::new());
    for (label, items, from) in queries {
        let named = Vec::from_iter(
            items.iter().map(|item| format!("{item} AS \"{}\"", item.replace('"', "").replace("${", ""))),
        )
        .join(",\n");
        desk.node(
            "s",
            "sql",
            &["t", "c"],
            json!({"inputs": ["t", "c"], "query": format!("SELECT {label} AS label, {named} FROM {from}")}),
        );
        let here = desk.json(&["show", "flow.json", "s"]);
        let mut compare = |place: &str, here: &Json, there: Result<Json, String>| {
            let found = there.map_or_else(|fault| vec![fault], |there| differences(here, &there));
            faults.extend(found.into_iter().map(|fault| format!("{place}: {fault}")));
        };
        for runner in &runners {
            let query = desk.ok(&["export", "flow.json", "s", "--to", runner.dialect]);
            compare(runner.dialect, &runner.expected(here.clone()), runner.rows(&desk, &query));
        }
        let called = desk.call(&["show", "flow.json", "s", "--json", "--remote", &spark()]);
        let there: Result<Json, String> = serde_json::from_str(&called.out).map_err(|_| called.err);
        let notices = there
            .as_ref()
            .is_ok_and(|there| there["notices"] != here["notices"])
            .then(|| format!("{}\nand not\n{}", there.as_ref().unwrap()["notices"], here["notices"]));
        compare("cluster", &here, there);
        faults.extend(notices);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
