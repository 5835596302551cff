//! The three ways to call a tool.

use std::process::Stdio;

use serde_json::Value;

use crate::measure::server;
use crate::support::http::Client;
use crate::support::{Background, Home, Mcp};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Mcp,
    Call,
    Page,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Mcp => "MCP",
            Self::Call => "`call`",
            Self::Page => "Page",
        }
    }
}

pub enum Door<'a> {
    Mcp(Box<Mcp>),
    Call(&'a Home),
    Page((Background, Client)),
}

impl<'a> Door<'a> {
    pub fn open(home: &'a Home, kind: Kind) -> Self {
        match kind {
            Kind::Mcp => Self::Mcp(Mcp::start(&mut server(home, None)).into()),
            Kind::Call => Self::Call(home),
            Kind::Page => Self::Page(open_page(home)),
        }
    }

    /// The reply of a call that must succeed.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = match self {
            Self::Mcp(server) => server.call(tool, arguments),
            Self::Call(home) => home.run(&["call", tool, &arguments.to_string()]).json(),
            Self::Page((_, page)) => page.post(&format!("/api/tools/{tool}"), &arguments).json(),
        };
        assert!(reply["success"] != false, "{tool}: {reply}");
        reply
    }
}

pub fn open_page(home: &Home) -> (Background, Client) {
    let (server, link) = Background::announcing(home.command().args(["web", "--port=0"]).stderr(Stdio::null()));
    (server, Client::to(&link))
}
