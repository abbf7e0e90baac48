//! Link names under the Itanium C++ ABI (section 5.1), with Arm's names for its vector types.

use std::fmt::Write;

use crate::Name;
use crate::target::Arch;
use crate::types::{
    DataModel, FloatKind, FunctionType, Length, Qualifiers, TagId, TagOrigin, Type, TypeKind, VectorFlavor, VectorType,
};

/// Something that a later occurrence may refer back to.
#[derive(PartialEq)]
enum Component {
    Namespace(String),
    Type(Type),
}

struct Mangler<'a> {
    model: &'a DataModel,
    text: String,
    seen: Vec<Component>,
}

/// The link name of the function or object with this qualified name.
pub(in crate::sema) fn mangle(model: &DataModel, name: Name, ty: Type, is_internal: bool) -> Name {
    if !ty.is_function() && !is_internal && !name.contains("::") {
        return name;
    }
    let mut mangler = Mangler { model, text: "_Z".into(), seen: Vec::new() };
    mangler.name(&name, is_internal && !name.contains(super::UNNAMED));
    if let Some(function) = ty.as_function() {
        mangler.parameters(function);
    }
    Name::new(&mangler.text)
}

impl Mangler<'_> {
    fn write(&mut self, text: std::fmt::Arguments<'_>) {
        self.text.write_fmt(text).expect("a string accepts any text");
    }

    fn source_name(&mut self, name: &str) {
        self.write(format_args!("{}{name}", name.len()));
    }

    /// Writes a back reference if the component has been seen.
    fn substitute(&mut self, component: &Component) -> bool {
        let Some(index) = self.seen.iter().position(|seen| seen == component) else { return false };
        let digits = std::iter::successors(index.checked_sub(1), |&rest| (rest >= 36).then_some(rest / 36));
        let digits: Vec<char> = digits.filter_map(|rest| char::from_digit(rest as u32 % 36, 36)).collect();
        self.write(format_args!("S{}_", digits.iter().rev().collect::<String>().to_uppercase()));
        true
    }

    fn name(&mut self, qualified: &str, is_static: bool) {
        let (namespace, name) = qualified.rsplit_once("::").unwrap_or(("", qualified));
        let is_nested = !matches!(namespace, "" | "std");
        self.text += if is_nested { "N" } else { "" };
        self.namespace(namespace);
        self.text += if is_static { "L" } else { "" };
        self.source_name(name);
        self.text += if is_nested { "E" } else { "" };
    }

    fn namespace(&mut self, qualified: &str) {
        let component = Component::Namespace(qualified.into());
        if qualified == "std" {
            self.text += "St";
        } else if !qualified.is_empty() && !self.substitute(&component) {
            let (outer, name) = qualified.rsplit_once("::").unwrap_or(("", qualified));
            self.namespace(outer);
            self.source_name(name);
            self.seen.push(component);
        }
    }

    fn parameters(&mut self, function: &FunctionType) {
        function.parameters.iter().for_each(|&parameter| self.ty(parameter));
        match (function.variadic, function.parameters.is_empty()) {
            (true, _) => self.text += "z",
            (false, true) => self.text += "v",
            (false, false) => {}
        }
    }

    fn ty(&mut self, ty: Type) {
        let ty = ty.canonical();
        let is_qualified = !ty.qualifiers().is_empty() && !ty.is_array();
        if let Some(code) = self.builtin(ty).filter(|_| !is_qualified) {
            return self.text += code;
        }
        if self.substitute(&Component::Type(ty)) {
            return;
        }
        match ty.kind() {
            _ if is_qualified => {
                let codes = [(Qualifiers::RESTRICT, "r"), (Qualifiers::VOLATILE, "V"), (Qualifiers::CONST, "K")];
                let present = [(Qualifiers::ATOMIC, "U7_Atomic")].into_iter().chain(codes);
                self.text.extend(present.filter(|&(which, _)| ty.qualifiers().contains(which)).map(|(_, code)| code));
                self.ty(ty.unqualified());
            }
            TypeKind::Pointer(inner) => self.prefixed("P", *inner),
            TypeKind::Reference(inner) => self.prefixed("R", *inner),
            TypeKind::Complex(part) => self.prefixed("C", *part),
            TypeKind::Array(element, Length::Fixed(count)) => self.prefixed(&format!("A{count}_"), *element),
            TypeKind::Array(element, _) => self.prefixed("A_", *element),
            TypeKind::Function(function) => {
                self.prefixed("F", function.result);
                self.parameters(function);
                self.text += "E";
            }
            TypeKind::Record(tag) | TypeKind::Enum(tag, _) => self.tag(*tag),
            TypeKind::Vector(vector) => self.vector(*vector),
            TypeKind::Scalable(scalable) if scalable.count == 1 => {
                self.text += "u";
                self.source_name(&scalable.builtin_name());
            }
            TypeKind::Scalable(scalable) => self.source_name(&format!("sv{}x{}_t", scalable.stem(), scalable.count)),
            TypeKind::Float(FloatKind::BFloat16) => self.source_name("__nv_bfloat16"),
            TypeKind::Float(_) => self.source_name("__half"),
            TypeKind::Error | TypeKind::Void | TypeKind::Int(_) | TypeKind::Nullptr => {}
        }
        self.seen.push(Component::Type(ty));
    }

    fn prefixed(&mut self, prefix: &str, inner: Type) {
        self.text += prefix;
        self.ty(inner);
    }

    fn builtin(&self, ty: Type) -> Option<&'static str> {
        let is_arm = matches!(self.model.target.arch, Arch::Arm | Arch::AArch64);
        Some(match *ty.kind() {
            TypeKind::Void | TypeKind::Error => "v",
            TypeKind::Nullptr => "Dn",
            TypeKind::Int(kind) => &"bcahstijlmxyno"[kind as usize..][..1],
            // To nvcc these are classes, and mangle as such.
            TypeKind::Float(FloatKind::BFloat16 | FloatKind::Float16) if self.model.target.arch == Arch::Nvptx64 => {
                return None;
            }
            TypeKind::Float(FloatKind::BFloat16) if is_arm => "u6__bf16",
            TypeKind::Float(kind) => ["DF16b", "DF16_", "Dh", "f", "d", "e", "g"][kind as usize],
            _ => return None,
        })
    }

    /// An unnamed type goes by the typedef that introduces it.
    fn tag(&mut self, tag: TagId) {
        match (tag.name, tag.origin) {
            (Some(name), _) | (None, TagOrigin::Declaration { owner: name, .. }) => self.name(&name, false),
            (None, _) => self.text += "Ut_",
        }
    }

    fn vector(&mut self, VectorType { element, lanes, flavor }: VectorType) {
        if !matches!(flavor, VectorFlavor::Neon | VectorFlavor::NeonPolynomial) {
            return self.prefixed(&format!("Dv{lanes}_"), element);
        }
        let (class, bits) = match (element.int_kind().map(|kind| self.model.int(kind)), element.float_kind()) {
            (Some(int), _) if flavor == VectorFlavor::NeonPolynomial => ("Poly", int.bits.into()),
            (Some(int), _) => (if int.is_signed { "Int" } else { "Uint" }, int.bits.into()),
            (_, Some(FloatKind::BFloat16)) => ("Bfloat", 16),
            (_, kind) => ("Float", kind.map_or(0, |kind| self.model.float(kind).size() * 8)),
        };
        self.source_name(&match self.model.target.arch {
            Arch::Arm => format!("__simd{}_{}{bits}_t", bits * lanes, class.to_lowercase()),
            _ => format!("__{class}{bits}x{lanes}_t"),
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Options;

    fn mangled(name: &str, parameters: &[Type]) -> String {
        let model = DataModel::new(&Options::default());
        mangle(&model, Name::new(name), Type::VOID.function(parameters, false), false).to_string()
    }

    #[test]
    fn repeated_types_become_back_references() {
        let input = Type::FLOAT.qualified(Qualifiers::CONST).pointer();
        assert_eq!(mangled("f", &[]), "_Z1fv");
        assert_eq!(mangled("add", &[input, input, Type::FLOAT.pointer(), Type::INT]), "_Z3addPKfS0_Pfi");
        assert_eq!(mangled("a::b::f", &[input, input]), "_ZN1a1b1fEPKfS2_");
    }
}
