//! What every built-in component shares: the contract's common types, an identity and panic reports.

pub mod decent;
mod figures;
pub mod instruments;
pub mod roasts;
mod shots;
pub mod tool;

/// The interfaces that hold only types, and `log`. Point a component's `generate!` at these with
/// `with`, so that all components use the same Rust types.
pub mod contract {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package demitasse:sdk-types;
            world common {
                import demitasse:coffee/log@0.1.0;
                import demitasse:coffee/figures@0.1.0;
                import demitasse:coffee/shots@0.1.0;
                import demitasse:coffee/profiles@0.1.0;
                import demitasse:coffee/roasts@0.1.0;
            }",
        generate_all,
        generate_unused_types: true,
        additional_derives: [PartialEq],
    });
    pub use demitasse::coffee::{figures, log, profiles, roasts, shots};
}

#[doc(hidden)]
pub mod about {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package demitasse:sdk-about;
            world described { export demitasse:coffee/about@0.1.0; }",
        generate_all,
        pub_export_macro: true,
        export_macro_name: "export_about",
        default_bindings_module: "demitasse_sdk::about",
    });
    pub use exports::demitasse::coffee::about::{Guest, Identity};

    /// Without this hook a panic reaches the host as a bare trap.
    pub extern "C" fn report_panics() {
        use crate::contract::log;
        std::panic::set_hook(Box::new(|panic| log::write(log::Level::Panic, &panic.to_string())));
    }
}

pub use figures::Named;

/// The warning for a file that was read with `from_utf8_lossy`.
pub const LETTERS_REPLACED: &str = "Some letters are not UTF-8 and are shown as \u{fffd}. Save the file as UTF-8.";

/// Unlike the standard library's copy, it uses the heap that an instance starts with before it asks for more.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

/// Exports `about` from the crate's manifest and sends panics to the host's log.
#[macro_export]
macro_rules! component {
    () => {
        #[cfg(target_arch = "wasm32")]
        const _: () = {
            struct About;
            impl $crate::about::Guest for About {
                fn describe() -> $crate::about::Identity {
                    $crate::about::Identity {
                        name: env!("CARGO_PKG_NAME").into(),
                        version: env!("CARGO_PKG_VERSION").into(),
                        summary: env!("CARGO_PKG_DESCRIPTION").into(),
                    }
                }
            }
            $crate::about::export_about!(About);

            #[used]
            #[unsafe(link_section = ".init_array")]
            static ON_START: extern "C" fn() = $crate::about::report_panics;
        };
    };
}
