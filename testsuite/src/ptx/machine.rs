//! Loads a module and runs launches: one block at a time, and its threads in turn.

use super::memory::{DYNAMIC_SHARED, GARBAGE, Memory, resolve, window};
use super::program::Program;
use super::thread::{Thread, World};
use super::warp::{WARP_SIZE, pass_barrier, pass_warp_operations};
use super::{Result, parse};
use crate::device::{Device, Launch};

/// How many instructions a thread runs before the next has a turn, so that one can wait for another in a loop.
const TURN: usize = 1000;
/// Ends a block that would never end.
const MAX_ROUNDS: usize = 200_000;

pub struct Interpreter {
    program: Program,
    memory: Memory,
    output: Vec<u8>,
}

impl Interpreter {
    pub fn load(ptx: &str) -> Result<Interpreter> {
        let mut memory = Memory::new();
        Ok(Interpreter { program: parse::parse(ptx, &mut memory)?, memory, output: Vec::new() })
    }

    fn bytes(&mut self, generic: u64, size: usize) -> Result<&mut [u8]> {
        let (space, address) = resolve(generic);
        self.memory.region(space).get(address, size)
    }
}

/// Every index within a size, with x changing fastest.
fn indices([x, y, z]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..x * y * z).map(move |index| [index % x, index / x % y, index / (x * y)])
}

impl Device for Interpreter {
    fn allocate(&mut self, size: usize) -> Result<u64> {
        Ok(self.memory.global.allocate(size as u64, 256, GARBAGE))
    }

    fn variable(&mut self, name: &str) -> Result<u64> {
        let &(space, address) = self.program.variables.get(name).ok_or_else(|| format!("no variable '{name}'"))?;
        Ok(window(space) + address)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        self.bytes(address, bytes.len()).map(|to| to.copy_from_slice(bytes))
    }

    fn read(&mut self, address: u64, size: usize) -> Result<Vec<u8>> {
        self.bytes(address, size).map(|bytes| bytes.to_vec())
    }

    fn launch(&mut self, launch: &Launch) -> Result<()> {
        let kernel =
            self.program.functions.get(launch.kernel).ok_or_else(|| format!("no kernel '{}'", launch.kernel))?;
        let unused = self.memory.shared.clone();
        for block in indices(launch.grid) {
            self.memory.shared.allocate_at(DYNAMIC_SHARED, launch.shared_bytes.into(), GARBAGE);
            let (program, memory, output) = (&self.program, &mut self.memory, &mut self.output);
            let mut world = World { program, memory, output, grid_size: launch.grid, block_size: launch.block, block };
            let start = |(number, index)| Thread::start(kernel, &launch.arguments, index, number % WARP_SIZE);
            let mut threads = indices(launch.block).enumerate().map(start).collect::<Result<Vec<_>>>()?;
            run_block(&mut threads, &mut world)
                .map_err(|message| format!("{} in block {block:?}: {message}", launch.kernel))?;
            self.memory.shared = unused.clone();
        }
        Ok(())
    }

    fn take_output(&mut self) -> Option<Vec<u8>> {
        Some(std::mem::take(&mut self.output))
    }
}

fn run_block<'a>(threads: &mut [Thread<'a>], world: &mut World<'a>) -> Result<()> {
    let can_run = |thread: &Thread| !thread.has_exited() && thread.waiting_at.is_none();
    for _ in 0..MAX_ROUNDS {
        for thread in threads.iter_mut() {
            for _ in 0..TURN {
                if !can_run(thread) {
                    break;
                }
                thread.step(world)?;
            }
        }
        for warp in threads.chunks_mut(WARP_SIZE) {
            pass_warp_operations(warp, world)?;
        }
        pass_barrier(threads, world)?;
        if !threads.iter().any(can_run) {
            let stuck = threads.iter().find_map(|thread| thread.waiting_at);
            return stuck.map_or(Ok(()), |inst| Err(format!("line {}: some threads never arrive", inst.line)));
        }
    }
    Err("the block does not finish".into())
}
