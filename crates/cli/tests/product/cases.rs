//! Runs the cases in `tests/cases`, whose README describes their form.

use std::fs;

use rayon::prelude::*;
use serde_json::{Value as Json, json};

use crate::desk::{Desk, repository};
use crate::scratch_database::on_servers;

const DIAGNOSES: [&str; 4] = ["join.null_keys", "join.repeats", "unique.disagreement", "union.forced_by"];

#[derive(Clone)]
pub struct Case {
    pub name: String,
    /// The server to run it on.
    database: Option<&'static str>,
    /// Each step's heading, and the lines below it.
    steps: Vec<(String, Vec<String>)>,
}

impl Case {
    /// What its first step names, if that is a database: `postgres`, `mysql`, or nothing for both.
    fn needs(&self) -> Option<&str> {
        self.steps[0].0.strip_prefix("database").map(str::trim)
    }

    /// The case on one kind of server, if it is for that.
    fn on(&self, kind: &'static str) -> Option<Self> {
        let family = if ["postgres", "pgbouncer"].contains(&kind) { "postgres" } else { "mysql" };
        let is_for_it = ["", family].contains(&self.needs()?);
        is_for_it.then(|| Self { name: self.name.clone(), database: Some(kind), steps: self.steps[1..].to_vec() })
    }
}

fn all() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for file in fs::read_dir(repository().join("tests/cases"))
        .unwrap()
        .flatten()
        .filter(|file| file.path().extension().is_some_and(|extension| extension == "cases"))
    {
        for line in fs::read_to_string(file.path()).unwrap().lines() {
            if let Some(title) = line.strip_prefix("=== ") {
                cases.push(Case {
                    name: format!("{}: {title}", file.file_name().display()),
                    database: None,
                    steps: Vec::new(),
                });
            } else if let Some(heading) = line.strip_prefix("--- ") {
                cases.last_mut().unwrap().steps.push((heading.to_owned(), Vec::new()));
            } else if !line.is_empty() {
                cases.last_mut().unwrap().steps.last_mut().unwrap().1.push(line.to_owned());
            }
        }
    }
    cases
}

/// Those with the words of `CASE` in their names.
fn named() -> Vec<Case> {
    let wanted = std::env::var("CASE").unwrap_or_default();
    let cases: Vec<Case> = all().into_iter().filter(|case| case.name.contains(&wanted)).collect();
    assert!(!cases.is_empty(), "no case has {wanted:?} in its name");
    cases
}

/// Those of [`named`] that need no database server.
pub fn chosen() -> Vec<Case> {
    named().into_iter().filter(|case| case.needs().is_none()).collect()
}

pub fn holding(cases: &[Case], holds: impl Fn(&Case) -> Result<(), String> + Sync) {
    let faults: Vec<String> = cases
        .par_iter()
        .filter_map(|case| holds(case).err().map(|fault| format!("=== {}\n{fault}", case.name)))
        .collect();
    assert!(faults.is_empty(), "{} of {} cases failed:\n\n{}", faults.len(), cases.len(), faults.join("\n\n"));
}

#[test]
fn every_case_holds() {
    holding(&chosen(), |case| run(case, None));
}

on_servers!(every_case_of_a_database_holds);
fn every_case_of_a_database_holds(kind: &'static str) {
    holding(&Vec::from_iter(named().iter().filter_map(|case| case.on(kind))), |case| run(case, None));
}

#[test]
fn every_setting_changes_the_result_of_a_case() {
    let cases = Vec::from_iter(all().into_iter().filter(|case| case.needs().is_none()));
    // Its effect comes days later, so `clean_deletes_only_outputs_that_expired_and_are_unchanged` shows it instead.
    assert_eq!(
        unshown_settings(&cases, false),
        [Setting { node: "output", name: "lifecycle_days".into(), inner: None }]
    );
}

on_servers!(every_setting_of_a_database_node_changes_a_case: on_postgres);
fn every_setting_of_a_database_node_changes_a_case(kind: &'static str) {
    assert_eq!(unshown_settings(&Vec::from_iter(all().iter().filter_map(|case| case.on(kind))), true), []);
}

