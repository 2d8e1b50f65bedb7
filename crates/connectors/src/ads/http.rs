//! Calling a service: secrets go only where the connection says, and a busy service is given time.

use std::collections::HashSet;
use std::time::Duration;

use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{Client, RequestBuilder, StatusCode, redirect};
use rowloom_plan::{Notice, Result, counted, quoted};
use serde_json::Value as Json;
use url::Url;

use super::unexpected;
use crate::Monitor;
use crate::connection::is_this_computer;
use crate::network::{PATIENCE, explained, wait_or_stop};

/// The waits double from a second, so these take about a minute.
const RETRIES: u32 = 6;
const LONGEST_WAIT: Duration = Duration::from_secs(300);

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Null if it is not JSON.
    pub body: Json,
}

/// What a service's reply means.
pub enum Verdict {
    Good,
    /// Worth asking again, after the time that it names.
    Busy(String, Option<Duration>),
    Refused(Box<Notice>),
}

pub struct Caller<'a> {
    pub client: Client,
    service: &'static str,
    secrets: Vec<String>,
    monitor: Monitor<'a>,
}

/// An address from a connection. Plain HTTP would show its secrets to the network.
pub fn address(written: &str) -> Result<Url> {
    let is_safe =
        |url: &Url| url.scheme() == "https" || (url.scheme() == "http" && url.host_str().is_some_and(is_this_computer));
    Url::parse(written).ok().filter(is_safe).ok_or_else(|| {
        Notice::error("connection.invalid", format!("{} is not an https address.", quoted(written)))
            .setting("connection")
            .hint("Clear it to use the service's own.")
    })
}

/// Each part is one step of the path, whatever it holds.
pub fn below(base: &Url, parts: &[&str]) -> Url {
    let mut url = base.clone();
    _ = url.path_segments_mut().map(|mut path| _ = path.pop_if_empty().extend(parts));
    url
}

impl<'a> Caller<'a> {
    pub fn new(service: &'static str, base: &Url, secrets: &[&String], monitor: Monitor<'a>) -> Result<Self> {
        let builder =
            Client::builder().redirect(redirect::Policy::none()).connect_timeout(PATIENCE).timeout(LONGEST_WAIT);
        let builder = if base.host_str().is_some_and(is_this_computer) { builder.no_proxy() } else { builder };
        let client =
            builder.user_agent(concat!("Rowloom/", env!("CARGO_PKG_VERSION"))).build().map_err(Notice::internal)?;
        let secrets = secrets.iter().filter(|secret| !secret.is_empty()).map(|secret| (*secret).clone()).collect();
        Ok(Self { client, service, secrets, monitor })
    }

    pub fn keep_secret(&mut self, secret: &str) {
        self.secrets.push(secret.to_owned());
    }

    pub fn pause(&self, time: Duration) -> Result<()> {
        wait_or_stop(self.monitor, async {
            tokio::time::sleep(time).await;
            Ok(())
        })
    }

    pub fn call(&self, request: impl Fn() -> RequestBuilder, judge: impl Fn(&Reply) -> Verdict) -> Result<Reply> {
        let mut retries = 0;
        let fault = loop {
            (self.monitor)(0)?;
            let (reason, asked) = match wait_or_stop(self.monitor, async { Ok(send(request()).await) })? {
                Ok(reply) => match judge(&reply) {
                    Verdict::Good => return Ok(reply),
                    Verdict::Refused(notice) => break notice,
                    Verdict::Busy(reason, asked) => {
                        let header = reply.headers.get(RETRY_AFTER).and_then(|after| after.to_str().ok()?.parse().ok());
                        (reason, asked.or(header.map(Duration::from_secs)))
                    }
                },
                Err(fault) if fault.is_builder() || (fault.is_connect() && retries > 0) => {
                    let message = format!("Cannot reach {}: {}.", self.service, explained(&fault.without_url()));
                    break Notice::error("connection.failed", message)
                        .setting("connection")
                        .hint("Check the network and the connection.");
                }
                Err(fault) => (explained(&fault.without_url()), None),
            };
            let wait = asked.unwrap_or(Duration::from_secs(1 << retries));
            if retries == RETRIES || wait > LONGEST_WAIT {
                let when = if wait > LONGEST_WAIT {
                    format!("in {}", counted(wait.as_secs().div_ceil(60), "minute"))
                } else {
                    "later".into()
                };
                break Notice::error(
                    "remote.busy",
                    format!("{} is busy, or the quota is used up: {}.", self.service, reason.trim_end_matches('.')),
                )
                .hint(format!("Try again {when}."));
            }
            self.pause(wait)?;
            retries += 1;
        };
        Err(Box::new(Notice { message: self.without_secrets(&fault.message), message_parts: None, ..*fault }))
    }

    /// A service may quote the token that it refuses.
    pub fn without_secrets(&self, said: &str) -> String {
        self.secrets.iter().fold(said.to_owned(), |said, secret| said.replace(secret, "(secret)"))
    }
}

async fn send(request: RequestBuilder) -> reqwest::Result<Reply> {
    let response = request.send().await?;
    let (status, headers) = (response.status(), response.headers().clone());
    Ok(Reply { status, headers, body: serde_json::from_slice(&response.bytes().await?).unwrap_or_default() })
}

/// The rows of every page. `page` takes a token, and gives rows and the next token.
pub fn all_pages(
    service: &str,
    mut page: impl FnMut(Option<&str>) -> Result<(Json, Option<String>)>,
) -> Result<Vec<Json>> {
    let (mut all, mut token, mut seen) = (Vec::new(), None, HashSet::new());
    loop {
        let (rows, next) = page(token.as_deref())?;
        let Json::Array(rows) = rows else { return Err(unexpected(service, "it has no list of rows")) };
        all.extend(rows);
        match next {
            None => return Ok(all),
            Some(next) if seen.insert(next.clone()) => token = Some(next),
            Some(_) => return Err(unexpected(service, "its pages go round in a circle")),
        }
    }
}

pub fn refusal(service: &str, code: &str, said: &str, hint: &str) -> Verdict {
    Verdict::Refused(Notice::error(code, format!("{service} says: {}.", said.trim_end_matches('.'))).hint(hint))
}
