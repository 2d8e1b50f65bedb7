//! Meta's Marketing API: <https://developers.facebook.com/docs/marketing-api/insights>.

use std::time::{Duration, Instant};

use chrono::{Months, NaiveDate, Utc};
use reqwest::Method;
use rowloom_plan::ads::{AdLevel, AdReport, Dates, Dimension, Metric};
use rowloom_plan::{Notice, Result, counted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use url::Url;

use super::http::{Caller, Reply, Verdict, address, all_pages, below, refusal};
use super::{AdColumn, AdService, Row, number, unexpected};
use crate::Monitor;
use crate::arrow::import::hexadecimal;
use crate::connection::Offer;

const TITLE: &str = "Facebook Ads";
const TOO_LARGE: &str = "remote.too_large";
const LONGEST_JOB: Duration = Duration::from_secs(3600);

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["access_token"]))]
pub struct FacebookLogin {
    /// A token with the `ads_read` permission. A system user's need not expire.
    #[schemars(extend("x-widget" = "secret"))]
    access_token: String,
    /// Needed only if the app requires proof of it with each call.
    #[schemars(extend("x-widget" = "secret"))]
    app_secret: String,
    /// `v27.0` when left empty.
    #[schemars(title = "API version", extend("x-advanced" = true))]
    api_version: Option<String>,
    /// `https://graph.facebook.com` when left empty.
    #[schemars(title = "Base address", extend("x-advanced" = true, "x-address" = true))]
    base_url: Option<String>,
}

type Parameters = Vec<(&'static str, String)>;

struct Graph<'a> {
    login: &'a FacebookLogin,
    caller: Caller<'a>,
    base: Url,
    /// What the service said about the API's version.
    warning: Option<String>,
}

fn judge(Reply { status, headers, body }: &Reply) -> Verdict {
    let error = &body["error"];
    if status.is_success() && body.is_object() && error.is_null() {
        return Verdict::Good;
    }
    let said = error["error_user_msg"].as_str().or(error["message"].as_str()).map_or(status.to_string(), String::from);
    let (code, subcode) = (error["code"].as_i64().unwrap_or(0), error["error_subcode"].as_i64().unwrap_or(0));
    let usage = headers
        .get("x-business-use-case-usage")
        .and_then(|usage| serde_json::from_slice::<Json>(usage.as_bytes()).ok());
    let limits =
        usage.iter().filter_map(Json::as_object).flat_map(|usage| usage.values()).filter_map(Json::as_array).flatten();
    let minutes = limits
        .filter_map(|limit| limit["estimated_time_to_regain_access"].as_u64())
        .max()
        .filter(|minutes| *minutes > 0);
    match (code, subcode) {
        (190 | 102, _) => refusal(TITLE, "remote.token", &said, "Put a new access token in the connection."),
        (2635, _) => refusal(TITLE, "remote.version", &said, "Set a newer API version in the connection."),
        (_, 1504018 | 1504038 | 1487534) => refusal(TITLE, TOO_LARGE, &said, "Ask for fewer days, or split by less."),
        (1, _) if said.contains("reduce the amount") => {
            refusal(TITLE, TOO_LARGE, &said, "Ask for fewer days, or split by less.")
        }
        (2, 1504041 | 1504042) => refusal(TITLE, "remote.refused", &said, "Choose other metrics, or split by less."),
        (1 | 2 | 4 | 17 | 32 | 613 | 80000..=80014, _) => {
            Verdict::Busy(said, minutes.map(|minutes| Duration::from_secs(minutes.saturating_mul(60))))
        }
        _ if status.is_server_error() || *status == 429 || error["is_transient"] == true => Verdict::Busy(said, None),
        _ => refusal(TITLE, "remote.refused", &said, "Check the account, and that the token may read it."),
    }
}

impl<'a> Graph<'a> {
    fn new(login: &'a FacebookLogin, monitor: Monitor<'a>) -> Result<Self> {
        let base = address(login.base_url.as_deref().unwrap_or("https://graph.facebook.com"))?;
        let caller = Caller::new(TITLE, &base, &[&login.access_token, &login.app_secret], monitor)?;
        Ok(Self {
            login,
            caller,
            base: below(&base, &[login.api_version.as_deref().unwrap_or("v27.0")]),
            warning: None,
        })
    }

