//! TLS for the HTTP backend.

use std::{error::Error as StdError, sync::Arc};

use rustls::{ClientConfig, RootCertStore, crypto::ring};

use super::BaseUrl;
use crate::Error;

/// reqwest's own settings would need a provider for the whole process, which is the application's
/// to choose, and would read `SSL_CERT_FILE` only on Linux.
pub(super) fn settings(base: &BaseUrl) -> Result<ClientConfig, Error> {
    let mut roots = RootCertStore::empty();
    if base.is_https() {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        if roots.is_empty() {
            return Err(Error::other(
                "TLS cannot be set up: no CA certificate was found. Install the system's, or name \
                 a file of them in SSL_CERT_FILE.",
            ));
        }
    }
    // ring has no post-quantum key exchange. aws-lc, which has, adds minutes to each build.
    #[allow(deprecated)]
    let provider = Arc::new(ring::default_provider());
    let settings = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|error| Error::other(format!("TLS cannot be set up: {error}")))?;
    Ok(settings.with_root_certificates(roots).with_no_client_auth())
}

/// What to do about a failure to connect, if TLS caused it.
pub(super) fn advice(error: &(dyn StdError + 'static)) -> Option<&'static str> {
    // `io::Error::source` skips the error that it wraps, so each one is opened by hand.
    let mut causes = std::iter::successors(error.source(), |cause| {
        match cause.downcast_ref::<std::io::Error>() {
            Some(io) => io.get_ref().map(|inner| inner as _),
            None => (*cause).source(),
        }
    });
    Some(match causes.find_map(|cause| cause.downcast_ref())? {
        rustls::Error::InvalidCertificate(_) => {
            "Its certificate is not trusted. If it comes from your own CA or your company's \
             proxy, add that to the system's certificate store or name its file in SSL_CERT_FILE."
        }
        _ => "It does not speak TLS there. Check the port, or use http://.",
    })
}
