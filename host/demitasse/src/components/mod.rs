//! Which components there are: the built-in ones, and those a person has installed over or beside them.

mod built_in;
mod catalog;
mod component;
mod description;
pub mod folder;
pub mod grants;
pub mod inspect;
mod watch;

use std::sync::Arc;

use tokio::sync::watch::{Receiver, Sender};

pub use catalog::Catalog;
pub use component::{Component, Origin};
pub use folder::reload;
pub use watch::watch;

pub struct Components {
    built_in: Arc<Catalog>,
    current: Sender<Arc<Catalog>>,
}

impl Components {
    pub fn new() -> Self {
        let built_in = Arc::new(built_in::catalog());
        Self { current: Sender::new(built_in.clone()), built_in }
    }

    pub fn current(&self) -> Arc<Catalog> {
        self.current.borrow().clone()
    }

    pub fn built_in(&self) -> Arc<Catalog> {
        self.built_in.clone()
    }

    /// Wakes whenever a component is added, changed or removed.
    pub fn changes(&self) -> Receiver<Arc<Catalog>> {
        self.current.subscribe()
    }
}
