//! The two interfaces whose types the sandbox itself needs from wasmtime.

wasmtime::component::bindgen!({
    path: "../../wit",
    interfaces: "
        import demitasse:coffee/log@0.1.0;
        import demitasse:coffee/tools@0.1.0;
    ",
    imports: { default: trappable },
});

pub use demitasse::coffee::{log, tools};
