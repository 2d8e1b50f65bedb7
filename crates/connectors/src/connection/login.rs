//! How to reach a database server.

use std::time::Duration;

use native_tls::Certificate;
use rowloom_plan::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::invalid;
use crate::network::PATIENCE;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["host", "database", "user"]))]
pub struct Login {
    /// The server's name or address.
    #[schemars(extend("x-address" = true))]
    pub host: String,
    /// The usual one when left empty: 5432 for PostgreSQL, 3306 for MySQL.
    #[schemars(extend("x-address" = true))]
    pub port: Option<u16>,
    pub database: String,
    pub user: String,
    #[schemars(extend("x-widget" = "secret"))]
    pub password: String,
    /// When left empty, it is encrypted and verified, unless the server is on this computer.
    #[schemars(title = "Encryption", extend("x-address" = true))]
    pub tls: Option<Tls>,
    /// The certificate, in PEM form, of an authority that this computer does not know. No other is then trusted.
    #[schemars(title = "CA certificate", extend("x-widget" = "lines", "x-advanced" = true, "x-address" = true))]
    pub ca_certificate: String,
    /// For PostgreSQL: the server must prove that it knows the password, over this very connection.
    #[schemars(title = "Require channel binding", extend("x-advanced" = true, "x-address" = true))]
    pub channel_binding: Option<bool>,
    /// The seconds that the server has to answer. 15 when left empty, and 0 sets no limit.
    #[schemars(extend("x-advanced" = true))]
    pub connect_timeout: Option<u32>,
    /// For PostgreSQL: options for the session, such as `-c search_path=sales`.
    #[schemars(title = "Session options", extend("x-advanced" = true, "x-address" = true))]
    pub options: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Tls {
    #[schemars(title = "Encrypted and verified")]
    Verify,
    #[schemars(title = "Encrypted, with any host's certificate from the CA")]
    VerifyAuthority,
    #[schemars(title = "Encrypted, with any certificate")]
    Encrypt,
    #[schemars(title = "Encrypted if the server can")]
    Prefer,
    #[schemars(title = "Not encrypted")]
    Off,
}

pub fn is_this_computer(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback())
}

impl Login {
    pub fn tls(&self) -> Tls {
        let is_local = is_this_computer(&self.host) || self.host.starts_with('/');
        let asks_for_tls = !self.ca_certificate.is_empty() || self.channel_binding == Some(true);
        self.tls.unwrap_or(if is_local && !asks_for_tls { Tls::Off } else { Tls::Verify })
    }

    /// As in psql, an authority that is given is always checked.
    pub fn checks_authority(&self) -> bool {
        matches!(self.tls(), Tls::Verify | Tls::VerifyAuthority) || !self.ca_certificate.is_empty()
    }

    /// Anyone can get a certificate from a public authority, so there only the name means anything.
    pub fn checks_host(&self) -> bool {
        self.tls() == Tls::Verify || self.tls() == Tls::VerifyAuthority && self.ca_certificate.is_empty()
    }

    pub fn patience(&self) -> Duration {
        match self.connect_timeout {
            None => PATIENCE,
            Some(0) => Duration::MAX,
            Some(seconds) => Duration::from_secs(seconds.into()),
        }
    }

    /// The authorities to trust in place of this computer's, if any.
    pub fn authorities(&self) -> Result<Vec<Certificate>> {
        if self.ca_certificate.is_empty() {
            return Ok(Vec::new());
        }
        let parsed = Certificate::stack_from_pem(self.ca_certificate.as_bytes());
        parsed.ok().filter(|certificates| !certificates.is_empty()).ok_or_else(|| {
            invalid("The CA certificate is not in PEM form.")
                .setting("ca_certificate")
                .hint("Paste it whole, from -----BEGIN CERTIFICATE----- on.")
        })
    }
}
