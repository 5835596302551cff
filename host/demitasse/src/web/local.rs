//! The local page's routes. Whatever it does to a machine or a note, it does through a tool.

use std::io::IsTerminal;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use futures_util::{StreamExt, stream};
use rmcp::model::JsonObject;
use serde::Deserialize;
use serde_json::{Value, json};

use super::access::{Door, MayWrite, NEEDS_TOKEN, limited};
use super::{artisan, drafts, live, page};
use crate::cli::terminal;
use crate::host::Host;
use crate::tools;
use demitasse_settings::Area;

pub const DEFAULT_PORT: u16 = 7093;
const TOKEN: &str = "web-token";

#[derive(Deserialize)]
struct PageQuery {
    token: Option<String>,
}

#[derive(Deserialize)]
struct FeedQuery {
    #[serde(default)]
    roaster_only: bool,
}

/// Prints the page's address, then serves it for good.
pub fn serve(host: &Arc<Host>, address: SocketAddr) -> anyhow::Result<()> {
    let door = Door::open(host, address, TOKEN)?;
    terminal::print(&door.link("/"))?;
    eprintln!("Open that address, and keep it to yourself: its token can approve drafts. Ctrl-C ends the page.");
    host.runtime.block_on(door.serve(routes(host)))
}

/// Beside an MCP server, which goes on without it if the port is taken.
pub fn start_alongside(host: &Arc<Host>, port: u16) {
    let door = match Door::open(host, (Ipv4Addr::LOCALHOST, port).into(), TOKEN) {
        Ok(door) => door,
        Err(error) => return tracing::warn!("there is no local page: {error:#}"),
    };
    // An MCP client keeps stderr in a log, which people show to their assistant.
    if std::io::stderr().is_terminal() {
        tracing::info!("the local page is at {}", door.link("/"));
    } else {
        tracing::info!("the local page is at http://{}/?token= and what {:?} holds", door.address, door.token_file);
    }
    host.runtime.spawn(door.serve(routes(host)));
}

fn routes(host: &Arc<Host>) -> Router {
    Router::new()
        .route("/", get(page))
        .route("/api/tools/{tool}", post(call).get(call_over_socket))
        .route("/api/shots/{key}", get(shot_file))
        .route("/api/drafts/{id}/{answer}", post(drafts::answer))
        .route("/api/live", get(follow))
        .route(artisan::PATH, get(artisan::connect))
        .with_state(host.clone())
}

async fn blocking<Reply: IntoResponse + Send + 'static>(
    host: Arc<Host>,
    work: impl FnOnce(&Arc<Host>) -> anyhow::Result<Reply> + Send + 'static,
) -> Response {
    match tokio::task::spawn_blocking(move || work(&host)).await.unwrap_or_else(|panic| Err(panic.into())) {
        Ok(reply) => reply.into_response(),
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}")).into_response(),
    }
}

async fn page(
    State(host): State<Arc<Host>>,
    Extension(MayWrite(may_write)): Extension<MayWrite>,
    Query(query): Query<PageQuery>,
) -> Response {
    // The page keeps the token in its address, and a wrong one must not replace the right one.
    if query.token.is_some() && !may_write {
        return Redirect::to("/").into_response();
    }
    blocking(host, |host| page::local(host).map(Html)).await
}

async fn shot_file(State(host): State<Arc<Host>>, Path(key): Path<i64>) -> Response {
    let missing = (StatusCode::NOT_FOUND, "The library has no file for this shot.");
    blocking(host, move |host| Ok(host.espresso.library.file(key)?.ok_or(missing))).await
}

async fn call(
    State(host): State<Arc<Host>>,
    Extension(may_write): Extension<MayWrite>,
    Path(tool): Path<String>,
    Json(arguments): Json<JsonObject>,
) -> Response {
    if !may_write.may_call(&host, &tool) {
        return (StatusCode::FORBIDDEN, NEEDS_TOKEN).into_response();
    }
    // On a task of its own, so that a stop is carried through even if the page closes meanwhile.
    match tokio::spawn(async move { tools::call(&host, &tool, arguments).await }).await {
        Ok(answer) => Json(answer.json).into_response(),
        Err(panic) => (StatusCode::INTERNAL_SERVER_ERROR, panic.to_string()).into_response(),
    }
}

/// One call, for a stop that must not wait behind the browser's other requests.
async fn call_over_socket(
    State(host): State<Arc<Host>>,
    Extension(may_write): Extension<MayWrite>,
    Path(tool): Path<String>,
    upgrade: WebSocketUpgrade,
) -> Response {
    if !may_write.may_call(&host, &tool) {
        return (StatusCode::FORBIDDEN, NEEDS_TOKEN).into_response();
    }
    limited(upgrade).on_upgrade(async move |mut socket| {
        let message = socket.recv().await.and_then(Result::ok);
        if let Some(arguments) = message.and_then(|message| serde_json::from_slice(&message.into_data()).ok()) {
            send(&mut socket, tools::call(&host, &tool, arguments).await.json).await;
        }
    })
}

/// Each message is a feed's name and its news.
async fn follow(
    State(host): State<Arc<Host>>,
    Extension(MayWrite(may_write)): Extension<MayWrite>,
    Query(query): Query<FeedQuery>,
    upgrade: WebSocketUpgrade,
) -> Response {
    limited(upgrade).on_upgrade(async move |mut socket| {
        let hello = live::heartbeat(json!({"may_write": may_write}));
        let mut feeds = vec![("hello", hello), ("roaster", live::roaster(&host)), ("roast", live::roast(&host))];
        if host.settings.only != Some(Area::Roast) && !query.roaster_only {
            feeds.extend([("machine", live::machine(&host)), ("drafts", live::drafts(&host))]);
        }
        let mut news = stream::select_all(feeds.into_iter().map(|(name, feed)| feed.map(move |it| json!([name, it]))));
        // The page says nothing but goodbye.
        while let Some(message) = tokio::select! { message = news.next() => message, _ = socket.recv() => None } {
            if !send(&mut socket, message).await {
                break;
            }
        }
    })
}

async fn send(socket: &mut WebSocket, message: Value) -> bool {
    socket.send(Message::text(message.to_string())).await.is_ok()
}
