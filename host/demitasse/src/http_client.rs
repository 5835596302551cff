//! The start of every HTTP client, so that TLS is set up only by a command that needs it.

pub fn builder() -> reqwest::ClientBuilder {
    // An error means that it is installed already.
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, and is the one provider that is built in")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
}
