//! The keywords and flags of debug information.

use std::sync::LazyLock;

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_ir::Parameter;

use super::dwarf::{self, Runs};

/// A set of words that stand for numbers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Vocabulary {
    Tag,
    Encoding,
    Language,
    Convention,
    Operation,
    Emission,
    NameTable,
    Flags,
    SubprogramFlags,
}

/// For flags, the number that starts a run is that of a bit.
#[rustfmt::skip]
const VOCABULARIES: [(&str, Runs); 9] = [
    ("DW_TAG_", dwarf::TAGS),
    ("DW_ATE_", dwarf::ENCODINGS),
    ("DW_LANG_", dwarf::LANGUAGES),
    ("DW_CC_", dwarf::CONVENTIONS),
    ("DW_OP_", dwarf::OPERATIONS),
    ("", &[(0, "NoDebug FullDebug LineTablesOnly DebugDirectivesOnly")]),
    ("", &[(0, "Default GNU None Apple")]),
    ("DIFlag", &[
        (0, "Private Protected FwdDecl AppleBlock ReservedBit4 Virtual Artificial Explicit Prototyped \
            ObjcClassComplete ObjectPointer Vector StaticMember LValueReference RValueReference ExportSymbols \
            SingleInheritance"),
        (18, "IntroducedVirtual BitField NoReturn"),
        (22, "TypePassByValue TypePassByReference EnumClass Thunk NonTrivial BigEndian LittleEndian AllCallsDescribed"),
    ]),
    ("DISPFlag", &[
        (0, "Virtual PureVirtual LocalToUnit Definition Optimized Pure Elemental Recursive MainSubprogram Deleted"),
        (11, "ObjCDirect"),
    ]),
];

const PUBLIC: u32 = 3;
/// The dialect has one bit for all three kinds of inheritance.
const INHERITANCE: u32 = 1 << 16;

#[derive(Default)]
struct Index {
    numbers: HashMap<&'static str, u32>,
    words: HashMap<u32, &'static str>,
}

static INDICES: LazyLock<[Index; 9]> = LazyLock::new(|| {
    VOCABULARIES.map(|(prefix, runs)| {
        let mut index = Index::default();
        for (number, word) in runs.iter().flat_map(|&(first, words)| (first..).zip(words.split_ascii_whitespace())) {
            let number = if prefix.ends_with("Flag") { 1 << number } else { number };
            index.numbers.insert(word, number);
            index.words.insert(number, word);
        }
        index
    })
});

impl Vocabulary {
    /// What LLVM writes before each word.
    pub fn prefix(self) -> &'static str {
        VOCABULARIES[self as usize].0
    }

    pub fn is_flags(self) -> bool {
        matches!(self, Self::Flags | Self::SubprogramFlags)
    }

    /// The number of one word as LLVM writes it, such as `DW_TAG_member`, `DIFlagPublic` or `FullDebug`.
    pub fn number(self, word: &str) -> Option<u32> {
        self.bare_number(word.strip_prefix(self.prefix())?)
    }

    fn bare_number(self, word: &str) -> Option<u32> {
        match (self, word) {
            (Self::Flags | Self::SubprogramFlags, "Zero") => Some(0),
            (Self::Flags, "Bit0") => Some(1),
            (Self::Flags, "Bit1") => Some(2),
            (Self::Flags, "Public") => Some(PUBLIC),
            (Self::Flags, "MultipleInheritance" | "VirtualInheritance") => Some(INHERITANCE),
            _ => INDICES[self as usize].numbers.get(word).copied(),
        }
    }

    /// The words of a number, without the prefix: one for each flag, or else at most one.
    pub fn words(self, number: u32) -> impl Iterator<Item = &'static str> {
        let is_public = self == Self::Flags && number & PUBLIC == PUBLIC;
        let bits = if is_public { 2 } else { 0 }..if self.is_flags() { 32 } else { 0 };
        let parts = bits.map(move |bit| number & 1 << bit).chain((!self.is_flags()).then_some(number));
        let words = parts.filter_map(move |part| INDICES[self as usize].words.get(&part).copied());
        is_public.then_some("Public").into_iter().chain(words)
    }

    /// What an import takes where LLVM IR has no value that is known here. A compile unit must have some language.
    pub fn fallback(self) -> u32 {
        if self == Self::Language { DwarfLanguage::C.0 } else { 0 }
    }

    /// Whether the dialect can write this number. It writes zero by leaving the field out, where that is allowed.
    pub fn has(self, number: u32) -> bool {
        if number == 0 {
            return !matches!(self, Self::Language | Self::Operation);
        }
        self.words(number).filter_map(|word| self.bare_number(word)).fold(0, |all, part| all | part) == number
    }

    /// The number of the dialect's spelling, in which flags have no prefix.
    fn named(self, text: &str) -> Option<u32> {
        if self.is_flags() {
            text.split('|').try_fold(0, |all, word| Some(all | self.bare_number(word.trim())?))
        } else {
            self.number(text)
        }
    }

    fn read(self, parser: &mut Parser, what: &str) -> Result<u32> {
        let (position, text) = (parser.position(), parser.word_or_string()?.as_str(parser.context()));
        let number = self.named(text).ok_or_else(|| {
            let prefix = if self.is_flags() { "" } else { self.prefix() };
            let runs = VOCABULARIES[self as usize].1.iter().flat_map(|run| run.1.split_ascii_whitespace());
            let known: Vec<_> = runs.map(|word| format!("{prefix}{word}")).collect();
            parser.error_at(position, format!("`{text}` is not {what}")).suggest(text, known.iter().map(String::as_str))
        })?;
        // Upstream prints the three names of the inheritance bit without quotes.
        let mut all = number;
        while self.is_flags() && parser.eat("|") {
            all |= parser.nested(|parser| self.read(parser, what))?;
        }
        Ok(all)
    }

    fn write(self, printer: &mut Printer, number: u32) {
        if !self.is_flags() {
            return printer.put((self.prefix(), self.words(number).next()));
        }
        let all_names = |word| match word {
            "SingleInheritance" => "SingleInheritance|MultipleInheritance|VirtualInheritance",
            _ => word,
        };
        printer.word_or_string(self.words(number).map(all_names).collect::<Vec<_>>().join("|").as_bytes());
    }
}

