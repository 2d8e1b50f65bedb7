//! The Google Ads API over REST: <https://developers.google.com/google-ads/api/rest/overview>.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use reqwest::Method;
use rowloom_plan::ads::{AdLevel, AdReport, Dates, Dimension, Metric};
use rowloom_plan::cell::number::Number;
use rowloom_plan::{DataType, Notice, Result, Value, quoted_list};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use url::Url;

use super::http::{Caller, Reply, Verdict, address, all_pages, below, refusal};
use super::{AdColumn, AdService, Row, number, unexpected};
use crate::Monitor;
use crate::connection::Offer;

const TITLE: &str = "Google Ads";
const TOKEN: &str = "remote.token";
/// More accounts than this are listed without their names, each of which costs a call.
const MOST_NAMED: usize = 20;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["client_id", "client_secret", "refresh_token"]))]
pub struct GoogleLogin {
    /// Of an OAuth client in your Google Cloud project.
    #[schemars(title = "Client ID")]
    client_id: String,
    #[schemars(extend("x-widget" = "secret"))]
    client_secret: String,
    /// Granted to that client, for the scope `https://www.googleapis.com/auth/adwords`.
    #[schemars(extend("x-widget" = "secret"))]
    refresh_token: String,
    /// From a manager account's API Center, if your access needs one.
    #[schemars(extend("x-widget" = "secret"))]
    developer_token: String,
    /// The manager account through which the others are reached, if any.
    #[schemars(title = "Manager account")]
    login_customer_id: String,
    /// `v26` when left empty.
    #[schemars(title = "API version", extend("x-advanced" = true))]
    api_version: Option<String>,
    /// `https://googleads.googleapis.com` when left empty.
    #[schemars(title = "Base address", extend("x-advanced" = true, "x-address" = true))]
    base_url: Option<String>,
    /// `https://oauth2.googleapis.com/token` when left empty.
    #[schemars(title = "Token address", extend("x-advanced" = true, "x-address" = true))]
    token_url: Option<String>,
}

struct Api<'a> {
    login: &'a GoogleLogin,
    caller: Caller<'a>,
    base: Url,
    access_token: String,
}

fn judge(Reply { status, body, .. }: &Reply) -> Verdict {
    if status.is_success() && body.is_object() {
        return Verdict::Good;
    }
    let details = body["error"]["details"].as_array().into_iter().flatten();
    let failure = details.map(|detail| &detail["errors"][0]).find(|failure| failure.is_object()).unwrap_or(&Json::Null);
    let said =
        failure["message"].as_str().or(body["error"]["message"].as_str()).map_or(status.to_string(), String::from);
    let delay = failure["details"]["quotaErrorDetails"]["retryDelay"].as_str();
    match status.as_u16() {
        401 => refusal(TITLE, TOKEN, &said, "Check the connection's tokens."),
        404 | 501 => refusal(
            TITLE,
            "remote.version",
            &said,
            "Its API version may have been retired. Set a newer one in the connection.",
        ),
        _ if failure["errorCode"]["requestError"] == "UNSUPPORTED_VERSION" => {
            refusal(TITLE, "remote.version", &said, "Set a newer API version in the connection.")
        }
        429 | 500.. => Verdict::Busy(
            said,
            delay.and_then(|delay| Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()),
        ),
        _ => refusal(
            TITLE,
            "remote.refused",
            &said,
            "Check the account. One that is reached through a manager needs that manager in the connection.",
        ),
    }
}

fn judge_sign_in(Reply { status, body, .. }: &Reply) -> Verdict {
    let said = body["error_description"].as_str().or(body["error"].as_str()).map_or(status.to_string(), String::from);
    match body["access_token"].as_str() {
        Some(token) if status.is_success() && !token.is_empty() => Verdict::Good,
        _ if status.is_server_error() || *status == 429 => Verdict::Busy(said, None),
        _ => refusal(TITLE, TOKEN, &said, "Check the connection's client, or put a new refresh token in it."),
    }
}

