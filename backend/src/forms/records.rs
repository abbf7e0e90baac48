//! The layout of the compiled form tables.
//!
//! The build script and the compiler both include this file. Each supplies its own `tags!` and `records!`: one side
//! derives writers from these declarations, and the other readers, so they cannot disagree.

/// The generic operations, as patterns spell them. Each group is in the order of its IR enumeration.
pub const OPERATIONS: &str = "\
    neg not abs clz ctz popcount byteswap bitreverse fneg fabs sqrt floor ceil roundtozero roundtoeven \
    add sub mul smulhigh umulhigh sdiv udiv srem urem and or xor shl lshr ashr rotateright smin smax umin umax \
    saddsat uaddsat ssubsat usubsat fadd fsub fmul fdiv copysign \
    trunc zext sext ftrunc fext ftos ftou stof utof bitcast \
    eq ne slt sle sgt sge ult ule ugt uge \
    foeq fone folt fole fogt foge fordered fueq fune fult fule fugt fuge funordered \
    atomicexchange atomicadd atomicsub atomicand atomicnand atomicor atomicxor \
    fma select splat build extract insert shuffle vectorscale load store atomicload atomicstore compareexchange fence \
    prefetch dynamicalloc stacksave stackrestore frameaddress returnaddress threadpointer trap \
    branch constant pool other";

/// The code of a generic operation. Target operations follow `other`.
pub const fn operation(name: &str) -> u16 {
    let (list, name) = (OPERATIONS.as_bytes(), name.as_bytes());
    let (mut code, mut start) = (0, 0);
    while start < list.len() {
        let (mut length, mut same) = (0, true);
        while start + length < list.len() && list[start + length] != b' ' {
            same &= length < name.len() && name[length] == list[start + length];
            length += 1;
        }
        if same && length == name.len() {
            return code;
        }
        (code, start) = (code + 1, start + length + 1);
    }
    panic!("no such operation")
}

/// A type is `shape << 4 | lane`, where the lane is an `ir::Scalar` and the shape of a fixed vector its lane count.
pub const SCALAR_SHAPE: u16 = 0;
pub const SCALABLE_SHAPE: u16 = 0x800;
pub const PREDICATE_SHAPE: u16 = 0x801;
pub const COUNTER_SHAPE: u16 = 0x802;
pub const ANY_TYPE: u16 = u16::MAX;

/// What can be told of a value at a glance, as bits. A pattern lists those that it demands of its root's first two
/// arguments, so that one test rules out most patterns. Several types, and several operations, share each bit.
pub mod traits {
    pub const CONSTANT: u32 = 1;
    /// It may be what x86 memory stands for.
    pub const IN_MEMORY: u32 = 2;

    pub const fn of_type(ty: u16) -> u32 {
        1 << (2 + ty % 8)
    }

    /// For the operation that computes it. Every target operation counts as `other`.
    pub fn of_operation(code: u16) -> u32 {
        1 << (10 + code.min(const { super::operation("other") }) % 22)
    }
}

/// In a field that holds an index: there is none.
pub const NONE: u8 = u8::MAX;

/// In a form's text, this byte is followed by an operand's index and two bytes, low first, for the kind to print it as.
pub const PLACEHOLDER: u8 = 1;

/// The most variables that one pattern and its steps may have.
pub const VARIABLE_LIMIT: usize = 24;

tags! {
    /// A fact about a form that its operands do not show. A form's `properties` has one bit for each.
    /// `FoldsLoad` marks the form after one that does the same with a register in place of the memory.
    Property { Load, Store, Effect, Call, Jump, Branch, Return, Cheap, SetsFlags, ReadsFlags, Pseudo, Unprefixable, FoldsLoad }

    /// x86 memory is four operands: `Memory` for the base, then an `AddressPart` for index, scale and displacement.
    OperandTag { Register, Immediate, Label, Symbol, Memory, AddressPart }

    Direction { Read, Written, WrittenEarly }

    /// As `mir::Constraint`.
    Placement { Allowed, Fixed, Tied, Follows }

    PieceTag { Word, Field, Fixup }

    NodeTag {
        Operation, Shuffle, Value, TiedValue, Immediate, Negated, Inverted, PowerOfTwo, Integer, Float, Undefined, Any,
        At, Symbol, GotSymbol, Pool, FoldedLoad, AlignedFoldedLoad
    }

    StepTag { Form, Yield, Part, Combine, Undefined, Hook }

    ArgumentTag { Variable, Opposite, Linear, Register, Undefined }
}

