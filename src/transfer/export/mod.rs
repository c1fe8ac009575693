//! Writing the caller's memos to a folder.
//!
//! A link needs the path of a memo that may come later in the listing. So the memos first go to a
//! temporary file, and only their paths stay in memory.

mod folder;
mod names;
mod note;

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufReader, BufWriter, Seek},
};

use cap_std::fs::Dir;
use memos_mcp_tools::{Context, Error};

use self::folder::{COMMENTS, Folder, Outcome};
use super::{Remark, Summary, own_memos, take_turns};
use crate::{
    api::{Attachment, Memo},
    client::{self, HiddenTags, Part},
    tasks::bulk::would_recur,
};

struct Export<'a> {
    cx: &'a Context,
    folder: Folder,
    /// Of each memo, comment and file, by its full name.
    paths: HashMap<String, String>,
    summary: Summary,
}

pub(super) async fn run(cx: &Context, directory: Dir) -> Result<Summary, Error> {
    let folder = Folder::open(directory)
        .map_err(|error| Error::other(format!("The folder cannot be written: {error}.")))?;
    let mut export = Export { cx, folder, paths: HashMap::new(), summary: Summary::default() };
    let (threads, count) = export.read_memos().await.map_err(|error| match cx.time_left() {
        Some(_) => error.advise("The command `memos-mcp export` has no limit on its time."),
        None => error,
    })?;
    export.say_what_is_not_exported().await?;
    let threads = serde_json::Deserializer::from_reader(BufReader::new(threads));
    for (done, thread) in threads.into_iter::<Vec<Memo>>().enumerate() {
        if let Err(error) = export.write_thread(&thread?).await {
            export.summary.stopped = Some(error.to_string());
            break;
        }
        cx.progress(done + 1, count).await;
    }
    Ok(export.summary)
}

impl Export<'_> {
    /// A file with a list for each memo: itself and its comments. Also how many lists it has.
    async fn read_memos(&mut self) -> Result<(File, usize), Error> {
        let unwritable = |error| Error::other(format!("No temporary file can be written: {error}"));
        let (mut file, mut count) = (BufWriter::new(tempfile::tempfile().map_err(unwritable)?), 0);
        for mut listing in own_memos(self.cx).await? {
            while let Some(memo) = listing.next().await? {
                // One that is archived meanwhile is in both listings.
                if !self.paths.contains_key(&memo.name) {
                    let thread = self.read_thread(memo).await?;
                    serde_json::to_writer(&mut file, &thread)
                        .map_err(|it| unwritable(it.into()))?;
                    count += 1;
                }
                take_turns(self.cx).await?;
            }
        }
        let mut file = file.into_inner().map_err(|error| unwritable(error.into_error()))?;
        file.rewind().map_err(unwritable)?;
        Ok((file, count))
    }

    async fn read_thread(&mut self, memo: Memo) -> Result<Vec<Memo>, Error> {
        let mut found = client::Thread::default();
        if client::may_have_comments(self.cx, &memo).await? {
            client::pace(self.cx).await?;
            found = match client::thread(self.cx, &memo, usize::MAX).await {
                Err(error) if client::is_hidden(&error) => found,
                read => read?,
            };
        }
        found.comments.sort_by_key(|it| (client::seconds(&it.create_time), it.name.clone()));
        let thread: Vec<Memo> = [memo].into_iter().chain(found.comments).collect();
        for memo in &thread {
            let folder = if memo.parent.is_empty() { "" } else { COMMENTS };
            let title = format!("{folder}{}", names::title(memo));
            self.paths.insert(memo.name.clone(), self.folder.choose_path(&memo.name, &title));
            let stored = memo.attachments.iter().filter(|file| !client::is_external(file));
            self.paths.extend(stored.map(|file| (file.name.clone(), names::file_path(file))));
        }
        let unread = |name: &String| Remark::new(name, "Memos does not let you read this comment.");
        self.summary.skipped.extend(found.unread.iter().map(unread));
        Ok(thread)
    }

    async fn say_what_is_not_exported(&mut self) -> Result<(), Error> {
        if !HiddenTags::of(self.cx).is_empty() {
            let me = client::me(self.cx).await?;
            let hidden = client::hidden_memos(self.cx).await?;
            self.summary.hidden = hidden.iter().filter(|memo| memo.creator == me.name).count();
        }
        let gone = self.folder.earlier_notes().filter(|(memo, _)| !self.paths.contains_key(*memo));
        // They are not named, since the title of one that is now hidden must not reach a model.
        self.summary.gone = gone.count();
        Ok(())
    }

    async fn write_thread(&mut self, thread: &[Memo]) -> Result<(), Error> {
        for memo in thread {
            take_turns(self.cx).await?;
            for file in &memo.attachments {
                self.write_file(file).await?;
            }
            let Some(path) = self.paths.get(&memo.name).cloned() else { continue };
            let note = note::of(self.cx, memo, thread, &self.paths).await?;
            let written =
                self.folder.write(&path, &memo.name, note.as_bytes()).and_then(|outcome| {
                    if outcome != Outcome::Edited {
                        self.folder.remove_former(&memo.name, &path)?;
                    }
                    Ok(outcome)
                });
            match self.report(&path, written)? {
                Some(Outcome::Written) => self.summary.notes += 1,
                Some(Outcome::Unchanged) => self.summary.unchanged += 1,
                _ => {}
            }
        }
        Ok(())
    }

    async fn write_file(&mut self, file: &Attachment) -> Result<(), Error> {
        let Some(path) = self.paths.get(&file.name).cloned() else { return Ok(()) };
        let size = file.size.parse().unwrap_or(0);
        if self.folder.has_copy(&path, size, client::seconds(&file.create_time)) {
            return Ok(());
        }
        client::pace(self.cx).await?;
        match client::download(self.cx, file, Part::Whole).await {
            // Memos 0.27 answers with its web app for a file that it has lost.
            Ok(media) if media.bytes.len() as u64 != size => {
                self.summary.failed.push(Remark::new(&path, "Memos did not give the whole file."));
            }
            Ok(media) => {
                let written = self.folder.write(&path, &file.name, &media.bytes);
                let outcome = self.report(&path, written)?;
                self.summary.files += usize::from(outcome == Some(Outcome::Written));
            }
            Err(error) if would_recur(&error) => return Err(error),
            Err(error) => self.summary.failed.push(Remark::new(&path, error)),
        }
        Ok(())
    }

    /// Names a file that was not written. Only a full disk stops the rest.
    fn report(
        &mut self,
        path: &str,
        written: io::Result<Outcome>,
    ) -> Result<Option<Outcome>, Error> {
        match &written {
            Ok(Outcome::Edited) => self.summary.skipped.push(Remark::new(
                path,
                "It was edited here, so it stays. Move it away to get what Memos has.",
            )),
            Ok(_) => {}
            Err(error) if error.kind() == io::ErrorKind::StorageFull => {
                return Err(Error::other(format!("{path} cannot be written: {error}.")));
            }
            Err(error) => self.summary.failed.push(Remark::new(path, error)),
        }
        Ok(written.ok())
    }
}