impl<'a> Api<'a> {
    fn new(login: &'a GoogleLogin, monitor: Monitor<'a>) -> Result<Self> {
        let base = address(login.base_url.as_deref().unwrap_or("https://googleads.googleapis.com"))?;
        let caller =
            Caller::new(TITLE, &base, &[&login.client_secret, &login.refresh_token, &login.developer_token], monitor)?;
        let base = below(&base, &[login.api_version.as_deref().unwrap_or("v26")]);
        let mut api = Self { login, caller, base, access_token: String::new() };
        api.sign_in().map(|()| api)
    }

    fn sign_in(&mut self) -> Result<()> {
        let GoogleLogin { client_id, client_secret, refresh_token, token_url, .. } = self.login;
        let url = address(token_url.as_deref().unwrap_or("https://oauth2.googleapis.com/token"))?;
        let form = [
            ("grant_type", "refresh_token"),
            ("client_id", client_id),
            ("client_secret", client_secret),
            ("refresh_token", refresh_token),
        ];
        let reply = self.caller.call(|| self.caller.client.post(url.clone()).form(&form), judge_sign_in)?;
        self.access_token = reply.body["access_token"].as_str().unwrap_or_default().to_owned();
        self.caller.keep_secret(&self.access_token);
        Ok(())
    }

    fn call(&mut self, path: &[&str], body: Option<&Json>) -> Result<Json> {
        let attempt = |api: &Self| {
            let request = || {
                let method = if body.is_some() { Method::POST } else { Method::GET };
                let request = api.caller.client.request(method, below(&api.base, path)).bearer_auth(&api.access_token);
                let headers = [
                    ("developer-token", api.login.developer_token.clone()),
                    ("login-customer-id", api.login.manager()),
                ];
                let headers = headers.into_iter().filter(|(_, value)| !value.is_empty());
                body.into_iter().fold(
                    headers.fold(request, |request, (name, value)| request.header(name, value)),
                    |request, body| request.json(body),
                )
            };
            api.caller.call(request, judge).map(|reply| reply.body)
        };
        match attempt(self) {
            // An access token lasts an hour, which a long report may outlive.
            Err(fault) if fault.code == TOKEN => self.sign_in().and_then(|()| attempt(self)),
            answered => answered,
        }
    }

    fn search(&mut self, account: &str, query: &str) -> Result<Vec<Json>> {
        all_pages(TITLE, |token| {
            let body = token.map_or(json!({"query": query}), |token| json!({"query": query, "pageToken": token}));
            let mut page = self.call(&["customers", account, "googleAds:search"], Some(&body))?;
            let next = page["nextPageToken"].as_str().filter(|token| !token.is_empty()).map(String::from);
            // An empty list is left out.
            Ok((page.get_mut("results").map_or(json!([]), Json::take), next))
        })
    }

    /// Puts ISO codes in place of Google's own numbers for countries.
    fn name_countries(&mut self, account: &str, rows: &mut [Row], place: usize) -> Result<Option<Notice>> {
        let ids = BTreeSet::from_iter(rows.iter().filter_map(|row| row[place].as_ref()?.parse::<u64>().ok()));
        if ids.is_empty() {
            return Ok(None);
        }
        let (id, code) = ("geo_target_constant.id", "geo_target_constant.country_code");
        let ids = Vec::from_iter(ids.iter().map(u64::to_string)).join(", ");
        let found =
            self.search(account, &format!("SELECT {id}, {code} FROM geo_target_constant WHERE {id} IN ({ids})"))?;
        let codes =
            BTreeMap::from_iter(found.iter().filter_map(|row| Some((at(row, id).as_str()?, at(row, code).as_str()?))));
        let mut unknown = BTreeSet::new();
        for country in rows.iter_mut().filter_map(|row| row[place].as_mut()) {
            match codes.get(country.as_str()) {
                Some(code) => *country = (*code).to_owned(),
                None => _ = unknown.insert(country.clone()),
            }
        }
        let message =
            format!("{TITLE} has no country code for {}, so Country holds its number.", quoted_list(&unknown));
        Ok((!unknown.is_empty()).then(|| *Notice::warning("remote.country", message).column("Country")))
    }
}

