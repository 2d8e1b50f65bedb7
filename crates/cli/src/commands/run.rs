//! `run`, and `check`, which does all that a run does except write.

use std::path::Path;
use std::time::{Duration, Instant};

use console::style;
use rowloom_connectors::files::{Scope, Staged, cannot};
use rowloom_engine::history::{History, Trigger};
use rowloom_engine::watch::Inputs;
use rowloom_engine::{Failure, Report, Status, Task, Written};
use rowloom_plan::{Level, Notice, counted, grouped};
use rowloom_workflow::{Graph, Workflow};

use crate::Exit;
use crate::arguments::{Check, Run};
use crate::job::{Setup, read_file};
use crate::report::fingerprints;
use crate::terminal::{emit, harmless, print_notices, say, unless_closed};

pub async fn run(Run { check: arguments, report: page }: Run) -> Result<(), Exit> {
    let (start, setup) = (Instant::now(), open(&arguments));
    let opened = setup.as_ref().ok().map(|setup| (setup.workflow.clone(), setup.scope.clone()));
    // The files are hashed first, and the run then insists that they are still the same.
    let (mut task, mut audit) = (Task::Run, None);
    if let Some((page, (workflow, scope))) = page.zip(opened.as_ref())
        && let Ok(graph) = Graph::new(workflow)
    {
        let inputs = Inputs::of(&graph, scope);
        let fingerprints = fingerprints([&*arguments.file].into_iter().chain(inputs.files()), scope.base())?;
        let name = page.to_string_lossy().into_owned();
        let file = Staged::new(Scope::anywhere(Path::new("."))?.resolve(&page)?, &name, false)?;
        (task, audit) = (Task::Round(inputs.data()), Some((name, file, workflow, graph, fingerprints)));
    }
    let begin = |workflow| History::of(&arguments.file).begin(Trigger::Command, Some(workflow));
    let recording = opened.as_ref().map(|(workflow, scope)| (begin(workflow), scope));
    let report = perform(setup, task).await?;
    if let Some((recording, scope)) = recording {
        recording.finish(&report, scope);
    }
    if let Some((name, file, workflow, graph, fingerprints)) = audit {
        let html = crate::report::page(&arguments.file.to_string_lossy(), workflow, &graph, &fingerprints, &report);
        std::fs::write(file.path(), html).map_err(cannot("write", &name))?;
        file.commit()?;
    }
    summarise(&finish(report, arguments.json)?, start.elapsed());
    Ok(())
}

pub async fn check(arguments: Check) -> Result<(), Exit> {
    let report = finish(perform(open(&arguments), Task::Count).await?, arguments.json)?;
    say(&format!("{} is ready to run{}.", harmless(&arguments.file.to_string_lossy()), warnings(&report)));
    Ok(())
}

pub(super) fn summarise(report: &Report, time: Duration) {
    for Written { path, connection, rows, .. } in &report.outputs {
        let (wrote, noun) = (style("Wrote").green().bold().for_stderr(), if *rows == 1 { "row" } else { "rows" });
        let place = connection.as_ref().map_or(path.clone(), |connection| format!("{path} in {connection}"));
        say(&format!("{wrote} {} {noun} to {}", grouped(*rows), harmless(&place)));
    }
    say(&format!("Finished in {:.2} s{}.", time.as_secs_f64(), warnings(report)));
}

fn warnings(report: &Report) -> String {
    match report.notices.iter().filter(|notice| notice.level == Level::Warning).count() {
        0 => String::new(),
        count => format!(", with {}", counted(count as u64, "warning")),
    }
}

fn open(Check { file, work, .. }: &Check) -> Result<Setup, Exit> {
    Setup::new(Workflow::parse(&read_file(file)?)?, file.parent(), work)
}

/// Only a wrong call is an error. Any other fault is in the report.
pub(super) async fn perform(setup: Result<Setup, Exit>, task: Task) -> Result<Report, Exit> {
    match setup {
        Ok(setup) => {
            Ok(setup.supervise(setup.engine.perform_and_report(&setup.job(task), &setup.control)).await.into())
        }
        Err(Exit::Failed(failure)) => Ok(failure.into()),
        Err(wrong_call) => Err(wrong_call),
    }
}

/// Prints a report's notices, and fails if it did.
pub(super) fn finish(report: Report, as_json: bool) -> Result<Report, Exit> {
    if as_json {
        let json = serde_json::to_string_pretty(&report).map_err(Notice::internal)?;
        unless_closed(emit((json + "\n").as_bytes()))?;
    }
    if report.status != Status::Ok {
        return Err(Failure { notices: report.notices }.into());
    }
    print_notices(&report.notices);
    Ok(report)
}
