//! One thread: its calls, its operands, and every instruction that needs no other thread.

use rustc_apfloat::Round;

use super::memory::{FUNCTIONS, GARBAGE, Memory, out_of_bounds, resolve, window};
use super::program::{Function, Instruction, Operand, Program, Space, Type};
use super::{Result, floats, integers, printf};

const MAX_CALL_DEPTH: usize = 1000;

/// What the threads of a block share.
pub struct World<'a> {
    pub program: &'a Program,
    pub memory: &'a mut Memory,
    pub output: &'a mut Vec<u8>,
    pub grid_size: [u32; 3],
    pub block_size: [u32; 3],
    pub block: [u32; 3],
}

struct Frame<'a> {
    function: &'a Function,
    next: usize,
    registers: Vec<u64>,
    /// Where the frame starts in the thread's stack.
    base: u64,
    /// The caller's parameter that takes the result.
    result: Option<u64>,
}

pub struct Thread<'a> {
    pub index: [u32; 3],
    pub lane: usize,
    /// The barrier or warp instruction that the thread has reached and not passed.
    pub waiting_at: Option<&'a Instruction>,
    frames: Vec<Frame<'a>>,
    /// Local and parameter space.
    stack: Vec<u8>,
}

impl<'a> Thread<'a> {
    pub fn start(kernel: &'a Function, arguments: &[Vec<u8>], index: [u32; 3], lane: usize) -> Result<Thread<'a>> {
        let mut thread = Thread { index, lane, waiting_at: None, frames: Vec::new(), stack: Vec::new() };
        thread.enter(kernel, arguments, None).map(|()| thread)
    }

    pub fn has_exited(&self) -> bool {
        self.frames.is_empty()
    }

    fn frame(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("a running thread has a frame")
    }

    fn enter(&mut self, function: &'a Function, arguments: &[Vec<u8>], result: Option<u64>) -> Result<()> {
        if !arguments.iter().map(Vec::len).eq(function.params.iter().map(|param| param.1)) {
            return Err("the arguments do not have the parameters' sizes".into());
        } else if self.frames.len() == MAX_CALL_DEPTH {
            return Err("the calls nest too deeply".into());
        }
        let base = (self.stack.len() as u64 + 1).next_multiple_of(256);
        self.stack.resize((base + function.frame_size) as usize, GARBAGE);
        for (argument, &(offset, size)) in arguments.iter().zip(&function.params) {
            self.stack[(base + offset) as usize..][..size].copy_from_slice(argument);
        }
        let registers = vec![u64::from_ne_bytes([GARBAGE; 8]); function.register_count];
        self.frames.push(Frame { function, next: 0, registers, base, result });
        Ok(())
    }

    fn leave(&mut self) {
        let Some(frame) = self.frames.pop() else { return };
        if let (Some(to), Some(&(offset, size))) = (frame.result, frame.function.results.first()) {
            let from = (frame.base + offset) as usize;
            self.stack.copy_within(from..from + size, to as usize);
        }
        self.stack.truncate(frame.base as usize - 1);
    }

    pub fn read(&mut self, operand: &Operand, world: &World) -> Result<u64> {
        Ok(match operand {
            &Operand::Register(index, bits) => self.frame().registers[index] & u64::MAX >> (64 - bits),
            &Operand::Immediate(value) | &Operand::Variable(_, value) => value,
            Operand::Frame(_, offset, _) => self.frame().base + offset,
            Operand::Not(inner) => self.read(inner, world)? ^ 1,
            Operand::Address(base, offset) => self.read(base, world)?.wrapping_add_signed(*offset),
            Operand::Name(name) => {
                FUNCTIONS
                    + world
                        .program
                        .function_names
                        .iter()
                        .position(|known| known == name)
                        .ok_or_else(|| format!("'{name}' is not declared"))? as u64
            }
            Operand::Special(name) => {
                let axis = |of: [u32; 3]| Some(of["xyz".find(name.split_once('.')?.1)?]);
                let value = match name.split('.').next() {
                    Some("tid") => axis(self.index),
                    Some("ntid") => axis(world.block_size),
                    Some("ctaid") => axis(world.block),
                    Some("nctaid") => axis(world.grid_size),
                    Some("laneid") => Some(self.lane as u32),
                    _ => None,
                };
                value.ok_or_else(|| format!("'%{name}' is not modelled"))?.into()
            }
            Operand::List(_) | Operand::WithPredicate(_) => return Err("expected a single operand".into()),
        })
    }

    pub fn read_all(&mut self, operands: &[Operand], world: &World) -> Result<Vec<u64>> {
        operands.iter().map(|operand| self.read(operand, world)).collect()
    }

    pub fn write(&mut self, operand: &Operand, value: u64) -> Result<()> {
        match operand {
            &Operand::Register(index, _) => self.frame().registers[index] = value,
            Operand::Name(sink) if sink == "_" => {}
            _ => return Err("the destination is no register".into()),
        }
        Ok(())
    }

    pub fn bytes<'m>(
        &'m mut self,
        memory: &'m mut Memory,
        space: Space,
        address: u64,
        size: usize,
    ) -> Result<&'m mut [u8]> {
        if !address.is_multiple_of(size as u64) {
            return Err(format!("{size} bytes at {address:#x} are misaligned"));
        }
        match if space == Space::Generic { resolve(address) } else { (space, address) } {
            (Space::Local | Space::Param, address) => self
                .stack
                .get_mut(address as usize..)
                .and_then(|rest| rest.get_mut(..size))
                .ok_or_else(|| out_of_bounds(address, size)),
            (space, address) => memory.region(space).get(address, size),
        }
    }

    /// Runs one instruction, or stops at it if it needs other threads.
    pub fn step(&mut self, world: &mut World<'a>) -> Result<()> {
        let frame = self.frame();
        let function = frame.function;
        let Some(inst) = function.body.get(frame.next) else {
            self.leave();
            return Ok(());
        };
        frame.next += 1;
        self.execute(inst, world).map_err(|message| format!("line {}: {message}", inst.line))
    }

    fn execute(&mut self, inst: &'a Instruction, world: &mut World<'a>) -> Result<()> {
        if inst.guard.as_ref().map_or(Ok(1), |guard| self.read(guard, world))? == 0 {
            return Ok(());
        }
        match (inst.opcode.as_str(), &inst.operands[..]) {
            ("bar" | "barrier" | "shfl" | "vote" | "match" | "redux" | "activemask", _) => self.waiting_at = Some(inst),
            ("membar" | "fence" | "nanosleep", _) => {}
            ("ret", []) => self.leave(),
            ("exit", []) => self.frames.clear(),
            ("trap", []) => return Err("the kernel trapped".into()),
            ("bra", [Operand::Name(label)]) => {
                let frame = self.frame();
                frame.next = *frame.function.labels.get(label).ok_or("no such label")?;
            }
            ("call", _) => self.call(inst, world)?,
            ("ld", [data, address]) | ("st", [address, data]) => self.transfer(inst, address, data, world)?,
            ("atom", [result, address, sources @ ..]) => {
                let old = self.update(inst, address, sources, world)?;
                self.write(result, old)?;
            }
            ("red", [address, sources @ ..]) => _ = self.update(inst, address, sources, world)?,
            ("mov", [Operand::List(parts), whole]) => {
                let (whole, width) = (self.read(whole, world)?, inst.types[0].bits as usize / parts.len());
                parts.iter().enumerate().try_for_each(|(index, part)| self.write(part, whole >> (index * width)))?;
            }
            ("mov", [whole, Operand::List(parts)]) => {
                let (width, parts) = (inst.types[0].bits as usize / parts.len(), self.read_all(parts, world)?);
                self.write(
                    whole,
                    parts.iter().rev().fold(0, |whole, part| whole << width | part & ((1 << width) - 1)),
                )?;
            }
            (_, [result, sources @ ..]) => {
                let value = compute(inst, &self.read_all(sources, world)?)?;
                self.write(result, value)?;
            }
            _ => return inst.unmodelled(),
        }
        Ok(())
    }

    /// The address of an access. One that names a variable must be in that variable's space.
    fn address(&mut self, inst: &Instruction, operand: &Operand, world: &World) -> Result<u64> {
        match operand {
            Operand::Address(base, _) if matches!(**base, Operand::Variable(space, _) | Operand::Frame(space, ..) if space != inst.space) => {
                inst.unmodelled()
            }
            _ => self.read(operand, world),
        }
    }

    fn transfer(&mut self, inst: &Instruction, address: &Operand, data: &Operand, world: &mut World) -> Result<()> {
        inst.allow("v2 v4 volatile nc ca cg cs lu cv wb wt relaxed acquire release cta gpu sys")?;
        let (ty, address) = (inst.types[0], self.address(inst, address, world)?);
        let lanes = if let Operand::List(lanes) = data { lanes } else { std::slice::from_ref(data) };
        if inst.opcode == "st" {
            let values = self.read_all(lanes, world)?;
            let bytes: Vec<u8> =
                values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(ty.bytes())).collect();
            self.bytes(world.memory, inst.space, address, bytes.len())?.copy_from_slice(&bytes);
            return Ok(());
        }
        let bytes = self.bytes(world.memory, inst.space, address, lanes.len() * ty.bytes())?.to_vec();
        lanes
            .iter()
            .zip(bytes.chunks(ty.bytes()))
            .try_for_each(|(lane, bytes)| self.write(lane, ty.read(little_endian(bytes)) as u64))
    }

    /// Returns the old value.
    fn update(&mut self, inst: &Instruction, address: &Operand, sources: &[Operand], world: &mut World) -> Result<u64> {
        const OPERATIONS: &str = "add min max inc dec and or xor exch cas";
        inst.allow(&format!("{OPERATIONS} noftz relaxed acquire release acq_rel cta gpu sys"))?;
        let (ty, address, sources) =
            (inst.types[0], self.address(inst, address, world)?, self.read_all(sources, world)?);
        let bytes = self.bytes(world.memory, inst.space, address, ty.bytes())?;
        let (old, operand) = (ty.read(little_endian(bytes)), ty.read(sources[0]));
        let sum = |shift: u32| {
            let operands = [old as u64 >> shift, sources[0] >> shift, 0];
            i128::from(
                floats::arithmetic("add", Type { is_pair: false, ..ty }, operands, Round::NearestTiesToEven) << shift,
            )
        };
        let new = match OPERATIONS.split(' ').find(|operation| inst.has(operation)) {
            Some("add") if ty.is_pair => sum(0) | sum(16),
            Some("add") if ty.is_float() => sum(0),
            Some("add") => old + operand,
            Some("min") => old.min(operand),
            Some("max") => old.max(operand),
            Some("inc") => {
                if old >= operand {
                    0
                } else {
                    old + 1
                }
            }
            Some("dec") => {
                if old == 0 || old > operand {
                    operand
                } else {
                    old - 1
                }
            }
            Some("and") => old & operand,
            Some("or") => old | operand,
            Some("xor") => old ^ operand,
            Some("exch") => operand,
            Some(_) => {
                if old == operand {
                    sources[1].into()
                } else {
                    old
                }
            }
            None => return inst.unmodelled(),
        };
        bytes.copy_from_slice(&new.to_le_bytes()[..ty.bytes()]);
        Ok(old as u64)
    }

    fn call(&mut self, inst: &Instruction, world: &mut World<'a>) -> Result<()> {
        let (results, callee, arguments): (&[Operand], _, &[Operand]) = match &inst.operands[..] {
            [Operand::List(results), callee, Operand::List(arguments), ..] => (results, callee, arguments),
            [callee, Operand::List(arguments), ..] => (&[], callee, arguments),
            _ => return inst.unmodelled(),
        };
        let index = self.read(callee, world)?.wrapping_sub(FUNCTIONS);
        let name = world.program.function_names.get(index as usize).ok_or("the callee is no function")?;
        let (result, base) = (self.read_all(results, world)?.pop(), self.frame().base);
        let contents = |argument: &Operand| match *argument {
            Operand::Frame(Space::Param, offset, size) => Ok(self.stack[(base + offset) as usize..][..size].to_vec()),
            _ => inst.unmodelled(),
        };
        let arguments = arguments.iter().map(contents).collect::<Result<Vec<_>>>()?;
        match (world.program.functions.get(name), &arguments[..]) {
            (Some(function), _) => self.enter(function, &arguments, result),
            (None, [format, buffer]) if name == "vprintf" => {
                let load = |address, size| {
                    self.bytes(world.memory, Space::Generic, address, size).map(|bytes| little_endian(bytes))
                };
                let count = printf::vprintf(little_endian(format), little_endian(buffer), load, world.output)?;
                result
                    .into_iter()
                    .for_each(|result| self.stack[result as usize..][..4].copy_from_slice(&count.to_le_bytes()));
                Ok(())
            }
            (None, _) => Err(format!("the function '{name}' is not modelled")),
        }
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

fn compute(inst: &Instruction, sources: &[u64]) -> Result<u64> {
    match (inst.opcode.as_str(), sources) {
        ("mov", &[value]) => Ok(value),
        ("selp", &[yes, no, condition]) => Ok(if condition & 1 != 0 { yes } else { no }),
        ("cvta", &[address]) if inst.has("to") => Ok(address.wrapping_sub(window(inst.space))),
        ("cvta", &[address]) => Ok(address.wrapping_add(window(inst.space))),
        _ if inst.types.iter().any(|ty| ty.is_float()) => floats::evaluate(inst, sources),
        _ => integers::evaluate(inst, sources),
    }
}
