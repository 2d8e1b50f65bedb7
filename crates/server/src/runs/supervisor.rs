//! Doing a job that writes in a process of its own, which can be killed.

use std::path::Path;
use std::pin::pin;
use std::time::Duration;

use futures_util::future::OptionFuture;
use rowloom_engine::history::interrupted;
use rowloom_engine::worker::{Reply, Worker};
use rowloom_engine::{Answer, Event, Job, Outcome, Progress};
use rowloom_plan::Notice;

/// How long a job has to stop by itself before its process is killed.
const GRACE: Duration = Duration::from_millis(500);

pub async fn perform(
    program: &Path,
    job: Job,
    tell: impl Fn(Progress),
    stop: impl Future<Output = ()>,
) -> Outcome<Answer> {
    let worker = Worker::start(program)?;
    let (mut running, mut stop) = (worker.submit(job), pin!(stop));
    let (mut staged, mut committing, mut killed, mut deadline) = (Vec::new(), false, false, None);
    loop {
        let out_of_time = OptionFuture::from(deadline.map(tokio::time::sleep_until));
        tokio::select! {
            biased;
            reply = running.next() => match reply {
                Reply::Event(Event::Progress(progress)) => tell(progress),
                Reply::Event(Event::Staged(path)) => staged.push(path),
                Reply::Event(Event::Committing) => committing = true,
                Reply::Done(Ok(answer)) => return Ok(answer),
                Reply::Done(Err(mut failure)) if committing => {
                    failure.notices.push(*interrupted("It ended while its outputs were taking their places."));
                    return Err(failure);
                }
                Reply::Done(Err(failure)) => {
                    // A worker that was killed, or that crashed, has not cleared up after itself.
                    staged.iter().for_each(|path| rowloom_connectors::files::remove(path));
                    return Err(if killed { Notice::cancelled().into() } else { failure });
                }
            },
            () = &mut stop, if deadline.is_none() => {
                running.cancel();
                deadline = Some(tokio::time::Instant::now() + GRACE);
            }
            Some(()) = out_of_time, if !committing && !killed => {
                killed = true;
                worker.kill();
            }
        }
    }
}
