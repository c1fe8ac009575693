//! One call of a generated tool, from its checked arguments to what the model reads.

use std::sync::Arc;

use bytes::Bytes;
use http::Response;
use rmcp::model::{ContentBlock, JsonObject};
use serde_json::{Value, json};

use crate::{
    Context, Error, ErrorKind, Media, NOTICE_KEY, Outcome, Tool,
    arguments::patch,
    budget::{self, Resumption},
    endpoint::{By, Endpoint},
    files::{self, Files, SAVE_TO},
    media::Shown,
    media_type,
    paging::{Cursor, Fetched, READ_FROM, Sequel, Walk},
    pointer,
    query::{self, Selection},
    record::Record,
    result::{self, Draft, selection},
    tool::Output,
};

pub(crate) struct OperationCall<'t> {
    tool: &'t Tool,
    endpoint: &'static Endpoint,
    cx: Context,
    cursor: Cursor,
    /// How many of the page's items an earlier call has shown.
    shown: usize,
    fields: Vec<String>,
    save_to: Option<String>,
    notices: Vec<String>,
}

impl<'t> OperationCall<'t> {
    /// Takes out the arguments that are the runtime's own.
    pub fn new(
        tool: &'t Tool,
        endpoint: &'static Endpoint,
        cx: Context,
        mut arguments: JsonObject,
    ) -> Result<Self, Error> {
        let mut take = |name, is_ours: bool| {
            let given = is_ours.then(|| arguments.remove(name))??;
            given.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
        };
        let save_to = take(SAVE_TO, tool.can_save());
        let bookmark = take(READ_FROM, tool.can_resume()).unwrap_or_default().parse()?;
        let shown = match endpoint.paging.map(|paging| paging.by) {
            Some(By::Token { argument, .. }) => budget::take_shown(&mut arguments, argument),
            _ => None,
        };
        let ignored =
            endpoint.body.and_then(|it| patch::ignore_nulls(tool.input(), &it, &mut arguments));
        Ok(Self {
            fields: selected_fields(tool, endpoint, &arguments, cx.get())?,
            cursor: Cursor { arguments, bookmark },
            shown: shown.unwrap_or(0),
            notices: ignored.into_iter().collect(),
            tool,
            endpoint,
            cx,
            save_to,
        })
    }

    pub async fn run(mut self) -> Result<Outcome, Error> {
        let walk = self.cx.get::<Walk>().cloned();
        if self.endpoint.own_results && walk.is_none() {
            return self.with_own_results().await;
        }
        if let Some(path) = &self.save_to {
            self.files()?.check_free(path)?;
        }
        self.cursor.name_first_page(self.endpoint, self.tool.input());
        let (mut data, headers, sequel) = loop {
            let (outcome, reply) = self.send().await?;
            let headers = result::headers(self.endpoint, &reply, self.cx.credentials());
            if self.is_final(&outcome, &headers) {
                return Ok(outcome);
            }
            if let Outcome::Blocks(blocks) = outcome {
                return Ok(self.with_remarks(blocks, headers));
            }
            let mut data = outcome.into_json()?;
            match self.sequel(&reply, &mut data) {
                Sequel { was_repeat: true, next: Some(next), .. } => self.cursor = next,
                sequel => break (data, headers, sequel),
            }
        };
        if let Some(walk) = walk {
            walk.replace(sequel);
            self.drop_shown(&mut data);
            return Ok(Outcome::json(&data));
        }
        self.select(&mut data);
        if let Some(paging) = self.endpoint.paging.filter(|_| self.shown > 0) {
            self.cursor.bookmark.position = format!("{}/{}", paging.items, self.shown);
        }
        let cursor = self.tool.can_resume().then_some(self.cursor);
        let (endpoint, shape, notices) = (self.endpoint, self.tool.result_shape(), self.notices);
        let draft = Draft { endpoint, shape, data, headers, notices, cursor, sequel };
        Ok(Outcome::json(&draft.finish(self.cx.max_result_bytes())?))
    }

