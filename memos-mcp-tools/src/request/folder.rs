//! The `--files` folder on disk. The operating system resolves each path beneath it, so neither
//! `..` nor a symbolic link leads out.

use std::{
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use base64::{engine::general_purpose::STANDARD, write::EncoderStringWriter};
use cap_std::{
    ambient_authority,
    fs::{Dir, OpenOptions},
};
use memos_mcp_search::fold;

use crate::Error;

/// A file is held in memory while it is sent.
const MAX_UPLOAD_BYTES: u64 = 100 << 20;

/// Every path is relative to the folder or an absolute one inside it.
pub(crate) struct Folder {
    directory: Dir,
    /// Its absolute path as it was given, and with links resolved.
    spellings: [PathBuf; 2],
}

impl Folder {
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let open = || {
            let directory = Dir::open_ambient_dir(folder, ambient_authority())?;
            let spellings = [std::path::absolute(folder)?, folder.canonicalize()?];
            io::Result::Ok(Self { directory, spellings })
        };
        open().map_err(|error| {
            Error::other(format!("The folder {} cannot be opened: {error}", folder.display()))
        })
    }

    fn relative<'a>(&self, path: &'a str) -> &'a Path {
        let path = Path::new(path);
        self.spellings.iter().find_map(|folder| path.strip_prefix(folder).ok()).unwrap_or(path)
    }

    /// A file in base64. Its bytes are never in memory beside that.
    pub fn read_base64(&self, path: &str) -> io::Result<String> {
        let path = self.relative(path);
        // Asked before opening, since opening a pipe would wait for a writer.
        let metadata = self
            .directory
            .metadata(path)
            .map_err(|error| with_lookalike(&self.directory, path, error))?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if metadata.len() > MAX_UPLOAD_BYTES {
            return Err(io::Error::other(format!("it is over {} MiB", MAX_UPLOAD_BYTES >> 20)));
        }
        let encoded = String::with_capacity((metadata.len() as usize).div_ceil(3) * 4);
        let mut encoder = EncoderStringWriter::from_consumer(encoded, &STANDARD);
        io::copy(&mut self.directory.open(path)?.take(metadata.len()), &mut encoder)?;
        Ok(encoder.into_inner())
    }

    /// Fails unless a new file could be made at `path`.
    pub fn check_free(&self, path: &str) -> io::Result<()> {
        match self.directory.symlink_metadata(self.relative(path)) {
            Ok(_) => Err(io::ErrorKind::AlreadyExists.into()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Writes a new file, and returns its whole path.
    pub fn create(&self, path: &str, bytes: &[u8]) -> io::Result<String> {
        let path = self.relative(path);
        if let Some(parent) = path.parent().filter(|parent| !parent.as_os_str().is_empty()) {
            self.directory.create_dir_all(parent)?;
        }
        let mut file =
            self.directory.open_with(path, OpenOptions::new().write(true).create_new(true))?;
        if let Err(error) = file.write_all(bytes) {
            // Half a file would pass for the whole one.
            self.directory.remove_file(path).ok();
            return Err(error);
        }
        Ok(self.spellings[0].join(path).display().to_string())
    }
}

/// Names the file that a missing one looks the same as. A Mac writes accents and spaces in file
/// names in ways that nobody types.
fn with_lookalike(directory: &Dir, path: &Path, error: io::Error) -> io::Error {
    if error.kind() != io::ErrorKind::NotFound {
        return error;
    }
    let lookalike = path.iter().try_fold(PathBuf::from("."), |found, wanted| {
        let wanted = fold(&wanted.to_string_lossy());
        let mut names = directory.read_dir(&found).ok()?.flatten().map(|entry| entry.file_name());
        Some(found.join(names.find(|name| fold(&name.to_string_lossy()) == wanted)?))
    });
    match lookalike.as_deref().and_then(|path| path.strip_prefix(".").ok()) {
        Some(path) => io::Error::other(format!(
            "there is no such file. Copy this name exactly: \"{}\"",
            path.display()
        )),
        None => error,
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::{fs, os::unix::fs::symlink};

    use super::*;

    fn read(folder: &Path, path: &Path) -> io::Result<String> {
        Folder::open(folder).unwrap().read_base64(path.to_str().unwrap())
    }

    #[test]
    fn a_name_that_looks_the_same_is_suggested() {
        let folder = tempfile::tempdir().unwrap();
        let name = "Mum’s/re\u{301}union 9\u{202f}AM.txt";
        fs::create_dir(folder.path().join("Mum’s")).unwrap();
        fs::write(folder.path().join(name), "").unwrap();
        let error = read(folder.path(), Path::new("Mum's/réunion 9 AM.txt")).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }

    #[test]
    fn only_files_inside_the_folder_are_read() {
        let root = tempfile::tempdir().unwrap();
        let (folder, outside) = (root.path().join("files"), root.path().join("files-not.txt"));
        fs::create_dir_all(folder.join("sub")).unwrap();
        fs::write(folder.join("a.txt"), "inside").unwrap();
        fs::write(&outside, "outside").unwrap();
        fs::File::create(folder.join("huge")).unwrap().set_len(MAX_UPLOAD_BYTES + 1).unwrap();
        symlink("a.txt", folder.join("near")).unwrap();
        symlink(&outside, folder.join("far")).unwrap();
        symlink("..", folder.join("up")).unwrap();

        for path in ["a.txt".into(), "sub/../a.txt".into(), "near".into(), folder.join("a.txt")] {
            assert_eq!(read(&folder, &path).unwrap(), "aW5zaWRl");
        }
        let escapes = ["../files-not.txt", "far", "up/files-not.txt"].map(Into::into);
        for path in escapes.into_iter().chain([outside, folder.join("../files-not.txt")]) {
            assert_eq!(
                read(&folder, &path).unwrap_err().kind(),
                io::ErrorKind::PermissionDenied,
                "{path:?}"
            );
        }
        assert_eq!(
            read(&folder, Path::new("sub")).unwrap_err().to_string(),
            "it is not a regular file"
        );
        assert_eq!(read(&folder, Path::new("huge")).unwrap_err().to_string(), "it is over 100 MiB");
    }
}
