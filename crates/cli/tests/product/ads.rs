//! How the ad nodes meet paging, limits and faults. Their ordinary results are in `ads.cases`.

use serde_json::{Value as Json, json};

use crate::cases::render;
use crate::desk::Desk;
use crate::mock_ads::{Canned, SECRETS, google_error, meta_error};
use crate::server::Served;

/// Its node `a` has three rows, on two pages.
fn desk_for(kind: &str) -> Desk {
    let mut desk = Desk::with_ads();
    let connection = if kind == "google_ads" { "google" } else { "meta" };
    desk.node("a", kind, &[], json!({"connection": connection, "account": 111, "metrics": ["clicks"]}));
    desk.node("o", "output", &["a"], json!({"path": "o.csv"}));
    desk
}

#[track_caller]
fn runs(desk: &Desk, script: Vec<(usize, Canned)>) -> Json {
    desk.ads().script(script);
    desk.json(&["run", "flow.json"])
}

#[track_caller]
fn fails(desk: &Desk, script: Vec<(usize, Canned)>, words: &[&str]) {
    desk.ads().script(script);
    desk.write("o.csv", "old\n");
    let called = desk.call(&["run", "flow.json", "--json"]);
    assert!(called.status == Some(1) && words.iter().all(|word| called.err.contains(word)), "{}", called.err);
    assert!(!SECRETS.iter().any(|secret| called.err.contains(secret) || called.out.contains(secret)), "{}", called.err);
    assert_eq!(desk.read("o.csv"), "old\n");
}

fn meta_page(data: Json, after: &str) -> Canned {
    (
        200,
        &[],
        json!({"data": data, "paging": {"cursors": {"after": after}, "next": "https://graph.facebook.invalid/next"}}),
    )
}

fn google_page(results: Json, next: &str) -> Canned {
    (200, &[], json!({"results": results, "nextPageToken": next}))
}

#[test]
fn a_failure_on_page_three_leaves_no_partial_table() {
    let desk = desk_for("facebook_ads");
    let pages = vec![(1, meta_page(json!([{"clicks": "1"}]), "a")), (2, meta_page(json!([{"clicks": "2"}]), "b"))];
    fails(
        &desk,
        [pages, vec![(3, meta_error(400, 100, "Invalid cursor"))]].concat(),
        &["remote.refused", "Invalid cursor"],
    );
    let preview = json!({"workflow": desk.flow, "node": "a", "fetch": "never"});
    assert_eq!(Served::start(&desk).post("/api/preview", &preview).refusal().1, "remote.not_fetched");

    let pages = vec![(2, google_page(json!([{}]), "a")), (3, google_page(json!([{}]), "b"))];
    let expired = google_error(
        400,
        json!({"errorCode": {"requestError": "EXPIRED_PAGE_TOKEN"}, "message": "Page token is expired."}),
    );
    fails(&desk_for("google_ads"), [pages, vec![(4, expired)]].concat(), &["remote.refused", "Page token is expired"]);
}

#[test]
fn an_empty_page_is_not_the_last_and_pages_may_not_circle() {
    let desk = desk_for("facebook_ads");
    assert_eq!(runs(&desk, vec![(1, meta_page(json!([]), "0"))])["outputs"][0]["rows"], 3);
    fails(&desk, vec![(1, meta_page(json!([]), "a")), (2, meta_page(json!([]), "a"))], &["circle"]);
    fails(&desk, vec![(1, (200, &[], json!({"data": [{"clicks": "many"}]})))], &["\"many\" is not a number"]);
    fails(&desk, vec![(1, (200, &[], json!({"hello": 1})))], &["remote.unexpected"]);
}

#[test]
fn meta_is_sent_its_token_in_a_header_with_proof() {
    let desk = desk_for("facebook_ads");
    runs(&desk, Vec::new());
    for seen in desk.ads().seen() {
        assert_eq!(
            seen.parameters["appsecret_proof"],
            "7a33bc5f5ffc8f48281ad740fce87d994f748e0ee2cab76a79b776f2cb613180"
        );
        assert!(!seen.parameters.contains_key("access_token"));
    }
}