/// A query spells its fields in snake case, and a reply in camel case.
fn at<'a>(row: &'a Json, field: &str) -> &'a Json {
    let camel = |name: &str| {
        let mut words = name.split('_');
        let first = words.next().unwrap_or_default().to_owned();
        words.fold(first, |all, word| all + &word[..1].to_uppercase() + &word[1..])
    };
    field.split('.').fold(row, |inner, name| &inner[camel(name)])
}

fn resource(level: AdLevel) -> &'static str {
    ["customer", "campaign", "ad_group", "ad_group_ad"][level as usize]
}

fn field(column: AdColumn) -> Option<String> {
    Some(match column {
        AdColumn::Platform => return None,
        AdColumn::Id(AdLevel::Ad) => "ad_group_ad.ad.id".into(),
        AdColumn::Name(AdLevel::Ad) => "ad_group_ad.ad.name".into(),
        AdColumn::Name(AdLevel::Account) => "customer.descriptive_name".into(),
        AdColumn::Id(level) => format!("{}.id", resource(level)),
        AdColumn::Name(level) => format!("{}.name", resource(level)),
        AdColumn::By(Dimension::Country) => "user_location_view.country_criterion_id".into(),
        AdColumn::By(_) => format!("segments.{}", column.name().to_lowercase()),
        AdColumn::Figure(Metric::Spend) => "metrics.cost_micros".into(),
        AdColumn::Figure(Metric::ConversionValue) => "metrics.conversions_value".into(),
        AdColumn::Figure(_) => format!("metrics.{}", column.name().to_lowercase()),
        AdColumn::Currency => "customer.currency_code".into(),
    })
}

/// Search ads cannot have a name, and nor can some others. They go by what they say.
const AD_TEXTS: [&str; 8] = [
    "ad_group_ad.ad.responsive_search_ad.headlines",
    "ad_group_ad.ad.expanded_text_ad.headline_part1",
    "ad_group_ad.ad.expanded_text_ad.headline_part2",
    "ad_group_ad.ad.expanded_text_ad.headline_part3",
    "ad_group_ad.ad.text_ad.headline",
    "ad_group_ad.ad.expanded_dynamic_search_ad.description",
    "ad_group_ad.ad.responsive_display_ad.headlines",
    "ad_group_ad.ad.app_ad.headlines",
];

/// As many headlines as a search ad shows at once.
fn ad_text(row: &Json) -> Option<String> {
    let texts = AD_TEXTS.iter().flat_map(|field| match at(row, field) {
        Json::Array(assets) => Vec::from_iter(assets.iter().map(|asset| &asset["text"])),
        text => vec![text],
    });
    let texts = Vec::from_iter(texts.filter_map(Json::as_str).filter(|text| !text.is_empty()).take(3));
    (!texts.is_empty()).then(|| texts.join(" | "))
}

fn query(report: &AdReport, fields: &[Option<String>]) -> String {
    let by_country = report.dimensions.contains(&Dimension::Country);
    let dates = match report.dates {
        Dates::Custom => format!("BETWEEN '{}' AND '{}'", report.range[0], report.range[1]),
        preset => format!("DURING {}", json!(preset).as_str().unwrap_or_default().to_uppercase()),
    };
    let from = if by_country { "user_location_view" } else { resource(report.level) };
    let texts = AD_TEXTS.into_iter().filter(|_| report.level == AdLevel::Ad);
    let fields = Vec::from_iter(fields.iter().flatten().map(String::as_str).chain(texts)).join(", ");
    format!("SELECT {fields} FROM {from} WHERE segments.date {dates}")
}

