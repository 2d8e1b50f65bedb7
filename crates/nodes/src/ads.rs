//! What the nodes for advertising services share, so that their settings and columns line up.

use std::marker::PhantomData;

use rowloom_plan::ads::{AdLevel, AdReport, Dates, Dimension, Metric};
use rowloom_plan::cell::Reading;
use rowloom_plan::{DataType, OpId, Phrase, Pull, Result, Subject, phrase, quoted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::node::{as_text, invalid, missing};
use crate::{Configured, Context, Parameters, Ports};

pub trait Service: Send + Sync + 'static {
    /// The kind of its connections.
    const KIND: &str;
    const HELP: &str;
    const METRICS: &[Metric];

    /// Refuses splits that the service does not offer together, or at that level.
    fn check_splits(level: AdLevel, dimensions: &[Dimension]) -> Result<()>;
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, bound = "")]
#[schemars(bound = "S: Service", rename = "Ads", description = S::HELP)]
#[schemars(extend("required" = ["connection", "account"], "x-fetches" = "metered"))]
pub struct Ads<S> {
    /// The name of a connection, which is kept outside the workflow.
    #[schemars(extend("x-widget" = "connection", "x-kinds" = [S::KIND]))]
    connection: String,
    /// The ad account's number.
    #[serde(deserialize_with = "as_text")]
    #[schemars(with = "Option<String>", extend("x-widget" = "offered"))]
    account: Option<String>,
    /// Adds the id and name of this level, and of those above it.
    #[schemars(title = "A row for")]
    level: AdLevel,
    /// Splits each row further.
    #[schemars(title = "Split by")]
    dimensions: Vec<Dimension>,
    /// The figures to give. Money is exact, in the account's currency.
    #[schemars(with = "Vec<String>", extend("items" = {"oneOf": Vec::from_iter(S::METRICS.iter().map(|metric| json!({"const": metric, "title": metric.title()})))}))]
    metrics: Vec<Metric>,
    /// The days to cover, in the account's time zone. "The last 30 days" end yesterday.
    dates: Dates,
    /// The first day, such as `2026-03-01`.
    #[schemars(title = "From", extend("x-when" = {"setting": "dates", "is": ["custom"]}))]
    since: String,
    /// The last day, which is included.
    #[schemars(title = "To", extend("x-when" = {"setting": "dates", "is": ["custom"]}))]
    until: String,
    #[serde(skip)]
    service: PhantomData<S>,
}

impl<S> Default for Ads<S> {
    fn default() -> Self {
        Self {
            connection: String::new(),
            account: None,
            level: AdLevel::Campaign,
            dimensions: vec![Dimension::Date],
            metrics: vec![Metric::Impressions, Metric::Clicks, Metric::Spend],
            dates: Dates::Last30Days,
            since: String::new(),
            until: String::new(),
            service: PhantomData,
        }
    }
}

impl<S: Service> Configured for Ads<S> {
    fn ports(&self) -> Ports {
        Ports::new(&[""; 0], &["out"])
    }

    fn summary(&self) -> String {
        match self.dates {
            Dates::Custom => format!("{} to {}", self.since, self.until),
            preset => json!(preset).as_str().unwrap_or_default().replace('_', " "),
        }
    }

    fn pulls(&self, _: &Parameters) -> Option<Pull> {
        self.pull().ok()
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        Ok(vec![context.pulled(&self.pull()?)?])
    }
}

impl<S: Service> Ads<S> {
    fn pull(&self) -> Result<Pull> {
        if self.connection.is_empty() {
            return Err(missing("connection", "Choose a connection."));
        }
        let written = self.account.as_deref().ok_or_else(|| missing("account", "Choose an ad account."))?;
        let account = written.trim().trim_start_matches("act_").replace('-', "");
        if account.is_empty() || !account.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(invalid("account", format!("{} is not an account's number.", quoted(written)))
                .hint("Pick it from the list."));
        }
        if self.metrics.is_empty() {
            return Err(missing("metrics", "Choose at least one metric."));
        } else if let Some(foreign) = self.metrics.iter().find(|metric| !S::METRICS.contains(metric)) {
            return Err(
                invalid("metrics", format!("This service has no metric {}.", json!(foreign))).hint("Take it out.")
            );
        }
        S::check_splits(self.level, &self.dimensions)?;
        let range = [self.day("since", &self.since)?, self.day("until", &self.until)?];
        if range[0] > range[1] {
            return Err(invalid("until", "The last day is before the first.").hint("Swap them."));
        }
        // Each once, in a fixed order, so that the order of clicking asks for nothing new.
        let dimensions = [Dimension::Date, Dimension::Country, Dimension::Device];
        let report = AdReport {
            service: S::KIND,
            account,
            level: self.level,
            dimensions: dimensions.into_iter().filter(|dimension| self.dimensions.contains(dimension)).collect(),
            metrics: S::METRICS.iter().copied().filter(|metric| self.metrics.contains(metric)).collect(),
            dates: self.dates,
            range,
        };
        Ok(Pull { connection: self.connection.clone(), subject: Subject::Ads(report) })
    }

    fn day(&self, setting: &str, written: &str) -> Result<String> {
        let reading = Reading::of(&[written]);
        match (self.dates, written, reading.dtype) {
            (Dates::Custom, "", _) => Err(missing(setting, "Give the day.")),
            (Dates::Custom, _, DataType::Date) => {
                Ok(reading.read(written).text(DataType::Date).unwrap_or_default().into())
            }
            (Dates::Custom, ..) => Err(invalid(setting, format!("{} is not clearly a date.", quoted(written)))
                .hint("Write it like 2026-03-04.")),
            (_, "", _) => Ok(String::new()),
            _ => Err(invalid(
                setting,
                phrase!("{} is set, but [dates] is not [dates=custom].", Phrase::setting(setting)),
            )
            .hint(phrase!("Clear it, or set [dates] to [dates=custom]."))),
        }
    }
}
