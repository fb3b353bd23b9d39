//! The C declaration of each of a module's public items.

use syn::{
    Attribute, Expr, ExprLit, FnArg, GenericArgument, Item, ItemConst, ItemFn, ItemStruct,
    ItemType, Lit, Meta, Pat, PathArguments, ReturnType, Type, Visibility,
};

use crate::layout::{call, comment, heading, members};

/// A module's documentation is the section's title, and then any introduction.
pub(crate) fn section(module: &syn::File) -> String {
    let text = docs(&module.attrs);
    let (title, introduction) = text.split_once('\n').unwrap_or((&text, ""));
    let mut section = heading(title.trim());
    if !introduction.is_empty() {
        section += &format!("//\n{}", comment(introduction));
    }
    let is_public = |visibility: &Visibility| matches!(visibility, Visibility::Public(_));
    for item in &module.items {
        let (attributes, code) = match item {
            Item::Const(it) if is_public(&it.vis) && is_named(&it.ty, "u32") => {
                (&it.attrs, format!("#define {} {}U\n", it.ident, number(&it.expr)))
            }
            Item::Type(it) if is_public(&it.vis) => (&it.attrs, alias(it, module)),
            Item::Struct(it) if is_public(&it.vis) => (&it.attrs, structure(it)),
            Item::Fn(it) if is_public(&it.vis) => (&it.attrs, function(it)),
            _ => continue,
        };
        section += &format!("\n{}{code}", comment(&docs(attributes)));
    }
    section
}

/// A callback, or a `uint32_t` with its constants. A C enum's size would depend on the compiler.
fn alias(alias: &ItemType, module: &syn::File) -> String {
    let name = alias.ident.to_string();
    if let Some(Type::BareFn(callback)) = argument(&alias.ty) {
        let inputs = callback.inputs.iter();
        let parameters = inputs.map(|it| declare(&it.ty, &it.name.as_ref().unwrap().0.to_string()));
        let start = returning(&callback.output, &format!("(*{name})"));
        return call(&format!("typedef {start}"), &parameters.collect::<Vec<_>>());
    }
    let constants = module.items.iter().filter_map(|item| match item {
        Item::Const(ItemConst { attrs, ident, ty, expr, .. }) if is_named(ty, &name) => {
            Some((format!("{ident} = {},", number(expr)), docs(attrs)))
        }
        _ => None,
    });
    let constants = members(&constants.collect::<Vec<_>>());
    format!("typedef {};\nenum {constants};\n", declare(&alias.ty, &name))
}

/// Only a `repr(C)` struct shows its fields.
fn structure(structure: &ItemStruct) -> String {
    let name = &structure.ident;
    if !structure.attrs.iter().any(|attribute| attribute.path().is_ident("repr")) {
        return format!("typedef struct {name} {name};\n");
    }
    let fields = structure.fields.iter().map(|field| {
        (declare(&field.ty, &field.ident.as_ref().unwrap().to_string()) + ";", docs(&field.attrs))
    });
    format!("typedef struct {name} {} {name};\n", members(&fields.collect::<Vec<_>>()))
}

fn function(ItemFn { sig, .. }: &ItemFn) -> String {
    let parameters = sig.inputs.iter().map(|input| match input {
        FnArg::Typed(it) => match &*it.pat {
            Pat::Ident(name) => declare(&it.ty, &name.ident.to_string()),
            _ => panic!("a parameter of {} has no name", sig.ident),
        },
        FnArg::Receiver(_) => panic!("{} is a method", sig.ident),
    });
    call(&returning(&sig.output, &sig.ident.to_string()), &parameters.collect::<Vec<_>>())
}

fn returning(output: &ReturnType, name: &str) -> String {
    match output {
        ReturnType::Default => format!("void {name}"),
        ReturnType::Type(_, output) => declare(output, name),
    }
}

/// Declares `name` as the C counterpart of a Rust type.
fn declare(of: &Type, name: &str) -> String {
    let pointer = |to: &Type| declare(to, &format!("*{name}"));
    let to_const = |to: &Type| match is_named(to, "Ref") {
        true => declare(to, &format!("const *{name}")),
        false => format!("const {}", pointer(to)),
    };
    let path = match of {
        Type::Array(array) => {
            return declare(&array.elem, &format!("{name}[{}]", number(&array.len)));
        }
        Type::Ptr(it) if it.mutability.is_some() => return pointer(&it.elem),
        Type::Ptr(it) => return to_const(&it.elem),
        Type::Reference(it) => return to_const(&it.elem),
        Type::Path(it) => it.path.segments.last().unwrap().ident.to_string(),
        _ => panic!("C has no type for {name}"),
    };
    match path.as_str() {
        "In" | "Def" | "Ref" => to_const(argument(of).unwrap()),
        "Out" | "Mut" => pointer(argument(of).unwrap()),
        "Memory" => format!("void *{name}"),
        "Data" => format!("const void *{name}"),
        "Bool" | "bool" => format!("bool {name}"),
        "f32" => format!("float {name}"),
        "usize" => format!("size_t {name}"),
        "i32" => format!("int32_t {name}"),
        "u8" | "u16" | "u32" | "u64" => format!("uint{}_t {name}", &path[1..]),
        "c_char" | "c_void" => format!("{} {name}", &path[2..]),
        _ if path.starts_with("tc_") => format!("{path} {name}"),
        _ => panic!("C has no type for {path}"),
    }
}

fn is_named(of: &Type, name: &str) -> bool {
    matches!(of, Type::Path(it) if it.path.segments.last().unwrap().ident == name)
}

/// The `T` of `Wrapper<T>`.
fn argument(of: &Type) -> Option<&Type> {
    let Type::Path(path) = of else { return None };
    let PathArguments::AngleBracketed(list) = &path.path.segments.last()?.arguments else {
        return None;
    };
    let GenericArgument::Type(argument) = list.args.first()? else { return None };
    Some(argument)
}

fn number(literal: &Expr) -> String {
    let Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) = literal else {
        panic!("a constant is not a number");
    };
    number.to_string().replace('_', "")
}

fn docs(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(it) if it.path.is_ident("doc") => match &it.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value()),
            _ => None,
        },
        _ => None,
    });
    lines.collect::<Vec<_>>().join("\n")
}
