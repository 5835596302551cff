//! One request's way into the sandbox.

use std::sync::Arc;
use std::time::Instant;

use wasmtime::Store;
use wasmtime::component::{Component as Compiled, ComponentNamedList, Instance, InstancePre, Lift, Lower, TypedFunc};

use super::{Export, Fault, Guest, link};
use crate::components::{Catalog, Component};
use crate::host::Host;

/// A request keeps the components that it began with, whatever is swapped meanwhile.
#[derive(Clone)]
pub struct Call {
    pub host: Arc<Host>,
    pub catalog: Arc<Catalog>,
    /// The tool or command on whose account this runs, for the audit log.
    pub tool: Arc<str>,
    /// The deadline of the guest that is waiting for this call, if one is.
    caller_deadline: Option<Instant>,
}

impl Call {
    pub fn new(host: &Arc<Host>, tool: &str) -> Self {
        Self::with_catalog(host, host.components.current(), tool)
    }

    pub fn with_catalog(host: &Arc<Host>, catalog: Arc<Catalog>, tool: &str) -> Self {
        Self { host: host.clone(), catalog, tool: tool.into(), caller_deadline: None }
    }

    /// A replacement that imports an interface reaches the built-ins alone, so calls cannot go round.
    pub fn on_behalf_of(&self, guest: &Guest) -> Self {
        let is_pure = guest.component.description.pure_exports().next().is_some();
        let catalog = if is_pure { self.host.components.built_in() } else { self.catalog.clone() };
        Self { catalog, caller_deadline: Some(guest.deadline), ..self.clone() }
    }

    /// Runs `export` in a fresh instance of the component that provides its interface.
    pub fn run<P, R>(&self, export: &Export<P, R>, parameters: P) -> Result<R, Fault>
    where
        P: ComponentNamedList + Lower,
        R: Lift,
    {
        let mut running = self.start_provider(export.interface)?;
        let result = running.call(export, parameters)?;
        running.end();
        Ok(result)
    }

    pub fn start_provider(&self, interface: &str) -> Result<Running, Fault> {
        self.start(self.catalog.provider(interface).ok_or_else(|| Fault::new(interface, "it is not installed"))?)
    }

    pub fn start(&self, component: &Arc<Component>) -> Result<Running, Fault> {
        self.instantiate(component, self.host.sandbox.link(component))
    }

    /// An instance whose capabilities all trap, for looking at a component before anyone has granted it anything.
    pub fn start_muzzled(&self, component: &Arc<Component>, compiled: &Compiled) -> Result<Running, Fault> {
        self.instantiate(component, link::muzzled(component, compiled))
    }

    fn instantiate(
        &self,
        component: &Arc<Component>,
        linked: anyhow::Result<InstancePre<Guest>>,
    ) -> Result<Running, Fault> {
        let linked = linked.map_err(|error| Fault::new(&component.name, format!("{error:#}")))?;
        let began = Instant::now();
        let mut store = Guest::store(linked.engine(), self.clone(), component.clone());
        let instance = within_deadline(&mut store, |store| linked.instantiate(store))?;
        tracing::debug!(us = began.elapsed().as_micros(), "started {}", component.name);
        Ok(Running { store, instance })
    }
}

/// An instance. Each call on it has a deadline of its own; after a fault it takes no more.
pub struct Running {
    store: Store<Guest>,
    instance: Instance,
}

impl Running {
    pub fn call<P, R>(&mut self, export: &Export<P, R>, parameters: P) -> Result<R, Fault>
    where
        P: ComponentNamedList + Lower,
        R: Lift,
    {
        let began = Instant::now();
        let function = self.find(export)?;
        let (mut result,) = within_deadline(&mut self.store, |store| function.call(store, parameters))?;
        let component = &self.store.data().component;
        (export.check)(&mut result, component)
            .map_err(|flaw| Fault::new(&component.name, format!("its result is unusable: {flaw}")))?;
        tracing::debug!(us = began.elapsed().as_micros(), "ran {}.{}", export.interface, export.function);
        Ok(result)
    }

    /// Makes the document writes that the guest asked for. Dropping the instance discards them.
    pub fn commit(self) -> anyhow::Result<()> {
        let mut guest = self.end();
        std::mem::take(&mut guest.documents).commit(&guest)
    }

    fn end(self) -> Guest {
        let began = Instant::now();
        let guest = self.store.into_data();
        tracing::debug!(us = began.elapsed().as_micros(), "ended {}", guest.component.name);
        guest
    }

    pub(super) fn find<P, R>(&mut self, export: &Export<P, R>) -> Result<TypedFunc<P, (R,)>, Fault>
    where
        P: ComponentNamedList + Lower,
        R: Lift,
    {
        let (instance, store) = (self.instance, &mut self.store);
        let interface = instance.get_export_index(&mut *store, None, &demitasse_contract::full_name(export.interface));
        let index =
            interface.and_then(|interface| instance.get_export_index(&mut *store, Some(&interface), export.function));
        let found = match index {
            Some(index) => instance.get_typed_func(&mut *store, index),
            None => Err(wasmtime::format_err!("it is missing")),
        };
        found.map_err(|error| {
            let cause = format!("its {}.{} does not match the contract: {error:#}", export.interface, export.function);
            Fault::new(&store.data().component.name, cause)
        })
    }
}

fn within_deadline<T>(
    store: &mut Store<Guest>,
    work: impl FnOnce(&mut Store<Guest>) -> wasmtime::Result<T>,
) -> Result<T, Fault> {
    let guest = store.data_mut();
    let host = guest.call.host.clone();
    let own_deadline = Instant::now() + host.sandbox.time_limit(&guest.component);
    guest.deadline = guest.call.caller_deadline.map_or(own_deadline, |callers| callers.min(own_deadline));
    store.set_epoch_deadline(1);
    let _ticking = host.sandbox.started().ticker.lease();
    // WASI needs a runtime for its timers, and would start one of its own.
    let _runtime = host.runtime.enter();
    let result = work(store);
    let guest = store.data();
    result
        .and_then(|value| guest.in_time().map(|()| value))
        .map_err(|error| Fault::from_trap(&guest.component.name, &error, guest.log.take_panic()))
}
