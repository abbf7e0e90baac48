//! The stored formats of `-mprintf-kind=buffered`: the buffer that kernels fill, and the table that explains it.
//!
//! `docs/cuda.md` describes both. Users keep them, so a change needs a new [`VERSION`] and a reader for the old one.

use std::collections::BTreeMap;

use crate::Name;
use crate::ir::{AddressSpace, Data, DataPiece, Linkage, Placement, Symbol, SymbolKind, Visibility};

pub const VERSION: u32 = 1;

/// The offsets of the buffer's header fields: three 32-bit numbers, four unused bytes and a 64-bit number.
pub const VERSION_OFFSET: u32 = 0;
pub const CAPACITY_OFFSET: u32 = 4;
pub const DROPPED_OFFSET: u32 = 8;
pub const RESERVED_OFFSET: u32 = 16;
pub const HEADER_SIZE: u32 = 24;

/// The field of a string that is copied at run time. If it holds no null byte, the string was longer.
pub const STRING_SIZE: u32 = 128;

pub const TABLE_NAME: &str = "__vcc_printf_formats";
/// The table starts with this and its version.
pub const TABLE_MAGIC: &str = "vcc-printf-table ";

/// `entry, id → id`. It keeps a table entry in the module for as long as its call is.
pub const FORMAT_ID_OPERATION: &str = "printf.id";
/// Marks the objects that are table entries.
pub const ENTRY_SECTION: &str = "vcc.printf";

/// A format with the size of each argument, as one call passes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub sizes: Vec<u32>,
    pub format: Vec<u8>,
}

impl Entry {
    fn description(&self) -> Vec<u8> {
        let sizes: Vec<String> = self.sizes.iter().map(u32::to_string).collect();
        [sizes.join(",").as_bytes(), b":", &self.format].concat()
    }

    /// The FNV-1a hash of the entry, so that no other call bears on it. It is never zero.
    pub fn id(&self) -> u32 {
        self.description()
            .iter()
            .fold(0x811c_9dc5_u32, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
            .max(1)
    }

    /// `ID:SIZE,SIZE:FORMAT` and a null byte.
    pub fn encode(&self) -> Vec<u8> {
        [format!("{}:", self.id()).as_bytes(), &self.description(), b"\0"].concat()
    }

    /// Reads an entry without its null byte. Returns nothing if it is damaged.
    pub fn decode(text: &[u8]) -> Option<Entry> {
        let mut parts = text.splitn(3, |&byte| byte == b':');
        let (id, sizes) = (str::from_utf8(parts.next()?).ok()?, str::from_utf8(parts.next()?).ok()?);
        let sizes = sizes.split_terminator(',').map(|size| size.parse().ok()).collect::<Option<_>>()?;
        Some(Entry { sizes, format: parts.next()?.to_vec() }).filter(|entry| id.parse() == Ok(entry.id()))
    }

    /// With the id.
    pub fn record_size(&self) -> u64 {
        4 + self.sizes.iter().map(|&size| u64::from(size)).sum::<u64>()
    }
}

fn exported(name: &str) -> Symbol {
    let kind = SymbolKind::Data(AddressSpace::Global);
    Symbol {
        name: Name::new(name),
        kind,
        linkage: Linkage::External,
        visibility: Visibility::Default,
        binds_locally: true,
        owner: None,
    }
}

/// The pointer that the host sets to its buffer.
pub fn buffer_symbol() -> Symbol {
    exported("__vcc_printf_buffer")
}

pub fn is_entry(data: &Data) -> bool {
    data.placement.section.is_some_and(|section| section.as_str() == ENTRY_SECTION)
}

/// The buffer pointer, and the table of these entries in order of id.
pub fn module_variables(entries: &[&Data]) -> Result<[Data; 2], String> {
    let mut by_id = BTreeMap::new();
    for (_, piece) in entries.iter().flat_map(|data| &data.pieces) {
        let entry =
            if let DataPiece::Bytes(bytes) = piece { bytes.strip_suffix(b"\0").and_then(Entry::decode) } else { None };
        let entry = entry.ok_or_else(|| format!("the section '{ENTRY_SECTION}' is reserved"))?;
        if let Some(other) = by_id.insert(entry.id(), entry.clone()).filter(|other| *other != entry) {
            let [first, second] = [other, entry].map(|entry| entry.format.escape_ascii().to_string());
            return Err(format!(
                "the printf formats \"{first}\" and \"{second}\" have the same id; change either a little"
            ));
        }
    }
    let mut table = format!("{TABLE_MAGIC}{VERSION}\0").into_bytes();
    table.extend(by_id.values().flat_map(Entry::encode).chain([0]));
    let variable = |symbol, size, pieces| Data {
        symbol,
        size,
        align: 8,
        read_only: false,
        pieces,
        placement: Placement::default(),
    };
    Ok([
        variable(buffer_symbol(), 8, Vec::new()),
        variable(exported(TABLE_NAME), table.len() as u64, vec![(0, DataPiece::Bytes(table))]),
    ])
}
