//! Keeps the computer awake while it commands a real roaster, which would otherwise be left to itself.

pub use system::Awake;

#[cfg(unix)]
mod system {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    /// Each forbids sleep for as long as `cat` runs, and `cat` ends with its input: however this process ends.
    const INHIBITOR: &[&str] = match cfg!(target_os = "macos") {
        true => &["caffeinate", "-is", "cat"],
        false => &[
            "systemd-inhibit",
            "--what=sleep:idle:handle-lid-switch",
            "--who=Demitasse",
            "--why=A roaster is running",
            "cat",
        ],
    };

    pub struct Awake(Option<Child>);

    impl Awake {
        pub fn begin() -> Self {
            let mut command = Command::new(INHIBITOR[0]);
            command.args(&INHIBITOR[1..]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            // Outside the terminal's group, so that it lasts through the cooling that follows Ctrl-C.
            Self(command.process_group(0).spawn().ok())
        }

        pub fn holds(&mut self) -> bool {
            self.0.as_mut().is_some_and(|child| matches!(child.try_wait(), Ok(None)))
        }
    }

    impl Drop for Awake {
        fn drop(&mut self) {
            // Waiting closes its input.
            if let Some(mut child) = self.0.take() {
                std::thread::spawn(move || child.wait());
            }
        }
    }
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "the call takes no pointer, and has no safe wrapper among our dependencies")]
mod system {
    use windows_sys::Win32::System::Power::{ES_CONTINUOUS, ES_SYSTEM_REQUIRED, SetThreadExecutionState};

    /// It lasts until the thread that began it ends.
    pub struct Awake(bool);

    impl Awake {
        pub fn begin() -> Self {
            Self(unsafe { SetThreadExecutionState(ES_CONTINUOUS | ES_SYSTEM_REQUIRED) } != 0)
        }

        pub fn holds(&mut self) -> bool {
            self.0
        }
    }
}