#[test]
fn a_busy_service_is_asked_again_unless_the_wait_is_long() {
    let desk = desk_for("facebook_ads");
    let limited = |headers: &'static [_]| (400, headers, meta_error(400, 80_000, "There have been too many calls").2);
    assert_eq!(
        runs(&desk, vec![(2, limited(&[])), (3, (503, &[("retry-after", "0")], Json::Null))])["outputs"][0]["rows"],
        3
    );
    assert_eq!(Vec::from_iter(desk.ads().seen()[1..].iter().map(|seen| &seen.parameters["after"])), ["2"; 3]);
    let usage = &[(
        "x-business-use-case-usage",
        r#"{"111": [{"type": "ads_insights", "estimated_time_to_regain_access": 19}]}"#,
    )];
    fails(&desk, vec![(1, limited(usage))], &["remote.busy", "too many calls", "in 19 minutes"]);
    fails(&desk, (1..=7).map(|number| (number, limited(&[("retry-after", "0")]))).collect(), &["remote.busy", "later"]);

    let desk = desk_for("google_ads");
    let quota = |delay| {
        let details = json!({"quotaErrorDetails": {"rateScope": "DEVELOPER", "retryDelay": delay}});
        google_error(
            429,
            json!({"errorCode": {"quotaError": "RESOURCE_EXHAUSTED"}, "message": "Too many requests.", "details": details}),
        )
    };
    assert_eq!(runs(&desk, vec![(3, quota("0.05s"))])["outputs"][0]["rows"], 3);
    fails(&desk, vec![(2, quota("7200s"))], &["remote.busy", "in 120 minutes"]);
}

#[test]
fn an_expired_token_is_renewed_or_named() {
    let desk = desk_for("google_ads");
    let expired = || {
        (401, &[][..], json!({"error": {"code": 401, "message": "Invalid credentials.", "status": "UNAUTHENTICATED"}}))
    };
    assert_eq!(runs(&desk, vec![(3, expired())])["outputs"][0]["rows"], 3);
    assert_eq!(desk.ads().seen().iter().filter(|seen| seen.path == "/token").count(), 2);
    fails(&desk, vec![(2, expired()), (4, expired())], &["remote.token"]);
    let revoked = json!({"error": "invalid_grant", "error_description": "Token has been expired or revoked."});
    fails(&desk, vec![(1, (400, &[], revoked))], &["remote.token", "revoked", "new refresh token"]);
    let malformed = meta_error(400, 190, &format!("Malformed access token {}", SECRETS[0]));
    fails(&desk_for("facebook_ads"), vec![(1, malformed)], &["remote.token", "new access token"]);
}

#[test]
fn a_retired_api_version_is_named() {
    let desk = desk_for("facebook_ads");
    fails(
        &desk,
        vec![(1, meta_error(400, 2635, "You are calling a deprecated version"))],
        &["remote.version", "newer API version"],
    );
    let upgraded = &[("x-ad-api-version-warning", "The call has been auto-upgraded")];
    let report = runs(&desk, vec![(1, (200, upgraded, json!({"data": [{"clicks": "1"}]})))]);
    assert_eq!(report["notices"][0]["code"], "remote.version");
    fails(&desk_for("google_ads"), vec![(2, (404, &[], "<html>".into()))], &["remote.version"]);
}

#[test]
fn a_report_too_large_for_one_call_is_made_as_a_job() {
    let desk = desk_for("facebook_ads");
    let job = |status: &str, percent| {
        vec![
            (1, meta_error(500, 1, "Please reduce the amount of data you're asking for, then retry your request")),
            (2, (200, &[][..], json!({"report_run_id": "77"}))),
            (3, (200, &[], json!({"async_status": "Job Running", "async_percent_completion": 100}))),
            (4, (200, &[], json!({"async_status": status, "async_percent_completion": percent}))),
            (5, (200, &[], json!({"data": [{"clicks": "1"}]}))),
        ]
    };
    assert_eq!(runs(&desk, job("Job Completed", 100))["outputs"][0]["rows"], 1);
    let seen = desk.ads().seen();
    assert_eq!(
        (seen[1].method.as_str(), &*seen[1].parameters["level"], &*seen[4].path),
        ("POST", "campaign", "/v27.0/77/insights")
    );
    fails(&desk, job("Job Failed", 0), &["Job Failed"]);

    let mut explained = job("Job Failed", 0);
    explained[3].1.2["error_message"] = "Service temporarily unavailable".into();
    fails(&desk, explained.clone(), &["Service temporarily unavailable"]);
    explained[3].1.2["error_user_msg"] = format!("No data is available for {}.", SECRETS[0]).into();
    fails(&desk, explained, &["remote.refused", "No data is available"]);
    // Naming some fields would keep the reason back.
    assert!(!desk.ads().seen()[3].parameters.contains_key("fields"));
}

