//! Generates callers and callees that pass random types, and check every member that arrives.

use fastrand::Rng;

use super::pick;

const PRELUDE: &str = "#include <stdarg.h>
#include <stdio.h>
#define CHECK(holds) if (!(holds)) printf(\"line %d\\n\", __LINE__)
#ifdef __SIZEOF_INT128__
typedef __int128 longest;
#else
typedef long long longest;
#endif
#ifdef __arm__
#define EXCEPT_ON_ARM(attribute)
#else
#define EXCEPT_ON_ARM(attribute) attribute
#endif
typedef short short4 __attribute__((vector_size(8)));
typedef float float2 __attribute__((vector_size(8)));
typedef int int4 __attribute__((vector_size(16)));
typedef double double2 __attribute__((vector_size(16)));
";

/// The default argument promotions change the first five.
const SCALARS: &[&str] = &[
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "float",
    "int",
    "long",
    "long long",
    "longest",
    "double",
    "double",
    "long double",
];
const PROMOTED_FROM: usize = 5;
const VECTORS: &[(&str, usize)] = &[("short4", 4), ("float2", 2), ("int4", 4), ("double2", 2)];

/// A type, and what to append to an object's name to reach each number in it.
#[derive(Clone)]
struct Type {
    name: String,
    members: Vec<String>,
    /// Whether it can be passed through `...` unchanged.
    is_promoted: bool,
    /// Whether it holds only floats and vectors.
    is_floating: bool,
    has_vector: bool,
}

fn simple_types() -> Vec<Type> {
    let scalar = |(index, name): (usize, &&str)| Type {
        name: name.to_string(),
        members: vec![String::new()],
        is_promoted: index >= PROMOTED_FROM,
        is_floating: ["float", "double", "long double"].contains(name),
        has_vector: false,
    };
    let vector = |&(name, lanes): &(&str, usize)| Type {
        name: name.into(),
        members: (0..lanes).map(|lane| format!("[{lane}]")).collect(),
        is_promoted: true,
        is_floating: true,
        has_vector: true,
    };
    SCALARS.iter().enumerate().map(scalar).chain(VECTORS.iter().map(vector)).collect()
}

/// Appends the definition of a structure or union of the types so far.
fn aggregate(random: &mut Rng, types: &[Type], text: &mut String) -> Type {
    let is_union = random.u8(..8) == 0;
    let name = format!("{} t{}", if is_union { "union" } else { "struct" }, types.len());
    let small: Vec<Type> = types.iter().filter(|ty| ty.members.len() <= 4).cloned().collect();
    let homogeneous = random.bool().then(|| pick(random, &small));
    let field_types: Vec<Type> =
        (0..random.usize(1..=4)).map(|_| homogeneous.clone().unwrap_or_else(|| pick(random, &small))).collect();
    let is_floating = field_types.iter().all(|ty| ty.is_floating);
    let has_vector = field_types.iter().any(|ty| ty.has_vector);
    let (mut fields, mut members) = (String::new(), Vec::new());
    for (index, ty) in field_types.iter().enumerate() {
        let (suffix, elements) = match random.u8(..6) {
            // With AVX clang overlooks an array beside a vector: see docs/differences.md.
            0 if !(is_union && has_vector) => ("[2]", vec!["[0]", "[1]"]),
            1 if ["int", "short", "long long"].contains(&ty.name.as_str()) => (": 11", vec![""]),
            _ => ("", vec![""]),
        };
        fields += &format!(" {} f{index}{suffix};", ty.name);
        if !is_union || index == 0 {
            members.extend(
                elements
                    .iter()
                    .flat_map(|element| ty.members.iter().map(move |member| format!(".f{index}{element}{member}"))),
            );
        }
    }
    let attribute = match random.u8(..12) {
        0 => Some("packed"),
        1 => Some("aligned(16)"),
        _ => None,
    };
    let attribute = match attribute {
        // On 32-bit Arm clang departs from the standard for these: see docs/differences.md.
        Some(attribute) if is_floating => format!(" EXCEPT_ON_ARM(__attribute__(({attribute})))"),
        Some(attribute) => format!(" __attribute__(({attribute}))"),
        None => String::new(),
    };
    *text += &format!("{name} {{{fields} }}{attribute};\n");
    Type { name, members, is_promoted: true, is_floating, has_vector }
}

/// Statements that give each number in an object a value, and statements that check it.
fn fill_and_check(random: &mut Rng, object: &str, ty: &Type) -> (String, String) {
    let statements = ty.members.iter().map(|member| {
        let number = random.i8(..);
        (
            format!("  {object}{member} = {number};\n"),
            format!("  CHECK({object}{member} == expected_{object}{member});\n"),
        )
    });
    let (fill, check): (String, String) = statements.unzip();
    let declare = |name: &str| format!("  {} {name};\n", ty.name);
    let expected = format!("expected_{object}");
    (
        declare(object) + &fill,
        declare(&expected) + &fill.replace(&format!("  {object}"), &format!("  {expected}")) + &check,
    )
}

pub fn program(random: &mut Rng) -> String {
    let (mut text, mut types) = (PRELUDE.to_string(), simple_types());
    for _ in 0..20 {
        types.push(aggregate(random, &types, &mut text));
    }
    let promoted: Vec<Type> = types.iter().filter(|ty| ty.is_promoted).cloned().collect();
    let (mut callees, mut callers, mut main) = (String::new(), String::new(), String::new());
    for function in 0..16 {
        let (result, count) = (pick(random, &types), random.usize(1..=12));
        let named = if random.u8(..4) == 0 { random.usize(1..=count) } else { count };
        let params: Vec<Type> = (0..count)
            .map(|index| pick(random, if named < count && index + 1 >= named { &promoted } else { &types }))
            .collect();
        let list: Vec<String> =
            params[..named].iter().enumerate().map(|(index, ty)| format!("{} a{index}", ty.name)).collect();
        let prototype =
            format!("{} f{function}({}{})", result.name, list.join(", "), if named < count { ", ..." } else { "" });
        text += &format!("{prototype};\n");

        callees += &format!("{prototype} {{\n");
        callers += &format!("static void call{function}(void) {{\n");
        for (index, ty) in params.iter().enumerate() {
            if index == named {
                callees += &format!("  va_list rest;\n  va_start(rest, a{});\n", named - 1);
            }
            if index >= named {
                callees += &format!("  {0} a{index} = va_arg(rest, {0});\n", ty.name);
            }
            let (fill, check) = fill_and_check(random, &format!("a{index}"), ty);
            callers += &fill;
            callees += &check;
        }
        let (fill, check) = fill_and_check(random, "result", &result);
        let arguments: Vec<String> = (0..count).map(|index| format!("a{index}")).collect();
        callees += &format!("{fill}  return result;\n}}\n");
        callers += &format!("  {} result = f{function}({});\n{check}}}\n", result.name, arguments.join(", "));
        main += &format!("  call{function}();\n");
    }
    format!(
        "{text}#ifndef CALLER_ONLY\n{callees}#endif\n#ifndef CALLEE_ONLY\n{callers}int main(void) {{\n{main}}}\n#endif\n"
    )
}
