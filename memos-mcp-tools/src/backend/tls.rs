//! TLS for the HTTP backend.

use std::{error::Error as StdError, sync::Arc};

use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use rustls::{ClientConfig, RootCertStore, crypto::aws_lc_rs};

use super::{BaseUrl, proxy::Connector};
use crate::Error;

pub(super) type Secured = HttpsConnector<Connector>;

pub(super) fn secure(connector: Connector, base: &BaseUrl) -> Result<Secured, Error> {
    let no_tls = |error: &dyn StdError| {
        Error::other(format!(
            "TLS cannot be set up: {error}. Install the system's CA certificates, or name a \
             file of them in SSL_CERT_FILE."
        ))
    };
    let provider = Arc::new(aws_lc_rs::default_provider());
    let builder = if base.is_https() {
        let builder = HttpsConnectorBuilder::new().with_provider_and_native_roots(provider);
        builder.map_err(|error| no_tls(&error))?
    } else {
        let config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(|error| no_tls(&error))?
            .with_root_certificates(RootCertStore::empty())
            .with_no_client_auth();
        HttpsConnectorBuilder::new().with_tls_config(config)
    };
    Ok(builder.https_or_http().enable_http1().wrap_connector(connector))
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
