//! Writes a module as text that GNU `as` and LLVM's assembler both accept.

use std::io::Write;

use object::elf;
use vcc_lowering::Name;
use vcc_lowering::exceptions::PERSONALITY;
use vcc_lowering::ir::{Data, DataPiece, LabelId, Linkage, Symbol, SymbolKind, Visibility};
use vcc_lowering::target::{Arch, Feature, Features};

use super::debug_text::DebugText;
use super::section::{SectionId, Sections};
use super::{CALL_SITE_SIZE, CALL_SITES_HEADER, CompiledFunction, Module, arm_attributes, is_private, properties};
use crate::CodegenError;
use crate::code::{FrameSection, Label, PooledTable, UnwindTables, write_string, write_symbol};

/// Replaces the contents of `out` with the module. Every function must have been emitted with a listing.
pub fn write_assembly(module: &Module, out: &mut Vec<u8>) -> Result<(), CodegenError> {
    let sections = Sections::of(module)?;
    out.clear();
    let target = &module.options.target;
    let mut writer =
        Writer { module, sections: &sections, out, arch: target.arch, section: None, features: None, debug: None };
    writer.header();
    writer.debug = module.source.as_ref().map(|source| DebugText::start(module, source, writer.out));
    for (index, &(code, pool)) in sections.of_functions.iter().enumerate() {
        writer.function(index, code, pool);
    }
    for (data, &section) in module.data.iter().zip(&sections.of_data) {
        writer.data(data, section);
    }
    for (hook, &section) in module.hooks.iter().zip(&sections.of_hooks) {
        writer.enter(section);
        writer.align(target.pointer_size().into());
        writer.address(&[hook.function.name.as_bytes()], 0);
    }
    for (alias, target) in module.aliases {
        writer.declare(alias);
        writer.directive_on(".set", alias.name, format_args!(", "));
        writer.name(*target);
        writer.out.push(b'\n');
    }
    for symbol in module.undefined {
        writer.declare_visibility(symbol);
        if symbol.linkage == Linkage::Weak {
            writer.directive_on(".weak", symbol.name, format_args!("\n"));
        }
    }
    writer.debug.take().into_iter().for_each(|debug| debug.finish(writer.out));
    if writer.arch != Arch::Arm && module.functions.iter().any(|function| !function.emitted.call_sites.is_empty()) {
        writer.line(format_args!(".section\t.data.rel.ro,\"aw\",%progbits"));
        writer.align(8);
        writer.label(&[b".Lpersonality"]);
        writer.address(&[PERSONALITY.as_bytes()], 0);
    }
    if let Some(note) = properties::note(module.options) {
        writer.line(format_args!(".section\t{},\"a\",%note", properties::SECTION));
        writer.align(8);
        writer.numbers(&note);
    }
    writer.line(format_args!(".section\t.note.GNU-stack,\"\",%progbits"));
    Ok(())
}

/// Which assemblers are to see a directive.
#[derive(Clone, Copy)]
enum Assemblers {
    All,
    Gnu,
}

struct Writer<'a> {
    module: &'a Module<'a>,
    sections: &'a Sections,
    out: &'a mut Vec<u8>,
    arch: Arch,
    section: Option<SectionId>,
    /// The features that the assembler was last told to accept.
    features: Option<Features>,
    debug: Option<DebugText<'a>>,
}

