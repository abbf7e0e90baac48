//! Inline assembly in LLVM's notation.

use vcc_lowering::ir::{AsmConstraint, AsmPiece, Effects, InlineAsm, Inst};
use vcc_lowering::target::Arch;

use super::printer::{Printer, listed};
use super::syntax::{Ty, quoted, result_type};

fn constraint(constraint: &AsmConstraint, arch: Arch) -> String {
    const X86_REGISTERS: [(char, &str); 6] =
        [('a', "ax"), ('b', "bx"), ('c', "cx"), ('d', "dx"), ('S', "si"), ('D', "di")];
    match constraint {
        AsmConstraint::Tied(output) => output.to_string(),
        AsmConstraint::Register(name) => format!("{{{}}}", name.trim_start_matches('%')),
        AsmConstraint::Letters(letters) if letters.starts_with('@') => format!("{{{letters}}}"),
        AsmConstraint::Letters(letters) if letters.starts_with('U') => format!("@{}{letters}", letters.len()),
        AsmConstraint::Letters(letters) => {
            let spelt =
                letters.chars().map(|letter| match X86_REGISTERS.iter().find(|register| register.0 == letter) {
                    Some((_, name)) if arch == Arch::X86_64 => format!("{{{name}}}"),
                    _ if letter == 'g' => "imr".into(),
                    _ => letter.into(),
                });
            spelt.collect()
        }
    }
}

impl Printer<'_> {
    pub(super) fn inline_asm(&mut self, inst: &Inst, asm: &InlineAsm) {
        let mut template = Vec::new();
        for piece in &asm.template {
            let operand = |number: usize, modifier: Option<char>| {
                format!("${{{number}{}}}", modifier.map(|letter| format!(":{letter}")).unwrap_or_default())
            };
            match *piece {
                AsmPiece::Text(ref text) => template
                    .extend(text.iter().flat_map(|&byte| std::iter::repeat_n(byte, 1 + usize::from(byte == b'$')))),
                AsmPiece::Output(index, modifier) => template.extend(operand(index.into(), modifier).bytes()),
                AsmPiece::Input(index, modifier) => {
                    template.extend(operand(asm.outputs.len() + usize::from(index), modifier).bytes())
                }
                AsmPiece::UniqueNumber => template.extend(b"${:uid}"),
            }
        }
        let arch = self.target.arch;
        let outputs = asm.outputs.iter().map(|output| {
            format!("={}{}", if output.early_clobber { "&" } else { "" }, constraint(&output.constraint, arch))
        });
        let inputs = asm
            .inputs
            .iter()
            .map(|input| format!("{}{}", if input.is_address { "*" } else { "" }, constraint(&input.constraint, arch)));
        // The IR does not say which memory operands are written.
        let memory = (asm.clobbers_memory || asm.inputs.iter().any(|input| input.is_address)).then_some("memory");
        let flags = (arch != Arch::Nvptx64).then_some(if arch == Arch::X86_64 { "flags" } else { "cc" });
        let clobbers = asm.clobbers.iter().map(|name| name.trim_start_matches('%')).chain(memory).chain(flags);
        let constraints: Vec<String> =
            outputs.chain(inputs).chain(clobbers.map(|name| format!("~{{{name}}}"))).collect();

        let arguments = self.operands(&inst.args).into_iter().zip(&asm.inputs);
        let arguments = arguments.map(|(operand, input)| {
            if input.is_address { format!("ptr elementtype(i8) {}", operand.text) } else { operand.to_string() }
        });
        self.assembly(inst, &template, &constraints.join(","), &listed(arguments), asm.effects());
    }

    pub(super) fn assembly(
        &mut self,
        inst: &Inst,
        template: &[u8],
        constraints: &str,
        arguments: &str,
        effects: Effects,
    ) {
        let results: Vec<Ty> = inst.results().map(|result| self.function.ty(result).into()).collect();
        let kind = if effects == Effects::Pure { "asm" } else { "asm sideeffect" };
        let call = format!(
            "call {} {kind} {}, {}({arguments})",
            result_type(&results),
            quoted(template),
            quoted(constraints.as_bytes())
        );
        let whole = self.perform(&results, call);
        for (index, result) in inst.results().enumerate() {
            let member = self.member(&results, &whole, index);
            self.define(result, member);
        }
    }
}