#[test]
fn a_google_ad_with_no_name_goes_by_what_it_says() {
    let mut desk = Desk::with_ads();
    desk.node(
        "a",
        "google_ads",
        &[],
        json!({"connection": "google", "account": "111", "level": "ad", "dimensions": []}),
    );
    let ads = [
        json!({"id": "1", "name": "Banner", "responsiveDisplayAd": {"headlines": [{"text": "Books"}]}}),
        json!({"id": "2", "name": "", "expandedTextAd": {"headlinePart1": "Books", "headlinePart2": "Free post"}}),
        json!({"id": "3", "textAd": {"headline": "Old books"}}),
        json!({"id": "4", "expandedDynamicSearchAd": {"description": "Every title"}}),
        json!({"id": "5"}),
    ];
    desk.ads().script([(2, (200, &[][..], json!({"results": ads.map(|ad| json!({"adGroupAd": {"ad": ad}}))})))]);
    let shown = desk.json(&["show", "flow.json"]);
    let names = Json::from_iter(shown["rows"].as_array().unwrap().iter().map(|row| row[8].clone()));
    assert_eq!(names, json!(["Banner", "Books | Free post", "Old books", "Every title", null]));
}

#[test]
fn micros_keep_every_digit_and_a_country_with_no_code_keeps_its_number() {
    let mut desk = Desk::with_ads();
    let config = json!({"connection": "google", "account": "111", "level": "account", "dimensions": ["country"], "metrics": ["spend"]});
    desk.node("a", "google_ads", &[], config);
    let row =
        json!({"userLocationView": {"countryCriterionId": "2999"}, "metrics": {"costMicros": "9007199254740993"}});
    desk.ads().script([(2, (200, &[][..], json!({"results": [row]})))]);
    let shown = desk.json(&["show", "flow.json"]);
    assert_eq!(shown["rows"], json!([["Google Ads", null, null, "2999", "9007199254.740993", null]]));
    assert_eq!(shown["notices"][0]["code"], "remote.country");
}

#[test]
fn editing_later_nodes_spends_no_quota() {
    let mut desk = desk_for("facebook_ads");
    let served = Served::start(&desk);
    let preview = |desk: &Desk, node, fetch| {
        served.post("/api/preview", &json!({"workflow": desk.flow, "node": node, "fetch": fetch}))
    };
    assert_eq!(
        served.get("/api/connections/google/offers").json(),
        json!([{"value": "111", "label": "Gable Books (111)"}])
    );
    assert_eq!(
        served.get("/api/connections/meta/offers").json(),
        json!([{"value": "111", "label": "Gable Books (111)"}])
    );
    assert!(!SECRETS.iter().any(|secret| served.get("/api/connections").body.contains(secret)));
    desk.ads().script([]);
    preview(&desk, "a", "missing");
    desk.node("total", "sql", &["a"], json!({"query": "SELECT sum(Clicks) AS n FROM input"}));
    assert_eq!(render(&preview(&desk, "total", "missing").json()), "n:integer\n16\n");
    desk.ok(&["show", "flow.json", "total"]);
    assert_eq!(desk.ads().seen().len(), 2);
    preview(&desk, "a", "always");
    desk.ok(&["run", "flow.json"]);
    assert_eq!(desk.ads().seen().len(), 6);
}

#[test]
fn secrets_go_over_https_or_stay_on_this_computer() {
    let mut desk = desk_for("facebook_ads");
    desk.connections[0].1 = desk.connections[0].1.replace(&desk.ads().address, "http://ads.invalid");
    fails(&desk, Vec::new(), &["not an https address"]);
    let desk = desk_for("facebook_ads");
    fails(&desk, vec![(1, (302, &[("location", "/elsewhere")], Json::Null))], &["302"]);
    assert_eq!(desk.ads().seen().len(), 1);
}
