//! A function of the contract, with its Rust types and the check that its results must pass.

use wasmtime::StoreContextMut;
use wasmtime::component::{ComponentNamedList, Lift, LinkerInstance, Lower};

use super::{Call, Fault, GuestState, Running};
use crate::catalog::Component;

/// What a guest returns is untrusted. The check says what is wrong with it, and may stamp it.
type Check<R> = fn(&mut R, &Component) -> Result<(), String>;

type Answer<P, R> = fn(&Call, P) -> Result<R, Fault>;

/// `P` is the tuple of parameters and `R` the result.
pub struct Export<P, R> {
    pub(super) interface: &'static str,
    pub(super) function: &'static str,
    pub(super) check: Check<R>,
    pub(super) answer: Option<Answer<P, R>>,
}

impl<P, R> Export<P, R> {
    pub const fn new(interface: &'static str, function: &'static str, check: Check<R>) -> Self {
        Self { interface, function, check, answer: None }
    }

    /// For a function whose result may take several components. [`Call::run`] then leaves the work to `answer`.
    pub(crate) const fn answered_by(self, answer: Answer<P, R>) -> Self {
        Self { answer: Some(answer), ..self }
    }
}

/// An [`Export`] of any types.
pub trait Function: Sync {
    fn interface(&self) -> &'static str;

    /// Checks that an instance has this function, with these types.
    fn verify(&self, running: &mut Running) -> Result<(), Fault>;

    /// Lets a guest import this function: the host runs it in an instance of whichever component provides it.
    fn forward(&'static self, linker: &mut LinkerInstance<'_, GuestState>) -> wasmtime::Result<()>;
}

impl<P, R> Function for Export<P, R>
where
    P: ComponentNamedList + Lift + Lower + 'static,
    R: Lift + Lower + 'static,
{
    fn interface(&self) -> &'static str {
        self.interface
    }

    fn verify(&self, running: &mut Running) -> Result<(), Fault> {
        running.find(self).map(drop)
    }

    fn forward(&'static self, linker: &mut LinkerInstance<'_, GuestState>) -> wasmtime::Result<()> {
        linker.func_wrap(self.function, move |store: StoreContextMut<'_, GuestState>, parameters: P| {
            let guest = &store.data().guest;
            guest.in_time()?;
            Ok((guest.nested_call().run(self, parameters)?,))
        })
    }
}
