//! Alibaba PAI's `appendColumns` command, as an ordinary workflow.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;

use rowloom_plan::{Notice, Phrase, Result, names, quoted, quoted_list};
use serde_json::{Value as Json, json};

use crate::Workflow;

const PARAMETERS: [&str; 9] = [
    "inputTableNames",
    "outputTableName",
    "selectedColNamesList",
    "inputPartitionsInfoList",
    "autoRenameCol",
    "outputTableColNames",
    "lifecycle",
    "coreNum",
    "memSizePerCore",
];

#[derive(Debug, PartialEq)]
pub struct PaiCommand {
    inputs: [String; 2],
    output: String,
    columns: [Vec<String>; 2],
    partitions: [Vec<String>; 2],
    auto_rename: bool,
    output_names: Vec<String>,
    lifecycle: Option<u32>,
    /// Cores, and megabytes for each.
    pub resources: Option<(u32, u32)>,
}

fn wrong(message: impl Into<Phrase>) -> Box<Notice> {
    Notice::error("pai.invalid", message).hint(
        "Write -name appendColumns -DinputTableNames=ONE,TWO -DoutputTableName=BOTH, and then any other -D parameters.",
    )
}

fn unquoted(text: &str) -> &str {
    let text = text.trim();
    ['"', '\''].iter().find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote)).unwrap_or(text)
}

/// Splits at spaces outside quotes, and keeps the quotes.
fn words_of(text: &str) -> Result<Vec<String>> {
    let (mut words, mut quote) = (vec![String::new()], None);
    for character in text.replace("\\\r\n", " ").replace("\\\n", " ").chars() {
        match (quote, character) {
            (None, '"' | '\'') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            _ => {}
        }
        match words.last_mut() {
            Some(word) if quote.is_some() || !character.is_whitespace() => word.push(character),
            _ => words.push(String::new()),
        }
    }
    words.retain(|word| !word.is_empty());
    if quote.is_some() { Err(wrong("A quote in the command is never closed.")) } else { Ok(words) }
}

/// The values of the `-D` parameters, by their proper names.
struct Given(HashMap<&'static str, String>);

impl Given {
    fn read(words: &[String]) -> Result<Self> {
        let start =
            words.iter().take(2).rposition(|word| word.eq_ignore_ascii_case("pai")).map_or(0, |place| place + 1);
        let mut words = words[start..].to_vec();
        words.pop_if(|last| last.trim() == ";");
        // A list needs one semicolon, to part its two tables. Any other at the very end closes the command.
        if let Some(last) = words.last_mut() {
            let is_list = last.split('=').next().is_some_and(|name| name.to_lowercase().ends_with("list"));
            if last.ends_with(';') && (!is_list || last.matches(';').count() > 1) {
                last.pop();
            }
        }
        let (mut given, mut name, mut words) = (HashMap::new(), None, words.into_iter());
        while let Some(word) = words.next() {
            let mut value = || {
                words
                    .next()
                    .filter(|value| !value.starts_with('-'))
                    .ok_or_else(|| wrong(format!("{word} needs a value.")))
            };
            let pair = match word.as_str() {
                "-name" => {
                    name = Some(value()?);
                    continue;
                }
                // It says where PAI keeps the algorithm.
                "-project" => {
                    value()?;
                    continue;
                }
                "-D" => value()?,
                _ => word
                    .strip_prefix("-D")
                    .ok_or_else(|| wrong(format!("{} was not expected.", quoted(&word))))?
                    .to_owned(),
            };
            let (key, value) =
                pair.split_once('=').ok_or_else(|| wrong(format!("{} needs a value after =.", quoted(&pair))))?;
            let parameter = PARAMETERS.into_iter().find(|known| known.eq_ignore_ascii_case(key)).ok_or_else(|| {
                wrong(format!("There is no parameter {}.", quoted(key))).hint(names::suggestion(
                    key,
                    PARAMETERS.into_iter(),
                    "parameters",
                ))
            })?;
            if given.insert(parameter, unquoted(value).to_owned()).is_some() {
                return Err(wrong(format!("{parameter} is given twice.")));
            }
        }
        match name.as_deref().map(unquoted) {
            Some(name) if name.eq_ignore_ascii_case("appendColumns") => Ok(Self(given)),
            Some(other) => Err(wrong(format!("-name is {}, and only appendColumns is known.", quoted(other)))),
            None => Err(wrong("-name is missing.")),
        }
    }

    fn text(&self, parameter: &str) -> Option<&str> {
        self.0.get(parameter).map(String::as_str)
    }

    fn tables<const COUNT: usize>(&self, parameter: &str) -> Result<[String; COUNT]> {
        let tables =
            names_in(parameter, self.text(parameter).ok_or_else(|| wrong(format!("{parameter} is missing.")))?)?;
        if let Some(table) =
            tables.iter().find(|table| table.starts_with('.') || table.contains(['/', '\\', ':', ';', '*', '?']))
        {
            return Err(wrong(format!("In {parameter}, {} is not a table's name.", quoted(table))));
        }
        let what = if COUNT == 1 { "one table" } else { "two tables, with a comma between" };
        tables.try_into().map_err(|_| wrong(format!("{parameter} must name {what}.")))
    }

    /// One part for each table.
    fn halves(&self, parameter: &str, read: impl Fn(&str, &str) -> Result<Vec<String>>) -> Result<[Vec<String>; 2]> {
        match self.text(parameter).filter(|list| !list.is_empty()).unwrap_or(";").split(';').collect::<Vec<_>>()[..] {
            [first, second] => Ok([read(parameter, first)?, read(parameter, second)?]),
            _ => Err(wrong(format!(
                "{parameter} needs one ; between the parts for its two tables, even if one is empty."
            ))
            .hint("Put the value in double quotes, or a shell ends the command at the ;.")),
        }
    }

    fn number(&self, parameter: &str, range: RangeInclusive<u32>) -> Result<Option<u32>> {
        let read = |text: &str| {
            text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
                let most = if *range.end() == u32::MAX { "up".into() } else { format!("to {}", range.end()) };
                wrong(format!(
                    "{parameter} must be a whole number from {} {most}, not {}.",
                    range.start(),
                    quoted(text)
                ))
            })
        };
        self.text(parameter).map(read).transpose()
    }
}

