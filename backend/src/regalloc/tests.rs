//! Seeded random functions, judged by the checker, and the promises that the allocator makes about quality.

use crate::CodegenError;
use crate::code::CodeBuffer;
use crate::cpu::{CpuTarget, Expansion, RegisterFile};
use crate::emit::Code;
use crate::frame::{Frame, FrameShape, Frameless, SaveArea};
use crate::mir::{
    Block, BlockId, Cfg, Clobbers, Constraint, FormId, Function, Inst, Kind, Opcode, Operand, Reg, RegClass, SlotId,
    Units, VReg, Virtual,
};

const WORK: FormId = FormId(0);
const MOVE: FormId = FormId(1);

/// A CPU with few registers, half of which calls preserve. Its vector registers are ARM's or AArch64's.
struct Cpu {
    vector_classes: [RegClass; 3],
    vector_count: u32,
}

const OVERLAPPING: Cpu = Cpu { vector_classes: [RegClass::Single, RegClass::Double, RegClass::Quad], vector_count: 24 };
const FLAT: Cpu =
    Cpu { vector_classes: [RegClass::Vector64, RegClass::Vector128, RegClass::ScalableVector], vector_count: 12 };

impl Cpu {
    fn registers(&self) -> RegisterFile {
        let vectors = Units::of(self.vector_classes[1], (1 << self.vector_count) - 1);
        let allocatable = Units::of(RegClass::General, 0xff) | vectors;
        let callee_saved = Units::of(RegClass::General, 0xf0) | Units::of(self.vector_classes[1], 0xf00);
        RegisterFile { word_bytes: 8, allocatable, callee_saved, order: &[] }
    }

    fn call_clobbers(&self) -> Clobbers {
        let RegisterFile { allocatable, callee_saved, .. } = self.registers();
        let upper = if self.vector_classes[0] == RegClass::Vector64 {
            Units::of(RegClass::Vector64, 0xf00)
        } else {
            Units::EMPTY
        };
        Clobbers { whole: allocatable & !callee_saved, upper }
    }

    fn allocate(&self, function: &mut Function) -> Cfg {
        let cfg = Cfg::normalize(function);
        super::allocate(function, &cfg, &Frameless::default(), self, &self.registers())
            .expect("the operands fit the registers");
        cfg
    }
}

impl CpuTarget for Cpu {
    fn stack_alignment(&self) -> u32 {
        16
    }

    fn register_file(&self, _: &Function, _: FrameShape) -> RegisterFile {
        self.registers()
    }

    fn frame_registers(&self) -> crate::frame::FrameRegisters {
        unreachable!("the allocator does not lay out frames")
    }

    fn copy(&self, to: Reg, from: Reg) -> Inst {
        Inst::form(MOVE, [to.into(), from.into()])
    }

    fn spill(&self, slot: SlotId, offset: i32, from: Reg) -> Inst {
        Inst::form(MOVE, [Operand::Slot { slot, offset }, from.into()])
    }

    fn reload(&self, to: Reg, slot: SlotId, offset: i32) -> Inst {
        Inst::form(MOVE, [to.into(), Operand::Slot { slot, offset }])
    }

    fn save_area(&self, _: &Function, _: FrameShape, saved: Units) -> SaveArea {
        SaveArea { saved, ..SaveArea::default() }
    }

    fn prologue(&self, _: &Frame, _: &mut Expansion) {}

    fn epilogue(&self, _: &Frame, exit: Inst, out: &mut Expansion) {
        out.push(exit);
    }

    fn expand(&self, inst: Inst, _: &Frame, out: &mut Expansion) {
        out.push(inst);
    }

    fn invert_branch(&self, _: &mut Inst) -> bool {
        false
    }

    fn encode(&self, _: &Code, _: &mut CodeBuffer) -> Result<(), CodegenError> {
        Err(CodegenError::new("this CPU has no encodings"))
    }
}

struct Builder<'a> {
    cpu: &'a Cpu,
    function: Function,
    block: BlockId,
    /// The registers whose definitions dominate the current point.
    available: Vec<VReg>,
    random: fastrand::Rng,
    /// Whether to leave out tuples and calls that return twice.
    is_simple: bool,
}

impl<'a> Builder<'a> {
    fn new(cpu: &'a Cpu, seed: u64) -> Self {
        let mut function = Function::default();
        let block = function.blocks.push(Block::default());
        let random = fastrand::Rng::with_seed(seed);
        Builder { cpu, function, block, available: Vec::new(), random, is_simple: false }
    }

