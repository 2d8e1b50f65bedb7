//! A run: write every output to a temporary place, and replace the real ones only if all went well.

use rowloom_connectors::files::{Staged, Staging};
use rowloom_nodes::Sink;
use rowloom_plan::{Notice, Result, quoted};

use super::Work;
use crate::query::Goal;
use crate::{Event, Failure, Outcome, Report, Status, Written, lifecycle};

pub fn run(work: &Work) -> Outcome<Report> {
    work.require_sound()?;
    write_outputs(work).map_err(|failure| Failure { notices: work.notices(failure.notices) })
}

fn write_outputs(work: &Work) -> Outcome<Report> {
    let Work { graph, compiled, session } = work;
    let sinks: Vec<(&str, &Sink)> = graph
        .nodes
        .iter()
        .zip(&compiled.nodes)
        .filter_map(|(node, compiled)| Some((&*node.id, compiled.planned.sink.as_ref()?)))
        .collect();
    let mut goals: Vec<Goal> = work.results().into_iter().map(Goal::Count).collect();
    let mut targets = Vec::new();
    let (mut staged, mut writers) = (Staging::default(), Vec::new());
    for (node, Sink { written, request, .. }) in &sinks {
        let at_node = |fault: Box<Notice>| fault.at(node);
        let fields = &compiled.plan[*written].fields;
        let output =
            Staged::new(session.scope.resolve(&request.path)?, &request.path, !request.partition_by.is_empty())
                .map_err(at_node)?;
        session.control.announce(Event::Staged(output.path().to_owned()));
        let writer = rowloom_connectors::writer(&output, request, fields).map_err(at_node)?;
        targets.push(output.target().clone());
        staged.0.push(output);
        writers.push(writer.clone());
        let message = format!("Writing {}", request.path);
        goals.push(
            Goal::stream(*written, (0..fields.len()).collect(), message, move |columns| {
                writer.clone().prepare(columns)
            })
            .for_node(node),
        );
    }

    let mut query = work.query();
    query.reach(goals)?;
    let mut notices = query.notices(work.results());
    if notices.iter().any(Notice::is_error) {
        return Err(Failure { notices });
    }
    for ((node, sink), writer) in sinks.iter().zip(writers) {
        writer.finish().map_err(|fault| fault.at(node))?;
        require_unchanged(work, sink).map_err(|fault| fault.at(node))?;
    }

    session.control.checkpoint()?;
    session.control.announce(Event::Committing);
    staged.commit()?;
    for ((node, sink), target) in sinks.iter().zip(&targets) {
        notices.extend(
            sink.request
                .lifecycle_days
                .and_then(|days| lifecycle::record(target, days).err())
                .map(|notice| *notice.at(node)),
        );
    }
    if sinks.is_empty() {
        notices.push(
            *Notice::info("run.no_output", "The workflow has no Output, so nothing was written.")
                .hint("Add an Output node to write a file."),
        );
    }
    let written = |(node, sink): &(&str, &Sink)| Written {
        node: (*node).to_owned(),
        path: sink.request.path.clone(),
        rows: query.rows(sink.written),
    };
    Ok(Report {
        status: Status::Ok,
        nodes: work.counts(|op| Some(query.rows(op))),
        outputs: sinks.iter().map(written).collect(),
        notices: work.notices(notices),
    })
}

/// Replacing a file that was added to would lose whatever someone else has written to it since it was read.
fn require_unchanged(work: &Work, sink: &Sink) -> Result<()> {
    let Some(read) = &sink.request.merged_with else { return Ok(()) };
    let (then, now) = (work.session.listing(read)?, work.session.list(read)?);
    if then.files.iter().map(|file| file.key).eq(now.files.iter().map(|file| file.key)) {
        return Ok(());
    }
    let message = format!("{} changed during the run, so it was left as it is.", quoted(&sink.request.path));
    Err(Notice::error("output.changed", message).setting("path").hint("Run again."))
}
