//! Workflows that run at set times.

mod clock;

use std::path::{Path, PathBuf};

use chrono::{DateTime, SecondsFormat, Utc};
use chrono_tz::Tz;
use croner::Cron;
use rowloom_connectors::files::Scope;
use rowloom_plan::{Notice, Result, quoted};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use clock::start_due;

use crate::standing::StandingOrder;

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Timing {
    /// Minute, hour, day of the month, month and day of the week, as in `0 7 * * MON-FRI`.
    cron: String,
    /// Such as `Europe/Berlin`.
    zone: String,
}

/// Since the schedule was last saved.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Troubles {
    missed: u64,
    failed: u64,
    latest: Option<String>,
}

impl Troubles {
    fn add_failure(&mut self, message: String) {
        self.failed += 1;
        self.latest = Some(message);
    }
}

#[derive(Serialize, Deserialize)]
pub struct Schedule {
    version: u32,
    file: PathBuf,
    timing: Timing,
    /// Every time up to this one, in seconds since 1970, has been run or counted as missed.
    handled: i64,
    troubles: Troubles,
    /// A run has been started, and has not been seen to its end. If nobody holds the lock, its server has gone.
    #[serde(default)]
    is_under_way: bool,
}

#[derive(Serialize, ToSchema)]
pub struct ScheduleState {
    #[serde(flatten)]
    timing: Timing,
    /// The timing in words.
    words: String,
    next: String,
    troubles: Troubles,
}

impl Timing {
    fn parsed(&self) -> Result<(Cron, Tz)> {
        let cron = self.cron.parse().map_err(|fault| {
            Notice::error("schedule.cron", format!("{} is no schedule: {fault}", quoted(&self.cron)))
                .hint("Give the minute, hour, day, month and weekday, as in 0 7 * * MON-FRI.")
        })?;
        let zone = self.zone.parse().map_err(|_| {
            Notice::error("schedule.zone", format!("There is no time zone {}.", quoted(&self.zone)))
                .hint("Use a name such as Europe/Berlin.")
        })?;
        Ok((cron, zone))
    }

    /// The times that it names after a moment. Both are in seconds since 1970.
    fn after(&self, moment: i64) -> Result<impl Iterator<Item = i64> + use<>> {
        let (cron, zone) = self.parsed()?;
        let start = DateTime::from_timestamp(moment, 0).unwrap_or_default().with_timezone(&zone);
        Ok(cron.iter_after(start).map(|time| time.timestamp()))
    }
}

impl StandingOrder for Schedule {
    const FOLDER: &str = "schedules";
    const NOUN: &str = "the schedule";

    fn file(&self) -> &Path {
        &self.file
    }

    fn moved_to(self, file: &Path) -> Self {
        // Times that passed while it was in the bin were not missed.
        let handled = if file.parent() == self.file.parent() { self.handled } else { Utc::now().timestamp() };
        // A run that goes on holds the lock of the old path.
        Self { file: file.to_owned(), handled, is_under_way: false, ..self }
    }

    fn is_for(&self, scope: &Scope) -> bool {
        self.file.parent() == Some(scope.base())
    }
}

impl Schedule {
    pub fn new(file: &Path, timing: Timing) -> Self {
        Self {
            version: 1,
            file: file.to_owned(),
            timing,
            handled: Utc::now().timestamp(),
            troubles: Troubles::default(),
            is_under_way: false,
        }
    }

    pub fn state(&self) -> Result<ScheduleState> {
        let never = || {
            Notice::error("schedule.cron", format!("{} never comes.", quoted(&self.timing.cron)))
                .hint("Check the day and the month.")
        };
        let next = self
            .timing
            .after(Utc::now().timestamp())?
            .next()
            .and_then(|next| DateTime::from_timestamp(next, 0))
            .ok_or_else(never)?;
        Ok(ScheduleState {
            timing: self.timing.clone(),
            words: self.timing.parsed()?.0.describe(),
            next: next.to_rfc3339_opts(SecondsFormat::Secs, true),
            troubles: self.troubles.clone(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_that_the_clocks_skip_or_repeat_runs_once() {
        let timing = Timing { cron: "30 2 * * *".into(), zone: "Europe/Berlin".into() };
        let two_after = |start: &str| {
            let times = timing.after(DateTime::parse_from_rfc3339(start).unwrap().timestamp()).unwrap();
            Vec::from_iter(
                times.take(2).map(|time| DateTime::from_timestamp(time, 0).unwrap().format("%d %H:%M").to_string()),
            )
        };
        assert_eq!(two_after("2026-03-28T12:00:00Z"), ["29 01:00", "30 00:30"]);
        assert_eq!(two_after("2026-10-24T12:00:00Z"), ["25 00:30", "26 01:30"]);
        assert_eq!(two_after("2026-10-25T00:30:00Z"), ["26 01:30", "27 01:30"]);
    }
}
