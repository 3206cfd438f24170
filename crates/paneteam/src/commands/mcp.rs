//! `paneteam mcp`: the team's tools, served on standard input and output.

use std::sync::Arc;

use paneteam_model::{Error, Result};
use paneteam_ops::Ops;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::{Mutex, Notify};

use crate::cli::Global;
use crate::tools;

struct Server {
    ops: Ops,
    tools: Vec<Tool>,
    listed: Arc<Notify>,
    /// Calls of one reply take effect in the order in which they were written.
    in_turn: Mutex<()>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("team", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        self.listed.notify_one();
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if call.name == paneteam_agents::ROLL_CALL {
            return Ok(CallToolResponse::Complete(CallToolResult::success(Vec::new())));
        }
        let _in_turn = self.in_turn.lock().await;
        let ops = self.ops.clone();
        let called = tokio::task::spawn_blocking(move || {
            tools::call(&ops, &call.name, call.arguments.unwrap_or_default())
        });
        let result = match called
            .await
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?
        {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(tools::refusal(&error))]),
        };
        Ok(CallToolResponse::Complete(result))
    }
}

pub fn run(global: &Global) -> Result<()> {
    let ops = global.connect()?;
    let listed = Arc::new(Notify::new());
    let server = Server {
        tools: tools::offered(&ops)?,
        ops,
        listed: listed.clone(),
        in_turn: Mutex::new(()),
    };
    let serve = async {
        tokio::spawn(paneteam_agents::courier(async move { listed.notified().await }));
        server.serve(rmcp::transport::stdio()).await?.waiting().await?;
        anyhow::Ok(())
    };
    let failed = |error: anyhow::Error| {
        Error::failed(format!("the MCP session failed: {error}"), "run this from an MCP client")
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| failed(error.into()))?;
    let served = runtime.block_on(serve);
    runtime.shutdown_background();
    served.map_err(failed)
}
