//! Plain HTTP to a server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::Value;
use tokio_tungstenite::tungstenite;

use super::PATIENCE;

/// A successful answer whose body is still to come.
pub struct Answer {
    pub head: String,
    pub body: BufReader<TcpStream>,
}

impl Answer {
    pub fn bytes(mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.body.read_to_end(&mut bytes).unwrap();
        bytes
    }

    pub fn json(self) -> Value {
        serde_json::from_slice(&self.bytes()).unwrap()
    }
}

pub struct Client {
    address: String,
    /// Sent with each request.
    pub headers: Vec<String>,
}

impl Client {
    /// From a server's first line: an address, or a link with a token.
    pub fn to(link: &str) -> Self {
        let address = link.trim_start_matches("http://").split('/').next().unwrap().to_owned();
        let token = link.split_once("?token=").map(|(_, token)| format!("Authorization: Bearer {token}"));
        Self { address, headers: token.into_iter().collect() }
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Answer {
        self.request("GET", path, "")
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: &impl ToString) -> Answer {
        self.request("POST", path, &body.to_string())
    }

    /// The page's live feed: each message.
    pub fn live(&self) -> impl Iterator<Item = Value> + use<> {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let (mut socket, _) = tungstenite::client(format!("ws://{}/api/live", self.address), stream).unwrap();
        std::iter::from_fn(move || serde_json::from_slice(&socket.read().ok()?.into_data()).ok())
    }

    #[track_caller]
    fn request(&self, method: &str, path: &str, body: &str) -> Answer {
        let mut lines = vec![
            format!("{method} {path} HTTP/1.0"),
            format!("Host: {}", self.address),
            "Accept: application/json, text/event-stream".into(),
            "Content-Type: application/json".into(),
            format!("Content-Length: {}", body.len()),
        ];
        lines.extend(self.headers.clone());
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(format!("{}\r\n\r\n{body}", lines.join("\r\n")).as_bytes()).unwrap();
        let mut body = BufReader::new(stream);
        let head: Vec<_> = (&mut body).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        assert!(head[0].contains(" 20"), "{method} {path}: {}", head[0]);
        Answer { head: head.join("\n"), body }
    }
}
