//! The table of float formats.

use std::fmt;

/// Which encodings of a format are not numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Specials {
    /// The highest exponent holds the infinities and the NaNs.
    Ieee,
    /// No infinity; exponent and fraction all ones is NaN.
    AllOnesNan,
    /// No infinity; the sign bit alone is NaN.
    NegativeZeroNan,
    /// Every encoding is a number.
    None,
}

struct Format {
    name: &'static str,
    exponent_bits: u32,
    precision: u32,
    bias: i32,
    specials: Specials,
}

macro_rules! float_kinds {
    ($(
        $(#[$doc:meta])*
        $kind:ident = ($name:literal, $exponent:literal, $precision:literal, $bias:literal, $specials:ident),
    )*) => {
        /// A floating-point format.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[non_exhaustive]
        pub enum FloatKind {
            $($(#[$doc])* $kind,)*
        }

        const FORMATS: &[Format] = &[$(Format {
            name: $name,
            exponent_bits: $exponent,
            precision: $precision,
            bias: $bias,
            specials: Specials::$specials,
        },)*];

        impl FloatKind {
            /// Every format, in the order of declaration.
            pub const ALL: &'static [Self] = &[$(Self::$kind,)*];

            /// The format whose type is spelled `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$kind),)*
                    _ => None,
                }
            }
        }
    };
}

// Name, exponent bits, precision, bias, specials.
float_kinds! {
    /// IEEE 754 half precision.
    F16 = ("f16", 5, 11, 15, Ieee),
    /// The upper half of an `f32`.
    BF16 = ("bf16", 8, 8, 127, Ieee),
    /// The range of `f32` and the precision of `f16`, in 19 bits.
    TF32 = ("tf32", 8, 11, 127, Ieee),
    /// IEEE 754 single precision.
    F32 = ("f32", 8, 24, 127, Ieee),
    /// IEEE 754 double precision.
    F64 = ("f64", 11, 53, 1023, Ieee),
    /// The x87 extended format, which stores its integer bit.
    F80 = ("f80", 15, 64, 16383, Ieee),
    /// IEEE 754 quadruple precision.
    F128 = ("f128", 15, 113, 16383, Ieee),
    /// Four bits, all values finite.
    F4E2M1FN = ("f4E2M1FN", 2, 2, 1, None),
    /// Six bits with two of exponent, all values finite.
    F6E2M3FN = ("f6E2M3FN", 2, 4, 1, None),
    /// Six bits with three of exponent, all values finite.
    F6E3M2FN = ("f6E3M2FN", 3, 3, 3, None),
    /// Eight bits with five of exponent, by IEEE 754 rules.
    F8E5M2 = ("f8E5M2", 5, 3, 15, Ieee),
    /// Eight bits with four of exponent, by IEEE 754 rules.
    F8E4M3 = ("f8E4M3", 4, 4, 7, Ieee),
    /// Eight bits with four of exponent and no infinity.
    F8E4M3FN = ("f8E4M3FN", 4, 4, 7, AllOnesNan),
    /// Eight bits with five of exponent, no infinity and no negative zero.
    F8E5M2FNUZ = ("f8E5M2FNUZ", 5, 3, 16, NegativeZeroNan),
    /// Eight bits with four of exponent, no infinity and no negative zero.
    F8E4M3FNUZ = ("f8E4M3FNUZ", 4, 4, 8, NegativeZeroNan),
    /// Like `f8E4M3FNUZ`, with an exponent bias of 11.
    F8E4M3B11FNUZ = ("f8E4M3B11FNUZ", 4, 4, 11, NegativeZeroNan),
    /// Eight bits with three of exponent, by IEEE 754 rules.
    F8E3M4 = ("f8E3M4", 3, 5, 3, Ieee),
    /// A power of two or NaN: no sign, no zero and no infinity.
    F8E8M0FNU = ("f8E8M0FNU", 8, 1, 127, AllOnesNan),
}

impl FloatKind {
    const fn format(self) -> &'static Format {
        &FORMATS[self as usize]
    }

    /// The spelling of the type, such as `bf16`.
    pub const fn name(self) -> &'static str {
        self.format().name
    }

    /// The number of bits in an encoding.
    pub const fn width(self) -> u32 {
        self.has_sign() as u32 + self.format().exponent_bits + self.fraction_bits()
    }

    /// The number of significant bits, the integer bit included.
    pub const fn precision(self) -> u32 {
        self.format().precision
    }

    /// The exponent of the smallest normal value.
    pub const fn min_exponent(self) -> i32 {
        self.has_zero() as i32 - self.bias()
    }

    /// The exponent of the largest finite value.
    pub const fn max_exponent(self) -> i32 {
        (self.largest_bits() >> self.fraction_bits()) as i32 - self.bias()
    }

    pub(super) const fn bias(self) -> i32 {
        self.format().bias
    }

    pub(super) const fn specials(self) -> Specials {
        self.format().specials
    }

    pub(super) const fn has_sign(self) -> bool {
        !matches!(self, Self::F8E8M0FNU)
    }

    /// Whether the lowest exponent holds zero and the subnormals.
    pub(super) const fn has_zero(self) -> bool {
        self.precision() > 1
    }

    /// The width of the field below the exponent.
    pub(super) const fn fraction_bits(self) -> u32 {
        self.precision() - 1 + matches!(self, Self::F80) as u32
    }

    pub(super) const fn fraction_mask(self) -> u128 {
        (1 << self.fraction_bits()) - 1
    }

    pub(super) const fn exponent_mask(self) -> u128 {
        ((1 << self.format().exponent_bits) - 1) << self.fraction_bits()
    }

    /// Every bit but the sign.
    pub(super) const fn magnitude_mask(self) -> u128 {
        self.exponent_mask() | self.fraction_mask()
    }

    /// The sign bit, or zero if there is none.
    pub(super) const fn sign_mask(self) -> u128 {
        (self.has_sign() as u128) << (self.width() - 1)
    }

    /// The leading bit of a normal significand. Only `f80` has it within the fraction field.
    pub(super) const fn integer_bit(self) -> u128 {
        1 << (self.precision() - 1)
    }

    /// Meaningful only with [`Specials::Ieee`].
    pub(super) const fn infinity_bits(self) -> u128 {
        self.exponent_mask() | (self.integer_bit() & self.fraction_mask())
    }

    pub(super) const fn largest_bits(self) -> u128 {
        match self.specials() {
            Specials::Ieee => self.exponent_mask() - 1,
            Specials::AllOnesNan => self.magnitude_mask() - 1,
            Specials::NegativeZeroNan | Specials::None => self.magnitude_mask(),
        }
    }
}

impl fmt::Display for FloatKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
