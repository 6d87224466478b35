use stratir::prelude::*;

/// How the iterations of one loop of a structured op relate.
#[enumeration("linalg.iterator_type")]
pub enum IteratorType {
    /// Each writes elements of its own.
    Parallel,
    /// They accumulate into the same elements.
    Reduction,
}

/// How a named op converts its inputs to the element type of its output.
#[enumeration("linalg.type_fn")]
#[non_exhaustive]
pub enum TypeFn {
    /// Integers are signed.
    CastSigned,
    /// Integers are unsigned.
    CastUnsigned,
}

/// Defines an enum for each number of operands, and one of all their functions.
macro_rules! functions {
    ($($(#[$doc:meta])* $group:ident $name:literal $arity:literal { $($(#[$about:meta])* $function:ident,)* })*) => {
        $(
            $(#[$doc])*
            #[enumeration($name)]
            #[non_exhaustive]
            pub enum $group { $($(#[$about])* $function,)* }
        )*

        /// The function that a `linalg.elementwise` applies.
        #[enumeration("linalg.elementwise_kind")]
        #[non_exhaustive]
        pub enum ElementwiseKind { $($($(#[$about])* $function,)*)* }

        impl ElementwiseKind {
            /// The number of operands that the function takes.
            pub fn arity(self) -> usize {
                match self { $($(Self::$function)|* => $arity,)* }
            }
        }
    };
}

functions! {
    /// A function of one float.
    UnaryFn "linalg.unary_fn" 1 {
        /// e to the power of `x`.
        Exp,
        /// The natural logarithm.
        Log,
        /// The magnitude.
        Abs,
        /// Rounds up.
        Ceil,
        /// Rounds down.
        Floor,
        /// `-x`.
        Negf,
        /// `1 / x`.
        Reciprocal,
        /// Rounds to the nearest integer, and halves away from zero.
        Round,
        /// The square root.
        Sqrt,
        /// One over the square root.
        Rsqrt,
        /// `x * x`.
        Square,
        /// The hyperbolic tangent.
        Tanh,
        /// The error function.
        Erf,
    }
    /// A function of two numbers.
    BinaryFn "linalg.binary_fn" 2 {
        /// The sum; "or" for `i1`.
        Add,
        /// The difference.
        Sub,
        /// The product; "and" for `i1`.
        Mul,
        /// The quotient, with integers signed.
        Div,
        /// The quotient of unsigned integers.
        DivUnsigned,
        /// The greater, with integers signed.
        MaxSigned,
        /// The lesser, with integers signed.
        MinSigned,
        /// The greater of unsigned integers.
        MaxUnsigned,
        /// The lesser of unsigned integers.
        MinUnsigned,
        /// One float to the power of another.
        Powf,
    }
    /// A function of three operands.
    TernaryFn "linalg.ternary_fn" 3 {
        /// The second if the first is true, else the third.
        Select,
    }
}

/// A Winograd scheme F(m, r), which gives `m` outputs of a filter of size `r` from `m + r - 1` inputs.
#[enumeration(stored = i32)]
#[non_exhaustive]
pub enum WinogradConv2DFmr {
    /// F(2, 3).
    #[keyword("F_2_3")]
    F2x3,
    /// F(4, 3).
    #[keyword("F_4_3")]
    F4x3,
    /// F(2, 5).
    #[keyword("F_2_5")]
    F2x5,
}

impl WinogradConv2DFmr {
    /// `m` and `r`.
    pub fn sizes(self) -> (i64, i64) {
        match self {
            Self::F2x3 => (2, 3),
            Self::F4x3 => (4, 3),
            Self::F2x5 => (2, 5),
        }
    }
}
