//! Running jobs in another process, so that stopping, a crash or running out of memory never takes the server along.
//! The two sides exchange lines of JSON over the worker's standard input and output.

mod client;
mod service;

use serde::{Deserialize, Serialize};

pub use client::{Running, Worker};
pub use service::serve;

use crate::{Answer, Event, Job, Outcome};

#[derive(Serialize, Deserialize)]
enum Request {
    Start(u64, Box<Job>),
    Cancel(u64),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Event(Event),
    Done(Outcome<Answer>),
}
