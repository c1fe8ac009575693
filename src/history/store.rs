//! Adding changes to the history and finding them again. Every function here blocks.

use std::{
    collections::HashSet,
    path::PathBuf,
    sync::Mutex,
    time::{Duration, Instant},
};

use memos_mcp_tools::Error;
use rusqlite::{Connection, OptionalExtension, Params, Transaction, TransactionBehavior, params};

use super::file::{self, Failure};
use crate::{client::unpoisoned, guards::Step};

/// Past this, old changes are erased early.
const MAX_BYTES: i64 = 1 << 30;
const EXPIRE_EVERY: Duration = Duration::from_secs(60 * 60);

/// All that one call wrote.
#[derive(Debug, Clone, Default)]
pub struct Change {
    /// Later changes have higher numbers.
    pub number: i64,
    pub id: String,
    /// In seconds since 1970.
    pub time: i64,
    pub tool: String,
    pub undoes: Option<String>,
    /// The change that took this one back, unless that was itself taken back.
    pub undone_by: Option<String>,
    pub steps: Vec<Step>,
}

pub(super) struct Store {
    folder: PathBuf,
    lifetime: Duration,
    max_bytes: i64,
    /// With the identity of the file that it was opened on.
    connection: Mutex<Option<(Connection, Option<u64>)>>,
    last_expired: Mutex<Option<Instant>>,
}

impl Store {
    pub fn new(folder: PathBuf, lifetime: Duration) -> Self {
        let (connection, last_expired) = Default::default();
        Self { folder, lifetime, max_bytes: MAX_BYTES, connection, last_expired }
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, Failure>,
    ) -> Result<T, Error> {
        let mut slot = unpoisoned(&self.connection);
        let attempt = || {
            // After a failure, or if the file was removed, the next use starts afresh.
            let kept = slot.take().filter(|(_, opened)| *opened == file::identity(&self.folder));
            let mut connection = match kept {
                Some((connection, _)) => connection,
                None => file::open(&self.folder)?,
            };
            let value = work(&mut connection)?;
            *slot = Some((connection, file::identity(&self.folder)));
            Ok(value)
        };
        attempt().map_err(|failure| file::explain(&self.folder, &failure))
    }

    /// Runs `work` as one durable transaction.
    fn write<T>(
        &self,
        work: impl FnOnce(&Transaction<'_>) -> Result<T, Failure>,
    ) -> Result<T, Error> {
        self.with(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let value = work(&transaction)?;
            transaction.commit()?;
            Ok(value)
        })
    }

    /// The time of the oldest change that has not expired.
    fn oldest(&self) -> i64 {
        jiff::Timestamp::now().as_second().saturating_sub_unsigned(self.lifetime.as_secs())
    }

    /// True once an hour, starting now.
    pub fn is_due_to_expire(&self) -> bool {
        let mut last = unpoisoned(&self.last_expired);
        let is_due = last.is_none_or(|last| last.elapsed() > EXPIRE_EVERY);
        if is_due {
            *last = Some(Instant::now());
        }
        is_due
    }

    pub fn expire(&self) -> Result<(), Error> {
        if !std::fs::metadata(file::path(&self.folder)).is_ok_and(|found| found.len() > 0) {
            return Ok(());
        }
        self.with(|connection| {
            match connection.execute("DELETE FROM changes WHERE time < ?", [self.oldest()])? {
                0 => Ok(()),
                _ => file::empty_the_log(connection),
            }
        })
    }

