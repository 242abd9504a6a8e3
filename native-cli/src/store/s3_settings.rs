//! From the `AWS_*` variables to a client's settings, checked before any request.

use std::env;
use std::time::Duration;

use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Key};
use object_store::{ClientConfigKey, ClientOptions, RetryConfig};
use parity_core::Diagnostic;

use super::s3_upload::Connector;

/// How long a server may stay silent. A whole transfer has no limit, since files can be huge.
const SILENCE_LIMIT: Duration = Duration::from_secs(60);
const RETRIES: usize = 4;
/// A request is signed once, and Amazon takes a signature for this long.
const RETRY_PERIOD: Duration = Duration::from_secs(15 * 60);

pub(super) fn builder(
    bucket: &str,
    instance_credentials: bool,
) -> Result<AmazonS3Builder, Diagnostic> {
    if bucket.is_empty() || !is_plain(bucket) {
        return Err(invalid("the address must be s3://BUCKET/PREFIX, with a plain bucket name"));
    }
    let options = ClientOptions::new().with_timeout_disabled().with_read_timeout(SILENCE_LIMIT);
    let retry =
        RetryConfig { max_retries: RETRIES, retry_timeout: RETRY_PERIOD, ..RetryConfig::default() };
    let mut builder = AmazonS3Builder::new()
        .with_client_options(options)
        .with_retry(retry)
        .with_http_connector(Connector);
    for (key, value) in variables()? {
        builder = builder.with_config(key, value);
    }

    let value = |key| builder.get_config_value(&key);
    let keys = [Key::AccessKeyId, Key::SecretAccessKey].map(|key| value(key).is_some());
    // With no keys the crate would ask the cloud's metadata address, unbidden.
    if keys != [true, true] && !(keys == [false, false] && instance_credentials) {
        let message = "S3 needs both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
        return Err(Diagnostic::error("no-credentials", message).with_help(
            "set them; or, on a cloud machine with a role, set neither and pass \
             --instance-credentials",
        ));
    }
    let endpoint = value(Key::S3Endpoint).or(value(Key::Endpoint));
    // Whoever writes `http://` has chosen it, as with AWS's own tools.
    if endpoint.is_some_and(|endpoint| endpoint.starts_with("http://"))
        && env::var_os("AWS_ALLOW_HTTP").is_none_or(|allow| allow.is_empty())
    {
        builder = builder.with_config(Key::Client(ClientConfigKey::AllowHttp), "true");
    }
    Ok(builder.with_bucket_name(bucket))
}

/// The variables that the crate knows. It panics on a value that fits no header or address.
fn variables() -> Result<Vec<(Key, String)>, Diagnostic> {
    let mut variables = Vec::new();
    for (name, value) in env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        // CI gives a secret that it withholds as empty, and a pasted one often ends in a newline.
        let value = value.trim();
        let key = name.to_ascii_lowercase().parse().ok();
        let Some(key) = key.filter(|_| name.starts_with("AWS_") && !value.is_empty()) else {
            continue;
        };
        let fault = match key {
            Key::Endpoint | Key::S3Endpoint if !is_address(value) => {
                "must be an address such as https://s3.example.com"
            }
            Key::Region | Key::DefaultRegion if !is_plain(value) => {
                "must be a name such as eu-west-1"
            }
            Key::AccessKeyId | Key::Token if !value.bytes().all(|byte| byte.is_ascii_graphic()) => {
                "holds a space or a character that no key has"
            }
            _ => {
                variables.push((key, value.to_owned()));
                continue;
            }
        };
        return Err(invalid(format!("{name} {fault}")));
    }
    Ok(variables)
}

fn is_plain(name: &str) -> bool {
    !name.starts_with('.')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

fn is_address(text: &str) -> bool {
    let is_usual = |byte: u8| byte.is_ascii_alphanumeric() || b":/._-[]~%".contains(&byte);
    let rest = text.strip_prefix("https://").or(text.strip_prefix("http://"));
    rest.is_some_and(|rest| !rest.starts_with('/') && rest.bytes().all(is_usual))
        && url::Url::parse(text).is_ok()
}

pub(super) fn invalid(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("bad-store", message)
}