    /// Whether an outcome needs nothing added or taken away, so that it need not be parsed.
    fn is_final(&self, outcome: &Outcome, headers: &JsonObject) -> bool {
        let fits = match outcome {
            Outcome::Json(text) => self.cx.max_result_bytes().is_none_or(|max| text.len() <= max),
            Outcome::Blocks(_) | Outcome::Failure(_) => true,
        };
        let adds_nothing = headers.is_empty() && self.notices.is_empty();
        let is_whole = self.fields.is_empty() && self.cursor.bookmark.position.is_empty();
        fits && adds_nothing && is_whole && self.endpoint.paging.is_none()
    }

    /// Makes the request, through the operation's wrappers.
    async fn send(&mut self) -> Result<(Outcome, Response<Bytes>), Error> {
        let mut arguments = match self.tool.can_resume() || self.tool.is_listing() {
            true => self.cursor.arguments.clone(),
            false => std::mem::take(&mut self.cursor.arguments),
        };
        if let Some(body) = self.endpoint.body.filter(|_| self.tool.folder().is_some()) {
            for file in files::uploads(&body, &mut arguments) {
                self.files()?.load(file)?;
            }
        }
        let record = Arc::new(Record::new(self.endpoint, &self.cursor));
        let output = self.tool.handle(self.cx.recording(&record), arguments).await;
        let reply = record.take_reply();
        let outcome = match output {
            Ok(Output::Outcome(outcome)) => outcome,
            Ok(Output::Media(media)) => self.deliver(&media, &reply)?,
            Err(error) if error.status() == Some(reply.status()) => redirect(&reply),
            // A wrapper may check or change the data, so none may go around it.
            Err(error) if error.kind() == ErrorKind::Undecodable && !record.is_wrapped() => {
                self.as_it_came(&reply).ok_or(error)?
            }
            Err(error) => return Err(error),
        };
        Ok((outcome, reply))
    }

