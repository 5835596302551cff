//! Asks the person to approve the draft that a reply names. The question is the host's own text, and the
//! answer comes from the client beside the tool's arguments, where a model cannot write.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::ErrorData;
use rmcp::model::*;

use super::{Context, tool_result};
use crate::tools::Answer;
use demitasse_machines::detached;
use demitasse_machines::drafts::{Draft, Drafts, Token};

const DOOR: &str = "MCP client";
const FIELD: &str = "approve";
const PATIENCE: Duration = Duration::from_secs(600);
const MOST_OPEN: usize = 32;

struct Question {
    draft: u32,
    token: Token,
    answer: Answer,
}

/// Questions by their `requestState`. Over HTTP, each request has a server of its own.
static OPEN: Mutex<VecDeque<(String, Question)>> = Mutex::new(VecDeque::new());

/// The response to a call, which may wait for the person or ask the client to come back with their answer.
pub async fn respond(drafts: &Arc<Drafts>, answer: Answer, context: &Context) -> Result<CallToolResponse, ErrorData> {
    let Some((draft, token)) = waiting_draft(drafts, &answer, context).await else {
        return Ok(tool_result(answer).into());
    };
    let (form, question) = (form(&draft), Question { draft: draft.id, token, answer });
    if context.protocol_version().is_none_or(|version| version.has_initialize()) {
        let reply = tokio::select! {
            reply = context.peer.create_elicitation_with_timeout(form, Some(PATIENCE)) => reply.ok(),
            () = context.ct.cancelled() => None,
        };
        return settle(drafts, question, reply).await;
    }
    let mut state = [0; 16];
    getrandom::fill(&mut state).map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
    let mut open = OPEN.lock();
    open.truncate(MOST_OPEN - 1);
    open.push_front((hex::encode(state), question));
    let requests = [(FIELD.to_owned(), InputRequest::Elicitation(ElicitRequest::new(form)))];
    Ok(InputRequiredResult::new(Some(requests.into()), Some(hex::encode(state))).into())
}

/// The second half of a call from a client of 2026-07-28 or later. The tool is not run again.
pub async fn resume(
    drafts: &Arc<Drafts>,
    state: &str,
    responses: Option<InputResponses>,
) -> Result<CallToolResponse, ErrorData> {
    let question = {
        let mut open = OPEN.lock();
        open.iter().position(|(known, _)| known == state).and_then(|at| open.remove(at))
    };
    let (_, question) = question.ok_or_else(|| {
        ErrorData::invalid_params("This requestState is used up or unknown. Call the tool again without it.", None)
    })?;
    let reply = responses.and_then(|mut responses| serde_json::from_value(responses.remove(FIELD)?).ok());
    settle(drafts, question, reply).await
}

async fn waiting_draft(drafts: &Arc<Drafts>, answer: &Answer, context: &Context) -> Option<(Draft, Token)> {
    let id = u32::try_from(answer.json["draft"]["id"].as_u64()?).ok()?;
    // A client that names no mode has forms.
    context.client_capabilities()?.elicitation.filter(|modes| modes.form.is_some() || modes.url.is_none())?;
    let drafts = drafts.clone();
    detached(async move || drafts.offer(id)).await.ok().filter(|(draft, _)| draft.status == "waiting")
}

fn form(draft: &Draft) -> ElicitRequestParams {
    // Some clients accept a form with no fields without showing it.
    let schema = ElicitationSchema::builder().required_bool_with(FIELD, |field| field.title("Send it to the machine"));
    ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: draft.text(),
        requested_schema: schema.build_unchecked(),
    }
}

/// With no clear answer the draft goes on waiting, as the tool's reply says.
async fn settle(
    drafts: &Arc<Drafts>,
    Question { draft, token, mut answer }: Question,
    reply: Option<ElicitResult>,
) -> Result<CallToolResponse, ErrorData> {
    let agreed = reply.and_then(|reply| match reply.action {
        ElicitationAction::Accept => reply.content?[FIELD].as_bool(),
        ElicitationAction::Decline => Some(false),
        _ => None,
    });
    if let Some(agreed) = agreed {
        let drafts = drafts.clone();
        let acted = if agreed {
            drafts.approve(token, DOOR).await.map(|done| ("approved", done))
        } else {
            let declined = ("declined", "The person said no. Nothing was written, and the draft is discarded.".into());
            detached(async move || drafts.discard(draft, DOOR)).await.map(|()| declined)
        };
        let (status, message) = acted.unwrap_or_else(|error| {
            let said = if agreed { "yes" } else { "no" };
            ("failed", format!("The person said {said}, but it was not carried out. {}", error.message()))
        });
        (answer.json["draft"]["status"], answer.json["draft"]["message"]) = (status.into(), message.into());
        answer.text = answer.json.to_string();
    }
    Ok(tool_result(answer).into())
}
