//! The syntax that patterns and the right sides of rules share: `head[mask](children):type`.

use crate::records::{COUNTER_SHAPE, PREDICATE_SHAPE, SCALABLE_SHAPE, SCALAR_SHAPE};

#[derive(Clone, Copy, PartialEq, Default)]
pub struct Label<'a> {
    pub head: &'a str,
    pub mask: Option<&'a str>,
    /// A type or, on a rule's variable, an immediate kind.
    pub annotation: Option<&'a str>,
    /// Whether it was written with parentheses.
    pub is_call: bool,
}

#[derive(Clone, PartialEq, Default)]
pub struct Tree<'a> {
    pub label: Label<'a>,
    pub children: Vec<Tree<'a>>,
}

const COMMUTATIVE: &str = "add mul smulhigh umulhigh and or xor smin smax umin umax saddsat uaddsat fadd fmul fma \
                           eq ne foeq fone fordered fueq fune funordered";

impl<'a> Tree<'a> {
    pub fn parse(text: &'a str) -> Result<Tree<'a>, String> {
        let mut rest = text;
        let tree = Tree::read(&mut rest).filter(|_| rest.trim().is_empty());
        tree.ok_or_else(|| format!("cannot read `{}` at `{}`", text.trim(), rest.trim()))
    }

    fn read(rest: &mut &'a str) -> Option<Tree<'a>> {
        let mut tree = Tree::default();
        tree.label.head = take_word(rest)?;
        if let Some(inside) = rest.strip_prefix('[') {
            let (mask, after) = inside.split_once(']')?;
            (tree.label.mask, *rest) = (Some(mask), after);
        }
        if let Some(inside) = rest.strip_prefix('(') {
            (tree.label.is_call, *rest) = (true, inside);
            while !rest.starts_with(')') {
                tree.children.push(Tree::read(rest)?);
                *rest = rest.strip_prefix(',').unwrap_or(rest);
            }
            *rest = &rest[1..];
        }
        if let Some(after) = rest.strip_prefix(':') {
            *rest = after;
            tree.label.annotation = Some(take_word(rest)?);
        }
        Some(tree)
    }

    /// This tree first, then every other that exchanging operands makes equal to it. Exchanging two leaves for which
    /// `is_plain` holds would match nothing new, and neither would moving a constant to the left.
    pub fn variants(&self, is_plain: &dyn Fn(&Tree) -> bool, is_constant: &dyn Fn(&Tree) -> bool) -> Vec<Tree<'a>> {
        let mut variants = vec![Tree { label: self.label, children: Vec::new() }];
        for child in &self.children {
            if child.children.is_empty() {
                variants.iter_mut().for_each(|variant| variant.children.push(child.clone()));
                continue;
            }
            let choices = child.variants(is_plain, is_constant);
            let extend = |variant: &Tree<'a>, choice: &Tree<'a>| {
                let mut variant = variant.clone();
                variant.children.push(choice.clone());
                variant
            };
            variants =
                variants.iter().flat_map(|variant| choices.iter().map(|choice| extend(variant, choice))).collect();
        }
        let Some((head, first)) = self.exchanged() else { return variants };
        let (left, right) = (&self.children[first], &self.children[first + 1]);
        let is_generic = !head.starts_with('@');
        if (head == self.label.head && is_plain(left) && is_plain(right)) || (is_generic && is_constant(right)) {
            return variants;
        }
        for index in 0..variants.len() {
            let mut variant = variants[index].clone();
            variant.label.head = head;
            variant.children.swap(first, first + 1);
            variants.push(variant);
        }
        variants
    }

    /// The operation that gives the same result with two neighbouring operands exchanged, and the first of those.
    fn exchanged(&self) -> Option<(&'a str, usize)> {
        const MIRRORS: [(&str, &str); 8] = [
            ("slt", "sgt"),
            ("sle", "sge"),
            ("ult", "ugt"),
            ("ule", "uge"),
            ("folt", "fogt"),
            ("fole", "foge"),
            ("fult", "fugt"),
            ("fule", "fuge"),
        ];
        let head = self.label.head;
        let last_pair = self.children.len().checked_sub(2)?;
        if head.starts_with('@') {
            return head.ends_with('*').then_some((head, last_pair));
        }
        let mirror =
            MIRRORS.iter().find_map(|&(one, other)| (head == one).then_some(other).or((head == other).then_some(one)));
        Some((mirror.or_else(|| COMMUTATIVE.split(' ').any(|name| name == head).then_some(head))?, 0))
    }
}

fn take_word<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let text = rest.trim_ascii_start();
    let mut length = 0;
    while length < text.len() && !matches!(text.as_bytes()[length], b'(' | b')' | b'[' | b',' | b':' | b' ') {
        length += 1;
    }
    *rest = &text[length..];
    (length > 0).then(|| &text[..length])
}

/// The code of a type as the IR prints it.
pub fn type_code(name: &str) -> Option<u16> {
    const LANES: [&str; 12] = ["i1", "i8", "i16", "i32", "i64", "i128", "f16", "bf16", "f32", "f64", "f80", "f128"];
    let (shape, lane) = match name {
        "pred" => (PREDICATE_SHAPE, "i1"),
        "count" => (COUNTER_SHAPE, "i1"),
        _ => match name.split_once('x') {
            Some(("n", lane)) => (SCALABLE_SHAPE, lane),
            Some((lane, count)) => (count.parse().ok()?, lane),
            None => (SCALAR_SHAPE, name),
        },
    };
    Some(shape << 4 | LANES.iter().position(|known| *known == lane)? as u16)
}
