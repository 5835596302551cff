//! Joins a component to what it was granted, and to nothing else.

use anyhow::{Context, Result};
use parking_lot::Mutex;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component as Compiled, HasSelf, InstancePre, Linker};

use super::{Guest, Sandbox, wasi};
use crate::capabilities::{self, Capability};
use crate::components::Component;
use crate::{contract, pure};

/// A component's code, ready to instantiate. Calls that arrive together share one compile.
#[derive(Default)]
pub struct Linked(Mutex<Option<InstancePre<Guest>>>);

impl Sandbox {
    pub(super) fn link(&self, component: &Component) -> Result<InstancePre<Guest>> {
        let mut linked = component.linked.0.lock();
        if let Some(linked) = &*linked {
            return Ok(linked.clone());
        }
        let compiled = self.compiled(&component.wasm, &component.hash)?;
        let linker = linker(component, &compiled, |capability| component.holds(capability))?;
        Ok(linked.insert(linker.instantiate_pre(&compiled)?).clone())
    }
}

/// Checks every import's type as if all were granted, then makes each function that needs a grant trap.
pub(super) fn muzzled(component: &Component, compiled: &Compiled) -> Result<InstancePre<Guest>> {
    let mut linker = linker(component, compiled, |_| true)?;
    linker.instantiate_pre(compiled).map_err(anyhow::Error::from).context("its imports do not match the contract")?;
    linker.allow_shadowing(true);
    let (shape, engine) = (compiled.component_type(), compiled.engine());
    for capability in component.description.asks() {
        let name = demitasse_contract::full_name(capability.interface);
        let Some(ComponentItem::ComponentInstance(import)) = shape.get_import(engine, &name).map(|import| import.ty)
        else {
            continue;
        };
        let mut instance = linker.instance(&name)?;
        for (function, _) in
            import.exports(engine).filter(|(_, item)| matches!(item.ty, ComponentItem::ComponentFunc(_)))
        {
            instance
                .func_new(function, |_, _, _, _| wasmtime::bail!("it used a capability before it was installed"))?;
        }
    }
    Ok(linker.instantiate_pre(compiled)?)
}

fn linker(component: &Component, compiled: &Compiled, allowed: impl Fn(&Capability) -> bool) -> Result<Linker<Guest>> {
    let mut linker = Linker::new(compiled.engine());
    contract::log::add_to_linker::<_, HasSelf<_>>(&mut linker, |guest| guest)?;
    for interface in component.description.contract_imports() {
        if let Some(capability) = capabilities::find(interface).filter(|capability| allowed(capability)) {
            (capability.link)(&mut linker)?;
        } else if pure::is_interface(interface) {
            let mut instance = linker.instance(&demitasse_contract::full_name(interface))?;
            for function in pure::functions().filter(|function| function.interface() == interface) {
                function.forward(&mut instance)?;
            }
        }
    }
    if component.description.uses_wasi() {
        wasi::link(&mut linker)?;
    }
    Ok(linker)
}
