//! Starting scheduled runs when their time comes.

use std::fs::File;
use std::sync::Arc;

use chrono::Utc;
use rowloom_connectors::files::cannot;
use rowloom_engine::history::{History, MISSED, Trigger};
use rowloom_engine::{Failure, Report, Status};
use rowloom_plan::{Notice, counted};
use rowloom_workflow::Workflow;

use super::Schedule;
use crate::runs::{Subject, Ticket};
use crate::standing::StandingOrder;
use crate::state::App;

/// A run that cannot start within so many seconds of its time is missed.
const LATEST_START: i64 = 60;
const MOST_COUNTED: usize = 100_000;

pub fn start_due(app: &Arc<App>) {
    for (ticket, lock) in Schedule::all_for(&app.scope).iter().filter_map(|schedule| claim(app, schedule)) {
        tokio::spawn(run(app.clone(), ticket, lock));
    }
}

/// Deals with the times that have passed. If one is to be run, gives also the lock that keeps its runs from
/// overlapping, on this server or another.
fn claim(app: &Arc<App>, Schedule { file, timing, handled, is_under_way, .. }: &Schedule) -> Option<(Ticket, File)> {
    let now = Utc::now().timestamp();
    timing.after(*handled).ok()?.next().filter(|due| *due <= now || *is_under_way)?;
    let lock = Schedule::lock(file)?;
    let _saving = app.saving.lock();
    let mut schedule = Schedule::of(file)?;
    if schedule.is_under_way {
        schedule.troubles.add_failure("Rowloom was shut down before a scheduled run had ended.".into());
    }
    let passed = |start: i64| {
        schedule.timing.after(start).into_iter().flatten().take_while(|due| *due <= now).take(MOST_COUNTED)
    };
    let recent = passed(schedule.handled.max(now - LATEST_START - 1)).next();
    let is_away = !file.exists();
    if is_away && recent.is_some() && passed(schedule.handled).count() == 1 {
        // A file that is being replaced, or is on a drive that has dropped out, may be back in time.
        return None;
    }
    let is_due = recent.is_some() && !is_away;
    let missed = passed(schedule.handled).count() as u64 - u64::from(is_due);
    if missed > 0 {
        let reason = match is_away {
            true => "the workflow's file was not there",
            false => "Rowloom was not running or the run before had not finished",
        };
        let message = format!("Missed {}, because {reason}.", counted(missed, "scheduled run"));
        let notice = Notice::error(MISSED, &message).hint("Run it by hand if it is still needed.");
        History::of(file).begin(Trigger::Schedule, None).finish(&Failure::from(notice).into(), &app.scope);
        schedule.troubles.missed += missed;
        schedule.troubles.latest = Some(message);
    }
    (schedule.handled, schedule.is_under_way) = (now, is_due);
    let ticket = || Ticket::take(app, Subject::Saved(file.clone()), Trigger::Schedule, None);
    (schedule.save().is_ok() && is_due).then(|| (ticket(), lock))
}

async fn run(app: Arc<App>, ticket: Ticket, _lock: File) {
    ticket.turn().await;
    let bytes = {
        let _saving = app.saving.lock();
        std::fs::read(ticket.file().unwrap_or_default()).map_err(cannot("read", "the workflow"))
    };
    ticket.run(bytes.and_then(|bytes| Workflow::parse(&bytes)), |report| note_ending(&app, &ticket, report)).await;
}

fn note_ending(app: &App, ticket: &Ticket, report: &Report) {
    if report.status == Status::Cancelled && app.runs.is_closed() {
        // Nobody chose to stop it, so it is left for the next server to count, like one that was killed.
        return;
    }
    let fault = report.notices.iter().find(|notice| notice.is_error()).filter(|_| report.status == Status::Failed);
    let _saving = app.saving.lock();
    if let Some(mut schedule) = ticket.file().and_then(|file| Schedule::of(&file)) {
        schedule.is_under_way = false;
        if let Some(fault) = fault {
            schedule.troubles.add_failure(fault.message.clone());
        }
        _ = schedule.save();
    }
}
