//! Installing, swapping and containing components.

mod limits;
