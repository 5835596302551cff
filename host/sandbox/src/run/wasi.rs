//! WASI for components from toolchains that cannot do without it. It has clocks and random numbers,
//! and no files, sockets, environment, arguments or input.

use std::time::Duration;

use wasmtime::component::{HasSelf, Linker, Resource, ResourceTable};
use wasmtime_wasi::clocks::WasiClocksView;
use wasmtime_wasi::p2::DynPollable;
use wasmtime_wasi::p2::bindings::clocks::monotonic_clock;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use super::GuestState;
use super::limits::HANDLE_LIMIT;

const RANDOM_BYTES_LIMIT: u64 = 1 << 20;

pub struct Wasi {
    context: WasiCtx,
    table: ResourceTable,
}

pub fn link(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
    wasmtime_wasi::p2::add_to_linker_sync(linker)?;
    monotonic_clock::add_to_linker::<_, HasSelf<_>>(linker.allow_shadowing(true), |state| state)
}

impl WasiView for GuestState {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let wasi = self.wasi.get_or_insert_with(|| {
            let mut context = WasiCtx::builder();
            context.stdout(self.log.clone()).stderr(self.log.clone()).max_random_size(RANDOM_BYTES_LIMIT);
            context.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
            let mut table = ResourceTable::new();
            table.set_max_capacity(HANDLE_LIMIT);
            Box::new(Wasi { context: context.build(), table })
        });
        WasiCtxView { ctx: &mut wasi.context, table: &mut wasi.table }
    }
}

/// Nothing can interrupt a guest that sleeps inside WASI, so a sleep past the deadline fails at once.
impl monotonic_clock::Host for GuestState {
    fn now(&mut self) -> wasmtime::Result<u64> {
        self.clocks().now()
    }

    fn resolution(&mut self) -> wasmtime::Result<u64> {
        self.clocks().resolution()
    }

    fn subscribe_instant(&mut self, when: u64) -> wasmtime::Result<Resource<DynPollable>> {
        let nanoseconds = when.saturating_sub(self.now()?);
        self.subscribe_duration(nanoseconds)
    }

    fn subscribe_duration(&mut self, nanoseconds: u64) -> wasmtime::Result<Resource<DynPollable>> {
        wasmtime::ensure!(
            Duration::from_nanos(nanoseconds) < self.guest.time_left(),
            "it tried to sleep past its deadline"
        );
        self.clocks().subscribe_duration(nanoseconds)
    }
}
