//! Reads the static index that the build script makes from the family tables.
//!
//! `NAMES` is sorted by spelling and has an entry for each full and each overloaded name of each intrinsic. A look-up
//! is a binary search and decodes only the records that it finds.

use std::fmt;

use super::codec::{Availability, Codec};
use super::{Element, Meaning, Signature, Type};
use crate::options::Language;
use crate::target::{Arch, Feature, Target, suggestion};

static RECORDS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/intrinsic_records.bin"));
/// Pairs of little-endian offsets into `RECORDS`: a spelling, and the record of an intrinsic spelt so.
static NAMES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/intrinsic_names.bin"));
static CATALOGUE_NAMES: &str = include_str!(concat!(env!("OUT_DIR"), "/intrinsic_catalogues.txt"));

/// A set of catalogues. A bundled header adds one with `#pragma vcc catalogue NAME`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Catalogues(u32);

impl Catalogues {
    pub const ALL: Catalogues = Catalogues(u32::MAX);

    pub fn named(name: &str) -> Option<Catalogues> {
        CATALOGUE_NAMES.lines().position(|known| known == name).map(|index| Catalogues(1 << index))
    }

    /// Those that are on before any header is included.
    pub fn built_in(arch: Arch, language: Language) -> Catalogues {
        let name = match arch {
            _ if language == Language::Cuda => "cuda",
            Arch::X86_64 => "x86-builtins",
            Arch::AArch64 | Arch::Arm | Arch::Nvptx64 => return Catalogues::default(),
        };
        Catalogues::named(name).unwrap_or_default()
    }

    /// All that the headers for an architecture can switch on.
    pub fn of(arch: Arch) -> Catalogues {
        let names: &[&str] = match arch {
            Arch::AArch64 => &["neon", "fp16", "acle", "sve", "bridge"],
            Arch::Arm => &["neon", "acle"],
            Arch::X86_64 => &["x86", "x86-builtins"],
            Arch::Nvptx64 => &["cuda"],
        };
        names.iter().filter_map(|name| Catalogues::named(name)).fold(Catalogues::default(), Catalogues::union)
    }

    pub fn union(self, other: Catalogues) -> Catalogues {
        Catalogues(self.0 | other.0)
    }
}

/// What decides which names are intrinsics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    pub arch: Arch,
    pub catalogues: Catalogues,
}

impl Scope {
    pub fn contains(self, name: &str) -> bool {
        self.candidates(name).next().is_some()
    }

    /// The intrinsics with this full or overloaded name.
    pub fn candidates(self, name: &str) -> impl Iterator<Item = IntrinsicId> {
        let entries = NAMES.as_chunks().0;
        let first = entries.partition_point(|entry| decode_entry(entry).0 < name);
        let spelt_so = entries[first..].iter().map(decode_entry).take_while(move |&(spelling, _)| spelling == name);
        spelt_so.map(|(_, id)| id).filter(move |&id| self.includes(id))
    }

    /// Every full and overloaded spelling, in order, with each intrinsic that has it.
    pub fn spellings(self) -> impl Iterator<Item = (&'static str, IntrinsicId)> {
        NAMES.as_chunks().0.iter().map(decode_entry).filter(move |&(_, id)| self.includes(id))
    }

    /// Every intrinsic once, in order of full name.
    pub fn intrinsics(self) -> impl Iterator<Item = IntrinsicId> {
        self.spellings().filter(|&(spelling, id)| spelling == id.name()).map(|(_, id)| id)
    }

    /// The intrinsic that an undeclared name may be a misspelling of.
    pub fn suggest(self, name: &str) -> Option<&'static str> {
        let spellings = self.spellings().map(|(spelling, _)| spelling);
        suggestion(name, spellings.filter(|spelling| spelling.len().abs_diff(name.len()) <= 2))
    }

    fn includes(self, id: IntrinsicId) -> bool {
        let availability = id.availability();
        self.catalogues.0 >> availability.catalogue & 1 != 0
            && match availability.architecture.as_deref() {
                None => true,
                Some("arm") => self.arch == Arch::Arm,
                Some(_) => self.arch == Arch::AArch64,
            }
    }
}

fn decode_entry(entry: &[u8; 8]) -> (&'static str, IntrinsicId) {
    let offsets = u64::from_le_bytes(*entry);
    (text_at(offsets as u32), IntrinsicId((offsets >> 32) as u32))
}

fn text_at(offset: u32) -> &'static str {
    let (&length, text) = RECORDS[offset as usize..].split_first().expect("the offset is in the index");
    str::from_utf8(&text[..length.into()]).expect("names are ASCII")
}

/// One intrinsic, with every axis of its family fixed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct IntrinsicId(u32);