/// Taking a setting away must break some case, or else nothing shows that the setting works.
fn unshown_settings(cases: &[Case], of_databases: bool) -> Vec<Setting> {
    let mut settings = Vec::new();
    for node in rowloom_nodes::CATALOGUE.iter().filter(|node| node.name.starts_with("database") == of_databases) {
        for (name, setting) in node.info().schema["properties"].as_object().unwrap() {
            let inner = setting["items"]["properties"]
                .as_object()
                .into_iter()
                .flat_map(|inner| inner.keys().cloned().map(Some));
            settings.extend([None].into_iter().chain(inner).map(|inner| Setting {
                node: node.name,
                name: name.clone(),
                inner,
            }));
        }
    }
    let is_shown = |setting: &Setting| {
        let key = format!("\"{}\":", setting.inner.as_ref().unwrap_or(&setting.name));
        let sets_it = |(heading, lines): &(String, Vec<String>)| {
            heading.split(' ').nth(2) == Some(setting.node) && (heading.contains(&key) || lines.concat().contains(&key))
        };
        cases.iter().filter(|case| case.steps.iter().any(sets_it)).any(|case| run(case, Some(setting)).is_err())
    };
    settings.into_par_iter().filter(|setting| !is_shown(setting)).collect()
}

#[derive(Debug, PartialEq)]
pub struct Setting {
    node: &'static str,
    name: String,
    /// A key of the setting's items.
    inner: Option<String>,
}

impl Setting {
    fn taken_from(&self, mut config: Json) -> Json {
        match &self.inner {
            Some(inner) => config
                .get_mut(&self.name)
                .and_then(Json::as_array_mut)
                .into_iter()
                .flatten()
                .for_each(|item| _ = item.as_object_mut().unwrap().remove(inner)),
            None => _ = config.as_object_mut().unwrap().remove(&self.name),
        }
        config
    }
}

fn run(case: &Case, without: Option<&Setting>) -> Result<(), String> {
    play(case, without, &|desk, words, lines| check(desk, words, lines, &[]))
}

type Checker<'a> = &'a dyn Fn(&mut Desk, &[&str], &[String]) -> Result<(), String>;

/// Sets the case up, and hands each step that checks something to `check`.
pub fn play(case: &Case, without: Option<&Setting>, check: Checker) -> Result<(), String> {
    let mut desk = case.database.map_or_else(Desk::new, Desk::with_database);
    let mut checks = 0;
    for (heading, lines) in &case.steps {
        let (words, settings) = heading
            .split_once(" {")
            .map_or((heading.clone(), String::new()), |(words, json)| (words.into(), format!("{{{json}")));
        let settings = || {
            serde_json::from_str(&(settings.clone() + &lines.concat())).unwrap_or_else(|fault| {
                assert!(settings.is_empty() && lines.is_empty(), "{}: {heading}: {fault}", case.name);
                json!({})
            })
        };
        let words: Vec<&str> = words.split(' ').collect();
        match words[..] {
            ["file", name] => desk.write(name, bytes(lines)),
            ["copy", name] => desk.write(name, fs::read(repository().join("tests/cases/files").join(name)).unwrap()),
            ["node", id, kind, ref feeds @ ..] => desk.node(
                id,
                kind,
                feeds,
                without
                    .filter(|setting| setting.node == kind)
                    .map_or_else(settings, |setting| setting.taken_from(settings())),
            ),
            ["formula", feed] => {
                let column = |line: &String| {
                    line.split_once(" = ").map(|(name, expression)| json!({"name": name, "expression": expression}))
                };
                desk.node(
                    "f",
                    "formula",
                    &[feed],
                    json!({"columns": Json::from_iter(lines.iter().filter_map(column))}),
                );
            }
            ["sql", ref feeds @ ..] => {
                desk.node("s", "sql", feeds, json!({"inputs": feeds, "query": lines.join("\n")}))
            }
            ["ads"] => desk = Desk::with_ads(),
            ["execute"] => _ = desk.database().ask(&lines.join("\n"))?,
            ["workflow"] => desk.flow.as_object_mut().unwrap().extend(settings().as_object().unwrap().clone()),
            _ => {
                checks += 1;
                check(&mut desk, &words, lines).map_err(|fault| format!("--- {heading}\n{fault}"))?;
            }
        }
    }
    if checks == 0 { Err("it checks nothing".into()) } else { Ok(()) }
}

/// `more` are further options for the commands.
pub fn check(desk: &Desk, words: &[&str], lines: &[String], more: &[&str]) -> Result<(), String> {
    match words {
        ["holds", name] => same(&String::from_utf8(bytes(lines)).unwrap(), &desk.read(name)),
        ["stored", sql @ ..] => same(&String::from_utf8(bytes(lines)).unwrap(), &desk.database().ask(&sql.join(" "))?),
        ["files"] => same(
            &lines.join("\n"),
            &desk.files().into_iter().filter(|file| file != "flow.json").collect::<Vec<_>>().join("\n"),
        ),
        ["read", file, options @ ..] => call(desk, &[&["show", file], options, more].concat(), lines),
        [command @ ("show" | "run" | "check"), options @ ..] => {
            call(desk, &[&[command, "flow.json"], options, more].concat(), lines)
        }
        _ => Err("there is no such step".into()),
    }
}