    /// Adds one write's steps to their change, and returns the write's number.
    pub fn add_write(&self, owner: &str, change: &Change) -> Result<i64, Error> {
        self.write(|db| {
            let steps = serde_json::to_string(&change.steps)?;
            let is_new = 1 == db.prepare_cached(
                "INSERT OR IGNORE INTO changes (id, owner, time, tool, undoes) VALUES (?, ?, ?, ?, ?)",
            )?
            .execute(params![change.id, owner, change.time, change.tool, change.undoes])?;
            if is_new && let Some(undone) = &change.undoes {
                // Undoing an undo takes back what that had settled.
                let reopen = "DELETE FROM settled WHERE change = (SELECT undoes FROM changes WHERE id = ?)";
                db.execute(reopen, [undone])?;
            }
            let write = db
                .prepare_cached("INSERT INTO writes (change, steps) SELECT number, ? FROM changes WHERE id = ?")?
                .insert(params![steps, change.id])?;
            let mut add_memo = db.prepare_cached("INSERT OR IGNORE INTO memos VALUES (?, ?)")?;
            for name in change.steps.iter().flat_map(Step::memos) {
                add_memo.execute(params![write, name])?;
            }
            self.make_room(db, write, steps.len())?;
            Ok(write)
        })
    }

    pub fn add_file(&self, write: i64, name: &str, bytes: &[u8]) -> Result<(), Error> {
        self.write(|db| {
            db.execute(
                "INSERT OR REPLACE INTO files VALUES (?, ?, ?)",
                params![write, name, bytes],
            )?;
            self.make_room(db, write, bytes.len())
        })
    }

