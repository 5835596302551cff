//! The command loop and what is recorded of it, on a roaster of another make than the Hottop.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use demitasse_contract::roast_sessions::{Phase, RoasterError, Verdict};
use demitasse_roaster::driver::{Connection, Driver, Model, Status, Unit};
use demitasse_roaster::policy::{Controls, Limits, Source};
use demitasse_roaster::timeline::{MarkKind, What};
use demitasse_roaster::{Caller, Change, Marking, NoteFile, Observer, Outcome, Owner, Request, Roaster, Setup, When};
use parking_lot::Mutex;
use serde_json::Value;

const MODELS: &[Model] = &[Model {
    name: "test",
    title: "test roaster",
    is_real: true,
    shortest_gap: Duration::ZERO,
    command_bytes: 1,
    rounded: |controls| controls,
    open: |to| Ok(Box::new(Port(MACHINES.lock()[to.port.parse::<usize>()?].clone()))),
}];

/// A port is a place in this list.
static MACHINES: Mutex<Vec<Arc<Mutex<Machine>>>> = Mutex::new(Vec::new());

#[derive(Default)]
struct Machine {
    controls: Controls,
    bean_c: f64,
    is_deaf: bool,
    is_unplugged: bool,
    panics: bool,
}

struct Port(Arc<Mutex<Machine>>);

impl Driver for Port {
    fn receive(&mut self) -> io::Result<Vec<Status>> {
        let Machine { controls, bean_c, is_unplugged, panics, .. } = *self.0.lock();
        assert!(!panics, "the panic under test");
        let status = Status { controls, bean: bean_c, environment: 180.0, simulation: None };
        if is_unplugged { Err(io::ErrorKind::NotConnected.into()) } else { Ok(vec![status]) }
    }

    fn send(&mut self, controls: Controls) -> io::Result<()> {
        let mut machine = self.0.lock();
        if !machine.is_deaf && !machine.is_unplugged {
            machine.controls = controls;
        }
        Ok(())
    }
}

struct Alone;

impl Owner for Alone {
    fn configured(&self) -> anyhow::Result<Connection> {
        anyhow::bail!("no roaster is configured")
    }

    fn claim(&self) -> anyhow::Result<Box<dyn Send>> {
        Ok(Box::new(()))
    }

    fn is_claimed(&self) -> bool {
        false
    }

    fn audit(&self, _: &Caller, _: &str, _: &str, _: &str) {}
}

impl Observer for Alone {
    fn observe(self: Arc<Self>, _: Change) {}
}

struct Bench {
    roaster: Arc<Roaster>,
    machine: Arc<Mutex<Machine>>,
    home: tempfile::TempDir,
}

impl Bench {
    /// A session at 60% heat, with the beans in.
    fn roasting() -> Self {
        let machine = Arc::new(Mutex::new(Machine { bean_c: 150.5, ..Machine::default() }));
        let mut machines = MACHINES.lock();
        let port = machines.len().to_string();
        machines.push(machine.clone());
        drop(machines);
        let home = tempfile::tempdir().unwrap();
        let setup = Setup {
            cold: false,
            connection: Connection {
                model: &MODELS[0],
                port,
                baudrate: 0,
                unit: Unit::Celsius,
                interval_s: 0.05,
                mock: None,
            },
            limits: Limits::HIGHEST,
            unusable_limit: None,
            allows_manual_first_crack: true,
            roasts_folder: home.path().into(),
            log_interval_s: 5.0,
            label: None,
            details: Vec::new(),
            observer: Box::new(|_| Weak::<Alone>::new()),
        };
        let bench = Self { roaster: Roaster::new(NoteFile::new(home.path(), MODELS, false), Alone), machine, home };
        bench.roaster.is_resident.store(true, Ordering::SeqCst);
        let charge = Marking { kind: MarkKind::Charge, when: When::Now, evidence: Vec::new() };
        for request in [Request::Begin(Arc::new(setup)), Request::Heat(60), Request::Mark(charge)] {
            bench.submit(request).unwrap();
        }
        bench
    }

    fn submit(&self, request: Request) -> Outcome {
        self.roaster.submit(&Caller { component: "test".into(), tool: "test".into(), source: Source::Client }, &request)
    }

