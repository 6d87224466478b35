//! The rules that a data layout is made of, and their spelling in LLVM's data layout string.

use std::fmt::{self, Display};

/// Alignments in bits: the one that the ABI demands, and the one to use where there is a choice.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Alignment {
    pub abi: u64,
    pub preferred: u64,
}

impl Alignment {
    pub const fn of(bits: u64) -> Self {
        Self { abi: bits, preferred: bits }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct PointerRule {
    pub space: u32,
    pub bits: u64,
    pub alignment: Alignment,
    pub offset_bits: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Space {
    Program,
    Global,
    Alloca,
}

impl Space {
    /// Each with its letter in LLVM and its key in a spec.
    pub const ALL: [(Self, &str, &str); 3] = [
        (Self::Program, "P", "dlti.program_memory_space"),
        (Self::Global, "G", "dlti.global_memory_space"),
        (Self::Alloca, "A", "dlti.alloca_memory_space"),
    ];
}

/// One part of a data layout. Of two that speak of the same thing, the later counts.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Rule {
    BigEndian(bool),
    Mangling(String),
    Space(Space, u32),
    Stack(u64),
    FunctionPointer {
        bits: u64,
        is_dependent: bool,
    },
    LegalWidths(Vec<u64>),
    Integer(u64, Alignment),
    Float(u64, Alignment),
    Vector(u64, Alignment),
    Aggregate(Alignment),
    Pointer(PointerRule),
    /// A pointer with flags or a name, and its text.
    SpecialPointer(PointerRule, String),
    NonIntegral(Vec<u64>),
    /// The width of `index`, of which LLVM knows nothing.
    Index(u32),
}

/// The rules of one of LLVM's data layout strings.
pub fn parse(text: &str) -> Result<Vec<Rule>, String> {
    let parts = text.split('-').filter(|_| !text.is_empty());
    parts.map(|part| parse_rule(part).map_err(|fault| format!("`{part}` in the data layout {fault}"))).collect()
}

type Fault = &'static str;

fn number(text: &str) -> Result<u64, Fault> {
    let value = text.parse().ok().filter(|&value| value < 1 << 24 && !text.starts_with('+'));
    value.ok_or("lacks a number below 2^24")
}

fn size(text: &str) -> Result<u64, Fault> {
    Some(number(text)?).filter(|&bits| bits != 0).ok_or("has a zero where that is not allowed")
}

fn aligned(text: &str) -> Result<u64, Fault> {
    let fits = |&bits: &u64| bits.is_power_of_two() && (8..1 << 16).contains(&bits);
    Some(number(text)?).filter(fits).ok_or("has an alignment that is not a power of two from 8 to 32768")
}

fn alignment(abi: u64, preferred: &[&str]) -> Result<Alignment, Fault> {
    let preferred = preferred.first().map_or(Ok(abi), |text| aligned(text))?;
    if preferred < abi { Err("prefers less alignment than it demands") } else { Ok(Alignment { abi, preferred }) }
}

fn parse_rule(text: &str) -> Result<Rule, Fault> {
    const UNKNOWN: Fault = "is nothing that LLVM knows";
    if let Some(spaces) = text.strip_prefix("ni:") {
        return spaces.split(':').map(size).collect::<Result<_, _>>().map(Rule::NonIntegral);
    }
    let (letter, rest) = text.split_at_checked(1).ok_or(UNKNOWN)?;
    let fields: Vec<_> = rest.split(':').collect();
    Ok(match (letter, &fields[..]) {
        ("e" | "E", [""]) => Rule::BigEndian(letter == "E"),
        ("m", ["", mode @ ("e" | "l" | "o" | "m" | "x" | "w" | "a")]) => Rule::Mangling((*mode).into()),
        ("S", [bits]) => Rule::Stack(aligned(bits)?),
        ("F", [field]) if field.starts_with(['i', 'n']) => {
            Rule::FunctionPointer { bits: aligned(&field[1..])?, is_dependent: field.starts_with('n') }
        }
        ("n", widths) => Rule::LegalWidths(widths.iter().map(|width| size(width)).collect::<Result<_, _>>()?),
        ("i" | "f" | "v", [bits, abi, preferred @ ..]) if preferred.len() < 2 => {
            let (bits, alignment) = (size(bits)?, alignment(aligned(abi)?, preferred)?);
            match letter {
                "i" if bits == 8 && alignment.abi != 8 => return Err("must align bytes to 8 bits"),
                "i" => Rule::Integer(bits, alignment),
                "f" => Rule::Float(bits, alignment),
                _ => Rule::Vector(bits, alignment),
            }
        }
        ("a", ["" | "0", abi, preferred @ ..]) if preferred.len() < 2 => {
            Rule::Aggregate(alignment(if *abi == "0" { 0 } else { aligned(abi)? }, preferred)?)
        }
        ("p", [head, bits, abi, rest @ ..]) if rest.len() < 3 => {
            let digits = head.trim_start_matches(['e', 'u']).split('(').next().unwrap_or_default();
            let (space, bits) = (if digits.is_empty() { 0 } else { number(digits)? as u32 }, size(bits)?);
            let offset_bits = rest.get(1).map_or(Ok(bits), |text| size(text))?;
            if offset_bits > bits {
                return Err("has offsets that are wider than the pointer");
            }
            let rule = PointerRule { space, bits, alignment: alignment(aligned(abi)?, rest)?, offset_bits };
            if digits == *head { Rule::Pointer(rule) } else { Rule::SpecialPointer(rule, text.into()) }
        }
        (_, [space]) if let Some(&(kind, ..)) = Space::ALL.iter().find(|known| known.1 == letter) => {
            Rule::Space(kind, number(space)? as u32)
        }
        // Old versions of LLVM aligned objects on the stack by this, and it is still passed over.
        ("s", _) => Rule::NonIntegral(Vec::new()),
        ("i" | "f" | "v" | "a" | "p", _) => return Err("has too few numbers or too many"),
        _ => return Err(UNKNOWN),
    })
}

impl Display for Alignment {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { abi, preferred } = self;
        if abi == preferred { write!(out, "{abi}") } else { write!(out, "{abi}:{preferred}") }
    }
}

/// LLVM's spelling, which is empty for a rule that LLVM has no need of.
impl Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let joined = |numbers: &[u64]| numbers.iter().map(u64::to_string).collect::<Vec<_>>().join(":");
        match self {
            Self::Space(_, 0) | Self::Stack(0) | Self::FunctionPointer { bits: 0, .. } | Self::Index(_) => Ok(()),
            Self::LegalWidths(numbers) | Self::NonIntegral(numbers) if numbers.is_empty() => Ok(()),
            Self::BigEndian(is_big) => out.write_str(if *is_big { "E" } else { "e" }),
            Self::Mangling(mode) => write!(out, "m:{mode}"),
            Self::Space(kind, space) => write!(out, "{}{space}", Space::ALL[*kind as usize].1),
            Self::Stack(bits) => write!(out, "S{bits}"),
            Self::FunctionPointer { bits, is_dependent } => {
                write!(out, "F{}{bits}", if *is_dependent { 'n' } else { 'i' })
            }
            Self::LegalWidths(widths) => write!(out, "n{}", joined(widths)),
            Self::Integer(bits, alignment) => write!(out, "i{bits}:{alignment}"),
            Self::Float(bits, alignment) => write!(out, "f{bits}:{alignment}"),
            Self::Vector(bits, alignment) => write!(out, "v{bits}:{alignment}"),
            Self::Aggregate(alignment) => write!(out, "a:{alignment}"),
            Self::Pointer(PointerRule { space, bits, alignment: Alignment { abi, preferred }, offset_bits }) => {
                write!(out, "p{space}:{bits}:{abi}:{preferred}:{offset_bits}")
            }
            Self::SpecialPointer(_, text) => out.write_str(text),
            Self::NonIntegral(spaces) => write!(out, "ni:{}", joined(spaces)),
        }
    }
}
