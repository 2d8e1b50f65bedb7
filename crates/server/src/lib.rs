//! The HTTP API and the embedded web app.

mod access;
mod assets;
mod refusal;
mod routes;
mod runs;
mod schedules;
mod standing;
mod state;
mod token;
mod watches;
mod workflow_schema;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, header};
use axum::middleware::from_fn_with_state;
use axum::response::IntoResponse;
use rowloom_connectors::files::Scope;
use rowloom_plan::{Notice, Result};
use tokio::net::TcpListener;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::set_header::SetResponseHeaderLayer;

pub use routes::openapi;
pub use workflow_schema::workflow_schema;

use refusal::Refusal;
use state::App;

pub const USUAL_PORT: u16 = 7878;
const LARGEST_REQUEST: usize = 32 << 20;
const CONTENT_SECURITY_POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
    font-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

pub struct Options {
    pub workspace: PathBuf,
    /// Other folders that workflows may read and write.
    pub allow: Vec<PathBuf>,
    pub host: String,
    /// Other names that it is reached by.
    pub allow_hosts: Vec<String>,
    /// With `None`, the first free one from [`USUAL_PORT`] on.
    pub port: Option<u16>,
    /// The program whose `worker` command does the work.
    pub program: PathBuf,
}

/// A server that is listening, but not yet answering.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    app: Arc<App>,
}

impl Server {
    pub async fn bind(options: Options) -> Result<Self> {
        let private: Vec<PathBuf> =
            [rowloom_engine::cache_folder(), rowloom_engine::state_folder()].into_iter().flatten().collect();
        let scope = Scope::confined(&options.workspace, &options.allow, &private)?;
        let mut ports = options.port.map_or(USUAL_PORT..=USUAL_PORT + 20, |port| port..=port);
        let bound = loop {
            match TcpListener::bind((options.host.as_str(), ports.next().unwrap_or(USUAL_PORT))).await {
                Err(fault) if fault.kind() == std::io::ErrorKind::AddrInUse && !ports.is_empty() => {}
                bound => break bound.and_then(|listener| Ok((listener.local_addr()?, listener))),
            }
        };
        let (address, listener) = bound.map_err(|fault| {
            Notice::error("server.cannot_listen", format!("Cannot listen on {}: {fault}.", options.host))
                .hint("Choose another --port or --host.")
        })?;
        let hosts = [options.allow_hosts, vec![options.host]].concat();
        Ok(Self { listener, address, app: Arc::new(App::new(scope, token::load()?, hosts, options.program)) })
    }

    pub fn workspace(&self) -> &std::path::Path {
        self.app.scope.base()
    }

    /// The address that opens the canvas and signs the browser in.
    pub fn link(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(std::net::Ipv4Addr::LOCALHOST.into());
        }
        format!("http://{address}/?token={}", access::encoded(&self.app.token))
    }

    /// Answers until `stop`. Runs under way are then stopped, or finished if their outputs are already taking their places.
    pub async fn serve(self, stop: impl Future<Output = ()>) -> Result<()> {
        tokio::spawn(clean_daily(self.app.clone()));
        let always = |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
        let router = Router::new()
            .merge(routes::api())
            .fallback(assets::serve)
            .layer(from_fn_with_state(self.app.clone(), access::guard))
            .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
            .layer(CatchPanicLayer::custom(|_| {
                Refusal::from(Notice::internal("a request made the server panic")).into_response()
            }))
            .layer(always(header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY))
            .layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
            .layer(always(header::REFERRER_POLICY, "same-origin"))
            .layer(always(header::CACHE_CONTROL, "no-store"))
            .with_state(self.app.clone());
        // Replies are small and awaited, so they are sent at once rather than gathered.
        let listener = axum::serve::ListenerExt::tap_io(self.listener, |stream| _ = stream.set_nodelay(true));
        let outcome = tokio::select! {
            outcome = axum::serve(listener, router) => outcome.map_err(Notice::internal),
            () = keep_time(self.app.clone()) => Ok(()),
            () = stop => Ok(()),
        };
        self.app.runs.close().await;
        outcome
    }
}

/// Carries out the standing orders. The wall clock is read again and again, because a computer that sleeps would
/// stretch one long wait.
async fn keep_time(app: Arc<App>) {
    loop {
        let app = app.clone();
        let look = move || {
            schedules::start_due(&app);
            let _saving = app.saving.lock();
            watches::follow_orders(&app);
        };
        _ = tokio::task::spawn_blocking(look).await;
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
    }
}

/// Deletes the outputs whose time is up. It looks every hour, because a computer that sleeps stretches a day's wait.
async fn clean_daily(app: Arc<App>) {
    loop {
        _ = app
            .blocking(|app| {
                for output in app.scope.folders().iter().flat_map(|folder| rowloom_engine::lifecycle::expired(folder)) {
                    match output.delete() {
                        Ok(()) => eprintln!("Deleted {:?}, whose lifecycle has passed.", output.path),
                        Err(fault) => {
                            eprintln!("Cannot delete {:?}, whose lifecycle has passed: {fault}.", output.path)
                        }
                    }
                }
            })
            .await;
        tokio::time::sleep(std::time::Duration::from_secs(3600)).await;
    }
}
