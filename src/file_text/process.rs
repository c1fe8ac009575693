//! Runs a reader in a child process, where a file that takes too much time or memory ends only
//! that. The child gets the file on stdin, and writes one line of JSON for each page.

use std::{
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

use bytes::Bytes;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::Command,
    sync::Semaphore,
    time::timeout,
};

use super::{
    FileText, Format, Settings, Unreadable,
    readers::{self, Job, Message},
    reading::Reading,
};

/// About four thousand pages.
const MAX_TEXT_BYTES: usize = 8 << 20;
const TIME_FOR_A_PAGE: Duration = Duration::from_secs(20);
/// Less than a client waits for a call.
const TIME_FOR_A_FILE: Duration = Duration::from_secs(40);
const TIME_FOR_BACKGROUND_OCR: Duration = Duration::from_secs(300);
/// How a Rust program ends when it panics.
const PANIC_CODE: i32 = 101;

pub(super) async fn read(
    format: Format,
    file: Bytes,
    settings: &Settings,
) -> Result<FileText, Unreadable> {
    // One reader at a time in each queue bounds the memory of all.
    static FOR_CALLS: Semaphore = Semaphore::const_new(1);
    static IN_BACKGROUND: Semaphore = Semaphore::const_new(1);
    let queue = if settings.is_background { &IN_BACKGROUND } else { &FOR_CALLS };
    let turn = queue.acquire().await;

    let may_take_long = settings.is_background && settings.ocr.is_some();
    let time = if may_take_long { TIME_FOR_BACKGROUND_OCR } else { TIME_FOR_A_FILE };
    let mut reading = Reading::new(settings.max_bytes.min(MAX_TEXT_BYTES), Instant::now() + time);
    let mut job = Job { format, ocr: settings.ocr.clone(), pages_to_skip: 0 };
    let Some(program) = &settings.program else {
        let read = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            readers::read(&job, &file, &mut |message| {
                reading.take(message)?;
                Ok(Instant::now() < reading.deadline)
            })?;
            reading.finish(format)
        });
        return read.await.unwrap_or(Err(Unreadable::Damaged));
    };
    while !reading.is_complete() && Instant::now() < reading.deadline {
        job.pages_to_skip = reading.parts_read;
        if let Some(reason) = run_child(program, &job, &file, &mut reading).await? {
            // Only the page that ended the child is lost. Another child reads on.
            reading.page_count.ok_or(reason)?;
            reading.advance(reading.parts_read + 1, Some(reason.to_string()));
        }
    }
    reading.finish(format)
}

/// Why the child ended early, if it did.
async fn run_child(
    program: &Path,
    job: &Job,
    file: &[u8],
    reading: &mut Reading,
) -> Result<Option<Unreadable>, Unreadable> {
    let mut command = Command::new(program);
    command.arg("read-file").arg(serde_json::to_string(job).unwrap_or_default());
    // The allocator would take a gigabyte at start, before the child can limit itself.
    command.env_clear().env("MIMALLOC_ARENA_RESERVE", "32MiB");
    if job.ocr.is_some() {
        let for_tesseract = ["PATH", "SYSTEMROOT", "TESSDATA_PREFIX"].into_iter();
        command.envs(for_tesseract.filter_map(|name| Some((name, std::env::var_os(name)?))));
    }
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    let mut child = command.spawn().map_err(|_| Unreadable::ReaderFailed)?;
    let (mut input, output) =
        child.stdin.take().zip(child.stdout.take()).ok_or(Unreadable::ReaderFailed)?;
    // If the child does not take it all, the way in which it ends tells why.
    timeout(TIME_FOR_A_PAGE, input.write_all(file)).await.ok();
    drop(input);

    let mut output = BufReader::new(output);
    while !reading.is_complete() {
        let time = reading.deadline.saturating_duration_since(Instant::now()).min(TIME_FOR_A_PAGE);
        // JSON writes a tab or a line break as two bytes.
        let mut bounded = (&mut output).take(2 * MAX_TEXT_BYTES as u64);
        let mut line = Vec::new();
        let Ok(Ok(_)) = timeout(time, bounded.read_until(b'\n', &mut line)).await else {
            return Ok(Some(Unreadable::TooHeavy));
        };
        if bounded.limit() == 0 {
            return Err(Unreadable::TooLarge);
        }
        if !line.ends_with(b"\n") {
            return match child.wait().await.ok().and_then(|status| status.code()) {
                Some(PANIC_CODE) => Ok(Some(Unreadable::Damaged)),
                Some(0..128) => Err(Unreadable::ReaderFailed),
                _ => Ok(Some(Unreadable::TooHeavy)),
            };
        }
        let message: Result<Message, Unreadable> =
            serde_json::from_slice(&line).map_err(|_| Unreadable::ReaderFailed)?;
        reading.take(message?)?;
    }
    Ok(None)
}

/// The child's side: `memos-mcp read-file JOB`.
#[cfg(feature = "cli")]
pub(crate) fn serve(job: &str) -> std::io::Result<()> {
    use std::io::{Read, Write};

    let job: Job = serde_json::from_str(job)?;
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, setrlimit};
        // Tesseract inherits these. The limit on time ends it even if its parent has gone.
        for (resource, limit) in [
            (Resource::Data, if job.ocr.is_some() { 1 << 30 } else { 512 << 20 }),
            (Resource::Cpu, TIME_FOR_BACKGROUND_OCR.as_secs()),
            (Resource::Core, 0),
        ] {
            // This fails where a lower limit is already set, and for memory on macOS.
            setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) }).ok();
        }
    }
    let mut file = Vec::new();
    std::io::stdin().read_to_end(&mut file)?;
    let send = |message: Result<Message, Unreadable>| {
        writeln!(std::io::stdout(), "{}", serde_json::to_string(&message)?)
    };
    readers::read(&job, &file, &mut |message| Ok(send(Ok(message)).is_ok()))
        .or_else(|reason| send(Err(reason)))
}