    /// Counts the bytes that a write has added. Whoever has the most gives up their oldest changes,
    /// so that nobody loses any while they are within an equal share.
    fn make_room(&self, db: &Connection, write: i64, added: usize) -> Result<(), Failure> {
        let count = "UPDATE changes SET size = size + ?
                     WHERE number = (SELECT change FROM writes WHERE number = ?) RETURNING number";
        let added = i64::try_from(added)?;
        let change: i64 = db.prepare_cached(count)?.query_row([added, write], |row| row.get(0))?;
        let size = "SELECT (page_count - freelist_count) * page_size
                    FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        let erase_oldest = "DELETE FROM changes WHERE number != ? AND number = (
                            SELECT min(number) FROM changes GROUP BY owner ORDER BY sum(size) DESC)";
        while db.prepare_cached(size)?.query_row([], |row| row.get::<_, i64>(0))? > self.max_bytes {
            if db.execute(erase_oldest, [change])? == 0 {
                let limit = self.max_bytes >> 20;
                return Err(format!("this change would take it over {limit} MiB").into());
            }
        }
        Ok(())
    }

    /// Removes a write, and its change if that has no other.
    pub fn remove_write(&self, write: i64) -> Result<(), Error> {
        self.write(|db| {
            let removal = "DELETE FROM writes WHERE number = ? RETURNING change";
            let change: Option<i64> =
                db.query_row(removal, [write], |row| row.get(0)).optional()?;
            db.execute(
                "DELETE FROM changes WHERE number = ?1
                 AND NOT EXISTS (SELECT 1 FROM writes WHERE change = ?1)",
                [change],
            )?;
            Ok(())
        })
    }

    /// Notes that `undo` has taken `change` back, and what that means for the changes that
    /// `change` had itself undone or redone.
    pub fn mark_undone(&self, change: &str, undo: &str) -> Result<(), Error> {
        self.write(|db| {
            db.execute("DELETE FROM settled WHERE change = ?", [change])?;
            let mark = "UPDATE changes SET undone_by = ? WHERE id = ? RETURNING undoes";
            let (mut next, mut is_undone) = (Some(change.to_owned()), true);
            while let Some(id) = next {
                let undone_by = is_undone.then_some(undo);
                next = db
                    .query_row(mark, params![undone_by, id], |row| row.get(0))
                    .optional()?
                    .flatten();
                is_undone = !is_undone;
            }
            Ok(())
        })
    }

    /// Notes the memos and files that an unfinished undo of this change is done with.
    pub fn settle(&self, change: &str, names: &[String]) -> Result<(), Error> {
        self.write(|db| {
            let mut add =
                db.prepare("INSERT OR IGNORE INTO settled SELECT id, ? FROM changes WHERE id = ?")?;
            Ok(names.iter().try_for_each(|name| add.execute([name, change]).map(drop))?)
        })
    }

    pub fn settled(&self, change: &str) -> Result<HashSet<String>, Error> {
        self.with(|db| {
            let mut names = db.prepare("SELECT name FROM settled WHERE change = ?")?;
            Ok(names.query_map([change], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }

    pub fn get(&self, owner: &str, id: &str) -> Result<Option<Change>, Error> {
        let condition = "id = ? AND owner = ? AND time >= ?";
        Ok(self.select(condition, params![id, owner, self.oldest()])?.pop())
    }

    pub fn list(
        &self,
        owner: &str,
        memo: Option<&str>,
        from: Option<i64>,
        count: usize,
    ) -> Result<Vec<Change>, Error> {
        let of_memo = match memo {
            Some(_) => {
                "number IN (SELECT change FROM writes JOIN memos ON write = number WHERE name = ?1)"
            }
            None => "?1 IS NULL",
        };
        let condition = format!(
            "{of_memo} AND owner = ?2 AND number <= ?3 AND time >= ?4 ORDER BY number DESC LIMIT ?5"
        );
        let (from, count) = (from.unwrap_or(i64::MAX), i64::try_from(count).unwrap_or(i64::MAX));
        self.select(&condition, params![memo, owner, from, self.oldest(), count])
    }

    /// The tries to undo a change, oldest first.
    pub fn undos_of(&self, id: &str) -> Result<Vec<Change>, Error> {
        self.select("undoes = ? ORDER BY number", [id])
    }

    /// Its owner's later changes to the same memos, newest first, but for undos and the undone.
    pub fn after(&self, id: &str) -> Result<Vec<Change>, Error> {
        let condition = "undoes IS NULL AND undone_by IS NULL
            AND owner = (SELECT owner FROM changes WHERE id = ?1)
            AND number > (SELECT number FROM changes WHERE id = ?1)
            AND number IN (SELECT change FROM writes JOIN memos ON write = number WHERE name IN (
                SELECT name FROM writes JOIN memos ON write = number
                WHERE change = (SELECT number FROM changes WHERE id = ?1)))
            ORDER BY number DESC";
        self.select(condition, [id])
    }

    /// Whether a change has deleted a file of this name.
    pub fn has_file(&self, name: &str) -> Result<bool, Error> {
        self.with(|db| Ok(db.prepare("SELECT 1 FROM files WHERE name = ?")?.exists([name])?))
    }

    /// The bytes of a file that this change deleted, or a try to undo it.
    pub fn file(&self, change: &str, name: &str) -> Result<Option<Vec<u8>>, Error> {
        let query = "SELECT bytes FROM changes JOIN writes ON change = changes.number
                     JOIN files ON write = writes.number
                     WHERE (id = ?1 OR undoes = ?1) AND name = ?2 ORDER BY write LIMIT 1";
        self.with(|db| Ok(db.query_row(query, [change, name], |row| row.get(0)).optional()?))
    }

    fn select(&self, condition: &str, values: impl Params) -> Result<Vec<Change>, Error> {
        self.with(|db| {
            let columns = "number, id, time, tool, undoes, undone_by";
            let mut changes =
                db.prepare(&format!("SELECT {columns} FROM changes WHERE {condition}"))?;
            let mut writes =
                db.prepare("SELECT steps FROM writes WHERE change = ? ORDER BY number")?;
            let (mut rows, mut found) = (changes.query(values)?, Vec::new());
            while let Some(row) = rows.next()? {
                let (number, id, time, tool, undoes, undone_by) = row.try_into()?;
                let mut steps = Vec::new();
                for json in writes.query_map([number], |write| write.get::<_, String>(0))? {
                    steps.extend(serde_json::from_str::<Vec<Step>>(&json?)?);
                }
                found.push(Change { number, id, time, tool, undoes, undone_by, steps });
            }
            Ok(found)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: Duration = Duration::from_secs(24 * 60 * 60);

    fn change(id: &str, days_ago: i64, text: &str) -> Change {
        let time = jiff::Timestamp::now().as_second() - days_ago * 24 * 60 * 60;
        let steps =
            vec![Step::FileOrder { memo: "memos/a".to_owned(), before: vec![text.to_owned()] }];
        Change { id: id.to_owned(), time, steps, ..Change::default() }
    }

    fn ids(store: &Store) -> Vec<String> {
        store.list("ana", None, None, 10).unwrap().into_iter().map(|change| change.id).collect()
    }

    fn is_on_disk(store: &Store, text: &str) -> bool {
        let files = std::fs::read_dir(&store.folder).unwrap();
        let bytes: Vec<u8> =
            files.flat_map(|file| std::fs::read(file.unwrap().path()).unwrap()).collect();
        bytes.windows(text.len()).any(|window| window == text.as_bytes())
    }

    #[test]
    fn an_expired_change_leaves_no_byte_behind() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path().to_owned(), 30 * DAY);
        let write = store.add_write("ana", &change("old", 31, "old secret")).unwrap();
        store.add_file(write, "attachments/f", &b"old bytes ".repeat(5000)).unwrap();
        store.add_write("ana", &change("new", 29, "new secret")).unwrap();
        assert_eq!(ids(&store), ["new"]);
        assert!(is_on_disk(&store, "old secret") && is_on_disk(&store, "old bytes"));

        store.expire().unwrap();
        assert!(!is_on_disk(&store, "old secret") && !is_on_disk(&store, "old bytes"));
        assert!(is_on_disk(&store, "new secret"));
    }

    #[test]
    fn the_oldest_changes_make_room_unless_that_would_not_do() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store { max_bytes: 1 << 20, ..Store::new(folder.path().to_owned(), DAY) };
        let add = |id, bytes| {
            let write = store.add_write("ana", &change(id, 0, "")).unwrap();
            store.add_file(write, "attachments/f", &vec![1; bytes])
        };
        for id in ["a", "b", "c"] {
            add(id, 400_000).unwrap();
        }
        assert_eq!(ids(&store), ["c", "b"]);
        assert!(add("huge", 2 << 20).unwrap_err().to_string().contains("over 1 MiB"));
        assert_eq!(ids(&store), ["huge", "c", "b"]);
    }

    #[test]
    fn one_users_large_deletes_do_not_erase_anothers_changes() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store { max_bytes: 1 << 20, ..Store::new(folder.path().to_owned(), DAY) };
        store.add_write("ana", &change("small", 0, "")).unwrap();
        for id in ["a", "b", "c", "d"] {
            let write = store.add_write("ben", &change(id, 0, "")).unwrap();
            store.add_file(write, "attachments/f", &vec![1; 400_000]).unwrap();
        }
        assert_eq!(ids(&store), ["small"]);
        assert_eq!(store.list("ben", None, None, 10).unwrap().len(), 2);
    }

    #[test]
    fn a_released_file_learns_the_size_of_its_changes() {
        let folder = tempfile::tempdir().unwrap();
        let released = include_bytes!("../../tests/fixtures/history-1.sqlite");
        std::fs::write(file::path(folder.path()), released).unwrap();
        let store = Store::new(folder.path().to_owned(), DAY);
        let smallest = "SELECT min(size) FROM changes";
        let size = store.with(|db| Ok(db.query_row(smallest, [], |row| row.get::<_, i64>(0))?));
        assert!(size.unwrap() > 500);
    }

    #[test]
    fn a_removed_file_is_made_again() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path().join("history"), DAY);
        store.add_write("ana", &change("a", 0, "")).unwrap();
        std::fs::remove_dir_all(&store.folder).unwrap();
        store.add_write("ana", &change("b", 0, "")).unwrap();
        assert_eq!(ids(&Store::new(store.folder.clone(), DAY)), ["b"]);
    }
}
