//! Conversions of 16-bit floats that generated code calls and that only recent systems have.

use half::{bf16, f16};

use crate::platform::HalfRegister;

/// The address of our version of the helper `name`.
pub(crate) fn address(name: &str) -> Option<usize> {
    let function = match name {
        "__extendhfsf2" => f16_to_f32 as *const (),
        "__extendhfdf2" => f16_to_f64 as *const (),
        "__truncsfhf2" => f32_to_f16 as *const (),
        "__truncdfhf2" => f64_to_f16 as *const (),
        "__extendbfsf2" => bf16_to_f32 as *const (),
        "__truncsfbf2" => f32_to_bf16 as *const (),
        "__truncdfbf2" => f64_to_bf16 as *const (),
        _ => return None,
    };
    Some(function as usize)
}

extern "C" fn f16_to_f32(value: HalfRegister) -> f32 {
    f16::from_bits(value.to_bits()).to_f32()
}

extern "C" fn f16_to_f64(value: HalfRegister) -> f64 {
    f16_to_f32(value).into()
}

extern "C" fn f32_to_f16(value: f32) -> HalfRegister {
    HalfRegister::from_bits(f16::from_f32(value).to_bits())
}

extern "C" fn f64_to_f16(value: f64) -> HalfRegister {
    f32_to_f16(round_to_odd(value))
}

extern "C" fn bf16_to_f32(value: HalfRegister) -> f32 {
    bf16::from_bits(value.to_bits()).to_f32()
}

extern "C" fn f32_to_bf16(value: f32) -> HalfRegister {
    HalfRegister::from_bits(bf16::from_f32(value).to_bits())
}

extern "C" fn f64_to_bf16(value: f64) -> HalfRegister {
    f32_to_bf16(round_to_odd(value))
}

/// Narrows towards zero and marks an inexact result in the last bit, so that rounding again to 16 bits gives what
/// rounding once would. The `half` crate's own `from_f64` drops the low bits that break ties.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if value.is_nan() || f64::from(nearest) == value {
        return nearest;
    }
    let overshot = f64::from(nearest).abs() > value.abs();
    f32::from_bits((nearest.to_bits() - u32::from(overshot)) | 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks the ties between all neighbours below `infinity`, and the f64 on each side of them.
    fn rounds_once(
        infinity: u16,
        widen: extern "C" fn(HalfRegister) -> f32,
        narrow: extern "C" fn(f64) -> HalfRegister,
    ) {
        for bits in 0..infinity - 1 {
            let [low, high] = [bits, bits + 1].map(|bits| f64::from(widen(HalfRegister::from_bits(bits))));
            let tie = (low + high) / 2.0;
            assert_eq!(narrow(tie.next_down()).to_bits(), bits);
            assert_eq!(narrow(tie).to_bits(), bits + bits % 2);
            assert_eq!(narrow(-tie.next_up()).to_bits(), 0x8000 | (bits + 1));
        }
        assert_eq!(narrow(f64::MAX).to_bits(), infinity);
        assert_eq!(narrow(f64::MIN_POSITIVE).to_bits(), 0);
        assert!(widen(narrow(f64::NAN)).is_nan());
    }

    #[test]
    fn narrowing_an_f64_rounds_once() {
        rounds_once(0x7C00, f16_to_f32, f64_to_f16);
        rounds_once(0x7F80, bf16_to_f32, f64_to_bf16);
    }
}
