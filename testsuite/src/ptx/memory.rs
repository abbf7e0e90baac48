//! The state spaces, and the windows in which generic addresses see them.

use std::ops::Range;

use super::Result;
use super::program::Space;

const WINDOW: u64 = 1 << 40;
/// Left unallocated after each object, so that running off its end is noticed.
const GAP: u64 = 64;
/// What memory holds before it is written.
pub const GARBAGE: u8 = 0xcd;
pub const FUNCTIONS: u64 = 5 * WINDOW;
/// Where the shared memory that a launch sizes begins.
pub const DYNAMIC_SHARED: u64 = 1 << 16;

/// A global address is already generic, as on the hardware.
pub fn window(space: Space) -> u64 {
    match space {
        Space::Generic | Space::Global => 0,
        Space::Shared => WINDOW,
        Space::Const => 2 * WINDOW,
        Space::Local | Space::Param => 3 * WINDOW,
    }
}

/// The space that a generic address is in, and the address there.
pub fn resolve(generic: u64) -> (Space, u64) {
    let space = [Space::Shared, Space::Const, Space::Local]
        .into_iter()
        .find(|&space| generic - generic % WINDOW == window(space));
    space.map_or((Space::Global, generic), |space| (space, generic % WINDOW))
}

#[derive(Clone, Default)]
pub struct Region {
    start: u64,
    bytes: Vec<u8>,
    /// In order of address.
    objects: Vec<Range<u64>>,
}

impl Region {
    pub fn allocate(&mut self, size: u64, align: u64, fill: u8) -> u64 {
        let address = (self.start + self.bytes.len() as u64 + GAP).next_multiple_of(align);
        // Aligned as promised and no better, so that assuming more is noticed.
        let address = address | align;
        self.allocate_at(address, size, fill);
        address
    }

    pub fn allocate_at(&mut self, address: u64, size: u64, fill: u8) {
        self.bytes.resize((address + size - self.start) as usize, fill);
        self.objects.push(address..address + size);
    }

    pub fn get(&mut self, address: u64, size: usize) -> Result<&mut [u8]> {
        let candidate = self.objects.get(self.objects.partition_point(|object| object.end <= address));
        candidate
            .filter(|object| object.start <= address && address + size as u64 <= object.end)
            .ok_or_else(|| out_of_bounds(address, size))?;
        Ok(&mut self.bytes[(address - self.start) as usize..][..size])
    }
}

pub fn out_of_bounds(address: u64, size: usize) -> String {
    format!("{size} bytes at {address:#x} are out of bounds")
}

pub struct Memory {
    pub global: Region,
    pub constant: Region,
    /// Of the block that is running.
    pub shared: Region,
}

impl Memory {
    pub fn new() -> Memory {
        Memory {
            global: Region { start: 4 * WINDOW, ..Region::default() },
            constant: Region::default(),
            shared: Region::default(),
        }
    }

    pub fn region(&mut self, space: Space) -> &mut Region {
        match space {
            Space::Shared => &mut self.shared,
            Space::Const => &mut self.constant,
            _ => &mut self.global,
        }
    }
}