    fn call(&mut self, method: Method, path: &[&str], mut parameters: Parameters) -> Result<Json> {
        let FacebookLogin { access_token, app_secret, .. } = self.login;
        if !app_secret.is_empty() {
            let key = ring::hmac::Key::new(ring::hmac::HMAC_SHA256, app_secret.as_bytes());
            parameters.push(("appsecret_proof", hexadecimal(ring::hmac::sign(&key, access_token.as_bytes()).as_ref())));
        }
        let request = || {
            let request = self.caller.client.request(method.clone(), below(&self.base, path)).bearer_auth(access_token);
            if method == Method::GET { request.query(&parameters) } else { request.form(&parameters) }
        };
        let Reply { headers, body, .. } = self.caller.call(request, judge)?;
        let warning =
            headers.get("x-ad-api-version-warning").map(|said| String::from_utf8_lossy(said.as_bytes()).into_owned());
        self.warning = self.warning.take().or(warning);
        Ok(body)
    }

    /// A page may be empty and still have a next. Its link is not followed, so that the token goes nowhere else.
    fn list(&mut self, path: &[&str], parameters: &Parameters) -> Result<Vec<Json>> {
        all_pages(TITLE, |after| {
            let paging =
                [("limit", "500".to_owned())].into_iter().chain(after.map(|after| ("after", after.to_owned())));
            let mut page = self.call(Method::GET, path, parameters.iter().cloned().chain(paging).collect())?;
            let after = || {
                page["paging"]["cursors"]["after"]
                    .as_str()
                    .map(String::from)
                    .ok_or_else(|| unexpected(TITLE, "its next page has no cursor"))
            };
            let next = page["paging"]["next"].is_string().then(after).transpose()?;
            Ok((page["data"].take(), next))
        })
    }

    /// The way to a report that is too large to be made while a call waits.
    fn as_job(&mut self, path: &[&str], parameters: Parameters) -> Result<Vec<Json>> {
        let job = AdColumn::Platform.cell(&self.call(Method::POST, path, parameters)?["report_run_id"]);
        let (job, started) = (job.ok_or_else(|| unexpected(TITLE, "it names no report"))?, Instant::now());
        loop {
            // The default fields say why a job failed. Versions before v25.0 lack those, and would refuse their names.
            let state = self.call(Method::GET, &[&job], Vec::new())?;
            match state["async_status"].as_str().unwrap_or_default() {
                "Job Completed" if state["async_percent_completion"] == 100 => {
                    return self.list(&[&job, "insights"], &Vec::new());
                }
                status if matches!(status, "Job Failed" | "Job Skipped") || started.elapsed() > LONGEST_JOB => {
                    let said = ["error_user_msg", "error_message", "error_user_title"]
                        .into_iter()
                        .find_map(|field| state[field].as_str().filter(|said| !said.is_empty()));
                    let reason = self.caller.without_secrets(said.unwrap_or(status).trim_end_matches('.'));
                    let code = if said.is_some() { "remote.refused" } else { TOO_LARGE };
                    return Err(Notice::error(code, format!("{TITLE} did not finish the report: {reason}."))
                        .hint("Try again, ask for fewer days, or split by less."));
                }
                _ => {
                    self.caller.pause((started.elapsed() / 2).clamp(Duration::from_secs(1), Duration::from_secs(30)))?
                }
            }
        }
    }
}

fn level_name(level: AdLevel) -> &'static str {
    ["account", "campaign", "adset", "ad"][level as usize]
}

fn field(column: AdColumn) -> String {
    match column {
        AdColumn::Id(level) => format!("{}_id", level_name(level)),
        AdColumn::Name(level) => format!("{}_name", level_name(level)),
        AdColumn::By(Dimension::Date) => "date_start".into(),
        AdColumn::By(Dimension::Device) => "device_platform".into(),
        AdColumn::Figure(Metric::LinkClicks) => "inline_link_clicks".into(),
        AdColumn::Currency => "account_currency".into(),
        other => other.name().to_lowercase(),
    }
}