impl Writer<'_> {
    fn line(&mut self, text: std::fmt::Arguments) {
        let _ = writeln!(self.out, "\t{text}");
    }

    fn name(&mut self, name: Name) {
        write_symbol(self.out, &[name.as_bytes()]);
    }

    /// Writes `directive name` and then `rest`.
    fn directive_on(&mut self, directive: &str, name: Name, rest: std::fmt::Arguments) {
        self.out.push(b'\t');
        self.out.extend_from_slice(directive.as_bytes());
        self.out.push(b'\t');
        self.name(name);
        let _ = self.out.write_fmt(rest);
    }

    fn label(&mut self, parts: &[&[u8]]) {
        write_symbol(self.out, parts);
        self.out.extend_from_slice(b":\n");
    }

    fn align(&mut self, alignment: u32) {
        if alignment > 1 {
            self.line(format_args!(".p2align\t{}", alignment.trailing_zeros()));
        }
    }

    fn header(&mut self) {
        let target = &self.module.options.target;
        self.out.extend_from_slice(b"\t.file\t");
        write_string(self.out, self.module.file_symbol());
        self.out.push(b'\n');
        self.accept(target.features);
        if self.arch == Arch::Arm {
            self.line(format_args!(".syntax\tunified"));
            for (tag, value) in arm_attributes::attributes(target) {
                self.line(format_args!(".eabi_attribute\t{tag}, {value}"));
            }
        }
        if UnwindTables::of(self.module.options).frames == Some(FrameSection::Debugging) {
            self.line(format_args!(".cfi_sections\t.debug_frame"));
        }
        self.line(format_args!(".text"));
        for text in self.module.assembly {
            self.out.extend_from_slice(text);
            self.out.push(b'\n');
        }
        if self.arch == Arch::Arm {
            self.line(format_args!(".arm"));
        }
    }

    /// Tells an Arm assembler which instructions follow. An x86-64 assembler accepts them all.
    fn accept(&mut self, features: Features) {
        use Feature::*;
        const VERSIONS: [(Feature, &str); 8] =
            [(V9, "9"), (V86, "8.6"), (V85, "8.5"), (V84, "8.4"), (V83, "8.3"), (V82, "8.2"), (V81, "8.1"), (V8, "8")];
        let is_first = self.features.is_none();
        if self.features.replace(features) == Some(features) || self.arch == Arch::X86_64 {
            return;
        }
        let version = VERSIONS.iter().find(|(feature, _)| features.has(*feature)).map(|row| row.1);
        let is_implied = |feature| matches!(feature, Neon | Idiv) || VERSIONS.iter().any(|row| row.0 == feature);
        if self.arch == Arch::AArch64 {
            // The assemblers have no common name for these two, which come with a version of the architecture.
            let version = match version {
                _ if features.has(FrintTs) && !features.has(V85) => "8.5",
                _ if features.has(Fcma) && !features.has(V83) => "8.3",
                version => version.unwrap_or("8"),
            };
            let extensions =
                features.iter().filter(|&feature| !is_implied(feature) && !matches!(feature, Fcma | FrintTs));
            let extensions: String = extensions.flat_map(|feature| ["+", feature.name()]).collect();
            return self.line(format_args!(".arch\tarmv{version}-a{extensions}"));
        }
        // LLVM's assembler has no names for these extensions, so they are asked for by a version that includes them.
        let including =
            [(I8mm, V86), (Bf16, V86), (DotProd, V84), (Fp16Fml, V84), (Fcma, V83), (Fp16, V82), (Rdm, V81)];
        let needed =
            including.iter().filter(|row| features.has(row.0)).fold(features, |all, row| all.enable(row.1, Arch::Arm));
        let version = VERSIONS[1..].iter().find(|row| needed.has(row.0)).map_or("7", |row| row.1);
        // In LLVM's assembler `.arch` discards the features of the command line, which suit the unit as a whole.
        self.directive_for(
            if is_first { Assemblers::Gnu } else { Assemblers::All },
            format_args!(".arch\tarmv{version}-a"),
        );
        self.line(format_args!(".fpu\t{}", arm_attributes::fpu_name(features)));
        let extensions = [
            ("idiv", features.has(Idiv) && version == "7", Assemblers::All),
            ("crc", features.has(Crc), Assemblers::All),
            ("fp16", features.has(Fp16), Assemblers::All),
            ("i8mm", features.has(I8mm), Assemblers::Gnu),
        ];
        for (name, _, assemblers) in extensions.into_iter().filter(|extension| extension.1) {
            self.directive_for(assemblers, format_args!(".arch_extension\t{name}"));
        }
    }

    fn directive_for(&mut self, assemblers: Assemblers, text: std::fmt::Arguments) {
        match assemblers {
            Assemblers::All => self.line(text),
            Assemblers::Gnu => self.line(format_args!(".ifdef\t.gasversion.\n\t{text}\n\t.endif")),
        }
    }

    fn enter(&mut self, id: SectionId) {
        const FLAGS: [(u32, u8); 6] = [
            (elf::SHF_ALLOC, b'a'),
            (elf::SHF_WRITE, b'w'),
            (elf::SHF_EXECINSTR, b'x'),
            (elf::SHF_MERGE, b'M'),
            (elf::SHF_STRINGS, b'S'),
            (elf::SHF_TLS, b'T'),
        ];
        if self.section.replace(id) == Some(id) {
            return;
        }
        let section = &self.sections.list[id];
        self.out.extend_from_slice(b"\t.section\t");
        write_symbol(self.out, &[section.name.as_bytes()]);
        self.out.extend_from_slice(b",\"");
        self.out.extend(FLAGS.iter().filter(|(flag, _)| section.has(*flag)).map(|(_, letter)| letter));
        let type_name = match section.elf_type {
            elf::SHT_NOBITS => "nobits",
            elf::SHT_NOTE => "note",
            elf::SHT_INIT_ARRAY => "init_array",
            elf::SHT_FINI_ARRAY => "fini_array",
            elf::SHT_PREINIT_ARRAY => "preinit_array",
            _ => "progbits",
        };
        let _ = writeln!(self.out, "\",%{type_name}{}", if section.has(elf::SHF_MERGE) { ",1" } else { "" });
    }

    /// Gives the binding, visibility and type of a symbol that the module defines.
    fn declare(&mut self, symbol: &Symbol) {
        match symbol.linkage {
            Linkage::Internal | Linkage::Common => {}
            Linkage::Weak | Linkage::LinkOnce => self.directive_on(".weak", symbol.name, format_args!("\n")),
            Linkage::External | Linkage::InlineOnly => self.directive_on(".globl", symbol.name, format_args!("\n")),
        }
        self.declare_visibility(symbol);
        if !is_private(symbol.name) {
            let kind = if symbol.kind == SymbolKind::Function { "function" } else { "object" };
            self.directive_on(".type", symbol.name, format_args!(",%{kind}\n"));
        }
    }

    fn declare_visibility(&mut self, symbol: &Symbol) {
        match symbol.visibility {
            _ if symbol.linkage == Linkage::Internal => {}
            Visibility::Default => {}
            Visibility::Protected => self.directive_on(".protected", symbol.name, format_args!("\n")),
            Visibility::Hidden => self.directive_on(".hidden", symbol.name, format_args!("\n")),
        }
    }

    fn function(&mut self, index: usize, code: SectionId, pool: Option<SectionId>) {
        let function = self.module.functions[index];
        let (name, emitted) = (function.symbol.name, &function.emitted);
        self.out.push(b'\n');
        self.enter(code);
        self.accept(function.features);
        self.declare(&function.symbol);
        if function.variant_convention {
            self.directive_on(".variant_pcs", name, format_args!("\n"));
        }
        self.align(function.alignment);
        self.label(&[name.as_bytes()]);
        let listing = emitted.listing.as_ref().expect("functions are emitted with a listing for assembly output");
        self.start_unwind_entry(function);
        let mut written = 0;
        let end = (listing.text.len() as u32, emitted.code.len() as u32);
        for (position, offset) in emitted.marks.iter().map(|mark| (mark.position, mark.offset)).chain([end]) {
            listing.write_part(std::mem::replace(&mut written, position)..position, self.out, self.module.line_number);
            self.debug.iter_mut().for_each(|debug| debug.reach(self.out, index, offset));
        }
        self.end_unwind_entry(function);
        self.directive_on(".size", name, format_args!(", .-"));
        self.name(name);
        self.out.push(b'\n');
        if emitted.unassembled.is_some() {
            self.section = None;
        }
        if let Some(pool) = pool {
            self.enter(pool);
            self.align(emitted.pool_alignment);
            self.label(&[b".L", name.as_bytes(), b".pool"]);
            self.numbers(
                &emitted.pool
                    [..emitted.pooled_tables.first().map_or(emitted.pool.len(), |table| table.offset as usize)],
            );
            emitted.pooled_tables.iter().for_each(|table| self.jump_table(name, table));
        }
    }

    fn start_unwind_entry(&mut self, function: &CompiledFunction) {
        let options = self.module.options;
        if self.arch == Arch::Arm {
            self.line(format_args!(".fnstart"));
        }
        if UnwindTables::of(options).frames.is_some() {
            self.line(format_args!(".cfi_startproc"));
            if options.code.hardening.return_signing.is_some_and(|signing| signing.with_b_key) {
                self.line(format_args!(".cfi_b_key_frame"));
            }
        }
        if !function.emitted.call_sites.is_empty() {
            self.label(&[b".L", function.symbol.name.as_bytes(), b".start"]);
            if self.arch != Arch::Arm {
                self.out.extend_from_slice(b"\t.cfi_personality 0x9b, .Lpersonality\n\t.cfi_lsda 0x1b, ");
                write_symbol(self.out, &[b".L", function.symbol.name.as_bytes(), b".sites"]);
                self.out.push(b'\n');
            }
        }
    }

    fn end_unwind_entry(&mut self, function: &CompiledFunction) {
        let tables = UnwindTables::of(self.module.options);
        if tables.frames.is_some() {
            self.line(format_args!(".cfi_endproc"));
        }
        if !function.emitted.call_sites.is_empty() {
            self.call_sites(function);
        }
        if self.arch == Arch::Arm {
            self.line(format_args!("{}.fnend", if tables.arm_instructions { "" } else { ".cantunwind\n\t" }));
        }
    }

    /// On ARM, the `.fnend` that follows returns to the function's section.
    fn call_sites(&mut self, function: &CompiledFunction) {
        let (name, sites) = (function.symbol.name.as_bytes(), function.emitted.call_sites.as_chunks().0);
        if self.arch == Arch::Arm {
            self.line(format_args!(".personality\t{PERSONALITY}\n\t.handlerdata"));
        } else {
            self.line(format_args!(".pushsection\t.gcc_except_table,\"a\",%progbits"));
        }
        self.label(&[b".L", name, b".sites"]);
        self.numbers(&CALL_SITES_HEADER);
        self.line(format_args!(".uleb128\t{}", CALL_SITE_SIZE * sites.len()));
        for [(returned, _), (landing, _)] in sites {
            for (label, rest) in [(returned, "-1, 1\n"), (landing, "\n\t.byte\t0\n")] {
                self.out.extend_from_slice(b"\t.4byte\t");
                write_symbol(self.out, &[b".L", name, format!(".{}", label.raw()).as_bytes()]);
                self.out.push(b'-');
                write_symbol(self.out, &[b".L", name, b".start"]);
                self.out.extend_from_slice(rest.as_bytes());
            }
        }
        self.line(format_args!("{}", if self.arch == Arch::Arm { ".p2align\t2" } else { ".popsection" }));
    }

    fn jump_table(&mut self, function: Name, table: &PooledTable) {
        let write = |out: &mut Vec<u8>, label: Label, after: &[u8]| {
            write_symbol(out, &[b".L", function.as_bytes(), format!(".{}", label.raw()).as_bytes()]);
            out.extend_from_slice(after);
        };
        write(self.out, table.label, b":\n");
        for &(target, _) in &table.targets {
            self.out.extend_from_slice(b"\t.long\t");
            write(self.out, target, b"-");
            write(self.out, table.label, b"\n");
        }
    }

    fn data(&mut self, data: &Data, section: Option<SectionId>) {
        let name = data.symbol.name;
        self.out.push(b'\n');
        let Some(section) = section else {
            self.declare(&data.symbol);
            return self.directive_on(".comm", name, format_args!(",{},{}\n", data.size.max(1), data.align));
        };
        self.enter(section);
        self.declare(&data.symbol);
        self.align(data.align);
        self.label(&[name.as_bytes()]);
        let label_name = |label: &LabelId| {
            let function = data.symbol.owner.expect("only a function's own data holds its labels");
            format!(".L{function}.address{}", label.raw())
        };
        let pieces = if self.sections.list[section].occupies_file() { data.pieces.as_slice() } else { &[] };
        let mut written = 0;
        for (offset, piece) in pieces {
            self.zeros(offset - written);
            written = offset + piece.size(self.module.options.target.pointer_size());
            match piece {
                DataPiece::Bytes(bytes) => self.bytes(bytes),
                DataPiece::Address(symbol, addend) => self.address(&[symbol.name.as_bytes()], *addend),
                DataPiece::Label(label) => self.address(&[label_name(label).as_bytes()], 0),
                DataPiece::LabelDistance { label, base, size } => {
                    let directive = [".byte", ".2byte", ".4byte", ".8byte"][size.ilog2() as usize];
                    self.line(format_args!("{directive}\t\"{}\"-\"{}\"", label_name(label), label_name(base)));
                }
            }
        }
        self.zeros(data.size - written);
        if !is_private(name) {
            self.directive_on(".size", name, format_args!(", {}\n", data.size));
        }
    }

    fn zeros(&mut self, count: u64) {
        if count != 0 {
            self.line(format_args!(".zero\t{count}"));
        }
    }

    fn address(&mut self, name: &[&[u8]], addend: i64) {
        self.out.extend_from_slice(if self.arch == Arch::Arm { b"\t.long\t" } else { b"\t.quad\t" });
        write_symbol(self.out, name);
        if addend != 0 {
            let _ = write!(self.out, "{addend:+}");
        }
        self.out.push(b'\n');
    }

    fn bytes(&mut self, bytes: &[u8]) {
        let (directive, text) = bytes.strip_suffix(&[0]).map_or(("\t.ascii\t", bytes), |text| ("\t.asciz\t", text));
        if text.is_empty() || !text.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
            return self.numbers(bytes);
        }
        self.out.extend_from_slice(directive.as_bytes());
        write_string(self.out, text);
        self.out.push(b'\n');
    }

    /// Writes whole words in hexadecimal, four to a line, and then any bytes that remain.
    fn numbers(&mut self, bytes: &[u8]) {
        let big_endian = self.module.options.target.big_endian;
        let (words, rest) = bytes.as_chunks();
        for row in words.chunks(4) {
            for (index, &word) in row.iter().enumerate() {
                let word = if big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) };
                self.out.extend_from_slice(if index == 0 { b"\t.long\t0x" } else { b", 0x" });
                self.out.extend((0..8).rev().map(|digit| b"0123456789abcdef"[(word >> (4 * digit) & 15) as usize]));
            }
            self.out.push(b'\n');
        }
        rest.iter().for_each(|byte| self.line(format_args!(".byte\t{byte}")));
    }
}
