use super::Capability;

pub const CAPABILITIES: &[Capability] = &[];
