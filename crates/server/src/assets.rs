//! The web app, embedded in the binary.

use std::borrow::Cow;

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use rowloom_plan::Notice;
use rust_embed::Embed;

use crate::refusal::Refusal;

#[derive(Embed)]
#[folder = "$ROWLOOM_EMBEDDED_WEB"]
struct Web;

/// A file of the app or, for the app's own routes such as `/w/orders`, its page.
pub async fn serve(uri: Uri) -> Response {
    let path = uri.path().trim_start_matches('/');
    let is_page = !path.starts_with("api/") && !path.starts_with("assets/");
    let Some((kind, bytes)) = file(path).or_else(|| file("index.html").filter(|_| is_page)) else {
        let notice = Notice::error("request.not_found", "There is nothing at this address.")
            .hint("/api/openapi.json lists every route.");
        return Refusal::new(StatusCode::NOT_FOUND, notice).into_response();
    };
    // The names of assets hold a hash of their contents.
    let lifetime = if is_page { "no-cache" } else { "max-age=31536000, immutable" };
    ([(header::CONTENT_TYPE, kind.as_str()), (header::CACHE_CONTROL, lifetime)], bytes).into_response()
}

fn file(path: &str) -> Option<(String, Cow<'static, [u8]>)> {
    // A debug build can serve a fresh `vite build` without being rebuilt.
    if let Some(folder) = std::env::var_os("ROWLOOM_WEB_DIR").filter(|_| cfg!(debug_assertions)) {
        let bytes = std::fs::read(std::path::Path::new(&folder).join(path)).ok().filter(|_| !path.contains(".."))?;
        return Some((mime_guess::from_path(path).first_or_octet_stream().to_string(), bytes.into()));
    }
    Web::get(path).map(|file| (file.metadata.mimetype().to_owned(), file.data))
}
