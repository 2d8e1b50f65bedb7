//! A database's URL, as psql, MySQL's clients and the providers write it.

use percent_encoding::percent_decode_str;
use rowloom_plan::{Result, quoted};

use super::{Connection, Login, Tls, invalid};
use crate::files::cannot;

/// No message quotes the URL, which holds the password.
pub fn parse(text: &str) -> Result<Connection> {
    let malformed = || {
        invalid("The connection is not a database's URL.")
            .hint("Write postgres://USER:PASSWORD@HOST/DATABASE or mysql://…, with any # / ? or @ in the password percent-encoded.")
    };
    let url = url::Url::parse(text).map_err(|_| malformed())?;
    let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
    let mut login = Login {
        host: decoded(url.host_str().ok_or_else(malformed)?.trim_matches(['[', ']'])),
        port: url.port(),
        database: decoded(url.path().trim_start_matches('/')),
        user: decoded(url.username()),
        password: decoded(url.password().unwrap_or_default()),
        ..Login::default()
    };
    if url.fragment().is_some() || url.path().contains('@') || url.query().is_some_and(|query| query.contains('@')) {
        return Err(malformed());
    }
    let mut trusts_system = false;
    for (key, value) in url.query_pairs() {
        let unknown = || {
            invalid(format!("The URL's option {} is unknown, or has an unknown value.", quoted(&key))).hint(
                "The options are sslmode (disable, prefer, require, verify-ca or verify-full), sslrootcert, \
                 channel_binding, connect_timeout and options.",
            )
        };
        let plain = |word: &str| word.to_lowercase().replace(['-', '_'], "");
        match (&*plain(&key), &*plain(&value)) {
            ("sslmode", "disable" | "disabled") | ("ssl", "false") => login.tls = Some(Tls::Off),
            ("sslmode", "allow" | "prefer" | "preferred") => login.tls = Some(Tls::Prefer),
            ("sslmode", "require" | "required") => login.tls = Some(Tls::Encrypt),
            ("sslmode", "verifyca") => login.tls = Some(Tls::VerifyAuthority),
            ("sslmode", "verify" | "verifyfull" | "verifyidentity") | ("sslaccept", "strict") => {
                login.tls = Some(Tls::Verify)
            }
            ("ssl", "true") => _ = login.tls.get_or_insert(Tls::Verify),
            ("sslrootcert", _) if value == "system" => trusts_system = true,
            ("sslrootcert" | "sslca", _) => {
                login.ca_certificate = std::fs::read_to_string(&*value).map_err(cannot("read", &value))?;
                if login.ca_certificate.is_empty() {
                    return Err(invalid(format!("The CA certificate {} is empty.", quoted(&value))));
                }
            }
            ("channelbinding", "require") => login.channel_binding = Some(true),
            ("channelbinding", "prefer" | "disable") => login.channel_binding = None,
            ("connecttimeout", _) => login.connect_timeout = Some(value.parse().map_err(|_| unknown())?),
            ("options", _) => login.options = value.to_string(),
            // Text always travels as UTF-8, which the server converts, and the others change nothing here.
            ("charset" | "clientencoding" | "applicationname" | "pgbouncer", _)
            | ("gssencmode", "disable" | "prefer") => {}
            _ => return Err(unknown()),
        }
    }
    if trusts_system && login.tls != Some(Tls::Off) {
        login.tls = Some(Tls::Verify);
    }
    match url.scheme() {
        "postgres" | "postgresql" => Ok(Connection::Postgres(login)),
        "mysql" | "mariadb" => Ok(Connection::Mysql(login)),
        _ => Err(malformed()),
    }
}
