//! Values that others hold for us, and can neither read nor change.

use std::time::{Duration, SystemTime};

use aes_gcm_siv::{
    Aes256GcmSiv, KeyInit,
    aead::{Aead, Payload},
};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use memos_mcp_tools::Error;
use ring::{
    digest::{SHA256, digest},
    hkdf::{HKDF_SHA256, Salt},
    rand::{SecureRandom, SystemRandom},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::site::Site;

const MIN_KEY_CHARS: usize = 32;
const NONCE_BYTES: usize = 12;

/// A type that can be sealed. A value opens only as the kind that it was sealed as.
pub trait Sealed: Serialize + DeserializeOwned {
    const KIND: &'static str;
}

/// AES-GCM-SIV, which stays safe with random nonces however many values a stranger has sealed.
pub struct Key(Aes256GcmSiv);

impl Key {
    pub fn new(secret: &str) -> Result<Self, Error> {
        if secret.len() < MIN_KEY_CHARS {
            return Err(Error::other(format!(
                "The sign-in key must have at least {MIN_KEY_CHARS} characters. Make one with \
                 `openssl rand -hex 32`."
            )));
        }
        let material = Salt::new(HKDF_SHA256, b"memos-mcp sign-in").extract(secret.as_bytes());
        let mut key = [0; 32];
        material
            .expand(&[b"seal"], HKDF_SHA256)
            .and_then(|it| it.fill(&mut key))
            .map_err(failed)?;
        Ok(Self(Aes256GcmSiv::new(&key.into())))
    }

    pub fn seal<T: Sealed>(&self, site: &Site, value: &T) -> Result<String, Error> {
        let nonce: [u8; NONCE_BYTES] = random_bytes()?;
        let (json, purpose) = (serde_json::to_vec(value).map_err(failed)?, purpose::<T>(site));
        let payload = Payload { msg: &json, aad: purpose.as_bytes() };
        let sealed = self.0.encrypt(&nonce.into(), payload).map_err(failed)?;
        Ok(URL_SAFE_NO_PAD.encode([&nonce[..], &sealed].concat()))
    }

    pub fn open<T: Sealed>(&self, site: &Site, sealed: &str) -> Option<T> {
        let (bytes, purpose) = (URL_SAFE_NO_PAD.decode(sealed).ok()?, purpose::<T>(site));
        let (nonce, sealed) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        let payload = Payload { msg: sealed, aad: purpose.as_bytes() };
        serde_json::from_slice(&self.0.decrypt(nonce.into(), payload).ok()?).ok()
    }
}

/// Binds a value to its kind and to this server's address, even if another server has the key.
fn purpose<T: Sealed>(site: &Site) -> String {
    format!("{} {}", T::KIND, site.issuer())
}

fn random_bytes<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).map_err(failed)?;
    Ok(bytes)
}

fn failed<E>(_: E) -> Error {
    Error::other("The server's cryptography failed.")
}

/// 256 random bits, as 43 characters that are safe in a URL.
pub fn random() -> Result<String, Error> {
    Ok(URL_SAFE_NO_PAD.encode(random_bytes::<32>()?))
}

/// SHA-256 as PKCE writes it. Secrets are compared by this, so that timing tells nothing of them.
pub fn hash(text: &str) -> String {
    URL_SAFE_NO_PAD.encode(digest(&SHA256, text.as_bytes()))
}

/// Whether a text has the form of a [`hash`] or of [`random`].
pub fn is_256_bits(text: &str) -> bool {
    URL_SAFE_NO_PAD.decode(text).is_ok_and(|bytes| bytes.len() == 32)
}

/// Seconds since 1970, which every replica counts alike.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Timestamp(u64);

impl Timestamp {
    pub fn now() -> Self {
        Self(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs())
    }

    pub fn after(duration: Duration) -> Self {
        Self(Self::now().0.saturating_add(duration.as_secs()))
    }

    pub fn time_left(self) -> Duration {
        Duration::from_secs(self.0.saturating_sub(Self::now().0))
    }

    pub fn has_passed(self) -> bool {
        self.time_left().is_zero()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Serialize, Deserialize)]
    struct One(u8);
    #[derive(Serialize, Deserialize)]
    struct Other(u8);

    impl Sealed for One {
        const KIND: &'static str = "one";
    }
    impl Sealed for Other {
        const KIND: &'static str = "other";
    }

    #[test]
    fn a_value_opens_only_unchanged_and_as_its_own_kind() {
        let site = Site::new(None, &"localhost".parse().unwrap()).ok().unwrap();
        let key = Key::new(&"k".repeat(32)).unwrap();
        let sealed = key.seal(&site, &One(7)).unwrap();
        assert_eq!(key.open::<One>(&site, &sealed).unwrap().0, 7);
        assert!(key.open::<Other>(&site, &sealed).is_none());
        assert_ne!(sealed, key.seal(&site, &One(7)).unwrap());
        for (index, letter) in sealed.char_indices() {
            let (before, after) = (&sealed[..index], &sealed[index + 1..]);
            let other = if letter == 'A' { 'B' } else { 'A' };
            assert!(key.open::<One>(&site, &format!("{before}{other}{after}")).is_none());
            assert!(key.open::<One>(&site, before).is_none());
        }
    }
}
