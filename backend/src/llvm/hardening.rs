//! The attributes and module flags that ask LLVM for the same defences and unwind tables.

use vcc_lowering::Options;
use vcc_lowering::ir::Attributes;
use vcc_lowering::options::StackProtector;
use vcc_lowering::target::Arch;

use super::printer::listed;

/// Each has a leading space.
pub fn function_attributes(function: &Attributes, options: &Options) -> String {
    let (hardening, is_aarch64) = (options.code.hardening, options.target.arch == Arch::AArch64);
    let protector = match hardening.stack_protector {
        _ if function.no_stack_protector => "",
        StackProtector::None => "",
        StackProtector::Buffers => " ssp",
        StackProtector::Strong => " sspstrong",
        StackProtector::All => " sspreq",
    };
    let choices = [
        (!options.code.unwinding.exceptions, " nounwind"),
        (options.has_unwind_tables(), " uwtable"),
        (true, protector),
        (hardening.probes_stack && options.target.arch != Arch::Arm, r#" "probe-stack"="inline-asm""#),
        (hardening.landing_pads && is_aarch64, r#" "branch-target-enforcement""#),
        (hardening.shadow_stack && is_aarch64, r#" "guarded-control-stack""#),
    ];
    let mut text: String = choices.iter().filter(|choice| choice.0).map(|choice| choice.1).collect();
    if let Some(signing) = hardening.return_signing {
        let scope = if signing.in_leaves { "all" } else { "non-leaf" };
        let key = if signing.with_b_key { 'b' } else { 'a' };
        text += &format!(r#" "sign-return-address"="{scope}" "sign-return-address-key"="{key}_key""#);
    }
    text
}

pub fn module_flags(options: &Options) -> String {
    let hardening = options.code.hardening;
    let [pads, shadow] = match options.target.arch {
        Arch::X86_64 => ["cf-protection-branch", "cf-protection-return"],
        _ => ["branch-target-enforcement", "guarded-control-stack"],
    };
    let choices = [
        (hardening.landing_pads, pads),
        (hardening.shadow_stack, shadow),
        (hardening.return_signing.is_some(), "sign-return-address"),
    ];
    let names: Vec<&str> = choices.iter().filter(|choice| choice.0).map(|choice| choice.1).collect();
    if names.is_empty() {
        return String::new();
    }
    // Behaviour 8 keeps the least value when modules are linked.
    let flags: String =
        names.iter().enumerate().map(|(id, name)| format!("!{id} = !{{i32 8, !\"{name}\", i32 1}}\n")).collect();
    format!("!llvm.module.flags = !{{{}}}\n{flags}", listed((0..names.len()).map(|id| format!("!{id}"))))
}
