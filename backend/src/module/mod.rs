//! Writes a unit's emitted functions and data as an ELF object or as assembly text.
//!
//! This runs after every edit, so it only copies and relocates: whatever can be worked out for one function is
//! already in its [`EmittedFunction`]. Both writers place definitions by the same [`section::Sections`].

mod arm_attributes;
mod assembly;
mod debug_text;
mod elf;
mod properties;
mod section;

use vcc_lowering::ir::{Data, Symbol};
use vcc_lowering::target::Features;
use vcc_lowering::{Name, Options};

pub use self::assembly::write_assembly;
pub use self::elf::write_object;
use crate::code::EmittedFunction;
use crate::debug::{CodeTrace, Files, Source};

/// Everything that one output file defines, in output order.
pub struct Module<'a> {
    pub options: &'a Options,
    pub source_name: &'a [u8],
    pub functions: Vec<&'a CompiledFunction>,
    pub data: &'a [Data],
    /// Each alias with the name of its target.
    pub aliases: &'a [(Symbol, Name)],
    /// The symbols that the source refers to and does not define.
    pub undefined: &'a [Symbol],
    pub hooks: Vec<Hook>,
    /// The text of each top-level `asm`.
    pub assembly: &'a [Vec<u8>],
    /// The value of a function's `index`th `__LINE__`.
    pub line_number: &'a dyn Fn(Name, u32) -> u32,
    /// Present if the output is to hold debug information.
    pub source: Option<Source<'a>>,
}

/// A function's code with what the linker is told about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompiledFunction {
    pub symbol: Symbol,
    pub section: Option<Name>,
    /// In bytes; at least what the code asks for.
    pub alignment: u32,
    pub features: Features,
    /// The function preserves more registers than AAPCS64 asks, so a lazy-binding stub must not stand before it.
    pub variant_convention: bool,
    pub emitted: EmittedFunction,
    pub trace: Option<CodeTrace>,
}

/// A function that the C runtime calls before or after `main`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hook {
    pub function: Symbol,
    pub time: HookTime,
    pub priority: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookTime {
    Start,
    Exit,
}

impl<'a> Module<'a> {
    /// What the symbol table calls the source. It has no folder, so that the output is the same wherever it is built.
    fn file_symbol(&self) -> &'a [u8] {
        self.source_name.rsplit(|&byte| byte == b'/').next().unwrap_or_default()
    }

    fn files(&self, source: &Source<'a>) -> Files<'a> {
        Files::new(source.places, &self.options.debug, self.source_name)
    }

    /// Names some assembly text that is beyond the form tables, so that only [`write_assembly`] can write the module.
    pub fn needs_assembler(&self) -> Option<String> {
        let inline = self.functions.iter().find_map(|function| {
            let (line, name) = (function.emitted.unassembled.as_ref()?, function.symbol.name);
            Some(format!("the inline assembly '{}' in function '{name}'", line.escape_debug()))
        });
        inline.or_else(|| (!self.assembly.is_empty()).then(|| "top-level assembly".into()))
    }
}

/// How the personality's table of call sites starts: it has no base and no types, and its offsets take four bytes.
const CALL_SITES_HEADER: [u8; 3] = [0xff, 0xff, 0x03];
/// A site's start, length and landing place, and a byte for its action.
const CALL_SITE_SIZE: usize = 13;

/// Whether a symbol stays out of the symbol table.
fn is_private(name: Name) -> bool {
    name.starts_with(".L")
}
