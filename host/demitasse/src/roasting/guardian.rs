//! Leaves the roaster safe however the process ends: by returning, by a signal or by a panic.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use tokio::runtime::{Builder, Handle};

use super::{Caller, Request, abandoned, control, link, post};
use crate::host::Host;
use crate::sandbox::Call;

/// Longer than it takes to leave a roaster that needs no more care.
const USUAL_LEAVING: Duration = Duration::from_secs(2);
const STAYING: &str = "this process stays until the roaster has finished cooling, because a Hottop that hears nothing \
    may eject its beans or go on heating";
const WRITING_PATIENCE: Duration = Duration::from_secs(5);

/// Held by every command that may reach the roaster. Dropping it runs the shutdown sequence.
pub struct Stay(Arc<Host>);

impl Stay {
    /// For a process that stays with the roaster, and so may begin a session.
    pub fn resident(host: &Arc<Host>) -> Self {
        host.roasting.is_resident.store(true, Ordering::SeqCst);
        Self(host.clone())
    }

    /// For one that may stop, drop or cool, but never heat.
    pub fn one_shot(host: &Arc<Host>) -> Self {
        Self(host.clone())
    }

    /// For a roast command, which first holds a roaster that another process abandoned.
    pub fn taking_over(host: &Arc<Host>) -> Self {
        abandoned::take_over(host);
        Self(host.clone())
    }
}

impl Drop for Stay {
    fn drop(&mut self) {
        leave(&self.0, Request::Leave { reason: "the process ended".into(), is_forced: false });
    }
}

/// Sends the safe state at once, and does not wait.
pub fn begin_leaving(host: &Arc<Host>, reason: &str) {
    post(&shutdown(host), &Request::Leave { reason: reason.to_owned(), is_forced: false });
}

fn shutdown(host: &Arc<Host>) -> Caller {
    Caller::automatic(Call::new(host, "shutdown"))
}

fn leave(host: &Arc<Host>, request: Request) {
    let roasting = &host.roasting;
    post(&shutdown(host), &request);
    link::wait_until_closed(host, USUAL_LEAVING);
    if roasting.is_owner() {
        roasting.warn(STAYING.into());
        // The command loop decides how long that is.
        link::wait_until_closed(host, Duration::MAX);
    }
    for worker in [&roasting.disk, &roasting.exports, &roasting.audit, &roasting.log_lines] {
        worker.settle(WRITING_PATIENCE);
    }
}

/// A runtime apart from the one that serves clients, whose threads may be stuck on a full pipe.
/// It listens for signals and for other processes, from the first connection on.
pub fn start(host: &Arc<Host>) -> Result<&Handle> {
    if let Some(started) = host.roasting.guardian.get() {
        return Ok(started);
    }
    let (ready, is_ready) = std::sync::mpsc::channel();
    let guarded = host.clone();
    thread::spawn(move || -> std::io::Result<()> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let signalled = {
            let _inside = runtime.enter();
            signals()?
        };
        let _ = ready.send(runtime.handle().clone());
        runtime.block_on(async {
            let (name, number) = signalled.await;
            // On another thread, so that a stop or a drop from elsewhere is still answered meanwhile.
            let request = Request::Leave { reason: format!("the process received {name}"), is_forced: true };
            let _ = tokio::task::spawn_blocking(move || leave(&guarded, request)).await;
            std::process::exit(128 + number)
        })
    });
    let handle = is_ready.recv().map_err(|_| anyhow::anyhow!("cannot listen for signals; are too many files open?"))?;
    let stopping = host.clone();
    on_panic(move || {
        let request = Request::Stop("the process had an internal error (a panic)".into());
        if stopping.roasting.is_owner() {
            post(&Caller::automatic(Call::new(&stopping, "panic")), &request);
        }
    });
    Ok(host.roasting.guardian.get_or_init(|| handle))
}

/// Runs `stop` on a new thread, because the panicking one may hold any lock, and before the message is
/// printed, because stderr can block. The command loop recovers by itself and prints nothing.
fn on_panic(stop: impl Fn() + Clone + Send + Sync + 'static) {
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let name = thread::current().name().map(str::to_owned);
        if name.as_deref() == Some(control::THREAD_NAME) {
            return;
        }
        const STOPPER: &str = "stopper";
        if name.as_deref() != Some(STOPPER) {
            let _ = thread::Builder::new().name(STOPPER.into()).spawn(stop.clone());
        }
        print(panic);
    }));
}

#[cfg(unix)]
fn signals() -> std::io::Result<impl Future<Output = (&'static str, i32)> + use<>> {
    use nix::sys::signal::Signal::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    use tokio::signal::unix::{SignalKind, signal};
    let listen = |which: nix::sys::signal::Signal| {
        let mut stream = signal(SignalKind::from_raw(which as i32))?;
        Ok(Box::pin(async move {
            stream.recv().await;
            (which.as_str(), which as i32)
        }))
    };
    // Ctrl-Z would silence the command loop. The handler outlasts its stream, so the signal is ignored from now on.
    drop(signal(SignalKind::from_raw(SIGTSTP as i32))?);
    let all = [SIGTERM, SIGINT, SIGHUP, SIGQUIT].into_iter().map(listen).collect::<std::io::Result<Vec<_>>>()?;
    Ok(async { futures_util::future::select_all(all).await.0 })
}

#[cfg(windows)]
fn signals() -> std::io::Result<impl Future<Output = (&'static str, i32)> + use<>> {
    let (mut interrupt, mut close) = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => ("Ctrl-C", 2),
            _ = close.recv() => ("a request to close", 15),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::roasting::policy::Controls;
    use crate::roasting::submit;
    use demitasse_settings::Settings;

    #[test]
    fn a_panic_on_any_thread_stops_the_roast() {
        let (folder, runtime) = (tempfile::tempdir().unwrap(), Builder::new_current_thread().build().unwrap());
        let mut settings = Settings::load(None, true, None, &[]).unwrap();
        (settings.home, settings.data) = (folder.path().into(), folder.path().into());
        let host = Host::new(settings, runtime.handle().clone()).unwrap();
        let _stay = Stay::resident(&host);
        // With no components there is nothing to compile.
        let caller = Caller::new(&Call::with_catalog(&host, Arc::default(), "test"), "test");
        submit(&caller, Request::begin(&host.settings, false).unwrap()).unwrap();
        submit(&caller, Request::Heat(100)).unwrap();
        let (session, mut changes) = (host.roasting.latest().unwrap(), host.roasting.changes.subscribe());

        thread::spawn(|| panic!("the panic under test")).join().unwrap_err();

        while session.timeline.lock().phase() != "fault" {
            runtime.block_on(changes.changed()).unwrap();
        }
        assert_eq!(session.device.lock().controls, Controls::STOP);
    }
}
