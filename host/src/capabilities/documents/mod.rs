use super::Capability;

pub const CAPABILITIES: &[Capability] = &[];

/// The writes that one call has asked for.
#[derive(Default)]
pub struct Session {}

impl Session {
    pub fn commit(self, _guest: &crate::sandbox::Guest) -> anyhow::Result<()> {
        Ok(())
    }
}
