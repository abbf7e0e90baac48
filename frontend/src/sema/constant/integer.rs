//! Integer arithmetic in any width. Values are kept extended to 128 bits, as their type says.

use crate::hir::{BinaryOp, Builtin, IntType};

pub(super) fn wrap(bits: u128, int: IntType) -> u128 {
    let spare = 128 - u32::from(int.bits);
    if int.is_signed { ((bits << spare).cast_signed() >> spare).cast_unsigned() } else { bits << spare >> spare }
}

/// Overflow wraps and an oversized shift count is clamped, as in clang. Division by zero has no value.
pub(super) fn arithmetic(op: BinaryOp, int: IntType, left: u128, right: u128) -> Option<u128> {
    let (signed_left, signed_right) = (left.cast_signed(), right.cast_signed());
    let count = right.min(u128::from(int.bits) - 1);
    let bits = match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Subtract => left.wrapping_sub(right),
        BinaryOp::Multiply => left.wrapping_mul(right),
        BinaryOp::Divide | BinaryOp::DivideExact if int.is_signed => {
            signed_left.checked_div(signed_right)?.cast_unsigned()
        }
        BinaryOp::Divide | BinaryOp::DivideExact => left.checked_div(right)?,
        BinaryOp::Remainder if int.is_signed => signed_left.checked_rem(signed_right)?.cast_unsigned(),
        BinaryOp::Remainder => left.checked_rem(right)?,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::ShiftLeft => left << count,
        BinaryOp::ShiftRight if int.is_signed => (signed_left >> count).cast_unsigned(),
        BinaryOp::ShiftRight => left >> count,
    };
    Some(wrap(bits, int))
}

pub(super) fn builtin(builtin: Builtin, int: IntType, arguments: &[u128]) -> Option<u128> {
    let (width, signed) = (u32::from(int.bits), arguments[0].cast_signed());
    let (spare, value) = (128 - width, wrap(arguments[0], IntType { is_signed: false, ..int }));
    let rotate_left = |count: u32| value << count | value.checked_shr(width - count).unwrap_or(0);
    let count = || (arguments[1] % u128::from(width)) as u32;
    Some(match builtin {
        Builtin::CountLeadingZeros if value != 0 => (value.leading_zeros() - spare).into(),
        Builtin::CountTrailingZeros if value != 0 => value.trailing_zeros().into(),
        Builtin::CountLeadingSignBits => ((signed ^ signed >> 127).leading_zeros() - spare - 1).into(),
        Builtin::FindFirstSet if value == 0 => 0,
        Builtin::FindFirstSet => (value.trailing_zeros() + 1).into(),
        Builtin::PopCount => value.count_ones().into(),
        Builtin::Parity => (value.count_ones() % 2).into(),
        Builtin::ByteSwap => value.swap_bytes() >> spare,
        Builtin::BitReverse => value.reverse_bits() >> spare,
        Builtin::RotateLeft => rotate_left(count()),
        Builtin::RotateRight => rotate_left((width - count()) % width),
        Builtin::Abs => signed.unsigned_abs(),
        Builtin::Expect => arguments[0],
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const INT: IntType = IntType { bits: 32, is_signed: true };

    #[test]
    fn results_stay_extended() {
        assert_eq!(arithmetic(BinaryOp::ShiftLeft, INT, 1, 31), Some(i128::from(i32::MIN).cast_unsigned()));
        assert_eq!(arithmetic(BinaryOp::Remainder, INT, -7_i128 as u128, 2), Some(u128::MAX));
        assert_eq!(arithmetic(BinaryOp::Divide, INT, 1, 0), None);
    }

    #[test]
    fn bit_counts_go_by_the_operand_width() {
        assert_eq!(builtin(Builtin::CountLeadingZeros, INT, &[1]), Some(31));
        assert_eq!(builtin(Builtin::CountLeadingSignBits, INT, &[u128::MAX]), Some(31));
        assert_eq!(builtin(Builtin::PopCount, INT, &[u128::MAX]), Some(32));
    }
}
