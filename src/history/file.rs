//! The history's SQLite file: its place, its format and its connection.

use std::{
    fs::{self, File, OpenOptions},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use memos_mcp_tools::Error;
use rusqlite::{Connection, TransactionBehavior};

pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;

const NAME: &str = "history.sqlite";
const WAIT_FOR_ANOTHER_PROCESS: Duration = Duration::from_secs(20);

/// What makes each format of the one before. `tests/fixtures` has a file of each released one.
const FORMATS: [&str; 2] = [FORMAT_1, FORMAT_2];

const FORMAT_1: &str = "
    CREATE TABLE changes (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        owner TEXT NOT NULL,
        time INTEGER NOT NULL,
        tool TEXT NOT NULL,
        undoes TEXT,
        undone_by TEXT
    );
    CREATE INDEX changes_by_owner ON changes (owner, number);
    CREATE INDEX changes_by_time ON changes (time);
    CREATE INDEX undos ON changes (undoes) WHERE undoes IS NOT NULL;

    -- One for each request to Memos. `steps` is a JSON list.
    CREATE TABLE writes (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        change INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
        steps TEXT NOT NULL
    );
    CREATE INDEX writes_by_change ON writes (change);

    -- The memos that each write concerns.
    CREATE TABLE memos (
        write INTEGER NOT NULL REFERENCES writes ON DELETE CASCADE,
        name TEXT NOT NULL,
        PRIMARY KEY (write, name)
    ) WITHOUT ROWID;
    CREATE INDEX memos_by_name ON memos (name);

    -- The files that each write deletes.
    CREATE TABLE files (
        write INTEGER NOT NULL REFERENCES writes ON DELETE CASCADE,
        name TEXT NOT NULL,
        bytes BLOB NOT NULL,
        PRIMARY KEY (write, name)
    );
";

const FORMAT_2: &str = "
    -- About how many bytes the change takes.
    ALTER TABLE changes ADD COLUMN size INTEGER NOT NULL DEFAULT 0;
    UPDATE changes SET size =
        (SELECT coalesce(sum(octet_length(steps)), 0) FROM writes WHERE change = changes.number)
        + (SELECT coalesce(sum(length(files.bytes)), 0) FROM writes JOIN files ON write = number
           WHERE change = changes.number);

    -- The memos and files that an unfinished undo of the change is done with.
    CREATE TABLE settled (
        change TEXT NOT NULL REFERENCES changes (id) ON DELETE CASCADE,
        name TEXT NOT NULL,
        PRIMARY KEY (change, name)
    ) WITHOUT ROWID;
";

pub(super) fn path(folder: &Path) -> PathBuf {
    folder.join(NAME)
}

/// Makes the folder and an empty file, which only their owner can read, unless they exist.
///
/// It never opens the file itself if that exists, since closing it would drop SQLite's locks.
pub fn create_file(folder: &Path) -> io::Result<File> {
    let (mut folders, mut files) = (fs::DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folders.mode(0o700);
        files.mode(0o600);
    }
    folders.recursive(true).create(folder)?;
    let lock = files.write(true).create(true).open(folder.join("history.lock"))?;
    // Where files cannot be locked, SQLite says so at each use. That must not turn the history off.
    lock.lock().ok();
    if !path(folder).exists() {
        files.open(path(folder))?;
    }
    Ok(lock)
}

pub(super) fn open(folder: &Path) -> Result<Connection, Failure> {
    // SQLite does not wait when two processes set up a new file at once.
    let _turn = create_file(folder)?;
    let mut connection = Connection::open(path(folder))?;
    connection.busy_timeout(WAIT_FOR_ANOTHER_PROCESS)?;
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;",
    )?;
    let format: u32 = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    if format as usize > FORMATS.len() {
        return Err(Box::new(NewerFormat(format)));
    }
    if format == 0 {
        connection.execute_batch("PRAGMA auto_vacuum = FULL;")?;
    }
    // A write-ahead log is three times as fast, but needs memory that two machines cannot share.
    // While another process has the file open, it keeps the journal that it has.
    let journal = if is_on_the_network(folder) { "TRUNCATE" } else { "WAL" };
    connection.execute_batch(&format!("PRAGMA journal_mode = {journal}")).ok();
    for (next, upgrade) in (1..).zip(FORMATS).skip(format as usize) {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        transaction.execute_batch(upgrade)?;
        transaction.pragma_update(None, "user_version", next)?;
        transaction.commit()?;
    }
    Ok(connection)
}

#[cfg(target_os = "linux")]
fn is_on_the_network(folder: &Path) -> bool {
    // The numbers of NFS, SMB, CIFS, SMB2, AFS, Ceph, 9P and FUSE.
    const KINDS: [u32; 8] =
        [0x6969, 0x517b, 0xff53_4d42, 0xfe53_4d42, 0x5346_414f, 0xc3_6400, 0x102_1997, 0x6573_5546];
    rustix::fs::statfs(folder).is_ok_and(|system| KINDS.contains(&(system.f_type as u32)))
}

/// With no way to tell, this errs on the safe side. Windows keeps the default folder on its own disk.
#[cfg(not(target_os = "linux"))]
fn is_on_the_network(_: &Path) -> bool {
    !cfg!(windows)
}

#[derive(Debug)]
struct NewerFormat(u32);

impl std::fmt::Display for NewerFormat {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "it has format {}, which a newer memos-mcp wrote. Upgrade this one",
            self.0
        )
    }
}

impl std::error::Error for NewerFormat {}

/// Deleted rows are overwritten in the file, but old copies stay in a write-ahead log until this.
pub(super) fn empty_the_log(connection: &Connection) -> Result<(), Failure> {
    let is_busy: bool =
        connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    if is_busy { Err("another process is using it. Try again".into()) } else { Ok(()) }
}

/// Tells a file from one that has taken its place.
pub(super) fn identity(folder: &Path) -> Option<u64> {
    let found = fs::metadata(path(folder)).ok()?;
    #[cfg(unix)]
    return Some(std::os::unix::fs::MetadataExt::ino(&found));
    // Windows does not let an open file be replaced.
    #[cfg(not(unix))]
    return found.is_file().then_some(0);
}

fn is_damage(failure: &Failure) -> bool {
    use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};
    let code = failure.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    matches!(code, Some(DatabaseCorrupt | NotADatabase | Unknown))
        || failure.is::<serde_json::Error>()
}

pub(super) fn explain(folder: &Path, failure: &Failure) -> Error {
    let error =
        Error::other(format!("The history {} cannot be used: {failure}", path(folder).display()));
    if is_damage(failure) {
        return error.advise("It is damaged; `memos-mcp history --erase` starts a new one.");
    }
    error.advise("Check that its disk has room, and can write and lock files.")
}

/// Erases every change of every user. A file that cannot be read is removed.
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub fn erase(folder: &Path) -> Result<(), Error> {
    let erase_rows = || -> Result<(), Failure> {
        let connection = open(folder)?;
        connection.execute_batch("DELETE FROM changes")?;
        empty_the_log(&connection)
    };
    let remove_files = || {
        ["-journal", "-wal", "-shm", ""].into_iter().try_for_each(|ending| {
            match fs::remove_file(folder.join([NAME, ending].concat())) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
                _ => Ok(()),
            }
        })
    };
    match erase_rows() {
        Err(failure) if is_damage(&failure) || failure.is::<NewerFormat>() => remove_files(),
        result => result,
    }
    .map_err(|failure| explain(folder, &failure))
}
