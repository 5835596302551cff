//! The model through its public interface.

mod any_input;
mod corpus;
mod dry_run;
mod evaluation;
mod firmware;
mod instruments;
mod logs;
mod support;
