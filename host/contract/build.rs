//! Writes the records, variants and enums of `wit/` as Rust types. Wasmtime's own `bindgen!` would do the same, but
//! its types need wasmtime to compile, and the crates that drive devices must not.

use std::path::PathBuf;
use std::{env, fs};

use heck::{ToSnakeCase, ToUpperCamelCase};
use wit_parser::{Resolve, Type, TypeDef, TypeDefKind, TypeOwner};

/// Their types mean something only beside a running component, so `bindgen!` makes them where they are used.
const LEFT_TO_WASMTIME: [&str; 3] = ["inference", "log", "tools"];

fn main() {
    println!("cargo::rerun-if-changed=../../wit");
    let mut wit = Resolve::default();
    let (package, _) = wit.push_dir("../../wit").expect("wit/ is valid");
    let package = &wit.packages[package];

    let names: Vec<_> = package.interfaces.keys().collect();
    let version = package.name.version.as_ref().expect("the package has a version");
    let mut code = format!(
        "pub const PACKAGE: &str = \"{}:{}\";
        pub const VERSION: &str = \"{version}\";
        pub const INTERFACES: &[&str] = &{names:?};\n",
        package.name.namespace, package.name.name
    );
    for (name, interface) in package.interfaces.iter().filter(|(name, _)| !LEFT_TO_WASMTIME.contains(&name.as_str())) {
        let types = wit.interfaces[*interface].types.iter();
        let declared: String = types.filter_map(|(name, id)| declaration(&wit, name, &wit.types[*id])).collect();
        if !declared.is_empty() {
            code += &format!("pub mod {} {{\n{declared}}}\n", name.to_snake_case());
        }
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    fs::write(out.join("types.rs"), code).expect("OUT_DIR can be written");
}

/// None for a type that the interface only uses.
fn declaration(wit: &Resolve, name: &str, definition: &TypeDef) -> Option<String> {
    let member =
        |name: &str, rust: String| format!("#[cfg_attr(feature = \"wasmtime\", component(name = {name:?}))] {rust},\n");
    let field = |name: &str, ty| member(name, format!("pub {}: {}", name.to_snake_case(), rust_type(wit, ty)));
    let case = |name: &str, ty: Option<Type>| {
        let payload = ty.map(|ty| format!("({})", rust_type(wit, ty))).unwrap_or_default();
        member(name, name.to_upper_camel_case() + &payload)
    };
    let (kind, item, members): (_, _, String) = match &definition.kind {
        TypeDefKind::Record(it) => {
            ("record", "pub struct", it.fields.iter().map(|it| field(&it.name, it.ty)).collect())
        }
        TypeDefKind::Variant(it) => ("variant", "pub enum", it.cases.iter().map(|it| case(&it.name, it.ty)).collect()),
        TypeDefKind::Enum(it) => {
            let cases = it.cases.iter().map(|it| case(&it.name, None));
            ("enum", "#[derive(Eq, Hash)] #[repr(u8)] pub enum", cases.collect())
        }
        _ => return None,
    };
    let is_flat = !["String", "Vec<", "crate::"].iter().any(|name| members.contains(name));
    let copy = if is_flat { "Copy," } else { "" };
    Some(format!(
        "#[derive(Clone, {copy} Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = \"snake_case\")]
        #[cfg_attr(feature = \"schemars\", derive(schemars::JsonSchema))]
        #[cfg_attr(
            feature = \"wasmtime\",
            derive(wasmtime::component::ComponentType, wasmtime::component::Lift, wasmtime::component::Lower),
            component({kind})
        )]
        {item} {} {{\n{members}}}\n",
        name.to_upper_camel_case()
    ))
}

fn rust_type(wit: &Resolve, ty: Type) -> String {
    let of = |ty: &Type| rust_type(wit, *ty);
    let definition = match ty {
        Type::Id(id) => &wit.types[id],
        Type::String => return "String".into(),
        // `bool`, `u32` and `f64` are spelt alike; `s64` is `i64`.
        number => return format!("{number:?}").to_lowercase().replace('s', "i"),
    };
    match (&definition.kind, &definition.name, definition.owner) {
        (TypeDefKind::Type(used), ..) => of(used),
        (TypeDefKind::List(item), ..) => format!("Vec<{}>", of(item)),
        (TypeDefKind::Option(item), ..) => format!("Option<{}>", of(item)),
        (TypeDefKind::Tuple(tuple), ..) => {
            format!("({})", tuple.types.iter().map(|ty| of(ty) + ",").collect::<String>())
        }
        (_, Some(name), TypeOwner::Interface(owner)) => {
            let module = wit.interfaces[owner].name.as_deref().unwrap_or_default();
            format!("crate::{}::{}", module.to_snake_case(), name.to_upper_camel_case())
        }
        (kind, ..) => panic!("a {} inside a record or a variant is not supported", kind.as_str()),
    }
}
