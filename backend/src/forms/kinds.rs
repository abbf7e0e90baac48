//! What the tables declare: kinds of register and immediate, and the features that a form needs.

use std::io::Write;

use vcc_lowering::Options;
use vcc_lowering::options::Relocation;
use vcc_lowering::target::{Arch, Feature, Features};

use crate::mir::RegClass;

/// A way of naming the registers of one class.
pub struct RegisterKind {
    pub class: RegClass,
    /// The register that reads as zero.
    pub zero: Option<u8>,
    /// A register's field holds its number times this.
    pub scale: u8,
    /// Each name padded to eight bytes; `_` where the kind has no such register.
    pub(crate) names: &'static str,
}

impl RegisterKind {
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        let names = self.names;
        (0..names.len() / 8).map(move |number| names[8 * number..][..8].trim_ascii_end())
    }

    /// Whether a register's name starts in this way.
    #[inline]
    pub fn has_name(&self, number: u8, start: &str) -> bool {
        self.names.as_bytes().get(8 * usize::from(number)..).is_some_and(|name| name.starts_with(start.as_bytes()))
    }

    pub fn name(&self, number: u8) -> Option<&'static str> {
        let start = 8 * usize::from(number);
        self.names.get(start..start + 8).map(str::trim_ascii_end).filter(|name| *name != "_")
    }
}

/// An immediate that is more than a range.
#[derive(Clone, Copy)]
pub struct Codec {
    /// The field for a value, if it has one. A constant is offered sign-extended and then zero-extended.
    pub encode: fn(i64) -> Option<u32>,
    pub print: fn(i64, &mut Vec<u8>),
    /// Reads what `print` writes, where that is not a plain integer.
    pub parse: Option<fn(&str) -> Option<i64>>,
}

impl Codec {
    /// A codec whose values are written in decimal.
    pub const fn new(encode: fn(i64) -> Option<u32>) -> Codec {
        Codec { encode, print: |value, out| _ = write!(out, "{value}"), parse: None }
    }
}

pub enum ImmediateKind {
    Range {
        min: i64,
        max: i64,
        step: i64,
    },
    /// A value's first name is the one printed. With `opposites`, flipping bit 0 negates a condition.
    Names {
        names: &'static [(i64, &'static str)],
        opposites: bool,
    },
    Codec(Codec),
}

impl ImmediateKind {
    /// What the bits hold for `value`, if it is of this kind.
    #[inline]
    pub fn field(&self, value: i64) -> Option<i64> {
        match *self {
            ImmediateKind::Range { min, max, step: 1 } => (min..=max).contains(&value).then_some(value),
            ImmediateKind::Range { min, max, step } => {
                ((min..=max).contains(&value) && (value - min) % step == 0).then(|| value.div_euclid(step))
            }
            ImmediateKind::Names { names, .. } => {
                // Most lists count up from zero.
                let is_it = |name: &(i64, &str)| name.0 == value;
                (names.get(value as usize).is_some_and(is_it) || names.iter().any(is_it)).then_some(value)
            }
            ImmediateKind::Codec(codec) => (codec.encode)(value).map(i64::from),
        }
    }

    pub fn is_condition(&self) -> bool {
        matches!(self, ImmediateKind::Names { opposites: true, .. })
    }

    pub(super) fn print(&self, value: i64, out: &mut Vec<u8>) {
        match self {
            ImmediateKind::Range { .. } => _ = write!(out, "{value}"),
            ImmediateKind::Names { names, .. } => {
                out.extend(names.iter().find(|name| name.0 == value).map_or("?", |name| name.1).bytes());
            }
            ImmediateKind::Codec(codec) => (codec.print)(value, out),
        }
    }
}

/// Everything that a `needs` clause can ask about.
#[derive(Clone, Copy, Debug)]
pub struct Configuration {
    pub features: Features,
    pub big_endian: bool,
    pub position_independent: bool,
}

impl Configuration {
    pub fn new(features: Features, options: &Options) -> Configuration {
        let position_independent = options.code.relocation != Relocation::Static;
        Configuration { features, big_endian: options.target.big_endian, position_independent }
    }
}

/// A `needs` clause.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    pub all: Features,
    /// At least one of these, unless there are none.
    pub any: Features,
    pub none: Features,
    big_endian: Option<bool>,
    position_independent: Option<bool>,
}

impl Needs {
    /// Runs while vcc is compiled, so that a misspelt feature stops the build.
    pub const fn parse(mut text: &str, arch: Arch) -> Needs {
        let none = Features::NONE;
        let mut needs = Needs { all: none, any: none, none, big_endian: None, position_independent: None };
        let mut follows_bar = false;
        while !text.is_empty() {
            let mut length = 0;
            while length < text.len() && !matches!(text.as_bytes()[length], b' ' | b'|') {
                length += 1;
            }
            let (word, rest) = text.split_at(length);
            let is_wanted = word.as_bytes()[0] != b'!';
            let name = if is_wanted { word } else { word.split_at(1).1 };
            let precedes_bar = matches!(rest.as_bytes(), [b'|', ..]);
            match (name.as_bytes(), Feature::from_name(name, arch)) {
                (b"big_endian", _) => needs.big_endian = Some(is_wanted),
                (b"pic", _) => needs.position_independent = Some(is_wanted),
                (_, None) => panic!("{}", name),
                (_, Some(feature)) if !is_wanted => needs.none = needs.none.union(Features::of(&[feature])),
                (_, Some(feature)) if follows_bar || precedes_bar => {
                    needs.any = needs.any.union(Features::of(&[feature]))
                }
                (_, Some(feature)) => needs.all = needs.all.union(Features::of(&[feature])),
            }
            follows_bar = precedes_bar;
            text = if rest.is_empty() { rest } else { rest.split_at(1).1 };
        }
        needs
    }

    #[inline]
    pub fn is_met(&self, configuration: &Configuration) -> bool {
        let features = configuration.features;
        features.contains(self.all)
            && features.without(self.none) == features
            && (self.any == Features::NONE || features.without(self.any) != features)
            && self.big_endian.is_none_or(|wanted| wanted == configuration.big_endian)
            && self.position_independent.is_none_or(|wanted| wanted == configuration.position_independent)
    }
}
