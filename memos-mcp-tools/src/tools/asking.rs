//! Asking the person about a write that the gate has stopped: by a form, or by the tool `approve`.

use std::{
    future::Future,
    sync::{Arc, LazyLock},
};

use rmcp::{
    RoleServer,
    model::{
        CallToolRequestParams, ClientResult, ElicitRequest, InputRequest, InputRequiredResult,
        JsonObject, ProtocolVersion, ServerRequest,
    },
    service::RequestContext,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::held::{HeldCall, LIFETIME, MAX_BYTES};
use crate::{
    Approval, Caller, Error, Hints, Outcome, Risk, Risky, Tool, ToolInfo, Tools, arguments,
    results, schema::Shapes,
};

pub(super) const APPROVE: ToolInfo = ToolInfo {
    name: "approve",
    title: "Approve",
    description: "Carry out a held write, only after the person has read its question and agreed. \
        Copy the arguments from the error.",
    toolset: "approval",
    hints: Hints { open_world: Some(true), ..Hints::CHANGE },
};

#[derive(Deserialize, JsonSchema)]
struct Approve {
    /// Word for word.
    question: String,
    id: String,
}

static APPROVE_INPUT: LazyLock<Shapes> =
    LazyLock::new(|| Shapes::new(&schemars::schema_for!(Approve)));

/// A client's request to call a tool.
pub struct Asking<'a> {
    /// What the request says.
    pub params: CallToolRequestParams,
    /// Who sent it, and the way back.
    pub request: &'a RequestContext<RoleServer>,
    /// Whether the transport can send the client a request while this one is open.
    pub can_reach_client: bool,
}

/// What a client's call comes to.
pub enum Answer {
    /// Its result.
    Done(Outcome),
    /// A form, which the client fills in before it sends the call again.
    Form(InputRequiredResult),
}

#[derive(PartialEq)]
enum Way {
    /// From MCP 2026-07-28, the form is a result.
    FormInResult,
    FormInRequest,
    Tool,
}

impl Asking<'_> {
    fn way(&self) -> Way {
        let elicitation = self.request.client_capabilities().and_then(|all| all.elicitation);
        // A client that names no mode has forms.
        let has_forms = elicitation.is_some_and(|it| it.form.is_some() || it.url.is_none());
        match self.request.protocol_version() {
            _ if !has_forms => Way::Tool,
            Some(version) if version >= ProtocolVersion::V_2026_07_28 => Way::FormInResult,
            _ if self.can_reach_client => Way::FormInRequest,
            _ => Way::Tool,
        }
    }

    async fn send_form(&self, form: ElicitRequest, caller: &Caller) -> bool {
        let sent = self.request.peer.send_request(ServerRequest::ElicitRequest(form));
        let reply = caller.cancellation.run_until_cancelled(tokio::time::timeout(LIFETIME, sent));
        matches!(reply.await, Some(Ok(Ok(ClientResult::ElicitResult(reply)))) if is_yes(&json!(reply)))
    }
}

