//! Which port leads to the roaster. An adapter that is plugged in again may get another name.

use std::sync::mpsc::{self, Receiver, Sender};

use parking_lot::Mutex;

use super::Owner;
use crate::driver::{Connection, Driver};

pub struct Route {
    to: Mutex<Connection>,
    drivers: Sender<Box<dyn Driver>>,
    searching: Mutex<()>,
}

impl Route {
    /// With the command loop's end of the channel for new drivers.
    pub fn new(to: Connection) -> (Self, Receiver<Box<dyn Driver>>) {
        let (drivers, receiver) = mpsc::channel();
        (Self { to: to.into(), drivers, searching: Mutex::default() }, receiver)
    }

    pub fn to(&self) -> Connection {
        self.to.lock().clone()
    }

    /// For a port that is lost: moves to the one in the settings, if that is another and it opens.
    pub fn follow_settings(&self, owner: &dyn Owner) {
        let (_searching, lost) = (self.searching.lock(), self.to());
        let Ok(Connection { model, port, baudrate, .. }) = owner.configured() else { return };
        if model.name == lost.model.name && port != lost.port {
            let to = Connection { port, baudrate, ..lost };
            if let Ok(driver) = (model.open)(&to) {
                *self.to.lock() = to;
                let _ = self.drivers.send(driver);
            }
        }
    }
}