    fn below(&mut self, limit: usize) -> usize {
        self.random.usize(..limit)
    }

    fn push(&mut self, inst: Inst) {
        self.available.extend(inst.virtuals().filter(|(_, operand)| operand.is_def()).map(|(_, operand)| operand.vreg));
        self.function.blocks[self.block].insts.push(inst);
    }

    fn work(&mut self, operands: impl IntoIterator<Item = Virtual>) {
        self.push(Inst::form(WORK, operands.into_iter().map(Operand::from)));
    }

    fn fresh(&mut self, class: RegClass) -> VReg {
        self.function.new_vreg(class)
    }

    fn computed(&mut self, class: RegClass) -> VReg {
        let result = self.fresh(class);
        self.work([result.def()]);
        result
    }

    fn call(&mut self, operands: impl IntoIterator<Item = Virtual>, kind: Kind) {
        let clobbers = self.function.clobbers_operand(self.cpu.call_clobbers());
        self.push(Inst::form(WORK, operands.into_iter().map(Operand::from).chain([clobbers])).with_kind(kind));
    }

    fn jump(&mut self, target: BlockId, arguments: &[VReg]) {
        let mut jump = Inst::jump(target);
        jump.operands.extend(arguments.iter().map(|argument| argument.read().into()));
        self.push(jump);
    }

    fn branch(&mut self, taken: BlockId, otherwise: BlockId) {
        self.push(Inst::form(WORK, [Operand::Block(taken)]));
        self.jump(otherwise, &[]);
    }

    fn new_block(&mut self) -> BlockId {
        self.function.blocks.push(Block::default())
    }

    fn block_with(&mut self, classes: &[RegClass]) -> (BlockId, Vec<VReg>) {
        let block = self.new_block();
        let params: Vec<VReg> = classes.iter().map(|&class| self.fresh(class)).collect();
        self.function.blocks[block].params = params[..].into();
        (block, params)
    }

    /// A loop that carries `initial` through `body`. Returns the values that it leaves.
    fn repeat(&mut self, initial: &[VReg], body: impl FnOnce(&mut Self, &[VReg]) -> Vec<VReg>) -> Vec<VReg> {
        let (header, params) = self.block_with(&initial.iter().map(|vreg| vreg.class()).collect::<Vec<_>>());
        self.jump(header, initial);
        self.block = header;
        self.available.extend(&params);
        let next = body(self, &params);
        let (again, exit) = (self.new_block(), self.new_block());
        self.branch(again, exit);
        self.block = again;
        self.jump(header, &next);
        self.block = exit;
        next
    }

    fn finish(mut self, live: &[VReg]) -> Function {
        live.iter().for_each(|vreg| self.work([vreg.read()]));
        self.push(Inst::form(WORK, []).with_kind(Kind::Exit));
        self.function
    }

    fn any_class(&mut self) -> RegClass {
        let choice = self.below(5);
        self.cpu.vector_classes.get(choice).copied().unwrap_or(RegClass::General)
    }

    fn pick(&mut self, class: RegClass) -> VReg {
        let matching: Vec<VReg> = self.available.iter().rev().copied().filter(|vreg| vreg.class() == class).collect();
        let reach = [3, 8, usize::MAX][self.below(3)].min(matching.len());
        if reach == 0 { self.computed(class) } else { matching[self.below(reach)] }
    }

    fn pick_all(&mut self, classes: &[RegClass]) -> Vec<VReg> {
        classes.iter().map(|&class| self.pick(class)).collect()
    }

    fn random_code(&mut self, depth: u32) {
        for _ in 0..2 + self.below(12) {
            let classes: Vec<RegClass> = (0..self.below(10)).map(|_| self.any_class()).collect();
            match self.below(14) {
                0 if depth > 0 => {
                    let initial = self.pick_all(&classes);
                    self.repeat(&initial, |builder, _| {
                        builder.random_code(depth - 1);
                        builder.pick_all(&classes)
                    });
                }
                1 if depth > 0 => self.random_diamond(&classes, depth - 1),
                _ => self.random_inst(),
            }
        }
    }

    fn random_diamond(&mut self, classes: &[RegClass], depth: u32) {
        let arms = [self.new_block(), self.new_block()];
        let (join, params) = self.block_with(classes);
        self.branch(arms[0], arms[1]);
        let dominating = self.available.len();
        for arm in arms {
            self.block = arm;
            self.function.blocks[arm].cold = self.below(4) == 0;
            self.random_code(depth);
            let arguments = self.pick_all(classes);
            self.jump(join, &arguments);
            self.available.truncate(dominating);
        }
        self.block = join;
        self.available.extend(params);
    }

