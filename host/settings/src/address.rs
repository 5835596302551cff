//! A device's address as people type it.

use std::net::Ipv6Addr;

use url::{Host, Url};

/// Takes a bare name, one with a port, or whatever a browser's address bar showed.
pub fn origin(typed: &str, secure: bool) -> Option<Url> {
    let typed = typed.trim_matches(['"', '\'', '“', '”', '‘', '’']).trim().to_lowercase();
    let (scheme, rest) = match typed.split_once("://") {
        Some(("https" | "wss", rest)) => ("https", rest),
        Some(("http" | "ws", rest)) => ("http", rest),
        Some(_) => return None,
        None => (if secure { "https" } else { "http" }, typed.as_str()),
    };
    let authority = rest.split(['/', '?', '#']).next()?;
    let authority = match authority.parse::<Ipv6Addr>() {
        Ok(address) => format!("[{address}]"),
        Err(_) => authority.split(':').map(str::trim).collect::<Vec<_>>().join(":"),
    };
    let authority = with_decimal_address(&authority)?;
    Url::parse(&format!("{scheme}://{authority}")).ok().filter(|_| !authority.contains(['@', '\\']))
}

/// A URL would take `192.168.001.020` for octal and `192.168.20` for `192.168.0.20`, which are other devices.
fn with_decimal_address(authority: &str) -> Option<String> {
    let (host, port) = authority.split_at(authority.find(':').unwrap_or(authority.len()));
    let numbers: Option<Vec<u8>> = host.trim_end_matches('.').split('.').map(|number| number.parse().ok()).collect();
    match numbers.as_deref() {
        Some([a, b, c, d]) => Some(format!("{a}.{b}.{c}.{d}{port}")),
        _ if matches!(Host::parse(host), Ok(Host::Ipv4(_))) => None,
        _ => Some(authority.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_are_read_as_people_type_them() {
        for (typed, expected) in [
            ("gaggimate.local", "http://gaggimate.local/"),
            ("HTTP://GaggiMate.local/", "http://gaggimate.local/"),
            ("\" 192.168.1.20 : 8080 \"", "http://192.168.1.20:8080/"),
            ("http://192.168.1.20/history?page=2", "http://192.168.1.20/"),
            ("ws://coffee:81/ws", "http://coffee:81/"),
            ("wss://coffee/api/settings", "https://coffee/"),
            ("192.168.001.020:81", "http://192.168.1.20:81/"),
            ("192.168.001.089", "http://192.168.1.89/"),
            ("“gaggimate.local”", "http://gaggimate.local/"),
            ("fd00::7", "http://[fd00::7]/"),
            ("[fd00::7]:81", "http://[fd00::7]:81/"),
        ] {
            assert_eq!(origin(typed, false).unwrap().as_str(), expected);
        }
        assert_eq!(origin("coffee", true).unwrap().as_str(), "https://coffee/");
        for typed in ["ftp://coffee", "two words", "coffee:port", "me:secret@coffee", "http://", "192.168.20", "8080"] {
            assert_eq!(origin(typed, false), None, "{typed}");
        }
    }
}