/// A file's content: see the README for the escapes.
fn bytes(lines: &[String]) -> Vec<u8> {
    let mut out = Vec::new();
    for line in lines {
        let repeated = line.split_once(" × ").and_then(|(count, rest)| Some((count.parse().ok()?, rest)));
        let (count, line) = repeated.unwrap_or((1, line));
        let mut parts = line.split('\\');
        let (mut bytes, mut ending) = (parts.next().unwrap().as_bytes().to_vec(), &b"\n"[..]);
        for part in parts {
            let (escape, rest) = part.split_at(if part.starts_with('x') { 3 } else { 1 });
            match escape {
                "n" | "r" | "t" | "s" | "b" => bytes.push(b"\n\r\t \\"["nrtsb".find(escape).unwrap()]),
                "e" => {}
                "c" => ending = b"",
                hex => bytes.push(u8::from_str_radix(&hex[1..], 16).unwrap()),
            }
            bytes.extend_from_slice(rest.as_bytes());
        }
        out.extend([&bytes, ending].concat().repeat(count));
    }
    out
}

pub fn same(expected: &str, actual: &str) -> Result<(), String> {
    let brief = |text: &str| text.lines().take(30).collect::<Vec<_>>().join("\n");
    if expected == actual {
        Ok(())
    } else {
        Err(format!("expected:\n{}\nbut got:\n{}", brief(expected), brief(actual)))
    }
}

/// Calls twice: the second answer comes from the cache, and must be the same. A run may change its own inputs.
fn call(desk: &Desk, arguments: &[&str], lines: &[String]) -> Result<(), String> {
    let arguments = [arguments, &["--json"]].concat();
    let called = desk.call(&arguments);
    if arguments[0] != "run" {
        let again = desk.call(&arguments);
        same(&(called.out.clone() + &called.err), &(again.out + &again.err))?;
    }
    let (notices, table): (Vec<_>, Vec<_>) = lines.iter().cloned().partition(|line| line.starts_with("! "));
    let mut said: Vec<String> =
        called.err.replace("\n ", " ").lines().filter(|line| line.contains("]: ")).map(String::from).collect();
    let is_diagnosis = |line: &str| DIAGNOSES.iter().any(|code| line.contains(&format!("note[{code}]")));
    said.retain(|line| !is_diagnosis(line) || notices.iter().any(|notice| is_diagnosis(notice)));
    let matches = |(expected, said): (&String, &String)| {
        let mut parts = expected[2..].split(" ~ ");
        said.starts_with(parts.next().unwrap()) && parts.all(|words| said.contains(words))
    };
    let fails = notices.iter().any(|notice| notice.starts_with("! error"));
    if said.len() != notices.len() || !notices.iter().zip(&said).all(matches) || called.status != Some(fails.into()) {
        return Err(format!(
            "expected:\n{}\nbut got status {:?} and:\n{}",
            notices.join("\n"),
            called.status,
            called.err
        ));
    }
    let actual = match arguments[0] {
        _ if fails => String::new(),
        "show" => render(&serde_json::from_str(&called.out).unwrap()),
        _ => counts(&serde_json::from_str(&called.out).unwrap(), &table),
    };
    same(&String::from_utf8(bytes(&table)).unwrap(), &actual)
}

pub fn render(preview: &Json) -> String {
    let text = |json: &Json| json.as_str().unwrap_or("∅").to_owned();
    let header = preview["columns"]
        .as_array()
        .unwrap()
        .iter()
        .map(|column| format!("{}:{}", text(&column["name"]), text(&column["type"])))
        .collect();
    let rows = preview["rows"].as_array().unwrap().iter().map(|row| row.as_array().unwrap().iter().map(text).collect());
    [header].into_iter().chain(rows).map(|cells: Vec<String>| cells.join("|") + "\n").collect()
}

/// The counts of the ports that the lines name, as in `join.left_only 3`.
fn counts(report: &Json, lines: &[String]) -> String {
    let count = |line: &String| {
        let (node, port) = line.split(' ').next().unwrap().split_once('.').unwrap();
        format!("{node}.{port} {}\n", report["nodes"][node]["ports"][port]["rows"])
    };
    lines.iter().map(count).collect()
}
