//! Tests of the whole product, in one binary so that Polars is linked once.

mod accounting;
mod ads;
mod arithmetic;
mod assistance;
mod cases;
mod command_line;
mod databases;
mod desk;
mod engines;
mod examples;
mod exploring;
mod faults;
mod forcing;
mod frozen_records;
mod fuzz;
mod generated;
mod haste;
mod history;
mod large;
mod limits;
mod mock_ads;
mod model;
mod pai;
mod renames;
#[cfg(unix)]
mod runs;
mod schedules;
mod scratch_database;
mod server;
mod watch;
mod workbooks;
