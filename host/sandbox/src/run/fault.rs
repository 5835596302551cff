//! A component's failure, in words.

use wasmtime::Trap;

/// The step after a mismatch of types, which a component that was built for an earlier release may have.
pub(super) const REBUILD: &str =
    "Rebuild it against the current WIT, which `demitasse component new` writes. CHANGELOG.md lists what has changed";

#[derive(Debug, Clone, thiserror::Error)]
#[error("The component '{component}' failed: {cause}.")]
pub struct Fault {
    pub component: String,
    pub cause: String,
}

impl Fault {
    pub fn new(component: &str, cause: impl AsRef<str>) -> Self {
        // Parts of the cause are a guest's own text.
        Self { component: component.to_owned(), cause: format!("{:.600}", cause.as_ref().trim_end_matches('.')) }
    }

    pub(super) fn from_trap(component: &str, error: &wasmtime::Error, panic: Option<String>) -> Self {
        // A fault in a component that this one called keeps that component's name.
        if let Some(inner) = error.downcast_ref::<Self>() {
            return inner.clone();
        }
        let cause = match (error.downcast_ref::<Trap>(), panic) {
            (Some(Trap::StackOverflow), _) => "it recursed too deeply".to_owned(),
            (Some(_), Some(panic)) => format!("it {panic}"),
            _ if error.root_cause().to_string().contains("fuel") => {
                format!("it handed over more than {} MiB at once", super::limits::TRANSFER_LIMIT >> 20)
            }
            _ => format!("{error:#}"),
        };
        Self::new(component, cause)
    }
}
