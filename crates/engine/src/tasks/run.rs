//! A run: write every output to a temporary place, and replace the real ones only if all went well.

use indexmap::IndexMap;
use rowloom_connectors::files::{SafePath, Turn, changed_while_read};
use rowloom_connectors::{Destination, Destinations, require_same_kind};
use rowloom_nodes::Sink;
use rowloom_plan::{Address, Dialect, Hash, Level, Notice, Result, Target, quoted};
use rowloom_printer::{Printer, Purpose};

use super::Work;
use super::ledger::REPEATS;
use crate::cluster::{Addresses, Delivery};
use crate::query::Goal;
use crate::watch::Inputs;
use crate::{Event, Failure, Outcome, Report, Status, Written, connections, lifecycle};

#[derive(PartialEq, Eq, Hash)]
enum Place {
    File(SafePath),
    Server(String),
}

pub fn run(work: &Work) -> Outcome<Report> {
    work.require_sound()?;
    write_outputs(work).map_err(|failure| Failure { notices: work.notices(failure.notices) })
}

/// By now the files have been read. One that began to change again after it had settled may have been read half-way.
pub fn round(work: &Work, files: Hash) -> Outcome<Report> {
    if Inputs::of(work.graph, &work.session.scope).data() == files {
        run(work)
    } else {
        Err(changed_while_read().into())
    }
}

fn write_outputs(work: &Work) -> Outcome<Report> {
    let Work { graph, compiled, ledger, session } = work;
    let sinks: Vec<(&str, &Sink)> = graph
        .nodes
        .iter()
        .zip(&compiled.nodes)
        .filter_map(|(node, compiled)| Some((&*node.id, compiled.planned.sink.as_ref()?)))
        .collect();
    let mut goals: Vec<Goal> = work.results().into_iter().map(Goal::Count).collect();
    // Several Outputs may fill the sheets or tables of one destination.
    let mut places: IndexMap<Place, Vec<(&str, &Sink)>> = IndexMap::new();
    let mut addresses = Vec::new();
    for (node, sink) in &sinks {
        let place = match &sink.target {
            Target::File(request) if Address::of(&request.path).is_some() => {
                let before = session.require_cluster()?.inspect_address(request, &compiled.plan[sink.written].fields);
                addresses.push((*node, sink.written, request, before.map_err(|fault| fault.at(node))?));
                continue;
            }
            Target::File(request) => {
                let (path, fields) = (session.scope.resolve(&request.path)?, &compiled.plan[sink.written].fields);
                if session.scope.is_confined() {
                    require_same_kind(&path, request, fields).map_err(|fault| fault.at(node))?;
                }
                Place::File(path)
            }
            Target::Server { connection, .. } => Place::Server(connection.to_lowercase()),
        };
        places.entry(place).or_default().push((node, sink));
    }
    let (mut destinations, mut writers) = (Destinations::default(), Vec::new());
    for (place, outputs) in &places {
        let destination = match place {
            Place::File(path) => destinations
                .add_file(path.clone(), &Vec::from_iter(outputs.iter().filter_map(|(_, sink)| sink.target.file()))),
            Place::Server(name) => connections().get(name).and_then(|connection| destinations.add_server(&connection)),
        };
        let destination = destination.map_err(|fault| fault.at(outputs[0].0))?;
        destination.temporary().inspect(|path| session.control.announce(Event::Staged(path.to_path_buf())));
        for (node, sink) in outputs {
            let (goal, finish) = filling(work, &destination, node, sink).map_err(|fault| fault.at(node))?;
            goals.push(goal);
            writers.push((node, sink, finish));
        }
    }

    // An address is written by a pass of its own, which must fail by itself if the rows have changed since they were checked.
    let written = Vec::from_iter(addresses.iter().map(|(_, op, ..)| *op));
    let printer =
        || Printer::new(&compiled.plan, &written, (Dialect::Spark, Purpose::Export), *session, Default::default());
    let mut printer = (!addresses.is_empty()).then(printer).transpose()?;
    if let Some(printer) = &mut printer {
        addresses.iter().try_for_each(|(_, op, ..)| printer.relation(*op).map(drop))?;
    }

    let mut query = work.query();
    query.reach(goals)?;
    let mut notices = query.notices(work.results());
    if notices.iter().any(Notice::is_error) {
        return Err(Failure { notices });
    }
    // Servers come before the turn is taken, since one may wait for a lock that the run next in turn holds.
    writers.sort_by_key(|(_, sink, _)| sink.target.file().is_some());
    let mut turn = None;
    for (node, sink, finish) in writers {
        session.control.checkpoint()?;
        if turn.is_none() && sink.target.file().is_some() {
            let folders =
                places.keys().filter_map(|place| if let Place::File(path) = place { path.parent() } else { None });
            turn = Some(Turn::take(folders, || session.control.checkpoint())?);
        }
        notices.extend(finish().map_err(|fault| fault.at(node))?.into_iter().map(|notice| *Box::new(notice).at(node)));
        require_unchanged(work, sink).map_err(|fault| fault.at(node))?;
    }

    let mut on_cluster = session.cluster.as_ref().filter(|_| !addresses.is_empty()).map(Addresses::new);
    if let Some((staged, printer)) = on_cluster.as_mut().zip(printer.as_mut()) {
        for (node, op, request, before) in &addresses {
            staged.stage(printer, (node, *op, query.rows(*op)), request, before).map_err(|fault| fault.at(node))?;
        }
    }

    session.control.checkpoint()?;
    let is_database =
        |outputs: &&Vec<(&str, &Sink)>| outputs[0].1.target.file().is_none_or(|file| file.table.is_some());
    session.control.aftermath.lock().commits = places.values().filter(is_database).count() + addresses.len();
    session.control.announce(Event::Committing);
    match on_cluster {
        Some(addresses) => destinations.commit(Some(&|databases| addresses.commit_before(databases)))?,
        None => destinations.commit(None)?,
    }
    drop(turn);
    for (place, outputs) in &places {
        let (Place::File(path), (node, sink)) = (place, outputs[0]) else { continue };
        let days = sink.target.file().and_then(|request| request.lifecycle_days);
        notices.extend(days.and_then(|days| lifecycle::record(path, days).err()).map(|notice| *notice.at(node)));
    }
    if sinks.is_empty() {
        notices.push(
            *Notice::info("run.no_output", "The workflow has no Output in use, so nothing was written.")
                .hint("Add an Output node to write a file."),
        );
    }
    let written = |(node, sink): &(&str, &Sink)| Written {
        node: (*node).to_owned(),
        path: sink.target.name().to_owned(),
        connection: sink.target.connection().map(String::from),
        rows: query.rows(sink.written),
    };
    let known = |op| query.facts(op);
    let mut notices = ledger.with_repeats(notices, graph, &known);
    notices.retain(|notice| notice.code != REPEATS || notice.level == Level::Warning);
    notices.extend(ledger.gaps(&known));
    let mut nodes = ledger.counts(graph, compiled, &known);
    work.add_end_columns(&mut nodes);
    Ok(Report {
        status: Status::Ok,
        nodes,
        outputs: sinks.iter().map(written).collect(),
        notices: work.notices(notices),
    })
}

