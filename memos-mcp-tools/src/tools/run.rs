//! One call of any tool, from its arguments to what the model reads.

use std::sync::Arc;

use bytes::Bytes;
use http::Response;
use rmcp::model::{ContentBlock, JsonObject};
use serde_json::{Value, json};

use super::{effect::Watch, query};
use crate::{
    Context, Cut, Delivered, Error, ErrorKind, Media, Outcome, Tool, Tools,
    arguments::{self, patch},
    call::{CallState, Delivery, take_secrets},
    endpoint::{By, Endpoint, Paging},
    error::excerpt,
    pointer,
    reply::{self, media_type},
    request::{
        Folder,
        files::{self, SAVE_TO},
    },
    results::{
        self, Draft, Output, Parts, Rendering,
        paging::{self, Cursor, Fetched, NextPage, READ_FROM, token},
        selection::Selection,
    },
};

const MAX_HEADER_CHARS: usize = 4000;

pub(super) struct Run<'t> {
    tool: &'t Tool,
    state: &'t CallState,
    cx: Context,
    cursor: Cursor,
    /// How many of the page's items an earlier call has shown.
    shown: usize,
    fields: Vec<String>,
    save_to: Option<String>,
}

/// What a handler gave, before anything is selected or cut.
struct Handled {
    whole: Outcome,
    /// `None` if the reply could not be decoded.
    output: Option<Box<dyn Output>>,
    reply: Response<Bytes>,
}

impl<'t> Run<'t> {
    /// Checks the arguments, and takes out those that are the runtime's own.
    pub fn new(
        tool: &'t Tool,
        cx: &Context,
        state: &'t Arc<CallState>,
        arguments: JsonObject,
    ) -> Result<Self, Error> {
        let (cx, mut arguments) = (cx.handling(state), arguments::read(tool.input(), arguments)?);
        let mut take = |name, is_ours: bool| {
            let given = is_ours.then(|| arguments.remove(name))??;
            given.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
        };
        let save_to = take(SAVE_TO, tool.can_save());
        let bookmark = take(READ_FROM, tool.can_resume()).unwrap_or_default().parse()?;
        let shown = match tool.paging().map(|paging| paging.by) {
            Some(By::Token { argument, .. }) => token::take_shown(&mut arguments, argument),
            _ => None,
        };
        if let Some(body) = tool.endpoint().and_then(|endpoint| endpoint.body)
            && let Some(ignored) = patch::ignore_nulls(tool.input(), &body, &mut arguments)
        {
            cx.notice(ignored);
        }
        let fields = query::selected_fields(tool, &state.view.fields, &[], &arguments)?;
        note_call(tool, &cx, &arguments);
        state.gathered().named.extend(fields.iter().cloned());
        let mut cursor = Cursor { arguments, bookmark };
        if let Some(endpoint) = tool.endpoint() {
            cursor.name_first_page(endpoint, tool.input());
        }
        Ok(Self { tool, state, cx, cursor, shown: shown.unwrap_or(0), fields, save_to })
    }

    /// `tools` has the read that says what a write did.
    pub async fn finish(mut self, tools: Option<Box<Tools>>) -> Result<Outcome, Error> {
        if let Some(path) = &self.save_to {
            self.folder()?.check_can_save(path)?;
        }
        let mut watch = None;
        if let Some(tools) = tools.filter(|_| !self.cx.caller().dry_run) {
            watch =
                Box::pin(Watch::begin(*tools, &self.cx, self.tool, &self.cursor.arguments)).await;
        }
        loop {
            let Handled { whole, output, reply } = self.handle().await?;
            if let Some(watch) = watch.take() {
                Box::pin(watch.finish(&self.cx, self.tool)).await;
            }
            let (outcome, delivered) = match whole {
                Outcome::Json(text) if self.needs_no_change(&text) => {
                    (Outcome::Json(text), Delivered::default())
                }
                Outcome::Blocks(blocks) => self.finish_blocks(blocks),
                whole => {
                    let mut data = whole.into_json()?;
                    match self.next_page(&reply, &mut data) {
                        NextPage { was_repeat: true, next: Some(next), .. } => {
                            self.cursor = next;
                            continue;
                        }
                        next_page => self.finish_json(data, next_page)?,
                    }
                }
            };
            let cx = self.cx.outside_the_call();
            self.state.gathered().delivery =
                output.map(|output| Delivery { cx, output, delivered });
            return Ok(outcome);
        }
    }

    fn max_bytes(&self) -> usize {
        self.cx.max_result_bytes().unwrap_or(usize::MAX)
    }

    /// The paging by which the runtime finds the next page. A handler may give its own way on.
    fn paging(&self) -> Option<Paging> {
        let cuts = &self.state.gathered().remarks.cuts;
        let is_resumed = |paging: &Paging| cuts.iter().any(|cut| cut.resumes(paging.items));
        self.tool.paging().filter(|paging| self.state.view.is_page || !is_resumed(paging))
    }

