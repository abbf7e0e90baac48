//! LLVM IR text, printed from vcc's own IR for `-emit-llvm`. Built by clang, it links with what vcc builds.

mod asm;
mod calls;
mod convention;
mod exceptions;
mod hardening;
mod instructions;
mod intrinsics;
mod printer;
mod syntax;

use std::collections::BTreeMap;

use vcc_lowering::Options;
use vcc_lowering::ir::{Data, DataPiece, Linkage, Symbol, SymbolKind};
use vcc_lowering::queries::{Initializer, Module};
use vcc_lowering::target::{Arch, FloatAbi, Target};

pub use self::printer::print_function;
use self::syntax::{address, address_space, global, linkage, quoted, storage};
use crate::CodegenError;
use crate::printed::PrintedFunction;

fn triple(target: &Target) -> String {
    let arm = format!("{}v7", if target.big_endian { "armeb" } else { "arm" });
    match target.arch {
        Arch::X86_64 => "x86_64-unknown-linux-gnu".into(),
        Arch::AArch64 => "aarch64-unknown-linux-gnu".into(),
        Arch::Arm if target.float_abi == FloatAbi::Hard => format!("{arm}-unknown-linux-gnueabihf"),
        Arch::Arm => format!("{arm}-unknown-linux-gnueabi"),
        Arch::Nvptx64 => "nvptx64-nvidia-cuda".into(),
    }
}

pub fn write_module(
    module: &Module,
    functions: &[&PrintedFunction],
    assembly: &[Vec<u8>],
    options: &Options,
) -> Result<String, CodegenError> {
    let mut text = format!("target triple = \"{}\"\n\n", triple(&options.target));
    text.extend(assembly.iter().map(|piece| format!("module asm {}\n", quoted(piece))));
    text.extend(module.data.iter().map(|data| definition(data, &options.target)));
    for (alias, target) in &module.aliases {
        let ty = if alias.kind == SymbolKind::Function { "void ()" } else { "i8" };
        text += &format!("{} = {}alias {ty}, ptr {}\n", global(alias.name), linkage(alias), global(*target));
    }
    text += &initializers("llvm.global_ctors", &module.constructors);
    text += &initializers("llvm.global_dtors", &module.destructors);
    let used = module.data.iter().filter(|data| data.placement.used);
    let used: Vec<String> = used.map(|data| format!("ptr {}", address(&data.symbol, 0))).collect();
    if !used.is_empty() {
        text += &format!(
            "@llvm.used = appending global [{} x ptr] [{}], section \"llvm.metadata\"\n",
            used.len(),
            used.join(", ")
        );
    }
    text.extend(functions.iter().map(|function| function.text.as_str()));

    text.push('\n');
    let mut called: BTreeMap<_, _> =
        functions.iter().flat_map(|function| function.declarations.iter().cloned()).collect();
    for symbol in &module.undefined {
        text += &called.remove(&symbol.name).unwrap_or_else(|| declaration(symbol, "void", ""));
    }
    called.retain(|name, _| name.starts_with("llvm.") || name.as_str() == vcc_lowering::exceptions::PERSONALITY);
    text.extend(called.into_values());
    Ok(text + &hardening::module_flags(options))
}

/// Declares a symbol that the module does not define. The result and parameters are a function's.
fn declaration(symbol: &Symbol, result: &str, params: &str) -> String {
    let (name, is_weak) = (global(symbol.name), symbol.linkage == Linkage::Weak);
    match symbol.kind {
        SymbolKind::Function => {
            format!("declare {}{result} {name}({params})\n", if is_weak { "extern_weak " } else { "" })
        }
        _ => format!(
            "{name} = {} {}global [0 x i8]\n",
            if is_weak { "extern_weak" } else { "external" },
            storage(symbol)
        ),
    }
}

fn definition(data: &Data, target: &Target) -> String {
    let mut members: Vec<(String, String)> = Vec::new();
    let zeros = |count: u64| (count > 0).then(|| (format!("[{count} x i8]"), "zeroinitializer".to_owned()));
    let label_address = |&label: &_| {
        syntax::label_address(data.symbol.owner.expect("only a function's own data holds its labels"), label)
    };
    let mut end = 0;
    for (offset, piece) in &data.pieces {
        members.extend(zeros(offset - end));
        end = offset + piece.size(target.pointer_size());
        members.push(match piece {
            DataPiece::Bytes(bytes) => (format!("[{} x i8]", bytes.len()), format!("c{}", quoted(bytes))),
            DataPiece::Address(symbol, addend) => ("ptr".into(), address(symbol, *addend)),
            DataPiece::Label(label) => ("ptr".into(), label_address(label)),
            DataPiece::LabelDistance { label, base, size } => {
                let ty = format!("i{}", size * 8);
                let [label, base] =
                    [label, base].map(|it| format!("{ty} ptrtoint (ptr {} to {ty})", label_address(it)));
                (ty, format!("sub ({label}, {base})"))
            }
        });
    }
    members.extend(zeros(data.size - end));
    let (types, values): (Vec<&str>, Vec<String>) =
        members.iter().map(|(ty, value)| (ty.as_str(), format!("{ty} {value}"))).unzip();
    let contents = match &values[..] {
        _ if address_space(&data.symbol) == syntax::SHARED_SPACE => format!("[{} x i8] undef", data.size),
        [only] => only.clone(),
        _ => format!("<{{ {} }}> <{{ {} }}>", types.join(", "), values.join(", ")),
    };
    let symbol = &data.symbol;
    let kind = if data.read_only { "constant" } else { "global" };
    let section =
        data.placement.section.map(|name| format!(", section {}", quoted(name.as_bytes()))).unwrap_or_default();
    format!(
        "{} = {}{}{kind} {contents}{section}, align {}\n",
        global(symbol.name),
        linkage(symbol),
        storage(symbol),
        data.align
    )
}

fn initializers(name: &str, list: &[Initializer]) -> String {
    const ENTRY: &str = "{ i32, ptr, ptr }";
    let entry = |entry: &Initializer| {
        format!("{ENTRY} {{ i32 {}, ptr {}, ptr null }}", entry.priority, global(entry.function.name))
    };
    let entries: Vec<String> = list.iter().map(entry).collect();
    if list.is_empty() {
        String::new()
    } else {
        format!("@{name} = appending global [{} x {ENTRY}] [{}]\n", list.len(), entries.join(", "))
    }
}