records! {
    FormRecord {
        text: u32,
        text_length: u16,
        operands: u32,
        operand_count: u8,
        /// The first `ArmPiece` or `X86Encoding`.
        bits: u32,
        bits_count: u8,
        needs: u16,
        properties: u16,
        /// If not zero, this is the previous form, except that it also adds this to its address register.
        advance: u8,
    }

    OperandRecord {
        tag: OperandTag,
        direction: Direction,
        /// The register kind, immediate kind or fixup, or the bytes of memory.
        kind: u16,
        placement: Placement,
        /// What the placement's `mir::Constraint` holds. For memory, the kind of a vector index, or `NONE`.
        argument: u32,
    }

    /// A `Word` starts an instruction with the bits `constant`. A `Field` adds `width` bits, from bit `low` of
    /// `constant + first * first_factor + second * second_factor`, at `position`. A `Fixup` is for the operand `first`.
    ArmPiece {
        tag: PieceTag,
        constant: u32,
        first: u8,
        first_factor: i16,
        second: u8,
        second_factor: i16,
        low: u8,
        width: u8,
        position: u8,
    }

    /// One x86 instruction. Fields that name an operand hold its index or `NONE`.
    X86Encoding {
        /// Up to four bytes, first lowest, as is the opcode.
        prefixes: u32,
        opcode: u32,
        opcode_length: u8,
        /// 0 without VEX; otherwise the vector length in units of 128 bits.
        vex: u8,
        wide: u8,
        vvvv: u8,
        added_to_opcode: u8,
        /// The ModRM reg field is the operand `reg`, or else `extension`.
        reg: u8,
        extension: u8,
        rm: u8,
        immediate: u8,
        immediate_bytes: u8,
    }

    /// The patterns of one operation and type. An operation's groups are in the order of their types.
    PatternGroup { ty: u16, first: u32, count: u16, }

    /// Each group is in order of falling score.
    Pattern {
        /// The `traits` of the root's first and second arguments.
        first_demand: u32,
        second_demand: u32,
        /// The most that a match can score, `weight` included.
        score: i16,
        weight: i16,
        needs: u16,
        nodes: u32,
        steps: u32,
        step_count: u8,
        predicate: u8,
        /// For a pattern that sets the flags: the condition that stands for true.
        condition: u8,
    }

    /// A node of a pattern's tree, followed by its `arity` children.
    Node {
        tag: NodeTag,
        arity: u8,
        variable: u8,
        ty: u16,
        /// An operation, an immediate kind, an index of literals (for a mask: its length, then its lanes), or a size.
        value: u16,
    }

    Step {
        tag: StepTag,
        /// A form, a register kind or a hook.
        subject: u16,
        /// The first variable that receives a result, or `NONE` for the results of the root.
        results: u8,
        arguments: u32,
        argument_count: u8,
    }

    /// `Linear` is `literals[value] + variable * factor`. `Register` is number `variable` of the kind `value`.
    Argument { tag: ArgumentTag, variable: u8, factor: i16, value: u16, }
}

impl NodeTag {
    /// What matching this node adds to a pattern's score. An immediate is worth more than a folded operation, which
    /// would leave the constant to be built in a register, and a folded load is worth less. These are halves of the
    /// units in which the tables give weights.
    pub fn score(self) -> i16 {
        use NodeTag::*;
        match self {
            Value | Any => 0,
            TiedValue => 2,
            Pool => 4,
            FoldedLoad | AlignedFoldedLoad => 8,
            Operation | Undefined => 16,
            Shuffle | Immediate | Negated | Inverted | PowerOfTwo | At | Symbol | GotSymbol => 20,
            Integer | Float => 24,
        }
    }
}