fn names_in(parameter: &str, list: &str) -> Result<Vec<String>> {
    let names = Vec::from_iter(list.split(',').map(|name| name.trim().to_owned()));
    match names.iter().any(String::is_empty) {
        true if names.len() == 1 => Ok(Vec::new()),
        true => Err(wrong(format!("{parameter} has an empty name."))),
        false => Ok(names),
    }
}

fn distinct_names_in(parameter: &str, list: &str) -> Result<Vec<String>> {
    let all = names_in(parameter, list)?;
    let repeated = quoted_list(names::repeated(all.iter().map(String::as_str)));
    if repeated.is_empty() { Ok(all) } else { Err(wrong(format!("{parameter} repeats {repeated}."))) }
}

/// A slash before a repeated key starts another partition, and otherwise a deeper level.
fn partitions_in(parameter: &str, list: &str) -> Result<Vec<String>> {
    let mut partitions: Vec<Vec<(&str, &str)>> = Vec::new();
    for level in list.split('/').filter(|_| !list.trim().is_empty()) {
        let (key, value) = level
            .split_once('=')
            .map(|(key, value)| (key.trim(), unquoted(value)))
            .filter(|(key, _)| !key.is_empty())
            .ok_or_else(|| wrong(format!("In {parameter}, {} is not KEY=VALUE.", quoted(level))))?;
        match partitions.last_mut().filter(|last| last.iter().all(|(other, _)| *other != key)) {
            Some(last) => last.push((key, value)),
            None => partitions.push(vec![(key, value)]),
        }
    }
    let spelled = |levels: Vec<(&str, &str)>| {
        Vec::from_iter(levels.iter().map(|(key, value)| format!("{key}={value}"))).join("/")
    };
    Ok(partitions.into_iter().map(spelled).collect())
}

impl PaiCommand {
    /// A command as it is pasted.
    pub fn from_text(text: &str) -> Result<Self> {
        Self::from_words(&words_of(text)?)
    }