/// Puts an output on disk, and says what only that could tell.
type Finish<'a> = Box<dyn FnOnce() -> Result<Vec<Notice>> + 'a>;

/// How an output gets its rows: from a cluster that can write them, or else through a writer here.
fn filling<'a>(work: &'a Work, destination: &Destination, node: &str, sink: &'a Sink) -> Result<(Goal, Finish<'a>)> {
    let (session, fields) = (work.session, &work.compiled.plan[sink.written].fields);
    if let (Some(cluster), Some(request), Some(output)) =
        (&session.cluster, sink.target.file(), destination.temporary())
        && let Some(delivery) = Delivery::prepare(cluster, &session.scope, output, request, fields)?
    {
        session.control.announce(Event::Staged(delivery.temporary().to_owned()));
        let goal = Goal::Write {
            op: sink.written,
            node: node.into(),
            request: request.clone().into(),
            folder: delivery.address(),
        };
        return Ok((goal, Box::new(move || delivery.finish(request, fields).map(|()| Vec::new()))));
    }
    let writer = destination.writer(&sink.target, fields)?;
    let (columns, message, shared) =
        ((0..fields.len()).collect(), format!("Writing {}", sink.target.name()), writer.clone());
    let goal = Goal::stream(sink.written, columns, message, move |columns| shared.clone().prepare(columns));
    Ok((goal.for_node(node), Box::new(move || writer.finish())))
}

/// Replacing a file that was added to would lose whatever someone else has written to it since it was read.
fn require_unchanged(work: &Work, sink: &Sink) -> Result<()> {
    let Some(read) = sink.target.file().and_then(|request| request.merged_with.as_ref()) else { return Ok(()) };
    let (then, now) = (work.session.listing(read)?, work.session.list(read)?);
    if then.files.iter().map(|file| file.key).eq(now.files.iter().map(|file| file.key)) {
        return Ok(());
    }
    let message = format!("{} changed during the run, so it was left as it is.", quoted(&read.path));
    Err(Notice::error("output.changed", message).setting("path").hint("Run again."))
}