    /// Whether nothing is added or taken away, so that the text need not be parsed.
    fn needs_no_change(&self, text: &str) -> bool {
        let is_whole = self.fields.is_empty() && self.cursor.bookmark.position.is_empty();
        let adds_nothing = self.state.gathered().remarks.adds_nothing();
        text.len() <= self.max_bytes() && is_whole && adds_nothing && self.paging().is_none()
    }

    /// Runs the handler, through its wrappers.
    async fn handle(&mut self) -> Result<Handled, Error> {
        let mut arguments = match self.tool.can_resume() || self.tool.is_listing() {
            true => self.cursor.arguments.clone(),
            false => std::mem::take(&mut self.cursor.arguments),
        };
        if let Some(endpoint) = self.tool.endpoint() {
            arguments = self.with_files(endpoint, arguments).await?;
            // The caller can write the bookmark, so it is held to the same rule as a link.
            let link_query = paging::undeclared(endpoint, &self.cursor.bookmark.query);
            self.state.gathered().link_query = link_query;
        }
        let output = self.tool.handle(self.cx.clone(), arguments).await;
        let reply = std::mem::take(&mut self.state.gathered().reply);
        let (whole, output) = match output {
            Ok(output) => match output.as_media() {
                Some(media) => (self.deliver(media, &reply)?, Some(output)),
                None => (output.whole(), Some(output)),
            },
            // A 3xx that the document declares. Its address is among the headers.
            Err(error) if error.status() == Some(reply.status()) => {
                (Outcome::json(&json!({"http_status": reply.status().as_u16()})), None)
            }
            Err(error) if self.cursor.is_past_the_end(&error) => {
                let mut page = JsonObject::new();
                pointer::set(&mut page, self.tool.paging().ok_or(error)?.items, json!([]));
                (Outcome::json(&page), None)
            }
            Err(error) if error.kind() == ErrorKind::Undecodable && !reply.body().is_empty() => {
                (self.as_it_came(&reply).ok_or(error)?, None)
            }
            Err(error) => return Err(error),
        };
        self.add_headers(&reply);
        Ok(Handled { whole, output, reply })
    }

