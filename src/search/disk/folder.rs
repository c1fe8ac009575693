//! One caller's folder of sealed entries. Its name, theirs and the key all come from the token.

use std::{
    collections::HashSet,
    fs,
    hash::{Hash, Hasher},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard},
    time::{Duration, SystemTime},
};

use memos_mcp_tools::Context;
use ring::{
    aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey},
    hmac::{self, HMAC_SHA256},
    rand::{self, SystemRandom},
};
use serde::de::DeserializeOwned;

use crate::{
    Options,
    client::{self, unpoisoned},
    history,
    search::copies::Whose,
};

const FOLDER: &str = "search";
const LONGEST_UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// For all copies together.
const MAX_BYTES: u64 = 1 << 30;

pub(in crate::search) struct Disk {
    folder: PathBuf,
    secret: hmac::Key,
    seal: LessSafeKey,
    saving: Mutex<()>,
}

/// Takes in all that a value hashes, so that the token need not be handed out.
struct Absorber(hmac::Context);

impl Hasher for Absorber {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.clone().sign().as_ref().first_chunk().map_or(0, |start| u64::from_le_bytes(*start))
    }
}

impl Disk {
    /// `None` if no copy is to be kept, or there is no token to seal it with.
    pub fn of(cx: &Context, whose: &Whose) -> Option<Self> {
        let options = Options::of(cx);
        let is_wanted = options.cache == Some(true) && !cx.credentials().is_empty();
        let copies = history::folder(options).filter(|_| is_wanted)?.join(FOLDER);
        let salt = hmac::Key::new(HMAC_SHA256, b"memos-mcp search");
        let mut absorber = Absorber(hmac::Context::with_key(&salt));
        (whose, client::identity(cx)).hash(&mut absorber);
        let secret = hmac::Key::new(HMAC_SHA256, absorber.0.sign().as_ref());
        let key =
            UnboundKey::new(&CHACHA20_POLY1305, hmac::sign(&secret, b"seal").as_ref()).ok()?;
        let folder = copies.join(name(&secret, "folder"));
        Some(Self { folder, secret, seal: LessSafeKey::new(key), saving: Mutex::default() })
    }

    pub(super) fn turn_to_save(&self) -> MutexGuard<'_, ()> {
        unpoisoned(&self.saving)
    }

    /// `None` if the entry is missing, damaged, or from another version of this program.
    pub(super) fn read<T: DeserializeOwned>(&self, entry: &str) -> Option<T> {
        let mut bytes = fs::read(self.folder.join(name(&self.secret, entry))).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
        let nonce = Nonce::assume_unique_for_key(*nonce);
        serde_json::from_slice(self.seal.open_in_place(nonce, purpose(entry), sealed).ok()?).ok()
    }

    pub(super) fn write(&self, entry: &str, json: Vec<u8>) {
        if let Err(error) = self.try_write(entry, json) {
            tracing::warn!(%error, "cannot save search's copy");
        }
    }

    fn try_write(&self, entry: &str, mut json: Vec<u8>) -> io::Result<()> {
        let failed = |_| io::Error::other("it could not be sealed");
        let nonce: [u8; NONCE_LEN] = rand::generate(&SystemRandom::new()).map_err(failed)?.expose();
        self.seal
            .seal_in_place_append_tag(
                Nonce::assume_unique_for_key(nonce),
                purpose(entry),
                &mut json,
            )
            .map_err(failed)?;
        let mut folders = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        folders.recursive(true).create(&self.folder)?;
        // Another process sees the old entry or the new one, never a part.
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&nonce)?;
        file.write_all(&json)?;
        file.persist(self.folder.join(name(&self.secret, entry)))?;
        Ok(())
    }

    pub(super) fn keep_only(&self, entries: &[String]) {
        let kept: HashSet<PathBuf> =
            entries.iter().map(|entry| self.folder.join(name(&self.secret, entry))).collect();
        for path in paths_in(&self.folder).filter(|path| !kept.contains(path)) {
            fs::remove_file(path).ok();
        }
    }

    /// Removes anyone's copies that are unused, and then the oldest until the rest fit.
    pub(super) fn remove_old_copies(&self) {
        remove_old(self.folder.parent().unwrap_or(&self.folder), MAX_BYTES);
    }
}

fn name(secret: &hmac::Key, entry: &str) -> String {
    let tag = hmac::sign(secret, format!("name of {entry}").as_bytes());
    tag.as_ref().iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}

/// A new version may read files better, or keep more of a memo.
fn purpose(entry: &str) -> Aad<String> {
    Aad::from(format!("{} {entry}", env!("CARGO_PKG_VERSION")))
}

fn paths_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The folders that [`name`] could have named. The history's folder may hold a person's own too.
fn copies_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    paths_in(folder).filter(|path| {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        name.len() == 32 && name.iter().all(u8::is_ascii_hexdigit)
    })
}

fn remove_old(folder: &Path, mut room: u64) {
    let mut copies: Vec<(Option<SystemTime>, u64, PathBuf)> = Vec::new();
    for copy in copies_in(folder) {
        let files: Vec<_> = paths_in(&copy).filter_map(|path| path.metadata().ok()).collect();
        let used = files.iter().filter_map(|file| file.modified().ok()).max();
        copies.push((used, files.iter().map(fs::Metadata::len).sum(), copy));
    }
    copies.sort_unstable();
    for (used, bytes, copy) in copies.into_iter().rev() {
        let unused = used.and_then(|used| used.elapsed().ok()).unwrap_or_default();
        if unused > LONGEST_UNUSED || bytes > room {
            fs::remove_dir_all(copy).ok();
        }
        room = room.saturating_sub(bytes);
    }
}

/// Removes every caller's copy from the history's folder.
#[cfg(feature = "cli")]
pub(crate) fn erase_copies(history: &Path) -> Result<(), memos_mcp_tools::Error> {
    let folder = history.join(FOLDER);
    copies_in(&folder).try_for_each(fs::remove_dir_all).map_err(|error| {
        let folder = folder.display();
        memos_mcp_tools::Error::other(format!(
            "Search's copy in {folder} cannot be erased: {error}."
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unused_copies_go_and_then_the_oldest_until_the_rest_fit() {
        let folder = tempfile::tempdir().unwrap();
        let copy = |letter: &str| folder.path().join(letter.repeat(32));
        for (letter, days) in [("a", 0), ("b", 1), ("c", 29), ("d", 31), ("x", 31)] {
            fs::create_dir(copy(letter)).unwrap();
            let file = fs::File::create(copy(letter).join("entry")).unwrap();
            file.set_len(10).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(days * 86_400)).unwrap();
        }
        let left = || ["a", "b", "c", "d", "x"].map(|letter| copy(letter).exists());
        remove_old(folder.path(), 100);
        assert_eq!(left(), [true, true, true, false, true]);
        remove_old(folder.path(), 25);
        assert_eq!(left(), [true, true, false, false, true]);
    }
}
