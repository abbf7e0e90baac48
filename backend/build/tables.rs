//! One CPU's compiled tables, and how they are written: records as bytes, and the few things with pointers as Rust.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::hash::Hash;
use std::path::Path;
use std::rc::Rc;
use std::{fs, io};

use crate::kinds::Kinds;
use crate::records::{self, ArmPiece, FormRecord, Node, Pattern, PatternGroup, Step, X86Encoding};
use crate::rule::KnownForm;

pub trait Stored {
    fn store(&self, out: &mut Vec<u8>);
}

macro_rules! stored_integers {
    ($($ty:ty)*) => {$(
        impl Stored for $ty {
            fn store(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}
stored_integers!(u8 u16 i16 u32 i64);

/// Numbers distinct items in the order of their first appearance.
pub struct Interner<T> {
    pub items: Vec<T>,
    indices: HashMap<T, u16>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner { items: Vec::new(), indices: HashMap::new() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    pub fn intern(&mut self, item: &T) -> u16 {
        if let Some(&index) = self.indices.get(item) {
            return index;
        }
        self.indices.insert(item.clone(), self.items.len() as u16);
        self.items.push(item.clone());
        self.items.len() as u16 - 1
    }
}

/// Lists laid end to end, each distinct one once.
#[derive(Default)]
pub struct Lists {
    bytes: Vec<u8>,
    count: u32,
    starts: HashMap<Vec<u8>, u32>,
}

impl Lists {
    /// The index of the list's first element.
    pub fn add(&mut self, list: &[impl Stored]) -> u32 {
        *self.starts.entry(stored(list)).or_insert_with_key(|bytes| {
            self.bytes.extend_from_slice(bytes);
            self.count += list.len() as u32;
            self.count - list.len() as u32
        })
    }
}

fn stored(list: &[impl Stored]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for item in list {
        item.store(&mut bytes);
    }
    bytes
}

#[derive(Clone)]
pub struct PendingPattern {
    pub record: Pattern,
    pub operation: u16,
    pub ty: u16,
    /// Made by exchanging operands, so it yields to a pattern that was written that way.
    pub is_exchanged: bool,
}

#[derive(Default)]
pub struct Tables {
    pub kinds: Kinds,
    pub forms: Vec<FormRecord>,
    pub named_forms: BTreeMap<String, Rc<KnownForm>>,
    pub text: Vec<u8>,
    pub operands: Lists,
    pub arm_pieces: Vec<ArmPiece>,
    pub x86_encodings: Vec<X86Encoding>,
    pub patterns: Vec<PendingPattern>,
    /// For each pattern, the position of its row or rule.
    pub order: Vec<usize>,
    pub nodes: Vec<Node>,
    pub steps: Vec<Step>,
    pub arguments: Lists,
    pub literals: Lists,
    pub hooks: Interner<String>,
    pub predicates: Interner<String>,
    needs: Interner<String>,
    operations: Interner<String>,
}

impl Tables {
    /// The code of a generic operation, or of `@name`.
    pub fn operation(&mut self, name: &str) -> Result<u16, String> {
        if self.operations.items.is_empty() {
            records::OPERATIONS.split(' ').for_each(|name| _ = self.operations.intern(&name.to_owned()));
        }
        match self.operations.indices.get(name) {
            Some(&code) => Ok(code),
            None if name.starts_with('@') => Ok(self.operations.intern(&name.to_owned())),
            None => Err(format!("`{name}` is not a generic operation; a target operation is `@{name}`")),
        }
    }

    pub fn needs_index(&mut self, needs: &[String]) -> u16 {
        let mut words: Vec<&str> = needs.iter().flat_map(|needs| needs.split_ascii_whitespace()).collect();
        words.sort_unstable();
        words.dedup();
        self.needs.intern(&words.join(" "))
    }

    pub fn write(mut self, cpu: &str, arch: &str, folder: &Path) -> io::Result<()> {
        let (patterns, groups, first_groups) = self.sorted_patterns();
        let (operation_names, operation_index) = self.target_operations();
        let sections = [
            ("forms", stored(&self.forms)),
            ("text", self.text),
            ("operands", self.operands.bytes),
            ("arm_pieces", stored(&self.arm_pieces)),
            ("x86_encodings", stored(&self.x86_encodings)),
            ("patterns", stored(&patterns)),
            ("groups", stored(&groups)),
            ("first_groups", stored(&first_groups)),
            ("nodes", stored(&self.nodes)),
            ("steps", stored(&self.steps)),
            ("arguments", self.arguments.bytes),
            ("literals", self.literals.bytes),
            ("operation_names", operation_names),
            ("operation_index", stored(&operation_index)),
        ];
        let mut rust = String::from("use crate::forms::*;\nuse crate::mir::{FormId, RegClass};\n");
        let _ = writeln!(rust, "const ARCH: vcc_lowering::target::Arch = vcc_lowering::target::Arch::{arch};");
        rust.push_str("pub static FORMS: FormSet = FormSet {\narch: ARCH,\n");
        for (name, bytes) in sections {
            write_if_changed(&folder.join(format!("{cpu}.{name}")), &bytes)?;
            let _ = writeln!(rust, "{name}: Table::new(include_bytes!(\"{cpu}.{name}\")),");
        }
        let list = |items: &[String], format: &dyn Fn(&String) -> String| {
            items.iter().map(format).collect::<Vec<_>>().join(", ")
        };
        let _ =
            writeln!(rust, "needs: &[{}],", list(&self.needs.items, &|needs| format!("Needs::parse({needs:?}, ARCH)")));
        let _ = writeln!(rust, "hooks: &[{}],", list(&self.hooks.items, &|name| format!("super::hooks::{name}")));
        let _ = writeln!(
            rust,
            "predicates: &[{}],",
            list(&self.predicates.items, &|name| format!("super::predicates::{name}"))
        );
        rust += &self.kinds.to_rust();
        rust.push_str("};\n");
        for (name, known) in &self.named_forms {
            let _ = writeln!(rust, "pub const {}: FormId = FormId({});", name.to_uppercase(), known.id);
        }
        write_if_changed(&folder.join(format!("{cpu}.rs")), rust.as_bytes())
    }

    /// The patterns in the order in which the matcher tries them, their groups, and where each operation's start.
    fn sorted_patterns(&mut self) -> (Vec<Pattern>, Vec<PatternGroup>, Vec<u32>) {
        let operation_count = self.operations.items.len().max(usize::from(records::operation("other")) + 1);
        let mut by_operation = vec![Vec::new(); operation_count];
        for (pattern, &order) in self.patterns.iter().zip(&self.order) {
            by_operation[usize::from(pattern.operation)].push((pattern, order));
        }
        let (mut patterns, mut groups, mut starts) = (Vec::new(), Vec::new(), vec![0]);
        for mut list in by_operation {
            list.sort_by_key(|&(pattern, order)| {
                (pattern.ty, Reverse(pattern.record.score), pattern.is_exchanged, order)
            });
            for group in list.chunk_by(|(left, _), (right, _)| left.ty == right.ty) {
                groups.push(PatternGroup {
                    ty: group[0].0.ty,
                    first: patterns.len() as u32,
                    count: group.len() as u16,
                });
                patterns.extend(group.iter().map(|(pattern, _)| pattern.record));
            }
            starts.push(groups.len() as u32);
        }
        (patterns, groups, starts)
    }

    /// The names of the target operations in order, and for each its start, end and code.
    fn target_operations(&self) -> (Vec<u8>, Vec<u32>) {
        let operations = self.operations.items.iter().enumerate();
        let sorted: BTreeMap<&str, usize> =
            operations.filter_map(|(code, name)| Some((name.strip_prefix('@')?, code))).collect();
        let (mut names, mut index) = (Vec::new(), Vec::new());
        for (name, code) in sorted {
            index.extend([names.len(), names.len() + name.len(), code].map(|number| number as u32));
            names.extend_from_slice(name.as_bytes());
        }
        (names, index)
    }
}

fn write_if_changed(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) { Ok(()) } else { fs::write(path, bytes) }
}