    fn comes_to(&self, controls: Controls) {
        eventually(|| self.machine.lock().controls == controls);
    }

    fn alerts(&self, wanted: &str) {
        let is_wanted = |what: &What| matches!(what, What::Alert { code, .. } if *code == wanted);
        eventually(|| self.roaster.latest().unwrap().timeline.lock().events.iter().any(|event| is_wanted(&event.what)));
    }
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(30), "it never happened");
        thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn a_command_is_answered_once_the_roaster_has_obeyed_it_and_is_in_the_log() {
    let bench = Bench::roasting();
    assert_eq!(bench.machine.lock().controls, Controls { heat: 60, drum: true, ..Controls::OFF });
    let receipt = bench.submit(Request::Drop).unwrap();
    assert_eq!(bench.machine.lock().controls, Controls::DROP);
    assert_eq!((receipt.phase, receipt.decision.verdict), (Phase::Cooling, Verdict::Allow));

    let file = bench.home.path().join(receipt.session_id).join("roast.jsonl");
    eventually(|| fs::read_to_string(&file).is_ok_and(|log| log.contains("cooling_started") && log.ends_with('\n')));
    let log = fs::read_to_string(file).unwrap();
    let rows: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let marks: Vec<_> = rows.iter().filter_map(|row| row["kind"].as_str()).collect();
    assert_eq!(marks, ["beans_added", "beans_dropped", "cooling_started"]);
    assert_eq!(rows[0]["bean_temp_c"], 150.5);
    assert!(log.contains(r#""command":"heat 60""#));
}

#[test]
fn a_drop_that_the_roaster_does_not_report_is_not_confirmed_and_is_marked_only_once_it_does() {
    let bench = Bench::roasting();
    let is_dropped = || bench.roaster.latest().unwrap().timeline.lock().has(MarkKind::Drop);
    bench.machine.lock().is_deaf = true;
    let Err(RoasterError::Unavailable(message)) = bench.submit(Request::Drop) else { panic!("it was confirmed") };
    assert!(message.starts_with("NOT confirmed") && !is_dropped(), "{message}");
    bench.machine.lock().is_deaf = false;
    eventually(is_dropped);
}

#[test]
fn a_port_that_comes_back_finds_the_heat_off() {
    let bench = Bench::roasting();
    bench.machine.lock().is_unplugged = true;
    bench.alerts("port_lost");
    bench.machine.lock().is_unplugged = false;
    bench.comes_to(Controls::HOLD);
}

#[test]
fn beans_at_their_limit_are_dropped() {
    let bench = Bench::roasting();
    bench.machine.lock().bean_c = 230.0;
    bench.comes_to(Controls::DROP);
    bench.alerts("over_temperature");
    assert!(matches!(bench.submit(Request::Heat(10)), Err(RoasterError::Rejected(_))));
}

#[test]
fn a_panic_in_the_loop_is_followed_by_the_drop_state() {
    let bench = Bench::roasting();
    bench.machine.lock().panics = true;
    bench.comes_to(Controls::DROP);
    bench.alerts("panic");
}

#[test]
fn the_next_owner_holds_a_roaster_that_was_left_heating() {
    let (bench, home) = (Bench::roasting(), tempfile::tempdir().unwrap());
    eventually(|| bench.roaster.note.path.exists());
    let next = Roaster::new(NoteFile::new(home.path(), MODELS, false), Alone);
    fs::copy(&bench.roaster.note.path, &next.note.path).unwrap();
    // The first owner keeps its own handle, so it no longer reaches the machine at this port.
    let left = Machine { controls: Controls { heat: 60, ..Controls::OFF }, bean_c: 150.0, ..Machine::default() };
    let left = Arc::new(Mutex::new(left));
    let port: usize = bench.roaster.latest().unwrap().setup.connection.port.parse().unwrap();
    MACHINES.lock()[port] = left.clone();

    assert!(next.status().warning.unwrap().starts_with("THE ROASTER WAS LEFT RUNNING"));
    next.take_over().unwrap();
    eventually(|| left.lock().controls == Controls::HOLD);
}