impl Tools {
    /// The tool `approve`, if a caller who is offered these tools can need it.
    pub fn approve_tool<'a>(
        &self,
        caller: &Caller,
        mut offered: impl Iterator<Item = &'a Tool>,
    ) -> Option<rmcp::model::Tool> {
        if self.risky_for(caller) != Risky::Ask
            || !self.has_approve()
            || !offered.any(Tool::may_be_risky)
        {
            return None;
        }
        let mut tool = APPROVE.definition(APPROVE_INPUT.portable());
        let meta = json!({"anthropic/requiresUserInteraction": true});
        tool.meta = serde_json::from_value(meta).ok();
        Some(tool)
    }

    /// Whether `name` is that of the tool `approve`. A tool of the set may have taken it.
    pub fn is_approve(&self, name: &str) -> bool {
        name == APPROVE.name && self.has_approve()
    }

    /// Answers a client's call, and asks the person if the gate stops it. `run` calls a tool by its
    /// name, and is called again after a yes.
    pub async fn answer<F: Future<Output = Outcome>>(
        &self,
        mut asking: Asking<'_>,
        caller: Caller,
        run: impl Fn(String, JsonObject, Caller) -> F,
    ) -> Answer {
        let name = asking.params.name.to_string();
        let arguments = asking.params.arguments.take().unwrap_or_default();
        let approved = if self.is_approve(&name) {
            self.take_approved(arguments, &caller)
        } else if let Some(id) = &asking.params.request_state {
            let reply = asking.params.input_responses.as_ref().and_then(|all| all.get("approve"));
            self.held.take(id, &caller, |held| held.is_form).and_then(|held| match reply {
                Some(reply) if is_yes(reply) => Ok(held),
                _ => Err(declined(&held.risk)),
            })
        } else {
            // A copy is kept only of what could be held, since an upload can be large.
            let may_be_held = self.risky_for(&caller) == Risky::Ask
                && self.get(&name).is_none_or(|tool| !tool.info().hints.read_only);
            let kept = (may_be_held && results::size(&arguments) <= MAX_BYTES)
                .then(|| (name.clone(), arguments.clone()));
            let outcome = run(name, arguments, caller.clone()).await;
            let Outcome::Failure(error) = &outcome else { return Answer::Done(outcome) };
            let Some(risk) = error.risk().cloned() else { return Answer::Done(outcome) };
            match Box::pin(self.ask(&asking, &caller, kept, risk)).await {
                Ok(held) => Ok(held),
                Err(answer) => return *answer,
            }
        };
        Answer::Done(match approved {
            Ok(HeldCall { name, arguments, risk, .. }) => {
                let caller = Caller { approval: Some(Approval(risk)), ..caller };
                Box::pin(run(name, arguments, caller.with_fresh_deadline())).await
            }
            Err(error) => Outcome::Failure(error),
        })
    }

    /// The call, if the person agrees at once. Otherwise what to answer.
    async fn ask(
        &self,
        asking: &Asking<'_>,
        caller: &Caller,
        call: Option<(String, JsonObject)>,
        risk: Arc<Risk>,
    ) -> Result<HeldCall, Box<Answer>> {
        let fail = |error: Error| Box::new(Answer::Done(Outcome::Failure(error)));
        let (name, arguments) =
            call.filter(|_| risk.bytes() <= 4 * MAX_BYTES).ok_or_else(|| {
                fail(
                    risk.refusal(
                        "the person must agree, and the call is too large to wait for that",
                    ),
                )
            })?;
        let way = asking.way();
        let held = HeldCall { name, arguments, risk: Arc::clone(&risk), is_form: way != Way::Tool };
        match way {
            Way::FormInRequest if asking.send_form(form(&risk).map_err(fail)?, caller).await => {
                Ok(held)
            }
            Way::FormInRequest => Err(fail(declined(&risk))),
            Way::FormInResult => {
                let form = InputRequest::Elicitation(form(&risk).map_err(fail)?);
                let (forms, id) = ([("approve".to_owned(), form)], self.held.add(held, caller));
                Err(Box::new(Answer::Form(InputRequiredResult::new(Some(forms.into()), Some(id)))))
            }
            Way::Tool if self.has_approve() => {
                let arguments =
                    json!({"question": risk.question(), "id": self.held.add(held, caller)});
                Err(fail(Error::refused(format!(
                    "Not done yet: the person must agree. Show them the question. If they agree \
                     within ten minutes, call `approve` with these arguments:\n{arguments}"
                ))))
            }
            Way::Tool => Err(fail(
                risk.refusal("the person must agree, and this client cannot ask")
                    .advise("The server can offer the tool `approve`, or allow risky writes."),
            )),
        }
    }

    fn take_approved(&self, given: JsonObject, caller: &Caller) -> Result<HeldCall, Error> {
        let Approve { question, id } =
            arguments::decode(&arguments::read(&APPROVE_INPUT, given)?.into())?;
        self.held.take(&id, caller, |held| !held.is_form && held.risk.question() == question)
    }
}

/// Some clients accept an empty form unseen, so it has a field that must be set.
fn form(risk: &Risk) -> Result<ElicitRequest, Error> {
    let field = json!({"type": "boolean", "title": "Approve", "default": false});
    let schema =
        json!({"type": "object", "properties": {"approve": field}, "required": ["approve"]});
    let params = json!({"mode": "form", "message": risk.question(), "requestedSchema": schema});
    Ok(ElicitRequest::new(serde_json::from_value(params)?))
}

fn is_yes(reply: &Value) -> bool {
    reply["action"] == "accept" && reply["content"]["approve"] == true
}

fn declined(risk: &Risk) -> Error {
    risk.refusal("the person did not agree, so do not try it another way")
        .advise("If the client declined without asking them, see the setting --risky.")
}
