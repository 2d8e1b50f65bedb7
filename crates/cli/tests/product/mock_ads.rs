//! Stand-ins for Meta's Marketing API and the Google Ads API on loopback. Both report the same few facts, in the shapes
//! that each vendor documents, two rows to a page.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::{Value as Json, json};

pub const SECRETS: [&str; 5] = ["meta-token", "client-secret", "refresh-token", "developer-token", "access-token"];

struct Fact {
    day: &'static str,
    /// Within campaigns 10 and 20, which each have one ad group and one ad.
    campaign: u64,
    country: (&'static str, &'static str),
    is_targeted: bool,
    clicks: u64,
    micros: u64,
}

const NORWAY: (&str, &str) = ("NO", "2578");
const FACTS: [Fact; 4] = [
    Fact { day: "2026-03-05", campaign: 20, country: ("SE", "2752"), is_targeted: true, clicks: 4, micros: 3_000_000 },
    Fact { day: "2026-03-04", campaign: 10, country: NORWAY, is_targeted: true, clicks: 10, micros: 12_500_000 },
    Fact { day: "2026-03-04", campaign: 10, country: NORWAY, is_targeted: false, clicks: 2, micros: 1_250_000 },
    Fact { day: "2026-03-05", campaign: 10, country: NORWAY, is_targeted: true, clicks: 0, micros: 0 },
];

#[derive(Clone)]
pub struct Seen {
    pub method: Method,
    pub path: String,
    /// From the query, a form or a JSON body.
    pub parameters: HashMap<String, String>,
    pub headers: HeaderMap,
}

/// A status, headers and a body.
pub type Canned = (u16, &'static [(&'static str, &'static str)], Json);

#[derive(Default)]
struct Shared {
    seen: Vec<Seen>,
    /// By the number of the request that gets it, from 1.
    canned: HashMap<usize, Canned>,
}

pub struct MockAds {
    pub address: String,
    shared: Arc<Mutex<Shared>>,
    _runtime: tokio::runtime::Runtime,
}

impl MockAds {
    pub fn start() -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (address, shared) = (format!("http://{}", listener.local_addr().unwrap()), Arc::default());
        let router = axum::Router::new().fallback(answer).with_state(Arc::clone(&shared));
        runtime.spawn(async { axum::serve(listener, router).await });
        Self { address, shared, _runtime: runtime }
    }

    /// The connections `meta` and `google`.
    pub fn connections(&self) -> Vec<(String, String)> {
        let meta = json!({"access_token": SECRETS[0], "app_secret": "key", "base_url": self.address});
        let google = json!({
            "client_id": "client", "client_secret": SECRETS[1], "refresh_token": SECRETS[2], "developer_token": SECRETS[3],
            "login_customer_id": "999-000", "base_url": self.address, "token_url": format!("{}/token", self.address),
        });
        let connection =
            |name: &str, kind, settings| (name.to_owned(), json!({"kind": kind, "settings": settings}).to_string());
        vec![connection("meta", "facebook_ads", meta), connection("google", "google_ads", google)]
    }

    /// Forgets the requests so far, and gives these replies to those of the next with these numbers.
    pub fn script(&self, canned: impl IntoIterator<Item = (usize, Canned)>) {
        *self.shared.lock().unwrap() = Shared { seen: Vec::new(), canned: canned.into_iter().collect() };
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.shared.lock().unwrap().seen.clone()
    }
}

async fn answer(
    State(shared): State<Arc<Mutex<Shared>>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    let encoded = || url::form_urlencoded::parse(uri.query().unwrap_or(&body).as_bytes()).into_owned().collect();
    let seen = Seen {
        method,
        path: uri.path().into(),
        parameters: serde_json::from_str(&body).unwrap_or_else(|_| encoded()),
        headers,
    };
    let mut shared = shared.lock().unwrap();
    shared.seen.push(seen.clone());
    let number = shared.seen.len();
    let (status, headers, body) = shared.canned.remove(&number).unwrap_or_else(|| match seen.path.split('/').nth(1) {
        Some("v27.0") => meta(&seen),
        _ => google(&seen),
    });
    let headers =
        HeaderMap::from_iter(headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())));
    (StatusCode::from_u16(status).unwrap(), headers, axum::Json(body)).into_response()
}

/// The clicks and micros of each distinct key, among the facts of these days. The newest come first.
fn summed(days: [&str; 2], key: impl Fn(&Fact) -> Json) -> Vec<(Json, u64, u64)> {
    let mut sums = BTreeMap::new();
    for fact in FACTS.iter().filter(|fact| (days[0]..=days[1]).contains(&fact.day)) {
        let sum = sums.entry(key(fact).to_string()).or_insert((key(fact), 0, 0));
        (sum.1, sum.2) = (sum.1 + fact.clicks, sum.2 + fact.micros);
    }
    sums.into_values().rev().collect()
}