    /// A command that a shell has split.
    pub fn from_words(words: &[String]) -> Result<Self> {
        let given = Given::read(words)?;
        let ([output], inputs) = (given.tables("outputTableName")?, given.tables("inputTableNames")?);
        let auto_rename = given.text("autoRenameCol").map_or(Some(false), rowloom_plan::cell::parse_boolean);
        let auto_rename = auto_rename.ok_or_else(|| wrong("autoRenameCol must be true or false."))?;
        let output_names = given.text("outputTableColNames").filter(|_| !auto_rename).unwrap_or_default();
        let resources = match (given.number("coreNum", 1..=9999)?, given.number("memSizePerCore", 1024..=65_536)?) {
            (Some(_), None) => return Err(wrong("coreNum must be set together with memSizePerCore.")),
            (None, Some(_)) => return Err(wrong("memSizePerCore must be set together with coreNum.")),
            (cores, megabytes) => cores.zip(megabytes),
        };
        Ok(Self {
            inputs,
            output,
            columns: given.halves("selectedColNamesList", distinct_names_in)?,
            partitions: given.halves("inputPartitionsInfoList", partitions_in)?,
            auto_rename,
            output_names: distinct_names_in("outputTableColNames", output_names)?,
            lifecycle: given.number("lifecycle", 1..=u32::MAX)?,
            resources,
        })
    }

    /// `exists` says what is in the tables' folder, and `folder` is the way there from the workflow. A table that is
    /// not there is taken for a CSV file, so that its Source can say so.
    pub fn workflow(&self, exists: impl Fn(&str) -> bool, folder: &Path) -> Result<Workflow> {
        let path = |name: &str| folder.join(name).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let source = |side: usize, id: &str| {
            let table = &self.inputs[side];
            let names = [format!("{table}.csv"), format!("{table}.parquet"), table.clone()];
            let found = Vec::from_iter(names.iter().filter(|name| exists(name)));
            if found.len() > 1 {
                let message =
                    format!("In inputTableNames, {} could mean any of {}.", quoted(table), quoted_list(found));
                return Err(Notice::error("pai.ambiguous", message).hint("Move or rename all but one."));
            }
            let config =
                json!({"path": path(found.first().copied().unwrap_or(&names[0])), "partitions": self.partitions[side]});
            Ok(json!({"id": id, "type": "source", "label": table, "config": settings(config)}))
        };
        let merge = json!({
            "left_columns": self.columns[0], "right_columns": self.columns[1],
            "auto_rename": self.auto_rename, "output_names": self.output_names,
        });
        let output = json!({"path": path(&format!("{}.parquet", self.output)), "lifecycle_days": self.lifecycle});
        Workflow::from_json(json!({
            "version": 1,
            "nodes": [
                source(0, "left")?,
                source(1, "right")?,
                {"id": "merge_columns", "type": "merge_columns", "config": settings(merge)},
                {"id": "output", "type": "output", "label": self.output, "config": settings(output)},
            ],
            "edges": [
                {"from": "left", "to": "merge_columns.left"},
                {"from": "right", "to": "merge_columns.right"},
                {"from": "merge_columns", "to": "output"},
            ],
        }))
    }

    /// A notice about the workflow, in the command's own words.
    pub fn reworded(mut notice: Notice) -> Notice {
        let parameter = match (notice.setting.as_deref(), notice.node.as_deref()) {
            (Some("left_columns" | "right_columns"), _) => "selectedColNamesList",
            (Some("partitions"), _) => "inputPartitionsInfoList",
            (Some("auto_rename"), _) => "autoRenameCol",
            (Some("output_names"), _) => "outputTableColNames",
            (Some("path"), Some("output")) => "outputTableName",
            (Some("path"), _) => "inputTableNames",
            _ => return notice,
        };
        notice.reword(|message| {
            message
                .replace_setting("auto_rename", "autoRenameCol")
                .replace_setting("output_names", "outputTableColNames")
        });
        Notice { setting: Some(parameter.into()), ..notice }
    }
}

/// Leaves out what is at its default, and keeps `${` from being read as a parameter.
fn settings(mut config: Json) -> Json {
    let escape = |value: &mut Json| _ = value.as_str().map(rowloom_nodes::escaped).map(|text| *value = text.into());
    if let Json::Object(settings) = &mut config {
        settings.retain(|_, value| ![Json::Null, json!(false), json!([])].contains(value));
        for value in settings.values_mut() {
            escape(value);
            value.as_array_mut().into_iter().flatten().for_each(escape);
        }
    }
    config
}