impl Type {
    /// Spells the type as Intel's and NVIDIA's manuals do.
    fn plain_spelling(&self) -> String {
        let name = match self {
            Type::Scalar(Element::S8) => "signed char",
            Type::Scalar(Element::U8) => "unsigned char",
            Type::Scalar(Element::S16) => "short",
            Type::Scalar(Element::U16) => "unsigned short",
            Type::Scalar(Element::S32) => "int",
            Type::Scalar(Element::U32) => "unsigned int",
            Type::Scalar(Element::S64) => "long",
            Type::Scalar(Element::U64) => "unsigned long",
            Type::Vector(element, lanes) => {
                let bits = element.bits() * u32::from(*lanes);
                let suffix = match element {
                    Element::F64 => "d",
                    _ if element.is_float() || bits == 64 => "",
                    _ => "i",
                };
                return format!("__m{bits}{suffix}");
            }
            Type::Pointer { pointee, is_const } => {
                return format!("{}{} *", if *is_const { "const " } else { "" }, pointee.plain_spelling());
            }
            _ => return self.to_string(),
        };
        name.into()
    }
}

impl IntrinsicId {
    /// The full name.
    pub fn name(self) -> &'static str {
        text_at(self.0)
    }

    /// The record after the name.
    fn details(self) -> &'static [u8] {
        &RECORDS[self.0 as usize + 1 + self.name().len()..]
    }

    pub(super) fn availability(self) -> Availability {
        Availability::read(&mut self.details())
    }

    pub fn signature(self) -> Signature {
        let mut bytes = self.details();
        Availability::read(&mut bytes);
        Signature::read(&mut bytes)
    }

    pub fn meaning(self) -> Meaning {
        let mut bytes = self.details();
        Availability::read(&mut bytes);
        Signature::read(&mut bytes);
        Meaning::read(&mut bytes)
    }

    /// The declaration in C, in its vendor's spelling and without parameter names.
    pub fn prototype(self) -> String {
        let signature = self.signature();
        let catalogue = CATALOGUE_NAMES.lines().nth(self.availability().catalogue.into());
        let spell = |ty: &Type| match catalogue {
            Some("x86" | "x86-builtins" | "cuda") => ty.plain_spelling(),
            _ => ty.to_string(),
        };
        let parameters: Vec<_> = signature.parameters.iter().map(|parameter| spell(&parameter.ty)).collect();
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        format!("{} {}({parameters})", spell(&signature.result), self.name())
    }

    pub fn features(self, arch: Arch) -> impl Iterator<Item = Feature> {
        self.availability().features.into_iter().filter_map(move |name| Feature::from_name(&name, arch))
    }

    /// The oldest GPU generation that has the intrinsic: the 80 of `sm_80`.
    pub fn compute_capability(self) -> Option<u16> {
        self.availability().features.iter().filter_map(|name| name.strip_prefix("sm_")?.parse().ok()).max()
    }

    fn missing_features(self, target: &Target) -> impl Iterator<Item = Feature> {
        self.features(target.arch).filter(|&feature| !target.has(feature))
    }

    /// The command-line flags that give `target` all that it lacks for this intrinsic.
    pub fn enabling_flags(self, target: &Target) -> Vec<String> {
        if let Some(least) = self.compute_capability().filter(|&least| least > target.compute_capability) {
            return vec![format!("-march=sm_{least}")];
        }
        // A new `-march=` replaces the old one, so it must name the extensions that are already on as well.
        let is_missing = |feature| self.missing_features(target).any(|missing| missing == feature);
        let flags: Vec<_> = self
            .features(target.arch)
            .map(|feature| (feature.enabling_flag(target.arch), is_missing(feature)))
            .collect();
        let (marches, others): (Vec<_>, Vec<_>) = flags.iter().partition(|(flag, _)| flag.starts_with("-march="));
        if !marches.iter().any(|(_, is_missing)| *is_missing) {
            let mut needed: Vec<String> =
                others.iter().filter(|(_, is_missing)| *is_missing).map(|(flag, _)| flag.clone()).collect();
            // Each `-mfpu=` includes the ones that the tables list before it.
            return if target.arch == Arch::Arm { needed.pop().into_iter().collect() } else { needed };
        }
        let parts = marches.iter().map(|(flag, _)| flag.split_at(flag.find('+').unwrap_or(flag.len())));
        let version = parts.clone().map(|(version, _)| version).max().unwrap_or_default();
        let is_implied =
            |extension: &&str| *extension == "+neon" || version.contains("v9") && ["+sve", "+sve2"].contains(extension);
        vec![
            [version]
                .into_iter()
                .chain(parts.map(|(_, extension)| extension).filter(|extension| !is_implied(extension)))
                .collect(),
        ]
    }

    /// Refuses a call from a function that lacks a feature. `target` has that function's features.
    pub fn check_features(self, target: &Target) -> Result<(), String> {
        if let Some(reason) = self.availability().refusal {
            return Err(format!("'{}' is not available: {reason}", self.name()));
        }
        let missing: Vec<_> = self.missing_features(target).map(Feature::name).collect();
        let needed = match self.compute_capability().filter(|&least| least > target.compute_capability) {
            Some(least) => format!("sm_{least} or later"),
            None if missing.is_empty() => return Ok(()),
            None => format!("target feature {}", missing.join(",")),
        };
        Err(format!("'{}' needs {needed}; enable it with '{}'", self.name(), self.enabling_flags(target).join(" ")))
    }
}

impl fmt::Debug for IntrinsicId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
