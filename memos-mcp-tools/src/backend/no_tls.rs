//! Stands in for `tls.rs` when the `tls` feature is off.

use super::{BaseUrl, proxy::Connector};
use crate::Error;

pub(super) type Secured = Connector;

pub(super) fn secure(connector: Connector, _: &BaseUrl) -> Result<Secured, Error> {
    Ok(connector)
}

pub(super) fn advice(_: &dyn std::error::Error) -> Option<&'static str> {
    None
}
