//! Variables and their initialisers.

use rustc_hash::{FxHashMap, FxHashSet};
use vcc_lowering::ir::{Data, DataPiece, Symbol, SymbolKind};
use vcc_lowering::printf_buffer;
use vcc_lowering::queries::Module;

use super::printer::{Printed, unsupported};
use super::spaces::Space;
use super::syntax::{identifier, linkage};
use crate::CodegenError;

/// Dynamic shared memory is aligned for any type.
const EXTERNAL_ALIGNMENT: u32 = 16;
/// PTX spells out every byte up to the last that is set.
const INITIALISER_LIMIT: u64 = 256 << 20;

/// The symbols in an object's initialiser.
fn addresses(data: &Data) -> impl Iterator<Item = &Symbol> {
    data.pieces
        .iter()
        .filter_map(|(_, piece)| if let DataPiece::Address(symbol, _) = piece { Some(symbol) } else { None })
}

/// Declares every variable, each after those that its initialiser names.
pub fn write(text: &mut String, module: &Module) -> Printed {
    let (formats, variables): (Vec<&Data>, Vec<&Data>) =
        module.data.iter().partition(|data| printf_buffer::is_entry(data));
    if !formats.is_empty() {
        for data in printf_buffer::module_variables(&formats).map_err(CodegenError::new)? {
            define(text, &data)?;
        }
    }
    let is_external =
        |symbol: &&Symbol| symbol.kind != SymbolKind::Function && **symbol != printf_buffer::buffer_symbol();
    for symbol in module.undefined.iter().filter(is_external) {
        *text +=
            &format!(".extern {} .align {EXTERNAL_ALIGNMENT} .b8 {}[];\n", space(symbol)?, identifier(symbol.name));
    }
    let mut unvisited: FxHashMap<_, _> = variables.iter().map(|&data| (data.symbol.name, data)).collect();
    let mut open = FxHashSet::default();
    for root in variables {
        let mut path: Vec<_> =
            unvisited.remove(&root.symbol.name).map(|data| (data, addresses(data))).into_iter().collect();
        while let Some((data, named)) = path.last_mut() {
            open.insert(data.symbol.name);
            match named.next() {
                Some(symbol) if open.contains(&symbol.name) => {
                    return Err(CodegenError::new(format!(
                        "PTX cannot initialise '{}', whose value depends on its own address",
                        symbol.name
                    )));
                }
                Some(symbol) => path.extend(unvisited.remove(&symbol.name).map(|data| (data, addresses(data)))),
                None => {
                    define(text, data)?;
                    open.remove(&data.symbol.name);
                    path.pop();
                }
            }
        }
    }
    Ok(())
}

fn space(symbol: &Symbol) -> Printed<&'static str> {
    match Space::of_symbol(symbol) {
        Space::Generic => unsupported("a thread-local variable"),
        space => Ok(space.suffix()),
    }
}

fn define(text: &mut String, data: &Data) -> Printed {
    let is_address = |piece: &DataPiece| !matches!(piece, DataPiece::Bytes(_));
    let offsets = || data.pieces.iter().filter(|(_, piece)| is_address(piece)).map(|&(offset, _)| offset);
    // An aligned pointer is one element. A packed one is taken apart with PTX's byte masks.
    let width =
        if offsets().next().is_some() && offsets().chain([data.size]).all(|offset| offset % 8 == 0) { 8 } else { 1 };
    let end = data.pieces.last().map_or(0, |(offset, piece)| offset + piece.size(8));
    if end > INITIALISER_LIMIT {
        return unsupported(format_args!("the initialiser of '{}', which spans more than 256 MiB,", data.symbol.name));
    }
    let mut bytes = vec![0; end.next_multiple_of(width) as usize];
    let mut symbolic = FxHashMap::default();
    for (offset, piece) in &data.pieces {
        match piece {
            DataPiece::Bytes(part) => bytes[*offset as usize..][..part.len()].copy_from_slice(part),
            DataPiece::Address(symbol, addend) if width == 8 => {
                _ = symbolic.insert(offset / 8, address(symbol, *addend)?)
            }
            DataPiece::Address(symbol, addend) => {
                let address = address(symbol, *addend)?;
                symbolic
                    .extend((0..8).map(|byte| (offset + byte, format!("0x{:X}({address})", 0xff_u64 << (8 * byte)))));
            }
            DataPiece::Label(_) | DataPiece::LabelDistance { .. } => return unsupported("the address of a label"),
        }
    }
    let ty = match width {
        8 => "u64",
        _ if symbolic.is_empty() => "b8",
        _ => "u8",
    };
    let (symbol, count, align) = (&data.symbol, (data.size / width).max(1), data.align.max(width as u32));
    let (linkage, space, name) = (linkage(symbol.linkage), space(symbol)?, identifier(symbol.name));
    *text += &format!("{linkage}{space} .align {align} .{ty} {name}[{count}]");
    for (chunk, index) in bytes.chunks(width as usize).zip(0..) {
        *text += if index == 0 { " = {" } else { ", " };
        match (symbolic.get(&index), chunk.iter().rev().fold(0_u64, |number, &byte| number << 8 | u64::from(byte))) {
            (Some(address), _) => *text += address,
            (None, 0) => text.push('0'),
            (None, number) => *text += &number.to_string(),
        }
    }
    *text += if bytes.is_empty() { ";\n" } else { "};\n" };
    Ok(())
}

/// A C pointer is generic, while a variable's bare name is an address within its own space. Functions have no space.
fn address(symbol: &Symbol, addend: i64) -> Printed<String> {
    let name = identifier(symbol.name);
    let offset = if addend == 0 { String::new() } else { format!("+{addend}") };
    match Space::of_symbol(symbol) {
        Space::Shared => {
            unsupported(format_args!("an initialiser with the address of the __shared__ variable '{}'", symbol.name))
        }
        Space::Generic => Ok(format!("{name}{offset}")),
        _ => Ok(format!("generic({name}){offset}")),
    }
}
