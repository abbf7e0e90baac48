use super::*;
use crate::Name;
use crate::target::{Arch, Feature, Target};

const EVERYTHING: Scope = Scope { arch: Arch::AArch64, catalogues: Catalogues::ALL };
const INT: Type = Type::Scalar(Element::S32);

fn resolved(name: &str, arguments: &[Type]) -> Result<&'static str, ResolveError> {
    let arguments = arguments.iter().cloned().map(Some).collect();
    resolve(&Call { name: Name::new(name), scope: EVERYTHING, arguments }).map(IntrinsicId::name)
}

fn named(name: &str) -> IntrinsicId {
    EVERYTHING.candidates(name).next().expect("the intrinsic exists")
}

fn complaint(name: &str, values: &[Option<i128>]) -> Option<String> {
    check_immediates(&ImmediateCall { intrinsic: named(name), values: values.into() }).err().map(|error| error.message)
}

#[test]
fn a_name_is_visible_only_with_its_catalogue_and_architecture() {
    let neon = Catalogues::named("neon").unwrap();
    assert!(Scope { arch: Arch::AArch64, catalogues: neon }.contains("vaddvq_s32"));
    assert!(!Scope { arch: Arch::Arm, catalogues: neon }.contains("vaddvq_s32"));
    assert!(!Scope { arch: Arch::AArch64, catalogues: neon }.contains("svcntb"));
}

#[test]
fn every_overloaded_name_resolves_to_the_intrinsic_whose_parameters_are_given() {
    let scope = Scope { arch: Arch::AArch64, catalogues: Catalogues::named("sve").unwrap() };
    for (spelling, id) in scope.spellings() {
        let arguments = id.signature().parameters.into_iter().map(|parameter| Some(parameter.ty)).collect();
        assert_eq!(resolve(&Call { name: Name::new(spelling), scope, arguments }), Ok(id));
    }
}

#[test]
fn scalar_arguments_convert_and_may_be_ambiguous() {
    let bytes = Type::Scalable(Element::U8);
    assert_eq!(resolved("svadd_x", &[Type::Predicate, bytes, INT]), Ok("svadd_n_u8_x"));
    assert_eq!(resolved("svwhilelt_b8", &[Type::Scalar(Element::S16), INT]), Ok("svwhilelt_b8_s32"));
    let mixed = resolved("svwhilelt_b8", &[INT, Type::Scalar(Element::U64)]).unwrap_err();
    assert_eq!(mixed.message, "call to 'svwhilelt_b8' is ambiguous");
}

#[test]
fn a_failed_overload_blames_one_argument() {
    let error =
        resolved("svadd_x", &[Type::Predicate, Type::Scalable(Element::S8), Type::Scalable(Element::U8)]).unwrap_err();
    assert_eq!(error.argument, Some(2));
    assert_eq!(error.note.unwrap(), "argument 3 must be 'svint8_t' or 'int8_t', not 'svuint8_t'");
}

#[test]
fn immediates_are_shown_as_their_parameter_holds_them() {
    assert_eq!(complaint("vgetq_lane_s32", &[Some(3)]), None);
    assert_eq!(
        complaint("vgetq_lane_s32", &[Some(-1)]).unwrap(),
        "argument value -1 is outside the valid range [0, 3]"
    );
    assert!(complaint("svpext_lane_c8", &[Some(-1)]).unwrap().contains("18446744073709551615"));
    assert_eq!(complaint("svcadd_s8", &[Some(180)]).unwrap(), "argument should be the value 90 or 270");
    assert_eq!(complaint("svcntb_pat", &[Some(32)]).unwrap(), "argument value 32 is outside the valid range [0, 31]");
}

#[test]
fn a_missing_feature_names_its_flag() {
    let error = named("svclamp_s32").check_features(&Target::baseline(Arch::AArch64)).unwrap_err();
    assert!(error.contains("-march=armv9-a+sve2p1"), "{error}");
}

#[test]
fn every_required_feature_exists() {
    let arches = [Arch::AArch64, Arch::Arm, Arch::X86_64];
    for id in arches.into_iter().flat_map(|arch| Scope { arch, ..EVERYTHING }.intrinsics()) {
        for name in id.availability().features {
            let exists =
                name.starts_with("sm_") || arches.iter().any(|&arch| Feature::from_name(&name, arch).is_some());
            assert!(exists, "{id:?} needs the unknown feature {name}");
        }
    }
}

#[test]
fn a_misspelling_gets_a_suggestion() {
    assert_eq!(EVERYTHING.suggest("svwhilelt_b32_s6"), Some("svwhilelt_b32_s64"));
}
