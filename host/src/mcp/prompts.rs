use rmcp::ErrorData;
use rmcp::model::*;

use crate::host::Host;

pub fn instructions(_host: &Host) -> String {
    String::new()
}

pub fn list(_host: &Host) -> ListPromptsResult {
    ListPromptsResult::default()
}

pub fn get(_host: &Host, request: GetPromptRequestParams) -> Result<GetPromptResult, ErrorData> {
    Err(ErrorData::invalid_params(format!("There is no prompt called {}.", request.name), None))
}
