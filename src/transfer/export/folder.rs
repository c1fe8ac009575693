//! The folder of an export, with its ledger of what was written there.
//!
//! A file is noted in the ledger first, and then appears whole. So after a stop at any point, each
//! file of ours has a content that the ledger knows.

use std::{
    collections::{HashMap, HashSet},
    fs::{File, TryLockError},
    io::{self, BufRead, BufReader, ErrorKind, Write},
    path::Path,
    time::{Duration, UNIX_EPOCH},
};

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use cap_std::fs::{Dir, OpenOptions};
use ring::digest::{SHA256, digest};

use crate::{client::id_of, options::EXPORT_LEDGER, transfer::format::path_key};

const UNFINISHED: &str = ".memos-export.part";
pub(super) const COMMENTS: &str = "comments/";

pub(super) struct Folder {
    directory: Dir,
    /// Each line has a path, the memo or file that it was written for, and a hash of its content.
    /// It is locked while the export runs.
    ledger: File,
    hashes: HashMap<String, Vec<String>>,
    /// The files that are there from earlier runs, for each memo or file, oldest first.
    earlier: HashMap<String, Vec<String>>,
    taken: HashSet<String>,
}

#[derive(PartialEq)]
pub(super) enum Outcome {
    Written,
    Unchanged,
    /// The file there is someone's work, and stays.
    Edited,
}

impl Folder {
    pub fn open(directory: Dir) -> io::Result<Self> {
        let ledger =
            directory.open_with(EXPORT_LEDGER, private().read(true).append(true))?.into_std();
        // Some network drives have no locks.
        if let Err(TryLockError::WouldBlock) = ledger.try_lock() {
            return Err(io::Error::other("another export is writing to it"));
        }
        let (mut hashes, mut owners) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for (number, line) in BufReader::new(&ledger).split(b'\n').enumerate() {
            if let Ok([path, owner, hash]) = serde_json::from_slice::<[String; 3]>(&line?) {
                hashes.entry(path.clone()).or_default().push(hash);
                owners.insert(path, (number, owner));
            }
        }
        let mut owners = Vec::from_iter(owners);
        owners.sort_by_key(|(_, (number, _))| *number);
        let mut earlier = HashMap::<_, Vec<_>>::new();
        for (path, (_, owner)) in owners.into_iter().filter(|(path, _)| directory.exists(path)) {
            earlier.entry(owner).or_default().push(path);
        }
        let mut taken = HashSet::new();
        for folder in ["", COMMENTS] {
            for entry in directory.read_dir(format!("./{folder}")).into_iter().flatten() {
                taken.insert(path_key(&format!("{folder}{}", entry?.file_name().display())));
            }
        }
        Ok(Self { directory, ledger, hashes, earlier, taken })
    }

    /// The path for a memo's note. It keeps the one that it has, unless its title has changed.
    pub fn choose_path(&mut self, memo: &str, title: &str) -> String {
        let with_id = format!("{title} ({})", id_of(memo));
        let mut path = format!("{title}.md");
        if let Some(old) = self.earlier.get(memo).and_then(|paths| paths.last()) {
            let key = path_key(old);
            if key == path_key(&path) || key.starts_with(&path_key(&with_id)) || !self.is_ours(old)
            {
                return old.clone();
            }
        }
        let mut tries = 1;
        while !self.taken.insert(path_key(&path)) {
            path =
                if tries == 1 { format!("{with_id}.md") } else { format!("{with_id} {tries}.md") };
            tries += 1;
        }
        path
    }

    /// Whether the file at `path` has this size, and is not older than Memos' own.
    pub fn has_copy(&self, path: &str, size: u64, created: i64) -> bool {
        let created = UNIX_EPOCH + Duration::from_secs(created.try_into().unwrap_or(0));
        self.directory.metadata(path).is_ok_and(|found| {
            found.len() == size && found.modified().is_ok_and(|it| it.into_std() >= created)
        })
    }

    /// `None` for what is not a plain file.
    fn hash_at(&self, path: &str) -> io::Result<Option<String>> {
        if !self.directory.symlink_metadata(path)?.is_file() {
            return Ok(None);
        }
        Ok(Some(hash(&self.directory.read(path)?)))
    }

    fn is_ours(&self, path: &str) -> bool {
        let found = self.hash_at(path).ok().flatten();
        found.zip(self.hashes.get(path)).is_some_and(|(found, known)| known.contains(&found))
    }

    pub fn write(&mut self, path: &str, owner: &str, content: &[u8]) -> io::Result<Outcome> {
        let new = hash(content);
        let replaces = match self.hash_at(path) {
            Ok(Some(found)) if found == new => return Ok(Outcome::Unchanged),
            Ok(_) if self.is_ours(path) => true,
            Ok(_) => return Ok(Outcome::Edited),
            Err(error) if error.kind() == ErrorKind::NotFound => false,
            Err(error) => return Err(error),
        };
        // The break comes first, in case the last line was cut short.
        self.ledger.write_all(format!("\n{}", serde_json::json!([path, owner, new])).as_bytes())?;
        self.hashes.entry(path.to_owned()).or_default().push(new);
        self.directory.create_dir_all(Path::new(".").join(path).with_file_name(""))?;
        self.directory.remove_file(UNFINISHED).ok();
        let mut file =
            self.directory.open_with(UNFINISHED, private().write(true).create_new(true))?;
        file.write_all(content)?;
        if replaces {
            // A power cut must not leave less than was there.
            file.sync_data()?;
        }
        drop(file);
        self.directory.rename(UNFINISHED, &self.directory, path)?;
        Ok(Outcome::Written)
    }

    /// Removes what a memo had under its former titles, now that it is at `path`.
    pub fn remove_former(&mut self, memo: &str, path: &str) -> io::Result<()> {
        for old in self.earlier.remove(memo).unwrap_or_default() {
            if path_key(&old) != path_key(path) && self.is_ours(&old) {
                self.directory.remove_file(old)?;
            }
        }
        Ok(())
    }

    /// The notes from earlier runs, each with its memo's name.
    pub fn earlier_notes(&self) -> impl Iterator<Item = (&String, &String)> {
        let notes = self.earlier.iter().filter(|(owner, _)| owner.starts_with("memos/"));
        notes.filter_map(|(memo, paths)| Some((memo, paths.last()?)))
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.directory.remove_file(UNFINISHED).ok();
    }
}

fn hash(content: &[u8]) -> String {
    STANDARD_NO_PAD.encode(&digest(&SHA256, content).as_ref()[..16])
}

/// Creates a file that only this user can read, since most memos are private.
fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true);
    options
}