    fn random_inst(&mut self) {
        let class = self.any_class();
        let [narrow, middle, wide] = self.cpu.vector_classes;
        let (first, second, result) = (self.pick(class).read(), self.pick(class).read(), self.fresh(class));
        let in_tuple = |index: usize, operand: Virtual| {
            if index == 0 { operand } else { operand.constrained(Constraint::Follows(1)) }
        };
        let length = 2 + self.below(3);
        match self.below(14) {
            0 => self.push(Inst::form(WORK, [result.def().into()]).with_kind(Kind::Rematerializable)),
            1 => self.push(Inst::new(Opcode::Undefined, [result.def().into()])),
            2 => self.work([result.early_def(), first, second]),
            3 => self.work([result.def().tied(1), first, second]),
            4 => self.work([
                result.def(),
                first.constrained(Constraint::allowing(0x3)),
                second.constrained(Constraint::allowing(0xc)),
            ]),
            5 => self.work([result.def().tied(1), first.fixed(0), second.fixed(2)]),
            6 => {
                let kind = if self.below(40) == 0 && !self.is_simple { Kind::CallReturningTwice } else { Kind::Call };
                self.call([result.def().fixed(0), first, first.fixed(1), second.fixed(0)], kind);
            }
            7 if self.is_simple => self.work([result.early_def().tied(1), first, first, second]),
            8 if self.is_simple => {
                let other = self.fresh(class);
                self.work([result.def().tied(2), other.def().tied(3), first, first, second]);
            }
            9 if self.is_simple => {
                let scratch = self.fresh(class);
                self.work([result.def().fixed(0), scratch.early_def().fixed(2), first.fixed(0), second]);
            }
            7 => {
                let members = self.pick_all(&vec![middle; length]);
                self.work(members.iter().enumerate().map(|(index, member)| in_tuple(index, member.read())));
            }
            8 => {
                let members: Vec<Virtual> =
                    (0..length).map(|index| in_tuple(index, self.fresh(middle).def())).collect();
                self.work(members);
            }
            9 => {
                let results: Vec<Virtual> =
                    (0..length).map(|index| self.fresh(middle).def().tied((length + index) as u8)).collect();
                let inputs: Vec<Virtual> = (0..length).map(|index| in_tuple(index, self.pick(middle).read())).collect();
                self.work(results.into_iter().chain(inputs));
            }
            10 => {
                let part_class = [narrow, middle][self.below(2)];
                let index = self.below(usize::from(wide.width() / part_class.width())) as u8;
                let operands = [self.fresh(part_class).def(), self.pick(wide).read().view(part_class, index)];
                self.push(Inst::new(Opcode::Copy, operands.map(Operand::from)));
            }
            11 if wide == RegClass::Quad => {
                let operands = [self.fresh(wide).def(), self.pick(middle).read(), self.pick(middle).read()];
                self.push(Inst::new(Opcode::Combine, operands.map(Operand::from)));
            }
            12 if wide == RegClass::Quad => {
                let operands =
                    [self.fresh(wide).def().view(narrow, 3).tied(1), self.pick(wide).read(), self.pick(narrow).read()];
                self.work(operands);
            }
            11 | 12 => {
                let operands = [self.fresh(middle).def(), self.pick(narrow).read()];
                self.push(Inst::new(Opcode::Copy, operands.map(Operand::from)));
            }
            _ => self.work([result.def(), first, second]),
        }
    }
}

/// The number of copies, stores and loads that the allocator put in the blocks that are `counted`.
fn moves_in(function: &Function, counted: impl Fn(BlockId) -> bool) -> usize {
    let insts = function.blocks.iter_enumerated().filter(|(id, _)| counted(*id)).flat_map(|(_, block)| &block.insts);
    insts.filter(|inst| inst.opcode == Opcode::Form(MOVE)).count()
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "the checker runs only in debug builds")]
fn random_functions_pass_the_checker() {
    for seed in 0..120 {
        for cpu in [&OVERLAPPING, &FLAT] {
            let mut builder = Builder::new(cpu, seed);
            builder.random_code(3);
            let live: Vec<VReg> = builder.available.iter().copied().step_by(3).collect();
            let mut function = builder.finish(&live);
            cpu.allocate(&mut function);
            assert!(function.blocks.iter().flat_map(|block| &block.insts).all(|inst| inst.virtuals().next().is_none()));
        }
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "the checker runs only in debug builds")]
fn random_functions_pass_the_checker_when_allocated_locally() {
    let accepted = (0..400).filter(|&seed| {
        let mut builder = Builder { is_simple: true, ..Builder::new(&FLAT, seed) };
        builder.random_code(3);
        let live: Vec<VReg> = builder.available.iter().copied().step_by(3).collect();
        super::allocate_locally(&mut builder.finish(&live), &FLAT, &FLAT.registers()).is_some()
    });
    // The rest pass a loop's parameter back to it.
    assert!(accepted.count() > 100);
}

