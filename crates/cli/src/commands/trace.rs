use rowloom_engine::{Answer, Departure, Missing, Origin, Origins, PortName, Question, Task};
use rowloom_plan::{Notice, counted, grouped};
use rowloom_workflow::Workflow;

use crate::Exit;
use crate::arguments::Trace;
use crate::job::{Setup, read_file};
use crate::terminal::harmless;

const LISTED: u64 = 20;

pub async fn trace(arguments: Trace) -> Result<(), Exit> {
    let Trace { file, port, row, missing, limit, json, work } = arguments;
    let setup = Setup::new(Workflow::parse(&read_file(&file)?)?, file.parent(), &work)?;
    let question = match missing {
        Some(condition) => Question::Missing(condition),
        None => Question::Origins {
            view: Default::default(),
            row: row.unwrap_or_default(),
            page: 0..limit.unwrap_or(if json { u64::MAX } else { LISTED }),
        },
    };
    let job = setup.job(Task::Ask(PortName::parse(&port), question));
    let text = match setup.supervise(setup.engine.perform(&job, &setup.control)).await? {
        Answer::Origins(origins) if json => serde_json::to_string_pretty(&origins).map_err(Notice::internal)?,
        Answer::Missing(missing) if json => serde_json::to_string_pretty(&missing).map_err(Notice::internal)?,
        Answer::Origins(origins) => origins_in_words(&origins).join("\n"),
        Answer::Missing(missing) => missing_in_words(&missing, &port).join("\n"),
        _ => return Err(Notice::internal("the engine answered another question").into()),
    };
    crate::print((text + "\n").as_bytes())
}

fn origins_in_words(Origins { sources, counts, path }: &Origins) -> Vec<String> {
    let mut lines = Vec::new();
    for (node, count) in counts {
        lines.push(format!("{node}: {}", counted(*count, "row")));
        let listed = Vec::from_iter(sources.iter().filter(|source| source.node == *node));
        for Origin { file, sheet, line, unit, cells, .. } in &listed {
            let place = file
                .iter()
                .cloned()
                .chain(sheet.iter().map(|sheet| format!("sheet {sheet}")))
                .chain([format!("{unit} {line}")]);
            let cells = Vec::from_iter(cells.values().map(|cell| cell.as_deref().unwrap_or("∅")));
            lines.push(
                harmless(format!("  {}    {}", Vec::from_iter(place).join(", "), cells.join(" | ")).trim_end()).into(),
            );
        }
        lines
            .extend(count.checked_sub(listed.len() as u64 + 1).map(|more| format!("  and {} more", grouped(more + 1))));
    }
    lines.extend(counts.is_empty().then(|| "No source row is behind it.".into()));
    lines.extend((!path.is_empty()).then(|| "Path:".into()));
    lines.extend(path.iter().map(|wire| format!("  {} → {}", wire.from, harmless(&wire.to))));
    lines
}

fn missing_in_words(Missing { left_at, unsearched, arrived, .. }: &Missing, port: &str) -> Vec<String> {
    let in_words = |left: &Departure, doubt: &str| {
        let port = left.port.as_ref().map(|port| format!(".{port}")).unwrap_or_default();
        format!("{}{doubt} left at {}{port}. {}", counted(left.rows, "row"), left.node, harmless(&left.reason))
    };
    let end = match (left_at.len() + unsearched.len(), arrived) {
        (0, 0) => format!("No row on the way to {port} meets the condition, so it is not in the sources."),
        _ => format!("{} arrived at {port}.", counted(*arrived, "row")),
    };
    let doubtful = unsearched.iter().map(|left| in_words(left, " that could not be searched"));
    left_at.iter().map(|left| in_words(left, "")).chain(doubtful).chain([end]).collect()
}