    fn files(&self) -> Result<Files<'t>, Error> {
        Files::new(self.tool.folder(), &self.cx)
    }

    /// Saves a reply's bytes, or shows them.
    fn deliver(&self, media: &Media, reply: &Response<Bytes>) -> Result<Outcome, Error> {
        let max_bytes = self.cx.max_result_bytes();
        let advise = |error: Error| match self.tool.info().hints.read_only {
            true => error,
            false => error.advise("The API did act on the call: repeat it only if that is safe."),
        };
        if let Some(path) = &self.save_to {
            return Ok(Outcome::json(&self.files()?.save(path, media).map_err(advise)?));
        }
        let is_whole = |text: &str| {
            self.cursor.bookmark.position.is_empty()
                && max_bytes.is_none_or(|max| text.len() <= max)
        };
        match media.show(media_type::charset(reply.headers()), max_bytes) {
            Shown::Text(text) if is_whole(&text) => {
                Ok(Outcome::Blocks(vec![ContentBlock::text(text)]))
            }
            Shown::Text(text) => {
                Ok(Outcome::json(&json!({"text": text, "total_bytes": text.len()})))
            }
            Shown::Whole(Outcome::Failure(error)) => {
                Err(advise(error.advise(match self.tool.folder() {
                    Some(_) => "Give `save_to`, a file name, to save it.",
                    None => {
                        "The operator can start the server with --files DIR, to save such replies."
                    }
                })))
            }
            Shown::Whole(outcome) => Ok(outcome),
        }
    }

    /// The data of a reply that its type could not be decoded from.
    fn as_it_came(&mut self, reply: &Response<Bytes>) -> Option<Outcome> {
        let (text, _, is_malformed) = media_type::charset(reply.headers()).decode(reply.body());
        let data = match serde_json::from_str(&text) {
            Ok(data) => data,
            Err(_) if is_malformed || text.is_empty() => return None,
            Err(_) => Value::from(text),
        };
        let (data, notice) = result::conform(self.tool.reply_shapes()?, data);
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
        Some(Outcome::json(&data))
    }

    fn sequel(&self, reply: &Response<Bytes>, data: &mut Value) -> Sequel {
        let Some(paging) = self.endpoint.paging else { return Sequel::default() };
        let (endpoint, input, cursor) = (self.endpoint, self.tool.input(), &self.cursor);
        Fetched { endpoint, paging, input, cursor, headers: reply.headers() }.sequel(data)
    }

    fn drop_shown(&self, data: &mut Value) {
        let items = self.endpoint.paging.and_then(|paging| data.pointer_mut(paging.items));
        if let Some(Value::Array(items)) = items {
            items.drain(..self.shown.min(items.len()));
        }
    }

    fn select(&self, data: &mut Value) {
        // A reply that is a list has its items there, even if its document says an object.
        let is_bare_list = || data["result"].is_array() && !self.tool.declares("result");
        let items = query::items_of(self.tool);
        let place = items.unwrap_or_else(|| if is_bare_list() { "/result" } else { "" });
        if let Some(selected) = data.pointer_mut(place) {
            selection::keep(selected, &self.fields);
        }
    }

    fn with_remarks(self, mut blocks: Vec<ContentBlock>, headers: JsonObject) -> Outcome {
        let mut remarks = JsonObject::new();
        if !headers.is_empty() {
            remarks.insert("headers".to_owned(), headers.into());
        }
        if !self.notices.is_empty() {
            remarks.insert(NOTICE_KEY.to_owned(), self.notices.join(" ").into());
        }
        if !remarks.is_empty() {
            blocks.push(ContentBlock::text(Value::from(remarks).to_string()));
        }
        Outcome::Blocks(blocks)
    }

    /// The call where the application shapes results: fields are selected, and a listing is cut.
    async fn with_own_results(mut self) -> Result<Outcome, Error> {
        let max_bytes = self.cx.max_result_bytes().unwrap_or(usize::MAX);
        let token = self.endpoint.paging.and_then(|paging| match paging.by {
            By::Token { argument, next } => {
                Some((next, pointer::get(&self.cursor.arguments, argument).cloned()))
            }
            _ => None,
        });
        let arguments = std::mem::take(&mut self.cursor.arguments);
        let output = self.tool.handle(self.cx.clone(), arguments).await?;
        let outcome = output.into_outcome(self.cx.max_result_bytes());
        let Outcome::Json(text) = &outcome else { return Ok(outcome) };
        let to_cut = self.endpoint.paging.filter(|_| text.len() > max_bytes || self.shown > 0);
        if to_cut.is_none() && self.fields.is_empty() {
            return Ok(outcome);
        }
        let mut data = outcome.into_json()?;
        self.select(&mut data);
        if let Some(paging) = to_cut {
            let resumption = token.as_ref().map(|(next, page)| Resumption {
                next,
                page: page.as_ref().and_then(Value::as_str).unwrap_or_default(),
            });
            budget::cut_listing(&mut data, paging.items, self.shown, resumption, max_bytes);
        }
        Ok(Outcome::Json(data.to_string()))
    }
}

/// A 3xx that the document declares. Its address is among the result's headers.
fn redirect(reply: &Response<Bytes>) -> Outcome {
    Outcome::json(&json!({ "http_status": reply.status().as_u16() }))
}

/// The fields that the caller, or else the curation, selects. None means all.
fn selected_fields(
    tool: &Tool,
    endpoint: &Endpoint,
    arguments: &JsonObject,
    outer: Option<&Selection>,
) -> Result<Vec<String>, Error> {
    let argument = endpoint.selection.unwrap_or("fields");
    let given = endpoint.selection.and_then(|name| arguments.get(name)?.as_array());
    let mut fields: Vec<&str> = match outer {
        Some(Selection(fields)) => fields.iter().map(String::as_str).collect(),
        None => given.into_iter().flatten().filter_map(Value::as_str).collect(),
    };
    if fields.contains(&selection::ALL_FIELDS) {
        return Ok(Vec::new());
    }
    let items = query::items_of(tool);
    let problem = |path: &str| tool.output()?.unknown_field(items, path);
    // A model may start a path at the list, as in `books.title`.
    let list = items.map(|items| pointer::steps(items).join(".") + ".").unwrap_or_default();
    for path in fields.iter_mut().filter(|path| problem(path).is_some()) {
        *path = path.strip_prefix(&list).unwrap_or(path);
    }
    if let Some(problem) = fields.iter().find_map(|path| problem(path)) {
        return Err(Error::arguments(format!("`{argument}`: {problem}")));
    }
    if fields.is_empty() {
        fields.extend(endpoint.default_fields);
    }
    Ok(fields.into_iter().map(str::to_owned).collect())
}
