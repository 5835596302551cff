//! The skills as MCP prompts. None of them needs a component.

use demitasse_settings::Area;
use rmcp::ErrorData;
use rmcp::model::*;

use crate::knowledge;

const ARGUMENT: &str = "request";

pub fn list(only: Option<Area>) -> ListPromptsResult {
    let prompts = knowledge::skills(only).into_iter().map(|skill| {
        let argument =
            PromptArgument::new(ARGUMENT).with_description(skill.about.metadata.request).with_required(false);
        Prompt::new(skill.about.name, Some(skill.about.description), Some(vec![argument]))
    });
    ListPromptsResult::with_all_items(prompts.collect())
}

pub fn get(only: Option<Area>, request: GetPromptRequestParams) -> Result<GetPromptResult, ErrorData> {
    let skills = knowledge::skills(only);
    let Some(skill) = skills.iter().find(|skill| skill.about.name == request.name) else {
        let names: Vec<_> = skills.iter().map(|skill| skill.about.name.as_str()).collect();
        let message = format!("There is no prompt called {:.100}. There are: {}.", request.name, names.join(", "));
        return Err(ErrorData::invalid_params(message, None));
    };
    let asked = request.arguments.as_ref().and_then(|arguments| arguments.get(ARGUMENT)?.as_str());
    let texts = [skill.body].into_iter().chain(asked.filter(|asked| !asked.trim().is_empty()));
    let messages = texts.map(|text| PromptMessage::new_text(Role::User, text)).collect();
    Ok(GetPromptResult::new(messages).with_description(&skill.about.description))
}