/// A page, and the token of the next.
fn page(rows: Vec<Json>, token: Option<&String>) -> (Vec<Json>, Option<String>) {
    let start = token.map_or(0, |token| token.parse().unwrap());
    ((rows.iter().skip(start).take(2).cloned().collect()), (start + 2 < rows.len()).then(|| (start + 2).to_string()))
}

fn level_value(fact: &Fact, depth: usize, is_id: bool) -> String {
    let campaign = if fact.campaign == 10 { "Spring" } else { "Archived" };
    match (depth, is_id) {
        (0, true) => "111".into(),
        (0, false) => "Gable Books".into(),
        (_, true) => (fact.campaign + depth as u64 - 1).to_string(),
        (_, false) => format!("{campaign}{}", ["", "", " group", " ad"][depth]),
    }
}

pub fn meta_error(status: u16, code: u32, message: &str) -> Canned {
    (status, &[], json!({"error": {"message": message, "type": "OAuthException", "code": code, "fbtrace_id": "A1"}}))
}

fn meta(Seen { path, parameters, headers, .. }: &Seen) -> Canned {
    let given = |name: &str| parameters.get(name).map_or("", String::as_str);
    if headers["authorization"] != format!("Bearer {}", SECRETS[0]) {
        return meta_error(400, 190, "Invalid OAuth access token");
    } else if path.ends_with("/me/adaccounts") {
        return (200, &[], json!({"data": [{"id": "act_111", "account_id": "111", "name": "Gable Books"}]}));
    } else if !path.ends_with("/act_111/insights") {
        return meta_error(400, 100, "Unsupported get request");
    }
    let range: Json = serde_json::from_str(given("time_range")).unwrap_or_else(|_| match given("date_preset") {
        "last_30d" => json!({"since": "2026-02-04", "until": "2026-03-05"}),
        "yesterday" => json!({"since": "2026-03-05", "until": "2026-03-05"}),
        _ => json!({"since": "2026-03-06", "until": "2026-03-06"}),
    });
    let days = ["since", "until"].map(|end| range[end].as_str().unwrap());
    let key = |fact: &Fact| {
        let mut row = json!({"date_start": if given("time_increment") == "1" { fact.day } else { days[0] }});
        for name in given("fields").split(',').chain(given("breakdowns").split(',')) {
            let depth =
                ["account", "campaign", "adset", "ad"].iter().position(|level| name.split('_').next() == Some(level));
            row[name] = match (name, depth) {
                ("account_currency", _) => "EUR".into(),
                ("country", _) => fact.country.0.into(),
                ("device_platform", _) => "desktop".into(),
                (_, Some(depth)) => level_value(fact, depth, name.ends_with("_id")).into(),
                _ => continue,
            };
        }
        row
    };
    let is_listed = |row: &Json| row["campaign_id"] != "20" || given("filtering").contains("ARCHIVED");
    // Today is 6 March 2026, and reach is broken down only for the last 13 months.
    let reach = if days[0] < "2025-02-06" && !given("breakdowns").is_empty() { 0 } else { 50 };
    let with_figures = |(mut row, clicks, micros): (Json, u64, u64)| {
        let reach = if row["campaign_id"] == "20" { 0 } else { reach };
        let figures =
            [("impressions", 100 + clicks), ("clicks", clicks), ("inline_link_clicks", clicks / 2), ("reach", reach)];
        let figures = figures
            .map(|(name, value)| (name, value.to_string()))
            .into_iter()
            .chain([("spend", (micros as f64 / 1e6).to_string())]);
        for (name, value) in
            figures.filter(|(name, value)| value != "0" && given("fields").split(',').any(|field| field == *name))
        {
            row[name] = value.into();
        }
        row
    };
    let (data, next) =
        page(summed(days, key).into_iter().map(with_figures).filter(is_listed).collect(), parameters.get("after"));
    // The last page has cursors too. Only the lack of `next` says that it is the last.
    let mut paging = json!({"cursors": {"before": "0", "after": next.as_deref().unwrap_or("99")}});
    next.inspect(|_| paging["next"] = "https://graph.facebook.invalid/next".into());
    (200, &[], if data.is_empty() { json!({"data": []}) } else { json!({"data": data, "paging": paging}) })
}

pub fn google_error(status: u16, failure: Json) -> Canned {
    let details =
        json!([{"@type": "type.googleapis.com/google.ads.googleads.v26.errors.GoogleAdsFailure", "errors": [failure]}]);
    (status, &[], json!({"error": {"code": status, "message": "Request failed.", "details": details}}))
}

