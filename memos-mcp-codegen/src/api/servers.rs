//! The one server that all tools share.

use indexmap::IndexMap;
use openapiv3::Server;
use serde::Deserialize;

use super::{Api, Heading, elements};

impl Api<'_> {
    /// Settles on the server that most of these operations have. Its URL may be relative.
    pub fn choose_server<'h>(&mut self, wanted: impl Iterator<Item = &'h Heading<'h>>) {
        let mut uses = IndexMap::<String, (usize, String)>::new();
        for heading in wanted {
            let urls = self.servers(heading);
            let by_place: IndexMap<_, _> = urls.iter().rev().map(|url| (place(url), url)).collect();
            for (place, url) in by_place.into_iter().rev() {
                uses.entry(place.to_owned()).or_insert_with(|| (0, url.clone())).0 += 1;
            }
        }
        self.server_url =
            uses.into_values().rev().max_by_key(|(count, _)| *count).map(|(_, url)| url);
    }

    pub(super) fn check_server(&self, heading: &Heading) -> Result<(), String> {
        let Some(chosen) = &self.server_url else { return Ok(()) };
        let urls = self.servers(heading);
        match urls.first() {
            Some(url) if !urls.iter().any(|url| place(url) == place(chosen)) => {
                Err(format!("it is served from `{url}/`, and the other tools from `{chosen}/`"))
            }
            _ => Ok(()),
        }
    }

    /// An operation's servers, with their variables at their defaults.
    fn servers(&self, heading: &Heading) -> Vec<String> {
        let url = |server: Server| {
            let variables = server.variables.iter().flatten();
            let url = variables.fold(server.url.clone(), |url, (name, variable)| {
                url.replace(&format!("{{{name}}}"), &variable.default)
            });
            url.trim_end_matches('/').to_owned()
        };
        let own = Some(&heading.node["servers"]).filter(|own| elements(own).next().is_some());
        let listed = elements(own.unwrap_or(&self.document.root()["servers"]));
        listed.filter_map(|node| Server::deserialize(node).ok()).map(url).collect()
    }
}

/// A URL without its scheme.
fn place(url: &str) -> &str {
    url.split_once("//").map_or(url, |(_, place)| place)
}
