//! Every fault, in a request or its workflow, is answered with notices.

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::{StatusCode, request::Parts};
use axum::response::{IntoResponse, Response};
use axum::{Json, body::Bytes};
use rowloom_engine::Failure;
use rowloom_plan::{Notice, mismatch};
use serde::de::DeserializeOwned;

pub type Reply<T> = Result<T, Refusal>;

pub struct Refusal(StatusCode, Failure);

impl Refusal {
    pub fn new(status: StatusCode, notice: Box<Notice>) -> Self {
        Self(status, notice.into())
    }

    pub fn request(status: StatusCode, reason: impl std::fmt::Display) -> Self {
        Self::new(
            status,
            Notice::error("request.invalid", format!("The request is wrong: {}", mismatch(&reason.to_string(), "")))
                .hint("/api/openapi.json describes every route."),
        )
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        let any = |prefixes: &[&str]| {
            failure.notices.iter().any(|notice| prefixes.iter().any(|prefix| notice.code.starts_with(prefix)))
        };
        let status = if any(&["internal", "worker.", "cache."]) {
            StatusCode::INTERNAL_SERVER_ERROR
        } else if any(&["path.outside", "path.private", "path.hidden"]) {
            StatusCode::FORBIDDEN
        } else {
            StatusCode::UNPROCESSABLE_ENTITY
        };
        Self(status, failure)
    }
}

impl From<Box<Notice>> for Refusal {
    fn from(notice: Box<Notice>) -> Self {
        Failure::from(notice).into()
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(self.1)).into_response()
    }
}

/// A JSON body, whatever its content type says.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Reply<Self> {
        let bytes = Bytes::from_request(request, state)
            .await
            .map_err(|fault| Refusal::request(fault.status(), fault.body_text()))?;
        Json::from_bytes(&bytes)
            .map(|Json(body)| Self(body))
            .map_err(|fault| Refusal::request(fault.status(), fault.body_text()))
    }
}

/// One of axum's extractors for the path or the query, with its complaints as notices.
pub struct Valid<E>(pub E);

impl<E: FromRequestParts<S, Rejection: std::fmt::Display>, S: Send + Sync> FromRequestParts<S> for Valid<E> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Reply<Self> {
        E::from_request_parts(parts, state)
            .await
            .map(Self)
            .map_err(|fault| Refusal::request(StatusCode::BAD_REQUEST, fault))
    }
}