macro_rules! words {
    ($($name:ident $vocabulary:ident $what:literal $example:literal;)*) => {$(
        #[doc = concat!("Stands for ", $what, ", such as `", $example, "`. The default is none.")]
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
        pub struct $name(pub(crate) u32);

        impl $name {
            #[doc = concat!("The value of a text such as `", $example, "`.")]
            pub fn named(text: &str) -> Option<Self> {
                Vocabulary::$vocabulary.named(text).map(Self)
            }

            /// The value that a number stands for, if it has a name. Zero is none, except as a language or an operation.
            pub fn from_number(number: u32) -> Option<Self> {
                Vocabulary::$vocabulary.has(number).then_some(Self(number))
            }

            /// Its number in LLVM.
            pub fn number(self) -> u32 {
                self.0
            }
        }

        impl Parameter for $name {
            fn parse(parser: &mut Parser) -> Result<Self> {
                Vocabulary::$vocabulary.read(parser, $what).map(Self)
            }
            fn print(&self, printer: &mut Printer) {
                Vocabulary::$vocabulary.write(printer, self.0);
            }
        }
    )*};
}

words! {
    DwarfTag Tag "a DWARF tag" "DW_TAG_member";
    DwarfEncoding Encoding "a DWARF encoding" "DW_ATE_signed";
    DwarfLanguage Language "a DWARF language" "DW_LANG_C";
    DwarfConvention Convention "a DWARF calling convention" "DW_CC_normal";
    DwarfOpcode Operation "a DWARF operation" "DW_OP_deref";
    DiFlags Flags "a set of flags of debug information" "Public|Artificial";
    DiSubprogramFlags SubprogramFlags "a set of flags of a subprogram" "Definition|Optimized";
}

impl DwarfLanguage {
    pub(crate) const C: Self = Self(2);
}

impl DwarfConvention {
    pub(crate) const NORMAL: Self = Self(1);
}

impl DwarfOpcode {
    pub(crate) const FRAGMENT: Self = Self(0x1000);
    pub(crate) const CONVERT: Self = Self(0x1001);
}

impl DiSubprogramFlags {
    pub(crate) const DEFINITION: u32 = 8;
    pub(crate) const OPTIMIZED: u32 = 16;
}

/// How much debug information a compile unit gets in the object file.
#[enumeration]
#[non_exhaustive]
pub enum DiEmissionKind {
    #[keyword("None")]
    None,
    #[keyword("Full")]
    Full,
    #[keyword("LineTablesOnly")]
    LineTablesOnly,
    #[keyword("DebugDirectivesOnly")]
    DebugDirectivesOnly,
}

/// Which index of names a compile unit gets.
#[enumeration]
#[non_exhaustive]
pub enum DiNameTableKind {
    #[keyword("Default")]
    Default,
    #[keyword("GNU")]
    Gnu,
    #[keyword("None")]
    None,
    #[keyword("Apple")]
    Apple,
}
