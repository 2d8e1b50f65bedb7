//! The worker's side.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::task::JoinSet;

use super::{Reply, Request};
use crate::{Cache, Control, Engine, Task};

/// Performs jobs side by side until standard input closes, which it does when the server ends for any reason.
pub async fn serve() {
    let engine = Cache::open().map(Engine::new);
    let mut controls: HashMap<u64, Weak<Control>> = HashMap::new();
    let mut jobs = JoinSet::new();
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        while jobs.try_join_next().is_some() {}
        controls.retain(|_, control| control.strong_count() > 0);
        match serde_json::from_str(&line) {
            Ok(Request::Start(id, job)) => {
                let mut control = Control::new(None, move |event| send(id, &Reply::Event(event)));
                control.is_preview = !matches!(job.task, Task::Run | Task::Round(_));
                let (engine, control) = (engine.clone(), Arc::new(control));
                controls.insert(id, Arc::downgrade(&control));
                jobs.spawn(async move {
                    send(id, &Reply::Done(async { engine?.perform_and_report(&job, &control).await }.await))
                });
            }
            Ok(Request::Cancel(id)) => {
                controls.get(&id).and_then(Weak::upgrade).iter().for_each(|control| control.cancel())
            }
            Err(_) => break,
        }
    }
    // A moment for runs to remove their temporary files.
    controls.values().filter_map(Weak::upgrade).for_each(|control| control.cancel());
    _ = tokio::time::timeout(Duration::from_secs(2), jobs.join_all()).await;
}

fn send(id: u64, reply: &Reply) {
    if let Ok(mut line) = serde_json::to_vec(&(id, reply)) {
        line.push(b'\n');
        // If the server has gone, standard input says so.
        _ = std::io::stdout().lock().write_all(&line);
    }
}