/// Turns micros into money, and adds up the rows that differ in nothing shown: a country has one row for the places that
/// a campaign targets, and another for the rest.
fn totalled(rows: Vec<Row>, columns: &[AdColumn]) -> Result<Vec<Row>> {
    let too_long = || unexpected(TITLE, "a figure has too many digits");
    let figures = Vec::from_iter((0..columns.len()).filter(|place| matches!(columns[*place], AdColumn::Figure(_))));
    let mut totals: BTreeMap<Row, Vec<Number>> = BTreeMap::new();
    for mut row in rows {
        let cells = Vec::from_iter(figures.iter().map(|place| row[*place].take().unwrap_or_default()));
        let sums = totals.entry(row).or_insert_with(|| vec![Number::new(0, 0); figures.len()]);
        for ((sum, cell), place) in sums.iter_mut().zip(cells).zip(&figures) {
            let mut more = number(TITLE, &cell)?;
            more.scale += if columns[*place] == AdColumn::Figure(Metric::Spend) { 6 } else { 0 };
            let scale = u8::try_from(more.reduced().scale.max(sum.scale))
                .ok()
                .filter(|scale| *scale <= 38)
                .ok_or_else(too_long)?;
            let units = sum.units_at(scale).zip(more.units_at(scale)).and_then(|(sum, more)| sum.checked_add(more));
            *sum = Number::new(units.ok_or_else(too_long)?, scale);
        }
    }
    let with_sums = |(mut row, sums): (Row, Vec<Number>)| {
        for (place, Number { units, scale }) in figures.iter().zip(sums) {
            row[*place] = Value::Wide(units).text(DataType::Decimal { scale: scale as u8 }).map(String::from);
        }
        row
    };
    Ok(totals.into_iter().map(with_sums).collect())
}

impl GoogleLogin {
    fn manager(&self) -> String {
        self.login_customer_id.trim().replace('-', "")
    }
}

impl AdService for GoogleLogin {
    fn title(&self) -> &'static str {
        TITLE
    }

    fn accounts(&self) -> Result<Vec<Offer>> {
        let mut api = Api::new(self, &|_| Ok(()))?;
        if !self.manager().is_empty() {
            let (id, name) = ("customer_client.id", "customer_client.descriptive_name");
            let clients = api.search(
                &self.manager(),
                &format!("SELECT {id}, {name} FROM customer_client WHERE customer_client.manager = false"),
            )?;
            return Ok(clients
                .iter()
                .filter_map(|row| Some(Offer::account(at(row, id).as_str()?, at(row, name).as_str())))
                .collect());
        }
        let listed = api.call(&["customers:listAccessibleCustomers"], None)?;
        let ids = Vec::from_iter(
            listed["resourceNames"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|name| name.as_str()?.strip_prefix("customers/")),
        );
        let named = |id: &&str| {
            // A closed account refuses to say its name.
            let rows = (ids.len() <= MOST_NAMED)
                .then(|| api.search(id, "SELECT customer.descriptive_name FROM customer").ok())
                .flatten();
            Offer::account(id, rows.iter().flatten().find_map(|row| at(row, "customer.descriptive_name").as_str()))
        };
        Ok(ids.iter().map(named).collect())
    }

    fn rows(&self, report: &AdReport, columns: &[AdColumn], monitor: Monitor) -> Result<(Vec<Row>, Vec<Notice>)> {
        let fields = Vec::from_iter(columns.iter().copied().map(field));
        let (query, mut api) = (query(report, &fields), Api::new(self, monitor)?);
        let cells = |row: &Json| {
            let cell = |(column, field): (&AdColumn, &Option<String>)| match column.cell(at(row, field.as_ref()?)) {
                name if *column == AdColumn::Name(AdLevel::Ad) => {
                    name.filter(|name| !name.is_empty()).or_else(|| ad_text(row))
                }
                cell => cell,
            };
            columns.iter().zip(&fields).map(cell).collect()
        };
        let mut rows: Vec<Row> = api.search(&report.account, &query)?.iter().map(cells).collect();
        let mut notices = Vec::new();
        if let Some(place) = columns.iter().position(|column| *column == AdColumn::By(Dimension::Country)) {
            notices.extend(api.name_countries(&report.account, &mut rows, place)?);
        }
        if report.level > AdLevel::Campaign {
            let message =
                "Performance Max campaigns have no ad groups, so any that the account has are not in these rows.";
            notices.push(*Notice::info("remote.level", message).setting("level"));
        }
        Ok((totalled(rows, columns)?, notices))
    }
}