fn google(Seen { path, parameters, headers, .. }: &Seen) -> Canned {
    let given = |name: &str| parameters.get(name).map_or("", String::as_str);
    if path == "/token" {
        assert_eq!(
            ["grant_type", "client_secret", "refresh_token"].map(given),
            ["refresh_token", SECRETS[1], SECRETS[2]]
        );
        return (200, &[], json!({"access_token": SECRETS[4], "expires_in": 3599, "token_type": "Bearer"}));
    }
    let expected = [&format!("Bearer {}", SECRETS[4]), SECRETS[3], "999000"];
    assert_eq!(
        ["authorization", "developer-token", "login-customer-id"].map(|name| headers[name].to_str().unwrap()),
        expected
    );
    let (fields, rest) = given("query").strip_prefix("SELECT ").unwrap().split_once(" FROM ").unwrap();
    let rows = if rest.starts_with("customer_client") {
        vec![json!({"customerClient": {"id": "111", "descriptiveName": "Gable Books"}})]
    } else if path != "/v26/customers/111/googleAds:search" {
        return google_error(
            403,
            json!({"errorCode": {"authorizationError": "USER_PERMISSION_DENIED"}, "message": "No permission."}),
        );
    } else if rest.starts_with("geo_target_constant") {
        let asked = [NORWAY, FACTS[0].country].into_iter().filter(|(_, id)| rest.contains(id));
        asked.map(|(code, id)| json!({"geoTargetConstant": {"id": id, "countryCode": code}})).collect()
    } else {
        let days = match rest.split('\'').collect::<Vec<_>>()[..] {
            [_, since, _, until, _] => [since, until],
            _ if rest.ends_with("DURING LAST_30_DAYS") => ["2026-02-04", "2026-03-05"],
            _ if rest.ends_with("DURING YESTERDAY") => ["2026-03-05"; 2],
            _ => ["2026-03-06"; 2],
        };
        let key = |fact: &Fact| {
            let mut row = json!({});
            for field in fields.split(", ") {
                let (slot, value) = match field {
                    "customer.id" => (&mut row["customer"]["id"], level_value(fact, 0, true)),
                    "customer.descriptive_name" => {
                        (&mut row["customer"]["descriptiveName"], level_value(fact, 0, false))
                    }
                    "customer.currency_code" => (&mut row["customer"]["currencyCode"], "EUR".into()),
                    "campaign.id" => (&mut row["campaign"]["id"], level_value(fact, 1, true)),
                    "campaign.name" => (&mut row["campaign"]["name"], level_value(fact, 1, false)),
                    "ad_group.id" => (&mut row["adGroup"]["id"], level_value(fact, 2, true)),
                    "ad_group.name" => (&mut row["adGroup"]["name"], level_value(fact, 2, false)),
                    "ad_group_ad.ad.id" => (&mut row["adGroupAd"]["ad"]["id"], level_value(fact, 3, true)),
                    // Every ad is a search ad, which has no name.
                    "ad_group_ad.ad.responsive_search_ad.headlines" => {
                        let headlines = ["Books", "Free post", "New in", "Shop now"].map(|text| json!({"text": text}));
                        row["adGroupAd"]["ad"]["responsiveSearchAd"]["headlines"] = json!(headlines);
                        continue;
                    }
                    "segments.date" => (&mut row["segments"]["date"], fact.day.into()),
                    "segments.device" => (&mut row["segments"]["device"], "DESKTOP".into()),
                    "user_location_view.country_criterion_id" => {
                        let name = format!("customers/111/userLocationViews/{}~{}", fact.country.1, fact.is_targeted);
                        row["userLocationView"]["resourceName"] = name.into();
                        (&mut row["userLocationView"]["countryCriterionId"], fact.country.1.into())
                    }
                    _ => continue,
                };
                *slot = value.into();
            }
            row
        };
        // 64-bit numbers are strings, doubles are numbers, and a zero may be left out.
        let with_figures = |(mut row, clicks, micros): (Json, u64, u64)| {
            if clicks > 0 {
                row["metrics"] = json!({
                    "impressions": (100 * clicks).to_string(), "clicks": clicks.to_string(), "costMicros": micros.to_string(),
                    "conversions": clicks as f64 / 10.0, "conversionsValue": clicks * 3,
                });
            }
            row
        };
        summed(days, key).into_iter().map(with_figures).collect()
    };
    let (results, next) = page(rows, parameters.get("pageToken"));
    let mut reply = json!({"results": results, "nextPageToken": next, "fieldMask": fields});
    reply.as_object_mut().unwrap().retain(|_, value| !value.is_null() && *value != json!([]));
    (200, &[], reply)
}
