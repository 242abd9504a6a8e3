//! Sends large requests, and gives up on one only when it stops moving.
//!
//! The crate's own client starts its read timeout before it sends a request, so a slow link would
//! have to carry a whole part within that time. Other requests still go through that client.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use futures_util::{TryStreamExt, stream};
use http_body_util::BodyExt;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
    ReqwestConnector,
};
use object_store::{ClientConfigKey as Key, ClientOptions};
use reqwest::{Body, Certificate, NoProxy, Proxy};
use tokio::sync::Notify;

/// Progress is seen in steps of this size. A request that is no larger needs no watching.
const STEP: usize = 16 << 10;
/// The system takes up to so many MiB at once, and sends them on with no further sign.
const BUFFERED_MIB: usize = 4;

#[derive(Debug)]
pub(super) struct Connector;

#[derive(Debug)]
struct Service {
    usual: HttpClient,
    uploads: reqwest::Client,
    silence: Duration,
}

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        // This also refuses any setting that is not valid.
        let usual = ReqwestConnector::default().connect(options)?;
        let uploads = client(options)
            .map_err(|cause| object_store::Error::Generic { store: "S3", source: cause.into() })?;
        Ok(match duration(options, Key::ReadTimeout) {
            Some(silence) => HttpClient::new(Service { usual, uploads, silence }),
            None => usual,
        })
    }
}

#[async_trait::async_trait]
impl HttpService for Service {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        if request.body().content_length() <= STEP {
            return self.usual.execute(request).await;
        }
        let (head, body) = request.into_parts();
        let (sent, moved) = (Arc::new(AtomicUsize::new(0)), Arc::new(Notify::new()));
        let mut steps = Vec::new();
        let mut frames = std::pin::pin!(body.into_data_stream());
        while let Some(mut bytes) = frames.try_next().await? {
            while !bytes.is_empty() {
                steps.push(bytes.split_to(STEP.min(bytes.len())));
            }
        }
        let progress = (sent.clone(), moved.clone());
        let steps = steps.into_iter().map(move |step| {
            progress.0.fetch_add(step.len(), Relaxed);
            progress.1.notify_one();
            io::Result::Ok(step)
        });
        let request = self.uploads.request(head.method, head.uri.to_string()).headers(head.headers);
        let mut exchange =
            std::pin::pin!(exchange(request.body(Body::wrap_stream(stream::iter(steps)))));
        loop {
            let buffered = sent.load(Relaxed).div_ceil(1 << 20).min(BUFFERED_MIB) as u32;
            tokio::select! {
                answer = &mut exchange => return answer.map_err(classify),
                () = moved.notified() => {}
                () = tokio::time::sleep(self.silence.saturating_mul(1 + buffered)) => {
                    return Err(HttpError::new(HttpErrorKind::Timeout, io::Error::from(io::ErrorKind::TimedOut)));
                }
            }
        }
    }
}

/// The answer to an upload is short, so it is read whole.
async fn exchange(request: reqwest::RequestBuilder) -> reqwest::Result<HttpResponse> {
    let answer = request.send().await?;
    let (status, headers) = (answer.status(), answer.headers().clone());
    let mut response = HttpResponse::new(answer.bytes().await?.into());
    (*response.status_mut(), *response.headers_mut()) = (status, headers);
    Ok(response)
}

/// The kind decides whether the crate tries again.
fn classify(error: reqwest::Error) -> HttpError {
    let kind = if error.is_builder() { HttpErrorKind::Unknown } else { HttpErrorKind::Interrupted };
    HttpError::new(kind, error.without_url())
}

/// A client that reaches and trusts the same servers as the crate's own.
fn client(options: &ClientOptions) -> reqwest::Result<reqwest::Client> {
    let value = |key| options.get_config_value(&key);
    let is_set = |key| {
        value(key)
            .is_some_and(|flag| ["1", "true", "on", "yes", "y"].contains(&&*flag.to_lowercase()))
    };
    let mut builder = reqwest::Client::builder()
        .https_only(!is_set(Key::AllowHttp))
        .danger_accept_invalid_certs(is_set(Key::AllowInvalidCertificates))
        .user_agent(value(Key::UserAgent).unwrap_or_else(|| "parity".into()));
    if is_set(Key::Http2Only) {
        builder = builder.http2_prior_knowledge();
    } else if is_set(Key::Http1Only) {
        builder = builder.http1_only();
    }
    if let Some(limit) = duration(options, Key::ConnectTimeout) {
        builder = builder.connect_timeout(limit);
    }
    if let Some(limit) = duration(options, Key::Timeout) {
        builder = builder.timeout(limit);
    }
    let mut trusted = Vec::new();
    if let Some(address) = value(Key::ProxyUrl) {
        let excluded = value(Key::ProxyExcludes).and_then(|hosts| NoProxy::from_string(&hosts));
        builder = builder.proxy(Proxy::all(address)?.no_proxy(excluded));
        trusted.extend(
            value(Key::ProxyCaCertificate)
                .map(|pem| Certificate::from_pem(pem.as_bytes()))
                .transpose()?,
        );
    }
    match is_set(Key::NoSystemCertificates) {
        true => builder.tls_certs_only(trusted).build(),
        false => builder.tls_certs_merge(trusted).build(),
    }
}

fn duration(options: &ClientOptions, key: Key) -> Option<Duration> {
    humantime::parse_duration(&options.get_config_value(&key)?).ok()
}
