//! The `--files` folder on disk. The operating system resolves each path beneath it, so neither
//! `..` nor a symbolic link leads out.

use std::{
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use cap_std::{
    ambient_authority,
    fs::{Dir, OpenOptions},
};

use crate::{Error, Tools, files::Folder};

/// A file is held in memory while it is sent.
const MAX_UPLOAD_BYTES: u64 = 64 << 20;

struct OnDisk {
    directory: Dir,
    /// Its absolute path as it was given, and with links resolved.
    spellings: [PathBuf; 2],
}

impl Tools {
    /// Lets generated tools upload files from `folder` and save replies in it. Only the operator
    /// can, over stdio or the shell, and no file is overwritten.
    pub fn set_files(&mut self, folder: impl AsRef<Path>) -> Result<&mut Self, Error> {
        let folder = folder.as_ref();
        let open = || {
            let directory = Dir::open_ambient_dir(folder, ambient_authority())?;
            Ok(OnDisk {
                directory,
                spellings: [std::path::absolute(folder)?, folder.canonicalize()?],
            })
        };
        let opened = open().map_err(|error: io::Error| {
            Error::other(format!("The folder {} cannot be opened: {error}", folder.display()))
        })?;
        Ok(self.set_folder(Arc::new(opened)))
    }
}

impl OnDisk {
    fn relative<'a>(&self, path: &'a str) -> &'a Path {
        let path = Path::new(path);
        self.spellings.iter().find_map(|folder| path.strip_prefix(folder).ok()).unwrap_or(path)
    }
}

impl Folder for OnDisk {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let path = self.relative(path);
        // Asked before opening, since opening a pipe would wait for a writer.
        let metadata = self.directory.metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if metadata.len() > MAX_UPLOAD_BYTES {
            return Err(io::Error::other(format!("it is over {} MiB", MAX_UPLOAD_BYTES >> 20)));
        }
        let mut bytes = Vec::new();
        self.directory.open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn check_free(&self, path: &str) -> io::Result<()> {
        match self.directory.symlink_metadata(self.relative(path)) {
            Ok(_) => Err(io::ErrorKind::AlreadyExists.into()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(error),
        }
    }

    fn create(&self, path: &str, bytes: &[u8]) -> io::Result<String> {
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
