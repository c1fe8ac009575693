//! Keeps a copy on disk, so that the next process reads only what has changed.
//!
//! It is only a cache: what cannot be written or opened is read from Memos again. The notebook is
//! one file, which is whole in itself, so the last of several processes to save it wins.

mod folder;

use std::{sync::Arc, time::Duration};

pub(super) use self::folder::Disk;
#[cfg(feature = "cli")]
pub(crate) use self::folder::erase_copies;
use super::{
    copies::SharedCopy,
    file::{Body, File},
    note::Note,
    notebook::{Notebook, Part},
};
use crate::file_text::{FileText, Unreadable};

const NOTEBOOK: &str = "notebook";
/// If only the times of reading have changed, the notebook is saved no more often than this.
const LEAST_PAUSE: Duration = Duration::from_secs(60);

type Read = Result<FileText, Unreadable>;

impl SharedCopy {
    /// Fills the notebook with what an earlier process saved.
    pub async fn restore(self: &Arc<Self>) {
        self.on_disk(|copy, disk| {
            disk.remove_old_copies();
            let saved: Notebook = disk.read(NOTEBOOK)?;
            // If the clock has been set back, all of it would pass for fresh.
            (saved.saved < copy.clock.now()).then_some(())?;
            copy.fill(|notebook| {
                *notebook = Notebook { state: std::mem::take(&mut notebook.state), ..saved };
                notebook.index_anew();
                for part in notebook.all_unread_parts() {
                    if let Part::File { root, version, is_own } = part
                        && notebook.state.has_room_for_files(is_own)
                        && let Some(read) = disk.read(&version)
                    {
                        notebook.put_body(&root, &version, |words| Body::of(read, words));
                    }
                }
            });
            Some(())
        })
        .await;
    }

    /// Saves the notebook if that is worth it, and removes the texts of files that have left it.
    pub async fn save(self: &Arc<Self>) {
        self.on_disk(|copy, disk| {
            let _turn = disk.turn_to_save();
            let (mut notebook, now) = (copy.notebook(), copy.clock.now());
            let is_worth_it =
                notebook.state.has_unsaved_changes || now.since(notebook.saved) > LEAST_PAUSE;
            // A few memos that were asked for by name must not replace another process's notebook.
            let is_begun =
                notebook.listings.iter().any(|it| it.read.is_some() || it.pass.is_some());
            (is_worth_it && is_begun).then_some(())?;
            (notebook.saved, notebook.state.has_unsaved_changes) = (now, false);
            let json = serde_json::to_vec(&*notebook).ok()?;
            let notes = notebook.notes.values().flat_map(Note::with_thread);
            let mut entries: Vec<String> =
                notes.flat_map(|it| &it.files).map(File::version).collect();
            drop(notebook);
            disk.write(NOTEBOOK, json);
            entries.push(NOTEBOOK.to_owned());
            disk.keep_only(&entries);
            Some(())
        })
        .await;
    }

    /// What any process has read of the file with this [`File::version`].
    pub async fn saved_text(self: &Arc<Self>, version: &str) -> Option<Read> {
        let version = version.to_owned();
        self.on_disk(move |_, disk| disk.read(&version)).await
    }

    pub async fn save_text(self: &Arc<Self>, version: &str, read: &Read) {
        if self.disk.is_some() && *read != Err(Unreadable::ReaderFailed) {
            let (version, json) = (version.to_owned(), serde_json::to_vec(read).ok());
            self.on_disk(move |_, disk| json.map(|json| disk.write(&version, json))).await;
        }
    }

    async fn on_disk<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self, &Disk) -> Option<T> + Send + 'static,
    ) -> Option<T> {
        self.disk.as_ref()?;
        let copy = self.clone();
        tokio::task::spawn_blocking(move || work(&copy, copy.disk.as_ref()?)).await.ok()?
    }
}