    fn folder(&self) -> Result<&'t Arc<Folder>, Error> {
        self.tool.folder().filter(|_| self.cx.is_local()).ok_or_else(|| {
            Error::refused("Only a client on the server's own machine can use its files.")
        })
    }

    /// Reads the files that the arguments name, on a thread where that holds up no other call.
    async fn with_files(
        &self,
        endpoint: &Endpoint,
        mut arguments: JsonObject,
    ) -> Result<JsonObject, Error> {
        let body = endpoint.body.filter(|_| self.tool.folder().is_some());
        let Some(body) = body.filter(|body| !files::uploads(body, &mut arguments).is_empty())
        else {
            return Ok(arguments);
        };
        let folder = Arc::clone(self.folder()?);
        let loading = tokio::task::spawn_blocking(move || {
            files::uploads(&body, &mut arguments).into_iter().try_for_each(|it| folder.load(it))?;
            Ok(arguments)
        });
        loading.await.map_err(|error| Error::other(error.to_string()))?
    }

    /// Saves a reply's bytes, or shows them.
    fn deliver(&self, media: &Media, reply: &Response<Bytes>) -> Result<Outcome, Error> {
        let advise = |error: Error| match self.tool.info().hints.read_only {
            true => error,
            false => error.advise("The API did act on the call: repeat it only if that is safe."),
        };
        if let Some(path) = &self.save_to {
            let saved = self.folder()?.save(path, &media.media_type, &media.bytes);
            return Ok(Outcome::json(&saved.map_err(advise)?));
        }
        let is_whole =
            |text: &str| self.cursor.bookmark.position.is_empty() && text.len() <= self.max_bytes();
        match media.show(media_type::charset(reply.headers()), self.cx.max_result_bytes()) {
            Rendering::Text(text) if is_whole(&text) => {
                Ok(Outcome::Blocks(vec![ContentBlock::text(text)]))
            }
            Rendering::Text(text) => {
                Ok(Outcome::json(&json!({"text": text, "total_bytes": text.len()})))
            }
            Rendering::Whole(Outcome::Failure(error)) => {
                Err(advise(error.advise(match self.tool.folder() {
                    _ if !self.cx.is_local() => "Ask for less, or for a format that is text.",
                    Some(_) => "Give `save_to`, a file name, to save it.",
                    None => {
                        "The operator can start the server with --files DIR, to save such replies."
                    }
                })))
            }
            Rendering::Whole(outcome) => Ok(outcome),
        }
    }

    /// The result for a reply that its type could not be decoded from. A wrapper may check or
    /// change the data, so none goes around one, but a write that was made is still a success.
    fn as_it_came(&self, reply: &Response<Bytes>) -> Option<Outcome> {
        let shapes = self.tool.reply_shapes().filter(|_| !self.tool.is_wrapped());
        if let Some((data, differences)) = shapes.and_then(|shapes| reply::conform(shapes, reply)) {
            self.cx.notice(differences);
            return Some(Outcome::json(&data));
        }
        if self.tool.info().hints.read_only {
            return None;
        }
        self.cx.notice("The change was made, but its reply cannot be shown.");
        Some(Outcome::json(&()))
    }

    /// Adds the reply's headers that a model is shown, with the caller's secrets blanked.
    fn add_headers(&self, reply: &Response<Bytes>) {
        let Some(endpoint) = self.tool.endpoint() else { return };
        let shown = ["location", "link"].iter().chain(endpoint.headers).filter_map(|name| {
            let values = reply.headers().get_all(*name).iter();
            let values: Vec<_> = values.map(|it| String::from_utf8_lossy(it.as_bytes())).collect();
            let text =
                (!values.is_empty()).then(|| self.cx.credentials().redact(&values.join(", ")))?;
            Some(((*name).to_owned(), excerpt(&text, MAX_HEADER_CHARS).into()))
        });
        let headers: JsonObject = shown.collect();
        if !headers.is_empty() {
            self.cx.annotate("headers", headers.into());
        }
    }

    fn next_page(&self, reply: &Response<Bytes>, data: &mut Value) -> NextPage {
        let Some((endpoint, paging)) = self.tool.endpoint().zip(self.paging()) else {
            return NextPage::default();
        };
        let (input, cursor) = (self.tool.input(), &self.cursor);
        Fetched { endpoint, paging, input, cursor, headers: reply.headers() }.next_page(data)
    }

    fn finish_blocks(&self, mut blocks: Vec<ContentBlock>) -> (Outcome, Delivered) {
        let remarks = std::mem::take(&mut self.state.gathered().remarks);
        // A reply's own text is in blocks only if it fits.
        let may_split = self.tool.may_split() && !self.tool.gives_media();
        let mut delivered = Delivered::default();
        if !results::finish_blocks(&mut blocks, remarks, may_split, self.max_bytes()) {
            delivered.lost.push(String::new());
        }
        (Outcome::Blocks(blocks), delivered)
    }

    fn finish_json(
        &mut self,
        mut data: Value,
        next_page: NextPage,
    ) -> Result<(Outcome, Delivered), Error> {
        let paging = self.paging();
        if self.state.view.is_page {
            if let Some(Value::Array(items)) = paging.and_then(|it| data.pointer_mut(it.items)) {
                items.drain(..self.shown.min(items.len()));
            }
            self.state.gathered().next_page = next_page;
            return Ok((Outcome::json(&data), Delivered::default()));
        }
        let mut remarks = std::mem::take(&mut self.state.gathered().remarks);
        if let Some(paging) = paging {
            let total = next_page.total.filter(|_| paging.total != Some("/total"));
            remarks.set("total", total.into());
            remarks.set("next_arguments", next_page.next.map(Cursor::into_arguments).into());
            next_page.problem.into_iter().for_each(|it| remarks.add_notice(it.to_owned()));
            if self.shown > 0 {
                self.cursor.bookmark.position = format!("{}/{}", paging.items, self.shown);
            }
            if !self.tool.may_split() {
                remarks.cuts.push(Cut::list(paging.items, ""));
            }
        }
        // A reply that is a list has its items there, even if its document says an object.
        let is_bare =
            data["result"].is_array() && self.tool.result_shape().field("result").is_none();
        let place = query::items_of(self.tool).unwrap_or(if is_bare { "/result" } else { "" });
        let selection = Selection { place, paths: std::mem::take(&mut self.fields) };
        // Each part would have to repeat the arguments.
        let are_short = results::size(&self.cursor.arguments) <= (self.max_bytes() / 2).max(4096);
        let cursor =
            (self.tool.can_resume() && are_short).then(|| std::mem::take(&mut self.cursor));
        let parts = self.tool.may_split().then_some(Parts { paging, cursor });
        Draft::new(data, remarks, self.tool.api_shape()).finish(selection, parts, self.max_bytes())
    }
}

/// Keeps what a question, a dry run and the audit file say of the call, and what they must not.
fn note_call(tool: &Tool, cx: &Context, arguments: &JsonObject) {
    let paths = tool.endpoint().map_or(&[][..], |endpoint| endpoint.secrets);
    let is_needed = !paths.is_empty() || (cx.is_audited() && !tool.info().hints.read_only);
    cx.with_call(|call| {
        call.tool = Some(tool.info().name);
        if is_needed {
            call.arguments = arguments.clone().into();
            paths
                .iter()
                .for_each(|path| take_secrets(&mut call.arguments, path, &mut call.secrets));
        }
    });
}
