use std::cell::RefCell;
use std::time::{Duration, Instant};

use rowloom_engine::history::{Ending, History, Trigger};
use rowloom_engine::watch::{Rounds, USUAL_SETTLE, Watch};
use rowloom_engine::{Job, Report};
use rowloom_workflow::Workflow;

use super::run::summarise;
use crate::Exit;
use crate::arguments::WatchFile;
use crate::job::{Setup, interrupted, read_file};
use crate::terminal::{harmless, print_notices, say};

pub async fn watch(WatchFile { file, every, settle, work }: WatchFile) -> Result<(), Exit> {
    let setup = Setup::new(Workflow::parse(&read_file(&file)?)?, file.parent(), &work)?;
    setup.bar.finish_and_clear();
    let settle = settle.unwrap_or(USUAL_SETTLE);
    let watch = Watch { file, scope: setup.scope.clone(), parameters: work.parameters, every, settle };
    watch.workflow()?;
    say(&format!("Watching {}. Press Ctrl-C to stop.", harmless(&watch.file.to_string_lossy())));

    let (setup, busy) = (&setup, &tokio::sync::Mutex::new(()));
    let perform = |job| async move {
        let job = Job { placement: setup.placement.clone(), ..job };
        setup.supervise(setup.engine.perform_and_report(&job, &setup.control)).await
    };
    let watching = async {
        let (history, mut rounds) = (History::of(&watch.file), Rounds::new(watch));
        loop {
            let awaited = RefCell::new(None);
            let waiting_for = |name: String| {
                if awaited.replace(Some(name.clone())).as_ref() != Some(&name) {
                    say_now(&format!("Waiting for {}, which is still being written.", harmless(&name)));
                }
            };
            let round = rounds.next(waiting_for).await;
            let _busy = busy.lock().await;
            let (start, recording) = (Instant::now(), history.begin(Trigger::Watch, round.workflow.as_ref().ok()));
            match rounds.play(round, perform).await {
                Some(report) => {
                    recording.finish(&report, &setup.scope);
                    tell(&report, start.elapsed());
                }
                None => recording.discard(),
            }
        }
    };
    // A round that is under way first clears up after itself.
    let stopped = async {
        interrupted().await;
        drop(busy.lock().await);
    };
    tokio::select! { never = watching => never, () = stopped => Ok(()) }
}

fn say_now(words: &str) {
    say(&format!("{} {words}", chrono::Local::now().format("%H:%M:%S")));
}

fn tell(report: &Report, time: Duration) {
    let ending = Ending::of(report);
    say_now(match ending {
        Ending::Stopped => return,
        Ending::Finished => "Ran.",
        Ending::Interrupted => "Failed. Watching goes on.",
        Ending::Failed | Ending::Missed => "Failed. The outputs are as they were, and watching goes on.",
    });
    print_notices(&report.notices);
    if ending == Ending::Finished {
        summarise(report, time);
    }
}
