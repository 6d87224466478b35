//! Adding large constants to an object file that was compiled without them, so that each is copied only once.

use foldhash::HashMap;
use object::build::elf::{Builder, SectionData};
use object::elf;
use stratir_ir::{Diagnostic, Ir, Result};
use stratir_llvm::dialect as llvm;
use target_lexicon::{BinaryFormat, Endianness, Triple};

use crate::engine::weights::Weight;

/// Whether [`define`] can edit this module's object file. It cannot keep section groups, which comdats and exceptions
/// need, nor the sections that only the linker or the assembler understands.
pub(super) fn is_possible(ir: &Ir, triple: &Triple) -> bool {
    let is_special = |op: stratir_ir::Op| {
        op.is::<llvm::Comdat>(ir) || op.is::<llvm::LinkerOptions>(ir) || op.property(ir, "personality").is_some()
    };
    triple.binary_format == BinaryFormat::Elf
        && triple.endianness() == Ok(Endianness::Little)
        && ir.root().attribute(ir, "llvm.module_asm").is_none()
        && !ir.body().ops(ir).any(is_special)
}

/// Defines the weights that the file refers to. They are local, so that several modules can be linked together.
pub(super) fn define(file: Vec<u8>, weights: Vec<Weight>) -> Result<Vec<u8>> {
    if weights.is_empty() {
        return Ok(file);
    }
    let failure = |error| Diagnostic::error(format!("cannot add the constants to the object file: {error}"));
    let by_name: HashMap<&[u8], &Weight> = weights.iter().map(|weight| (weight.name.as_bytes(), weight)).collect();
    let mut builder = Builder::read(&file[..]).map_err(failure)?;
    // LLVM keeps the names of sections among those of symbols, and the builder writes them apart.
    if !builder.sections.iter().any(|section| matches!(section.data, SectionData::SectionString)) {
        let names = builder.sections.add();
        (names.name, names.sh_type, names.data) = (".shstrtab".into(), elf::SHT_STRTAB, SectionData::SectionString);
    }
    for symbol in &mut builder.symbols {
        let Some(weight) = by_name.get(&symbol.name[..]).filter(|_| symbol.st_bind() == elf::STB_GLOBAL) else {
            continue;
        };
        let section = builder.sections.add();
        section.name = ".rodata".into();
        (section.sh_type, section.sh_flags) = (elf::SHT_PROGBITS, elf::SHF_ALLOC.into());
        section.sh_addralign = weight.alignment as u64;
        section.data = SectionData::Data(weight.bytes[..].into());
        (symbol.section, symbol.st_size) = (Some(section.id()), weight.bytes.len() as u64);
        symbol.set_st_info(elf::STB_LOCAL, elf::STT_OBJECT);
    }
    let mut whole = Vec::new();
    builder.write(&mut whole).map_err(failure)?;
    Ok(whole)
}
