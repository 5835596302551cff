//! MCP resources, from whichever component exports `resources`.

use rmcp::ErrorData;
use rmcp::model::*;
use wasmtime::component::{ComponentNamedList, Lift, Lower};

use super::Server;
use crate::knowledge;
use demitasse_contract::resources::{Content, Offer, ResourceError};
use demitasse_sandbox::{Export, Function};
use demitasse_settings::Area;

const TEXT_LIMIT: usize = 8 << 20;
const KNOWLEDGE: &str = "gaggimate://knowledge/";
/// All that `--only roast` offers.
const ROASTING: &str = "roasting/";

type Completing = (String, String, String, Vec<(String, String)>);

static OFFERS: Export<(), Vec<Offer>> = Export::new("resources", "offers", |_, _| Ok(()));
static COMPLETE: Export<Completing, Vec<String>> = Export::new("resources", "complete", |_, _| Ok(()));
static READ: Export<(String,), Result<Content, ResourceError>> = Export::new("resources", "read", |outcome, _| {
    let (Ok(Content { text, .. }) | Err(ResourceError::NotFound(text) | ResourceError::Unreadable(text))) = outcome;
    if text.len() > TEXT_LIMIT { Err(format!("it is over {} MiB", TEXT_LIMIT >> 20)) } else { Ok(()) }
});

/// Checked when a component that exports their interface is installed.
pub static FUNCTIONS: &[&dyn Function] = &[&OFFERS, &READ, &COMPLETE];

async fn run<P, R>(server: &Server, export: &'static Export<P, R>, parameters: P) -> Result<R, ErrorData>
where
    P: ComponentNamedList + Lower + Send + 'static,
    R: Lift + Send + 'static,
{
    let call = server.sandbox.call("resources");
    let finished = tokio::task::spawn_blocking(move || call.run(export, parameters).map_err(|fault| fault.to_string()));
    finished
        .await
        .unwrap_or_else(|panic| Err(panic.to_string()))
        .map_err(|cause| ErrorData::internal_error(cause, None))
}

fn is_roast_only(server: &Server) -> bool {
    server.only == Some(Area::Roast)
}

async fn offers(server: &Server) -> Result<Vec<Offer>, ErrorData> {
    if !is_roast_only(server) {
        return run(server, &OFFERS, ()).await;
    }
    let guides = knowledge::guides().filter(|(name, _)| name.starts_with(ROASTING)).map(|(name, text)| Offer {
        uri: format!("{KNOWLEDGE}{}", name.trim_end_matches(".md")),
        name: name.to_owned(),
        description: text.lines().next().unwrap_or_default().trim_start_matches("# ").to_owned(),
        media_type: "text/markdown".to_owned(),
    });
    Ok(guides.collect())
}

pub async fn list(server: &Server) -> Result<ListResourcesResult, ErrorData> {
    let resources = offers(server).await?.into_iter().filter(|offer| !offer.uri.contains('{')).map(|offer| {
        Resource::new(offer.uri, offer.name).with_description(offer.description).with_mime_type(offer.media_type)
    });
    Ok(ListResourcesResult::with_all_items(resources.collect()))
}

pub async fn templates(server: &Server) -> Result<ListResourceTemplatesResult, ErrorData> {
    let templates = offers(server).await?.into_iter().filter(|offer| offer.uri.contains('{')).map(|offer| {
        ResourceTemplate::new(offer.uri, offer.name)
            .with_description(offer.description)
            .with_mime_type(offer.media_type)
    });
    Ok(ListResourceTemplatesResult::with_all_items(templates.collect()))
}

pub async fn read(server: &Server, request: ReadResourceRequestParams) -> Result<ReadResourceResult, ErrorData> {
    if is_roast_only(server) && !request.uri.starts_with(&format!("{KNOWLEDGE}{ROASTING}")) {
        return Err(ErrorData::resource_not_found("With --only roast, only the roasting guides can be read.", None));
    }
    match run(server, &READ, (request.uri.clone(),)).await? {
        Ok(Content { media_type, text }) => {
            Ok(ReadResourceResult::new(vec![ResourceContents::text(text, request.uri).with_mime_type(media_type)]))
        }
        Err(ResourceError::NotFound(message)) => Err(ErrorData::resource_not_found(message, None)),
        Err(ResourceError::Unreadable(message)) => Err(ErrorData::internal_error(message, None)),
    }
}

pub async fn complete(server: &Server, request: CompleteRequestParams) -> Result<CompleteResult, ErrorData> {
    let template = match request.r#ref {
        Reference::Resource(template) if !is_roast_only(server) => template.uri,
        _ => return Ok(CompleteResult::default()),
    };
    let chosen = request.context.and_then(|context| context.arguments).into_iter().flatten().collect();
    let mut values = run(server, &COMPLETE, (template, request.argument.name, request.argument.value, chosen)).await?;
    let total = values.len();
    values.truncate(CompletionInfo::MAX_VALUES);
    let completion = CompletionInfo::with_pagination(values, Some(total as u32), total > CompletionInfo::MAX_VALUES);
    completion.map(CompleteResult::new).map_err(|cause| ErrorData::internal_error(cause, None))
}
