//! The limit on what strangers can make us send: token checks and fetches of documents.

use std::{collections::HashMap, net::IpAddr, sync::Mutex, time::Duration};

use http::HeaderMap;
use tokio::time::Instant;

use crate::lock;

const WINDOW: Duration = Duration::from_secs(60);
const MAX_PER_ADDRESS: u32 = 10;
/// This also bounds the table, and holds for a sender who forges its address.
const MAX_IN_ALL: u32 = 300;

#[derive(Default)]
pub struct Attempts(Mutex<Window>);

#[derive(Default)]
struct Window {
    start: Option<Instant>,
    total: u32,
    by_address: HashMap<Option<IpAddr>, u32>,
}

impl Attempts {
    /// Counts an attempt before it is made, so that parallel ones cannot pass the limit.
    pub fn start(&self, headers: &HeaderMap) -> Result<(), &'static str> {
        let (mut window, address) = (lock(&self.0), address(headers));
        if window.start.is_none_or(|start| start.elapsed() >= WINDOW) {
            *window = Window { start: Some(Instant::now()), ..Window::default() };
        }
        let own = window.by_address.get(&address).copied().unwrap_or(0);
        if own >= MAX_PER_ADDRESS || window.total >= MAX_IN_ALL {
            return Err("There have been too many attempts. Wait a minute, and try again.");
        }
        window.by_address.insert(address, own + 1);
        window.total += 1;
        Ok(())
    }

    /// Takes back the count of an attempt that was no wrong guess.
    pub fn take_back(&self, headers: &HeaderMap) {
        let (mut window, address) = (lock(&self.0), address(headers));
        let Some(own) = window.by_address.remove(&address) else { return };
        window.total -= 1;
        if own > 1 {
            window.by_address.insert(address, own - 1);
        }
    }
}

/// The address that the nearest proxy saw. Senders without one count as one sender.
fn address(headers: &HeaderMap) -> Option<IpAddr> {
    let forwarded = headers.get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?;
    match forwarded.rsplit(',').next()?.trim().parse::<IpAddr>().ok()?.to_canonical() {
        // One household can have a whole /48.
        IpAddr::V6(address) => Some(IpAddr::V6((address.to_bits() >> 80 << 80).into())),
        address => Some(address),
    }
}
