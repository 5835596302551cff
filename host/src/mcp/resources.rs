use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::*;

use crate::host::Host;
use crate::sandbox::Function;

/// Checked when a component that exports their interface is installed.
pub static FUNCTIONS: &[&dyn Function] = &[];

pub async fn list(_host: &Arc<Host>) -> Result<ListResourcesResult, ErrorData> {
    Ok(ListResourcesResult::default())
}

pub async fn templates(_host: &Arc<Host>) -> Result<ListResourceTemplatesResult, ErrorData> {
    Ok(ListResourceTemplatesResult::default())
}

pub async fn read(_host: &Arc<Host>, request: ReadResourceRequestParams) -> Result<ReadResourceResult, ErrorData> {
    Err(ErrorData::resource_not_found(request.uri, None))
}

pub async fn complete(_host: &Arc<Host>, _request: CompleteRequestParams) -> Result<CompleteResult, ErrorData> {
    Ok(CompleteResult::default())
}
