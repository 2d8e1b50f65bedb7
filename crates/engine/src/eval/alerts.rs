//! Notices that count rows across batches.

use parking_lot::Mutex;
use rowloom_plan::{Check, Notice, counted, quoted};

/// What one operator has to say, gathered from all threads.
#[derive(Default)]
pub struct Alerts(Mutex<Vec<Alert>>);

struct Alert {
    template: Box<Notice>,
    rows: u64,
    /// The example is the one from the earliest batch, so it is the same on every run.
    position: u64,
    example: Option<String>,
}

impl Alerts {
    /// Counts rows under a notice whose message may hold [`Check::ROWS`] and [`Check::EXAMPLE`].
    pub fn raise(&self, template: Box<Notice>, rows: u64, position: u64, example: Option<String>) {
        let mut alerts = self.0.lock();
        match alerts.iter_mut().find(|alert| alert.template == template) {
            Some(alert) => {
                alert.rows += rows;
                if position < alert.position {
                    (alert.position, alert.example) = (position, example);
                }
            }
            None => alerts.push(Alert { template, rows, position, example }),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    /// Takes the alerts of one row as those of so many.
    pub fn absorb(&self, one: Self, rows: u64, position: u64) {
        one.0.into_inner().into_iter().for_each(|alert| self.raise(alert.template, rows, position, alert.example));
    }

    /// The notices, each with its count of rows.
    pub fn finish(&self) -> Vec<(Notice, u64)> {
        let mut alerts = std::mem::take(&mut *self.0.lock());
        alerts.sort_by(|a, b| a.template.message.cmp(&b.template.message));
        alerts
            .into_iter()
            .map(|alert| (filled(alert.template, alert.rows, alert.example.as_deref()), alert.rows))
            .collect()
    }
}

pub fn filled(mut notice: Box<Notice>, rows: u64, example: Option<&str>) -> Notice {
    let fill = |text: &str| {
        text.replace(Check::ROWS, &counted(rows, "row"))
            .replace(Check::COUNT, &rows.to_string())
            .replace(Check::EXAMPLE, &example.map_or("null".into(), quoted))
    };
    notice.reword(|message| message.map_text(fill));
    *match example {
        Some(example) => notice.example(example),
        None => notice,
    }
}