fn parameters(report: &AdReport, columns: &[AdColumn]) -> Parameters {
    let listed =
        |wanted: fn(&AdColumn) -> bool| Vec::from_iter(columns.iter().copied().filter(wanted).map(field)).join(",");
    let preset = |name: &str| ("date_preset", name.to_owned());
    let mut parameters = vec![
        ("level", level_name(report.level).into()),
        ("fields", listed(|column| !matches!(column, AdColumn::Platform | AdColumn::By(_)))),
        ("breakdowns", listed(|column| matches!(column, AdColumn::By(by) if *by != Dimension::Date))),
        ("time_increment", if report.dimensions.contains(&Dimension::Date) { "1" } else { "all_days" }.into()),
        match report.dates {
            Dates::Today => preset("today"),
            Dates::Yesterday => preset("yesterday"),
            Dates::Last7Days => preset("last_7d"),
            Dates::Last14Days => preset("last_14d"),
            Dates::Last30Days => preset("last_30d"),
            Dates::ThisMonth => preset("this_month"),
            Dates::LastMonth => preset("last_month"),
            Dates::Custom => ("time_range", json!({"since": report.range[0], "until": report.range[1]}).to_string()),
        },
    ];
    // Unless every status is asked for, what has been archived or deleted is left out, along with what it spent.
    const STATUSES: [&str; 12] = [
        "ACTIVE",
        "ARCHIVED",
        "DELETED",
        "IN_PROCESS",
        "PAUSED",
        "WITH_ISSUES",
        "CAMPAIGN_PAUSED",
        "ADSET_PAUSED",
        "DISAPPROVED",
        "PENDING_BILLING_INFO",
        "PENDING_REVIEW",
        "PREAPPROVED",
    ];
    if report.level != AdLevel::Account {
        let (field, statuses) = (
            format!("{}.effective_status", level_name(report.level)),
            &STATUSES[..[0, 6, 7, 12][report.level as usize]],
        );
        parameters.push(("filtering", json!([{"field": field, "operator": "IN", "value": statuses}]).to_string()));
    }
    parameters.retain(|(_, value)| !value.is_empty());
    parameters
}

impl AdService for FacebookLogin {
    fn title(&self) -> &'static str {
        TITLE
    }

    fn accounts(&self) -> Result<Vec<Offer>> {
        let accounts =
            Graph::new(self, &|_| Ok(()))?.list(&["me", "adaccounts"], &vec![("fields", "account_id,name".into())])?;
        Ok(accounts
            .iter()
            .filter_map(|account| Some(Offer::account(account["account_id"].as_str()?, account["name"].as_str())))
            .collect())
    }

    fn rows(&self, report: &AdReport, columns: &[AdColumn], monitor: Monitor) -> Result<(Vec<Row>, Vec<Notice>)> {
        let (mut graph, parameters) = (Graph::new(self, monitor)?, parameters(report, columns));
        let path = [&format!("act_{}", report.account), "insights"];
        let rows = match graph.list(&path, &parameters) {
            Err(fault) if fault.code == TOO_LARGE => graph.as_job(&path, parameters)?,
            listed => listed?,
        };
        let fields = Vec::from_iter(columns.iter().map(|column| (*column, field(*column))));
        let cell = |row: &Json, (column, field): &(AdColumn, String)| match column.cell(&row[field]) {
            Some(figure) if matches!(column, AdColumn::Figure(_)) => number(TITLE, &figure).map(|_| Some(figure)),
            other => Ok(other),
        };
        let rows: Vec<Row> =
            rows.iter().map(|row| fields.iter().map(|field| cell(row, field)).collect()).collect::<Result<_>>()?;
        let warning = graph.warning.map(|said| {
            *Notice::warning("remote.version", format!("{TITLE} says: {said}"))
                .hint("Set a newer API version in the connection.")
        });
        let notices = Vec::from_iter(warning.into_iter().chain(withheld_reach(report, &rows, columns)));
        Ok((rows, notices))
    }
}

fn withheld_reach(report: &AdReport, rows: &[Row], columns: &[AdColumn]) -> Option<Notice> {
    let place = columns.iter().position(|column| *column == AdColumn::Figure(Metric::Reach))?;
    let withheld = rows.iter().filter(|row| row[place].is_none()).count() as u64;
    let message = format!("{TITLE} gave no reach for {}, so it is null there.", counted(withheld, "row"));
    let is_split = report.dimensions.iter().any(|by| *by != Dimension::Date);
    // Only a custom range has a first day, or can start so long ago.
    let is_old =
        report.range[0].parse().is_ok_and(|first: NaiveDate| first <= Utc::now().date_naive() - Months::new(13));
    let hint = if is_split && is_old {
        "It withholds reach from a report by country or device that starts over 13 months ago. \
        Take those splits out, or start later."
    } else {
        "It gives no reason. Compare those rows with Ads Manager."
    };
    (withheld > 0).then(|| *Notice::warning("remote.withheld", message).column(Metric::Reach.title()).hint(hint))
}
