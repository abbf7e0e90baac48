//! Inline assembly. Back ends interpret the constraints and the text.

use super::Effects;

/// The instruction's results are the `outputs`, and its arguments the `inputs`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub template: Vec<AsmPiece>,
    /// Outputs in registers. An output in memory is an input with `is_address`.
    pub outputs: Vec<AsmOutput>,
    pub inputs: Vec<AsmInput>,
    /// Register names, without `memory` and `cc`: the flags never survive inline assembly.
    pub clobbers: Vec<String>,
    pub clobbers_memory: bool,
    pub volatile: bool,
    /// The function that holds the statement, and which of its `asm` statements this is, for diagnostics.
    pub origin: (crate::Name, u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AsmPiece {
    Text(Vec<u8>),
    /// With its modifier, the `w` of `%w0`.
    Output(u8, Option<char>),
    Input(u8, Option<char>),
    /// `%=`.
    UniqueNumber,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AsmOutput {
    pub constraint: AsmConstraint,
    pub early_clobber: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AsmInput {
    pub constraint: AsmConstraint,
    /// The argument is the address of a memory operand.
    pub is_address: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AsmConstraint {
    /// The target's letters, without `=`, `+`, `&` and `%`.
    Letters(String),
    /// The register of a register variable.
    Register(String),
    /// An input in the register of that output.
    Tied(u8),
}

impl InlineAsm {
    pub fn effects(&self) -> Effects {
        let touches_memory = self.clobbers_memory || self.inputs.iter().any(|input| input.is_address);
        if self.volatile || touches_memory || self.outputs.is_empty() { Effects::Writes } else { Effects::Pure }
    }
}