#[test]
fn temporaries_stay_in_registers_when_allocated_locally() {
    let mut builder = Builder::new(&FLAT, 0);
    let terms: Vec<VReg> = (0..12).map(|_| builder.computed(RegClass::Vector128)).collect();
    let sum = terms.into_iter().reduce(|sum, term| {
        let next = builder.fresh(RegClass::Vector128);
        builder.work([next.def().tied(1), sum.read(), term.read()]);
        next
    });
    let mut function = builder.finish(sum.as_slice());
    assert!(super::allocate_locally(&mut function, &FLAT, &FLAT.registers()).is_some());
    assert_eq!(moves_in(&function, |_| true), 0);
}

#[test]
fn a_loop_that_fits_has_no_moves_whatever_lives_around_it() {
    let mut builder = Builder::new(&FLAT, 0);
    let mut vectors = |count| (0..count).map(|_| builder.computed(RegClass::Vector128)).collect::<Vec<_>>();
    let (bystanders, factors, sums) = (vectors(20), vectors(3), vectors(8));
    builder.call([], Kind::Call);
    let sums = builder.repeat(&sums, |builder, sums| {
        let accumulate = |(sum, factor): (&VReg, &VReg)| {
            let (loaded, next) = (builder.computed(RegClass::Vector128), builder.fresh(RegClass::Vector128));
            builder.work([next.def().tied(1), sum.read(), loaded.read(), factor.read()]);
            next
        };
        sums.iter().zip(factors.iter().cycle()).map(accumulate).collect()
    });
    builder.call([], Kind::Call);
    let mut function = builder.finish(&[bystanders, factors, sums].concat());
    let cfg = FLAT.allocate(&mut function);
    assert_eq!(moves_in(&function, |block| cfg.loop_of[block].is_some()), 0);
}

#[test]
fn a_cold_call_keeps_its_spills_to_itself() {
    let mut builder = Builder::new(&FLAT, 0);
    let initial = builder.computed(RegClass::Vector128);
    let last = builder.repeat(&[initial], |builder, carried| {
        let (rare, join) = (builder.new_block(), builder.new_block());
        builder.branch(rare, join);
        builder.block = rare;
        builder.function.blocks[rare].cold = true;
        builder.call([], Kind::Call);
        builder.jump(join, &[]);
        builder.block = join;
        let next = builder.fresh(RegClass::Vector128);
        builder.work([next.def(), carried[0].read()]);
        vec![next]
    });
    let mut function = builder.finish(&last);
    let cfg = FLAT.allocate(&mut function);
    assert_eq!(moves_in(&function, |block| !cfg.cold[block]), 0);
    assert_eq!(moves_in(&function, |block| cfg.cold[block]), 2);
}

#[test]
fn halves_and_tuples_stay_in_place() {
    let mut builder = Builder::new(&OVERLAPPING, 0);
    let [low, high, half] = [(); 3].map(|()| builder.fresh(RegClass::Double));
    let whole = builder.fresh(RegClass::Quad);
    builder.work([low.def(), high.def().constrained(Constraint::Follows(1))]);
    builder.push(Inst::new(Opcode::Combine, [whole.def(), low.read(), high.read()].map(Operand::from)));
    builder.push(Inst::new(Opcode::Copy, [half.def(), whole.read().view(RegClass::Double, 1)].map(Operand::from)));
    let mut function = builder.finish(&[half, whole]);
    OVERLAPPING.allocate(&mut function);
    assert_eq!(moves_in(&function, |_| true), 0);
}

#[test]
fn too_many_operands_are_refused() {
    let mut builder = Builder::new(&FLAT, 0);
    let inputs: Vec<Virtual> = (0..9).map(|_| builder.computed(RegClass::General).read()).collect();
    builder.work(inputs);
    let mut function = builder.finish(&[]);
    let cfg = Cfg::normalize(&mut function);
    assert!(super::allocate(&mut function, &cfg, &Frameless::default(), &FLAT, &FLAT.registers()).is_err());
}
