//! PTX, printed straight from the IR. ptxas allocates the registers.
//!
//! A vector is one register for each lane, and an 8-bit value sits in a 16-bit register whose upper half is unspecified.

mod accesses;
mod arithmetic;
mod branches;
mod calls;
mod conversions;
mod data;
pub mod folding;
mod lines;
mod memory;
mod operations;
mod printer;
mod spaces;
mod syntax;

use rustc_hash::FxHashMap;
use vcc_lowering::Options;
use vcc_lowering::ir::SymbolKind;
use vcc_lowering::queries::Module;
use vcc_lowering::source::Places;

pub use self::printer::{inspect_function, print_function};
use crate::CodegenError;
use crate::debug::Files;
use crate::printed::PrintedFunction;

/// The oldest PTX that has everything vcc prints for the architecture, so that the oldest drivers can load it.
fn version(compute_capability: u16) -> &'static str {
    match compute_capability {
        ..=86 => "7.1",
        87 => "7.4",
        88..=90 => "7.8",
        91..=100 => "8.6",
        _ => "8.7",
    }
}

/// `source` is the main file's name and the places of tokens, if the output is to say where its code comes from.
pub fn write_module(
    module: &Module,
    functions: &[&PrintedFunction],
    assembly: &[Vec<u8>],
    options: &Options,
    source: Option<(&[u8], &Places)>,
) -> Result<String, CodegenError> {
    if !module.aliases.is_empty() || !module.constructors.is_empty() || !module.destructors.is_empty() {
        return Err(CodegenError::new("device code cannot have aliases, constructors or destructors"));
    }
    let capability = options.target.compute_capability;
    let mut text = format!(".version {}\n.target sm_{capability}\n.address_size 64\n\n", version(capability));

    // PTX wants every name declared before its use.
    let assumed: FxHashMap<_, _> =
        functions.iter().flat_map(|function| function.declarations.iter().cloned()).collect();
    for symbol in module.undefined.iter().filter(|symbol| symbol.kind == SymbolKind::Function) {
        let unknown =
            || CodegenError::new(format!("'{}' must be defined in this file for its address to be taken", symbol.name));
        text += assumed.get(&symbol.name).ok_or_else(unknown)?;
    }
    text.extend(functions.iter().map(|function| function.prototype.as_str()));
    data::write(&mut text, module)?;
    for piece in assembly {
        text += &format!("{}\n", syntax::ascii(piece)?);
    }
    if let Some((name, places)) = source {
        let mut files = Files::new(places, &options.debug, name);
        functions.iter().for_each(|function| lines::write_function(&mut text, function, places, &mut files));
        lines::write_files(&mut text, &files);
    } else {
        text.extend(functions.iter().map(|function| function.text.as_str()));
    }
    Ok(text)
}
