//! Who may use the API: whoever has the token, as a bearer header or as the cookie that the printed link sets.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Query, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rowloom_plan::{Notice, quoted};
use serde::Deserialize;
use subtle::ConstantTimeEq;

use crate::refusal::Refusal;
use crate::state::App;

const CHALLENGE: [(HeaderName, &str); 1] = [(header::WWW_AUTHENTICATE, "Bearer")];

const WRONG_TOKEN: &str = "<h1>This link’s token is not right</h1>\
    <p>It may have been cut short, or be from another server. Open the link that <code>rowloom serve</code> printed \
    in your terminal, all of it.</p>\
    <p>If this browser has been let in before, <a href=\"/\">go to your workflows</a>.</p>";

const UNKNOWN_NAME: &str = "<h1>Rowloom does not answer to this name</h1>\
    <p>Open the link that <code>rowloom serve</code> printed in your terminal. If this is the server’s name, start it \
    with <code>--allow-host NAME</code>.</p>";

#[derive(Deserialize)]
struct Link {
    token: String,
}

pub fn encoded(text: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}

pub async fn guard(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let (path, headers) = (request.uri().path(), request.headers());
    // Comparing hashes keeps even the token's length out of the timing.
    let is_token = |given: &str| {
        bool::from(blake3::hash(given.as_bytes()).as_bytes().ct_eq(blake3::hash(app.token.as_bytes()).as_bytes()))
    };
    let host = text(headers, header::HOST).unwrap_or_default();
    let is_page = !path.starts_with("/api/");
    let wants_page = is_page && text(headers, header::ACCEPT).is_some_and(|kinds| kinds.contains("text/html"));
    if !is_own_name(host, &app.hosts) {
        if wants_page {
            return (StatusCode::FORBIDDEN, page(UNKNOWN_NAME)).into_response();
        }
        let notice = Notice::error("access.host", format!("This server does not answer to the name {}.", quoted(host)))
            .hint("If that is its name, start it with --allow-host NAME.");
        return Refusal::new(StatusCode::FORBIDDEN, notice).into_response();
    }
    // Browsers share cookies among a host's ports, so each server names its own.
    let cookie_name =
        format!("rowloom_{}", host.rsplit_once(':').and_then(|(_, port)| port.parse::<u16>().ok()).unwrap_or(0));

    if is_page {
        return match Query::<Link>::try_from_uri(request.uri()) {
            Ok(Query(Link { token })) if is_token(&token) => {
                let cookie = Cookie::build((cookie_name, token))
                    .path("/")
                    .secure(text(headers, "x-forwarded-proto") == Some("https"))
                    .http_only(true)
                    .same_site(SameSite::Strict)
                    .permanent();
                // One leading slash only: "//host" would send the browser elsewhere.
                (CookieJar::new().add(cookie), Redirect::to(&format!("/{}", path.trim_start_matches(['/', '\\']))))
                    .into_response()
            }
            Ok(_) if wants_page => (StatusCode::UNAUTHORIZED, CHALLENGE, page(WRONG_TOKEN)).into_response(),
            Ok(_) => unauthorised(),
            Err(_) => next.run(request).await,
        };
    }
    let bearer = text(headers, header::AUTHORIZATION)
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    if path == "/api/health" || bearer.is_some_and(|(_, token)| is_token(token.trim())) {
        return next.run(request).await;
    }
    if !CookieJar::from_headers(headers).get(&cookie_name).is_some_and(|cookie| is_token(cookie.value())) {
        return unauthorised();
    }
    // A page on another port of this machine counts as the same site, and its requests would carry the cookie.
    let foreign_origin = text(headers, header::ORIGIN)
        .is_some_and(|origin| origin.split_once("://").is_none_or(|(_, origin)| origin != host));
    if foreign_origin || matches!(text(headers, "sec-fetch-site"), Some("same-site" | "cross-site")) {
        let notice = Notice::error("access.origin", "The request came from another site.")
            .hint("Use Rowloom's own page, or send the token as a bearer header.");
        return Refusal::new(StatusCode::FORBIDDEN, notice).into_response();
    }
    next.run(request).await
}

/// Any site can point a name of its own at this computer, and would then be of the same origin.
fn is_own_name(host: &str, allowed: &[String]) -> bool {
    let name_of = |host: &str| Some(host.parse::<Authority>().ok()?.host().trim_matches(['[', ']']).to_lowercase());
    name_of(host).is_some_and(|name| {
        name.parse::<IpAddr>().is_ok()
            || name == "localhost"
            || allowed.iter().any(|own| name_of(own) == Some(name.clone()))
    })
}

fn text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// A refusal for a person to read. Its words are fixed, so nothing from the request can reach the page.
fn page(words: &'static str) -> Html<String> {
    Html(include_str!("refused.html").replace("<!-- words -->", words))
}

fn unauthorised() -> Response {
    let notice = Notice::error("access.token", "The token is missing or wrong.")
        .hint("Open the link that `rowloom serve` printed.");
    (CHALLENGE, Refusal::new(StatusCode::UNAUTHORIZED, notice)).into_response()
}
