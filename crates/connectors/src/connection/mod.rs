//! Named connections. They hold the addresses and secrets that a workflow never does.

mod database_url;
mod login;
mod spark;
mod store;

use rowloom_plan::{Loaded, Notice, Phrase, Pull, Result, Subject, counted, mismatch, quoted, schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use utoipa::ToSchema;

pub use login::{Login, Tls, is_this_computer};
pub use spark::SparkLogin;
pub use store::{ConnectionEntry, Connections};

use crate::Monitor;
use crate::ads::{self, AdService, FacebookLogin, GoogleLogin};
use crate::database::{self, Flavour, Server};
use crate::table::{Chunk, TableWriter};

/// It has no `Debug`, so that no secret can slip into a message.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", content = "settings", rename_all = "snake_case")]
pub enum Connection {
    Postgres(Login),
    Mysql(Login),
    FacebookAds(FacebookLogin),
    GoogleAds(GoogleLogin),
    Spark(SparkLogin),
}

#[derive(Serialize, ToSchema)]
pub struct ConnectionKind {
    pub kind: &'static str,
    pub title: &'static str,
    /// A JSON Schema of the settings. A secret has `"x-widget": "secret"`.
    #[schema(value_type = HashMap<String, Value>)]
    pub schema: Json,
}

pub fn kinds() -> Vec<ConnectionKind> {
    let kind = |kind, title, schema| ConnectionKind { kind, title, schema };
    vec![
        kind("postgres", "PostgreSQL", schema::of::<Login>()),
        kind("mysql", "MySQL or MariaDB", schema::of::<Login>()),
        kind("facebook_ads", "Facebook Ads", schema::of::<FacebookLogin>()),
        kind("google_ads", "Google Ads", schema::of::<GoogleLogin>()),
        kind("spark", "Apache Spark", schema::of::<SparkLogin>()),
    ]
}

/// A connection as users write it.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ConnectionDraft {
    pub kind: String,
    #[schema(value_type = HashMap<String, Value>)]
    pub settings: Map<String, Json>,
}

/// A value that a connection offers for a node's setting.
#[derive(Serialize, ToSchema)]
pub struct Offer {
    pub value: String,
    pub label: String,
    /// How many a table holds, if it was asked for by name and the user may read it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub rows: Option<u64>,
}

impl Offer {
    pub(crate) fn account(id: &str, name: Option<&str>) -> Self {
        Self { value: id.into(), label: name.map_or(id.into(), |name| format!("{name} ({id})")), rows: None }
    }
}

impl ConnectionDraft {
    /// A database's or a cluster's URL, or this shape as JSON.
    pub fn parse(text: &str) -> Result<Self> {
        if text.trim_start().starts_with("sc://") {
            return Ok(Connection::Spark(SparkLogin::from_address(text.trim())).draft());
        } else if !text.trim_start().starts_with('{') {
            return database_url::parse(text.trim()).map(|connection| connection.draft());
        }
        // serde's own message may quote a secret.
        serde_json::from_str(text).map_err(|fault| {
            invalid(format!("The connection's JSON is wrong at line {}, column {}.", fault.line(), fault.column()))
                .hint(r#"Write {"kind": "postgres", "settings": {"host": …}}."#)
        })
    }

    /// The settings whose schema has `key` set to `value`.
    fn marked(&self, key: &str, value: impl Into<Json>) -> Vec<String> {
        let (value, kinds) = (value.into(), kinds());
        let properties =
            kinds.iter().find(|kind| kind.kind == self.kind).and_then(|kind| kind.schema["properties"].as_object());
        properties
            .into_iter()
            .flatten()
            .filter(|(_, setting)| setting[key] == value)
            .map(|(name, _)| name.clone())
            .collect()
    }

    fn secrets(&self) -> Vec<String> {
        self.marked("x-widget", "secret")
    }

    /// Fills in the secrets that were left out. They are never sent to another address than they were saved for.
    fn with_secrets_of(mut self, saved: &Connection) -> Result<Self> {
        let saved = saved.draft();
        let kept = self.secrets().into_iter().filter(|name| !self.settings.contains_key(name));
        let kept = Vec::from_iter(kept.filter_map(|name| Some((saved.settings.get(&name)?.clone(), name))));
        let mut filled = self.clone();
        filled.settings.extend(kept.iter().cloned().map(|(secret, name)| (name, secret)));
        let now = filled.checked()?.draft();
        let moved =
            self.marked("x-address", true).iter().any(|name| now.settings.get(name) != saved.settings.get(name));
        match kept.first() {
            Some((_, name)) if moved || self.kind != saved.kind => {
                let message =
                    format!("The address or its security has changed, so enter the {} again.", name.replace('_', " "));
                Err(invalid(message).setting(name))
            }
            _ => {
                self.settings = now.settings;
                Ok(self)
            }
        }
    }

    pub fn checked(&self) -> Result<Connection> {
        let (kinds, secrets) = (kinds(), self.secrets());
        let Some(kind) = kinds.iter().find(|kind| kind.kind == self.kind) else {
            let hint = rowloom_plan::names::suggestion(&self.kind, kinds.iter().map(|kind| kind.kind), "kinds");
            return Err(invalid(format!("There is no kind of connection {}.", quoted(&self.kind))).hint(hint));
        };
        let mut settings = self.settings.clone();
        settings.retain(|_, value| !value.is_null() && *value != "");
        for name in kind.schema["required"].as_array().into_iter().flatten().filter_map(Json::as_str) {
            if !settings.contains_key(name) {
                return Err(invalid(format!("Fill in the connection's {}.", name.replace('_', " "))).setting(name));
            }
        }
        if let Some(name) = secrets.iter().find(|name| settings.get(*name).is_some_and(|secret| !secret.is_string())) {
            return Err(invalid(format!("The connection's {name} must be text.")).setting(name));
        }
        serde_json::from_value(serde_json::json!({"kind": self.kind, "settings": settings}))
            .map_err(|fault| invalid(format!("The connection is wrong: {}.", mismatch(&fault.to_string(), ""))))
    }
}

fn invalid(message: impl Into<Phrase>) -> Box<Notice> {
    Notice::error("connection.invalid", message)
}

impl Connection {
    fn draft(&self) -> ConnectionDraft {
        let json = serde_json::to_value(self).and_then(serde_json::from_value::<ConnectionDraft>);
        let mut draft = json.expect("a connection has a kind and settings");
        draft.settings.retain(|_, value| !value.is_null() && *value != "");
        draft
    }

