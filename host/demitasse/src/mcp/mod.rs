//! The MCP front door.

mod elicitation;
mod prompts;
mod resources;

use std::sync::Arc;

use base64::prelude::*;
use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

pub use resources::FUNCTIONS;

use crate::host::Host;
use crate::tools::{self, Answer};

/// In bytes. Parsed, a message can take 200 times as much memory.
pub const MESSAGE_LIMIT: usize = 4 << 20;

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;

#[derive(Clone)]
pub struct Server {
    pub host: Arc<Host>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_completions()
            .enable_prompts()
            .enable_resources()
            .enable_tools()
            .enable_tool_list_changed()
            .build();
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("demitasse", env!("CARGO_PKG_VERSION")))
            .with_instructions(prompts::instructions(&self.host))
    }

    async fn list_tools(&self, _: Page, _: Context) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::list(&self.host)))
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse, ErrorData> {
        if let Some(state) = &request.request_state {
            return elicitation::resume(&self.host, state, request.input_responses).await;
        }
        let answer = tools::call(&self.host, &request.name, request.arguments.unwrap_or_default()).await;
        elicitation::respond(&self.host, answer, &context).await
    }

    async fn list_prompts(&self, _: Page, _: Context) -> Result<ListPromptsResult, ErrorData> {
        Ok(prompts::list(&self.host))
    }

    async fn get_prompt(&self, request: GetPromptRequestParams, _: Context) -> Result<GetPromptResponse, ErrorData> {
        prompts::get(&self.host, request).map(Into::into)
    }

    async fn list_resources(&self, _: Page, _: Context) -> Result<ListResourcesResult, ErrorData> {
        resources::list(&self.host).await
    }

    async fn list_resource_templates(&self, _: Page, _: Context) -> Result<ListResourceTemplatesResult, ErrorData> {
        resources::templates(&self.host).await
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        resources::read(&self.host, request).await.map(Into::into)
    }

    async fn complete(&self, request: CompleteRequestParams, _: Context) -> Result<CompleteResult, ErrorData> {
        resources::complete(&self.host, request).await
    }

    /// Clients that begin with `initialize` are told of changes unasked.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let mut changes = self.host.components.changes();
        tokio::spawn(async move {
            while changes.changed().await.is_ok() && context.peer.notify_tool_list_changed().await.is_ok() {}
        });
    }

    /// Clients of 2026-07-28 and later subscribe instead.
    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().build())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.host.components.changes();
        let announce = async {
            while changes.changed().await.is_ok() {
                let _ = context.sink().notify_tool_list_changed().await;
            }
        };
        tokio::select! {
            () = announce => {}
            () = context.cancelled() => {}
        }
        Ok(())
    }
}

fn tool_result(answer: Answer) -> CallToolResult {
    let images = answer
        .images
        .into_iter()
        .map(|image| ContentBlock::image(BASE64_STANDARD.encode(image.bytes), image.media_type));
    let content = [ContentBlock::text(answer.text)].into_iter().chain(images).collect();
    let mut result = if answer.failed { CallToolResult::error(content) } else { CallToolResult::success(content) };
    result.structured_content = Some(answer.json);
    result
}
