//! A plain JSON-RPC client for any MCP server on stdio. It fails on a line of stdout that is not protocol.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::Background;

pub struct Mcp {
    pub process: Background,
    /// The result of `initialize`.
    pub greeting: Value,
    /// Notifications and requests from the server that have been read and not yet taken.
    pub unasked: Vec<Value>,
    output: BufReader<ChildStdout>,
    early: HashMap<u64, Value>,
    last_id: u64,
}

impl Mcp {
    pub fn start(command: &mut Command) -> Self {
        Self::start_with(command, json!({}))
    }

    pub fn start_with(command: &mut Command, capabilities: Value) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut client = Self {
            output: BufReader::with_capacity(1 << 16, child.stdout.take().unwrap()),
            process: Background(child),
            greeting: Value::Null,
            unasked: Vec::new(),
            early: HashMap::new(),
            last_id: 0,
        };
        let client_info = json!({"name": "demitasse-tests", "version": "1"});
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": client_info});
        client.greeting = client.request("initialize", hello)["result"].take();
        client.write(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    pub fn write(&mut self, message: &impl Display) {
        self.process.0.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    /// Sends a request without waiting, and returns its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    /// The whole response to request `id`, with its `result` or `error`.
    pub fn receive(&mut self, id: u64) -> Value {
        loop {
            if let Some(response) = self.early.remove(&id) {
                return response;
            }
            self.read();
        }
    }

    /// Waits for a notification or a request from the server.
    pub fn expect(&mut self, method: &str) -> Value {
        loop {
            if let Some(at) = self.unasked.iter().position(|message| message["method"] == method) {
                return self.unasked.remove(at);
            }
            self.read();
        }
    }

    fn read(&mut self) {
        let mut line = String::new();
        assert_ne!(self.output.read_line(&mut line).unwrap(), 0, "the server closed its output");
        let message: Value = serde_json::from_str(&line).unwrap_or_else(|_| panic!("not protocol: {line}"));
        match message["id"].as_u64() {
            Some(id) if message["method"].is_null() => drop(self.early.insert(id, message)),
            _ => self.unasked.push(message),
        }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.receive(id)
    }

    pub fn tools(&mut self) -> Vec<Value> {
        serde_json::from_value(self.request("tools/list", json!({}))["result"]["tools"].take()).unwrap()
    }

    pub fn send_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// A tool's whole result: `content`, `structuredContent` and `isError`.
    pub fn result(&mut self, tool: &str, arguments: Value) -> Value {
        let id = self.send_call(tool, arguments);
        self.receive(id)["result"].take()
    }

    /// The reply of a call that must succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.result(tool, arguments);
        assert_eq!(result["isError"], false, "{tool}: {}", result["content"]);
        result["structuredContent"].take()
    }

    /// The text of a call that must fail.
    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.result(tool, arguments);
        assert_eq!(result["isError"], true, "{tool}: {}", result["content"]);
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }
}
