//! MCP resources, from whichever component exports `resources`.

use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::*;
use wasmtime::component::{ComponentNamedList, Lift, Lower};

use crate::host::Host;
use crate::journal::knowledge;
use crate::sandbox::{Call, Export, Function};
use demitasse_contract::resources::{Content, Offer, ResourceError};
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

async fn run<P, R>(host: &Arc<Host>, export: &'static Export<P, R>, parameters: P) -> Result<R, ErrorData>
where
    P: ComponentNamedList + Lower + Send + 'static,
    R: Lift + Send + 'static,
{
    let call = Call::new(host, "resources");
    let finished = tokio::task::spawn_blocking(move || call.run(export, parameters).map_err(|fault| fault.to_string()));
    finished
        .await
        .unwrap_or_else(|panic| Err(panic.to_string()))
        .map_err(|cause| ErrorData::internal_error(cause, None))
}

fn is_roast_only(host: &Host) -> bool {
    host.settings.only == Some(Area::Roast)
}

async fn offers(host: &Arc<Host>) -> Result<Vec<Offer>, ErrorData> {
    if !is_roast_only(host) {
        return run(host, &OFFERS, ()).await;
    }
    let guides = knowledge::guides().filter(|(name, _)| name.starts_with(ROASTING)).map(|(name, text)| Offer {
        uri: format!("{KNOWLEDGE}{}", name.trim_end_matches(".md")),
        name: name.to_owned(),
        description: text.lines().next().unwrap_or_default().trim_start_matches("# ").to_owned(),
        media_type: "text/markdown".to_owned(),
    });
    Ok(guides.collect())
}

pub async fn list(host: &Arc<Host>) -> Result<ListResourcesResult, ErrorData> {
    let resources = offers(host).await?.into_iter().filter(|offer| !offer.uri.contains('{')).map(|offer| {
        Resource::new(offer.uri, offer.name).with_description(offer.description).with_mime_type(offer.media_type)
    });
    Ok(ListResourcesResult::with_all_items(resources.collect()))
}

pub async fn templates(host: &Arc<Host>) -> Result<ListResourceTemplatesResult, ErrorData> {
    let templates = offers(host).await?.into_iter().filter(|offer| offer.uri.contains('{')).map(|offer| {
        ResourceTemplate::new(offer.uri, offer.name)
            .with_description(offer.description)
            .with_mime_type(offer.media_type)
    });
    Ok(ListResourceTemplatesResult::with_all_items(templates.collect()))
}

pub async fn read(host: &Arc<Host>, request: ReadResourceRequestParams) -> Result<ReadResourceResult, ErrorData> {
    if is_roast_only(host) && !request.uri.starts_with(&format!("{KNOWLEDGE}{ROASTING}")) {
        return Err(ErrorData::resource_not_found("With --only roast, only the roasting guides can be read.", None));
    }
    match run(host, &READ, (request.uri.clone(),)).await? {
        Ok(Content { media_type, text }) => {
            Ok(ReadResourceResult::new(vec![ResourceContents::text(text, request.uri).with_mime_type(media_type)]))
        }
        Err(ResourceError::NotFound(message)) => Err(ErrorData::resource_not_found(message, None)),
        Err(ResourceError::Unreadable(message)) => Err(ErrorData::internal_error(message, None)),
    }
}

pub async fn complete(host: &Arc<Host>, request: CompleteRequestParams) -> Result<CompleteResult, ErrorData> {
    let template = match request.r#ref {
        Reference::Resource(template) if !is_roast_only(host) => template.uri,
        _ => return Ok(CompleteResult::default()),
    };
    let chosen = request.context.and_then(|context| context.arguments).into_iter().flatten().collect();
    let mut values = run(host, &COMPLETE, (template, request.argument.name, request.argument.value, chosen)).await?;
    let total = values.len();
    values.truncate(CompletionInfo::MAX_VALUES);
    let completion = CompletionInfo::with_pagination(values, Some(total as u32), total > CompletionInfo::MAX_VALUES);
    completion.map(CompleteResult::new).map_err(|cause| ErrorData::internal_error(cause, None))
}