    pub fn login(&self) -> Result<(Flavour, &Login)> {
        match self {
            Self::Postgres(login) => Ok((Flavour::Postgres, login)),
            Self::Mysql(login) => Ok((Flavour::Mysql, login)),
            _ => Err(self.wrong_kind()),
        }
    }

    pub fn cluster_address(&self) -> Result<String> {
        let Self::Spark(login) = self else {
            let message = format!("The connection is of the kind {}, and not a Spark cluster.", self.draft().kind);
            return Err(Notice::error("connection.kind", message).hint("Choose another connection."));
        };
        login.full_address()
    }

    fn ad_service(&self) -> Option<&dyn AdService> {
        match self {
            Self::FacebookAds(login) => Some(login),
            Self::GoogleAds(login) => Some(login),
            _ => None,
        }
    }

    fn wrong_kind(&self) -> Box<Notice> {
        let message = format!("The connection is of the kind {}, which this node cannot use.", self.draft().kind);
        Notice::error("connection.kind", message).setting("connection").hint("Choose another connection.")
    }

    pub(crate) fn server(&self) -> Result<Box<dyn Server>> {
        self.login().and_then(|(flavour, login)| database::connect(flavour, login))
    }

    /// Whether a pull spends a quota.
    pub fn is_metered(&self) -> bool {
        self.ad_service().is_some()
    }

    /// Connects, and says in a sentence what answered.
    pub fn test(&self) -> Result<String> {
        if let Self::Spark(login) = self {
            return login.describe();
        }
        let Some(service) = self.ad_service() else { return self.server()?.describe() };
        Ok(format!(
            "Connected to {}, with {}.",
            service.title(),
            counted(service.accounts()?.len() as u64, "ad account")
        ))
    }

    /// A database's tables, or a service's ad accounts.
    pub fn offers(&self) -> Result<Vec<Offer>> {
        if let Some(service) = self.ad_service() {
            return service.accounts();
        }
        let names = self.server()?.catalogue()?.names();
        Ok(names.into_iter().map(|name| Offer { value: name.clone(), label: name, rows: None }).collect())
    }

    /// Of a database's tables, only the one that a name means, with the number of its rows.
    pub fn offer_table(&self, name: &str) -> Result<Option<Offer>> {
        database::offer_table(&*self.server()?, name)
    }

    pub fn pull(&self, pull: &Pull, table: &TableWriter, monitor: Monitor) -> Result<(Loaded, Vec<Chunk>)> {
        match &pull.subject {
            Subject::Table(name) => database::read_table(&*self.server()?, name, table, monitor),
            Subject::Query(query) => database::read_query(self, query, table, monitor),
            Subject::Ads(report) => {
                let service = self.ad_service().filter(|_| self.draft().kind == report.service);
                ads::read(service.ok_or_else(|| self.wrong_kind())?, report, table, monitor)
            }
        }
    }
}
