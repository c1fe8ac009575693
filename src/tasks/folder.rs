//! Reads files from the one folder that the operator opened to `attach_file`.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
};

use cap_std::{ambient_authority, fs::Dir};
use memos_mcp_search::fold;

/// Well above what Memos takes by default. The file is held in memory, and again as base64.
const MAX_BYTES: u64 = 100 << 20;

/// Reads `path`, which is relative to `folder` or an absolute path inside it. The operating system
/// resolves it beneath the folder, so neither `..` nor a symbolic link leads out, even in a race.
pub(super) fn read(folder: &Path, path: &Path) -> io::Result<Vec<u8>> {
    let directory = Dir::open_ambient_dir(folder, ambient_authority()).map_err(|error| {
        io::Error::other(format!("the --files folder cannot be opened: {error}"))
    })?;
    let spellings = [std::path::absolute(folder)?, folder.canonicalize()?];
    let path = spellings.iter().find_map(|folder| path.strip_prefix(folder).ok()).unwrap_or(path);

    // Asked before opening, since opening a pipe would wait for a writer.
    let metadata =
        directory.metadata(path).map_err(|error| with_lookalike(&directory, path, error))?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB", MAX_BYTES >> 20)));
    }
    let mut bytes = Vec::new();
    directory.open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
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
        Some(path) => {
            let message =
                format!("there is no such file. Copy this name exactly: \"{}\"", path.display());
            io::Error::new(error.kind(), message)
        }
        None => error,
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::{fs, os::unix::fs::symlink};

    use super::*;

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
        fs::File::create(folder.join("huge")).unwrap().set_len(MAX_BYTES + 1).unwrap();
        symlink("a.txt", folder.join("near")).unwrap();
        symlink(&outside, folder.join("far")).unwrap();
        symlink("..", folder.join("up")).unwrap();

        for path in ["a.txt".into(), "sub/../a.txt".into(), "near".into(), folder.join("a.txt")] {
            assert_eq!(read(&folder, &path).unwrap(), b"inside");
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
        assert_eq!(
            read(&folder, Path::new("huge")).unwrap_err().to_string(),
            "it is larger than 100 MiB"
        );
    }
}
