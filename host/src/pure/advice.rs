use crate::sandbox::Function;

pub static FUNCTIONS: &[&dyn Function] = &[];
