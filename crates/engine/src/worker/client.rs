//! The server's side.

use std::collections::HashMap;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use rowloom_plan::{Notice, Result};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;
use tokio::sync::{Notify, mpsc};

use super::{Reply, Request};
use crate::{Answer, Job, Outcome};

/// Who waits for each job. `None` once the process has ended.
type Listeners = Arc<Mutex<Option<HashMap<u64, mpsc::UnboundedSender<Reply>>>>>;

/// A worker process. It ends when this and all its jobs are dropped.
pub struct Worker {
    requests: mpsc::UnboundedSender<Request>,
    listeners: Listeners,
    next_id: AtomicU64,
    kill: Arc<Notify>,
}

impl Worker {
    /// Starts `program worker`.
    pub fn start(program: &Path) -> Result<Self> {
        let mut command = Command::new(program);
        command.arg("worker").env_remove("ROWLOOM_TOKEN").stdin(Stdio::piped()).stdout(Stdio::piped());
        // Ctrl-C is for the server, which then closes the pipe.
        #[cfg(unix)]
        command.process_group(0);
        let mut child =
            command.spawn().map_err(|fault| Notice::internal(format!("the worker process cannot start: {fault}")))?;
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).ok_or_else(|| Notice::internal("the worker has no pipes"))?;

        let (requests, mut queue) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            while let Some(Ok(line)) = queue.recv().await.map(|request: Request| serde_json::to_string(&request)) {
                if input.write_all((line + "\n").as_bytes()).await.is_err() {
                    break;
                }
            }
        });

        let worker = Self {
            requests,
            listeners: Arc::new(Mutex::new(Some(HashMap::new()))),
            next_id: AtomicU64::new(0),
            kill: Arc::default(),
        };
        let (listeners, kill) = (worker.listeners.clone(), worker.kill.clone());
        tokio::spawn(async move {
            let mut lines = BufReader::new(output).lines();
            let relay = async {
                while let Ok(Some(Ok((id, reply)))) =
                    lines.next_line().await.map(|line| line.map(|line| serde_json::from_str::<(u64, Reply)>(&line)))
                {
                    _ = listeners
                        .lock()
                        .as_ref()
                        .and_then(|listeners| listeners.get(&id))
                        .map(|listener| listener.send(reply).is_ok());
                }
            };
            tokio::select! { () = relay => {}, () = kill.notified() => {} }
            _ = child.kill().await;
            listeners.lock().take();
        });
        Ok(worker)
    }

    pub fn is_alive(&self) -> bool {
        self.listeners.lock().is_some()
    }

    pub fn kill(&self) {
        self.kill.notify_one();
    }

    pub fn submit(&self, job: Job) -> Running {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let (sender, replies) = mpsc::unbounded_channel();
        self.listeners.lock().as_mut().map(|listeners| listeners.insert(id, sender));
        _ = self.requests.send(Request::Start(id, Box::new(job)));
        Running { id, replies, requests: self.requests.clone(), listeners: self.listeners.clone() }
    }
}

/// A job in a worker. Dropping it cancels the job.
pub struct Running {
    id: u64,
    replies: mpsc::UnboundedReceiver<Reply>,
    requests: mpsc::UnboundedSender<Request>,
    listeners: Listeners,
}

impl Running {
    pub fn cancel(&self) {
        _ = self.requests.send(Request::Cancel(self.id));
    }

    pub async fn next(&mut self) -> Reply {
        self.replies.recv().await.unwrap_or_else(|| {
            let notice = Notice::error(
                "worker.stopped",
                "The process doing the work ended unexpectedly, perhaps because memory ran out.",
            );
            Reply::Done(Err(notice
                .hint("Try again. If it happens again, give Joins a smaller right input, or close other programs.")
                .into()))
        })
    }

    pub async fn outcome(mut self) -> Outcome<Answer> {
        loop {
            if let Reply::Done(outcome) = self.next().await {
                return outcome;
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.cancel();
        self.listeners.lock().as_mut().map(|listeners| listeners.remove(&self.id));
    }
}
