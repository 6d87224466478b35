//! The nodes of debug information.

use stratir::prelude::*;

use super::table::{Datum, Description, Kind, Member, Slot, nodes};
use super::*;

/// No type, as the result of a function that returns nothing. LLVM writes `null`.
#[attribute("llvm.di_null_type", alias = "di_null_type")]
pub struct DiNullType {}

nodes! {
    /// A source file: `#llvm.di_file<"main.c" in "/src">`.
    DiFile("llvm.di_file", format = "`<` $name `in` $directory `>`", alias = "di_file")
    "DIFile" ["filename" "directory"] {
        /// Its path, which may be relative.
        name: Name => "filename";
        /// What the path is relative to.
        directory: Name => "directory";
    }

    /// All that one run of a compiler has translated.
    DiCompileUnit("llvm.di_compile_unit", format = "`<` struct(params) `>`", alias = "di_compile_unit")
    "DICompileUnit" ["language" "file" "isOptimized" "emissionKind"] {
        /// What tells it from one that looks the same.
        id: Ref<Distinct> => "id" as Kind::Identity;
        /// The language of the source.
        source_language "sourceLanguage": DwarfLanguage => "language";
        /// The main source file.
        file: Ref<DiFile> => "file";
        /// The compiler.
        producer: Option<Name> = None => "producer";
        /// Whether the code is optimised.
        is_optimized "isOptimized": bool => "isOptimized";
        /// How much goes into the object file.
        emission_kind "emissionKind": DiEmissionKind => "emissionKind";
        /// Which index of names it gets.
        name_table_kind "nameTableKind": DiNameTableKind = DiNameTableKind::Default => "nameTableKind";
        /// The file that its debug information is split off into.
        split_debug_filename "splitDebugFilename": Option<Name> = None => "splitDebugFilename";
    }

    /// A type with no parts, such as an integer.
    DiBasicType("llvm.di_basic_type", format = "`<` struct(params) `>`", alias = "di_basic_type") "DIBasicType" [] {
        /// What kind of thing it is.
        tag: DwarfTag = DwarfTag(0) => "tag";
        /// Its name in the source.
        name: Name => "name";
        /// Its size.
        size_in_bits "sizeInBits": u64 = 0 => "size";
        /// How its bits are read.
        encoding: DwarfEncoding = DwarfEncoding(0) => "encoding";
    }

    /// A type that is made from one other, such as a pointer or a typedef; or a member of a composite type.
    #[derive(Default)]
    DiDerivedType("llvm.di_derived_type", format = "`<` struct(params) `>`", alias = "di_derived_type")
    "DIDerivedType" ["tag" "baseType"] {
        /// What kind of thing it is.
        tag: DwarfTag = DwarfTag(0) => "tag";
        /// Its name in the source.
        name: Option<Name> = None => "name";
        /// The type that it is made from; none for `void`.
        base_type "baseType": Option<Ref<DiType>> = None => "baseType";
        /// Its size.
        size_in_bits "sizeInBits": u64 = 0 => "size";
        /// Its alignment, if the source forces one.
        align_in_bits "alignInBits": u32 = 0 => "align";
        /// Where a member starts.
        offset_in_bits "offsetInBits": u64 = 0 => "offset";
        /// The address space of a pointer.
        dwarf_address_space "dwarfAddressSpace": Option<u32> = None => "dwarfAddressSpace";
        /// What else its tag calls for, such as the class of a pointer to a member.
        extra_data "extraData": Option<Ref<DiNode>> = None => "extraData";
    }

    /// A struct, union, class, enumeration or array.
    #[derive(Default)]
    DiCompositeType("llvm.di_composite_type", format = "`<` struct(params) `>`", alias = "di_composite_type")
    "DICompositeType" ["tag"] {
        /// What the nodes inside it call it, if they refer back to it.
        rec_id "recId": Option<Ref<Distinct>> = None => "recId" as Kind::Identity;
        /// Whether this only stands for the node that has the same `rec_id`.
        is_rec_self "isRecSelf": bool = false => "isRecSelf" as Kind::Identity;
        /// What kind of thing it is.
        tag: DwarfTag = DwarfTag(0) => "tag";
        /// Its name in the source.
        name: Option<Name> = None => "name";
        /// The file that declares it.
        file: Option<Ref<DiFile>> = None => "file";
        /// The line that declares it, from one.
        line: u32 = 0 => "line";
        /// What it is declared in.
        scope: Option<Ref<DiScope>> = None => "scope";
        /// The type of an array's elements, or that which holds an enumeration.
        base_type "baseType": Option<Ref<DiType>> = None => "baseType";
        /// Its access and other marks.
        flags: DiFlags = DiFlags(0) => "flags";
        /// Its size.
        size_in_bits "sizeInBits": u64 = 0 => "size";
        /// Its alignment, if the source forces one.
        align_in_bits "alignInBits": u64 = 0 => "align";
        /// Where the elements of an array with a descriptor are.
        data_location "dataLocation": Option<Ref<DiExpression>> = None => "dataLocation";
        /// How many dimensions such an array has.
        rank: Option<Ref<DiExpression>> = None => "rank";
        /// Whether such an array is allocated.
        allocated: Option<Ref<DiExpression>> = None => "allocated";
        /// Whether such an array points to anything.
        associated: Option<Ref<DiExpression>> = None => "associated";
        /// Its members, or the ranges of its dimensions.
        elements: Vec<Ref<DiNode>> = Vec::new() => "elements";
    }

    /// A string whose length is part of its type, as in Fortran.
    DiStringType("llvm.di_string_type", format = "`<` struct(params) `>`", alias = "di_string_type")
    "DIStringType" [] {
        /// What kind of thing it is.
        tag: DwarfTag = DwarfTag(0) => "tag";
        /// Its name in the source.
        name: Name => "name";
        /// Its size.
        size_in_bits "sizeInBits": u64 = 0 => "size";
        /// Its alignment, if the source forces one.
        align_in_bits "alignInBits": u32 = 0 => "align";
        /// The variable that holds its length.
        string_length "stringLength": Option<Ref<DiVariable>> = None => "stringLength";
        /// Where its length is.
        string_length_exp "stringLengthExp": Option<Ref<DiExpression>> = None => "stringLengthExpression";
        /// Where its characters are.
        string_location_exp "stringLocationExp": Option<Ref<DiExpression>> = None => "stringLocationExpression";
        /// How its bits are read.
        encoding: DwarfEncoding = DwarfEncoding(0) => "encoding";
    }

    /// The type of a function.
    #[derive(Default)]
    DiSubroutineType("llvm.di_subroutine_type", format = "`<` struct(params) `>`", alias = "di_subroutine_type")
    "DISubroutineType" ["types"] {
        /// How it is called.
        calling_convention "callingConvention": DwarfConvention = DwarfConvention(0) => "cc";
        /// The result and then the parameters.
        types: Vec<Ref<DiType>> = Vec::new() => "types";
    }

    /// One dimension of an array. Each bound is an integer, a variable or an expression.
    #[derive(Default)]
    DiSubrange("llvm.di_subrange", format = "`<` struct(params) `>`") "DISubrange" [] {
        /// How many elements there are.
        count: Option<Attribute> = None => "count";
        /// The first index.
        lower_bound "lowerBound": Option<Attribute> = None => "lowerBound";
        /// The last index.
        upper_bound "upperBound": Option<Attribute> = None => "upperBound";
        /// The distance between elements.
        stride: Option<Attribute> = None => "stride";
    }

    /// Every dimension of an array whose rank is known only at run time. Each bound is a variable or an expression.
    DiGenericSubrange("llvm.di_generic_subrange", format = "`<` struct(params) `>`") "DIGenericSubrange" [] {
        /// How many elements there are.
        count: Option<Attribute> = None => "count";
        /// The first index.
        lower_bound "lowerBound": Attribute => "lowerBound";
        /// The last index.
        upper_bound "upperBound": Option<Attribute> = None => "upperBound";
        /// The distance between elements.
        stride: Attribute => "stride";
    }

    /// A function of the source. That of a `llvm.func` is the metadata of its fused location.
    #[derive(Default)]
    DiSubprogram("llvm.di_subprogram", format = "`<` struct(params) `>`", alias = "di_subprogram")
    "DISubprogram" ["spFlags"] {
        /// What the nodes inside it call it, if they refer back to it.
        rec_id "recId": Option<Ref<Distinct>> = None => "recId" as Kind::Identity;
        /// Whether this only stands for the node that has the same `rec_id`.
        is_rec_self "isRecSelf": bool = false => "isRecSelf" as Kind::Identity;
        /// What tells it from one that looks the same.
        id: Option<Ref<Distinct>> = None => "id" as Kind::Identity;
        /// The unit that defines it; none for a declaration.
        compile_unit "compileUnit": Option<Ref<DiCompileUnit>> = None => "unit";
        /// What it is declared in.
        scope: Option<Ref<DiScope>> = None => "scope";
        /// Its name in the source.
        name: Option<Name> = None => "name";
        /// The name of its symbol.
        linkage_name "linkageName": Option<Name> = None => "linkageName";
        /// The file that declares it.
        file: Option<Ref<DiFile>> = None => "file";
        /// The line that declares it, from one.
        line: u32 = 0 => "line";
        /// The line where its body starts.
        scope_line "scopeLine": u32 = 0 => "scopeLine";
        /// Whether it is a definition, and other marks.
        subprogram_flags "subprogramFlags": DiSubprogramFlags = DiSubprogramFlags(0) => "spFlags";
        /// Its type.
        ty "type": Option<Ref<DiSubroutineType>> = None => "type";
        /// The variables, labels and imports that stay even if no code mentions them.
        retained_nodes "retainedNodes": Vec<Ref<DiNode>> = Vec::new() => "retainedNodes";
        /// Its annotations.
        annotations: Vec<Ref<DiNode>> = Vec::new() => "annotations";
    }

    /// A block of statements that has variables of its own.
    DiLexicalBlock("llvm.di_lexical_block", format = "`<` struct(params) `>`", alias = "di_lexical_block")
    "DILexicalBlock" ["scope"] {
        /// The subprogram or block around it.
        scope: Ref<DiScope> => "scope";
        /// The file that declares it.
        file: Option<Ref<DiFile>> = None => "file";
        /// The line that declares it, from one.
        line: u32 = 0 => "line";
        /// The column where it starts, from one.
        column: u32 = 0 => "column";
    }

    /// A part of a scope that is in another file, or that a profile must tell from others on its line.
    DiLexicalBlockFile("llvm.di_lexical_block_file", format = "`<` struct(params) `>`", alias = "di_lexical_block_file")
    "DILexicalBlockFile" ["scope" "discriminator"] {
        /// The subprogram or block that it is a part of.
        scope: Ref<DiScope> => "scope";
        /// The file that declares it.
        file: Option<Ref<DiFile>> = None => "file";
        /// What tells it from others on its line.
        discriminator: u32 => "discriminator";
    }

    /// A module of the source language.
    #[derive(Default)]
    DiModule("llvm.di_module", format = "`<` struct(params) `>`", alias = "di_module") "DIModule" ["scope" "name"] {
        /// The file that declares it.
        file: Option<Ref<DiFile>> = None => "file";
        /// What it is declared in.
        scope: Option<Ref<DiScope>> = None => "scope";
        /// Its name in the source.
        name: Option<Name> = None => "name";
        /// The macros that it was built with.
        config_macros "configMacros": Option<Name> = None => "configMacros";
        /// Where its map is.
        include_path "includePath": Option<Name> = None => "includePath";
        /// The file of its API notes.
        apinotes: Option<Name> = None => "apinotes";
        /// The line that declares it, from one.
        line: u32 = 0 => "line";
        /// Whether it is defined elsewhere.
        is_decl "isDecl": bool = false => "isDecl";
    }

    /// A namespace.
    DiNamespace("llvm.di_namespace", format = "`<` struct(params) `>`", alias = "di_namespace")
    "DINamespace" ["scope"] {
        /// Its name in the source.
        name: Option<Name> = None => "name";
        /// What it is declared in.
        scope: Option<Ref<DiScope>> = None => "scope";
        /// Whether its names are seen in the scope around it too.
        export_symbols "exportSymbols": bool => "exportSymbols";
    }

    /// A common block of Fortran.
    DiCommonBlock("llvm.di_common_block", format = "`<` struct(params) `>`", alias = "di_common_block")
    "DICommonBlock" ["scope"] {
        /// What it is declared in.
        scope: Ref<DiScope> => "scope";
        /// The variable that stands for all of it.
        decl: Option<Ref<DiGlobalVariable>> = None => "declaration";
        /// Its name in the source.
        name: Name => "name";
        /// The file that declares it.
        file: Option<Ref<DiFile>> = None => "file";
        /// The line that declares it, from one.
        line: u32 = 0 => "line";
    }

    /// A variable or parameter of a function.
    DiLocalVariable("llvm.di_local_variable", format = "`<` struct(params) `>`", alias = "di_local_variable")
    "DILocalVariable" ["scope"] {
        /// What it is declared in.
        scope: Ref<DiScope> => "scope";
        /// Its name in the source.
        name: Option<Name> = None => "name";
        /// The file that declares it.
        file: Option<Ref<DiFile>> = None => "file";
        /// The line that declares it, from one.
        line: u32 = 0 => "line";
        /// Which parameter it is, from one; zero for a variable.
        arg: u32 = 0 => "arg";
        /// Its alignment, if the source forces one.
        align_in_bits "alignInBits": u32 = 0 => "align";
        /// Its type.
        ty "type": Option<Ref<DiType>> = None => "type";
        /// Its access and other marks.
        flags: DiFlags = DiFlags(0) => "flags";
    }

    /// A variable that lives as long as the program.
    DiGlobalVariable("llvm.di_global_variable", format = "`<` struct(params) `>`", alias = "di_global_variable")
    "DIGlobalVariable" ["isLocal" "isDefinition"] {
        /// What it is declared in.
        scope: Option<Ref<DiScope>> = None => "scope";
        /// Its name in the source.
        name: Option<Name> = None => "name";
        /// The name of its symbol.
        linkage_name "linkageName": Option<Name> = None => "linkageName";
        /// The file that declares it.
        file: Ref<DiFile> => "file";
        /// The line that declares it, from one.
        line: u32 => "line";
        /// Its type.
        ty "type": Ref<DiType> => "type";
        /// Whether other units cannot see it.
        is_local_to_unit "isLocalToUnit": bool = false => "isLocal";
        /// Whether this unit defines it.
        is_defined "isDefined": bool = false => "isDefinition";
        /// Its alignment, if the source forces one.
        align_in_bits "alignInBits": u32 = 0 => "align";
    }

    /// Says which variable of the source a `llvm.mlir.global` holds, as one of its `dbg_exprs`.
    DiGlobalVariableExpression("llvm.di_global_variable_expression", format = "`<` struct(params) `>`", alias = "di_global_variable_expression")
    "DIGlobalVariableExpression" ["var" "expr"] {
        /// The variable.
        var: Ref<DiGlobalVariable> => "var";
        /// How to find it from the global's address.
        expr: Option<Ref<DiExpression>> = None => "expr";
    }

    /// A label in a function.
    DiLabel("llvm.di_label", format = "`<` struct(params) `>`", alias = "di_label")
    "DILabel" ["scope" "name" "file" "line"] {
        /// What it is declared in.
        scope: Ref<DiScope> => "scope";
        /// Its name in the source.
        name: Option<Name> = None => "name";
        /// The file that declares it.
        file: Option<Ref<DiFile>> = None => "file";
        /// The line that declares it, from one.
        line: u32 = 0 => "line";
    }

    /// A `using` or the like, which makes something visible in another scope.
    DiImportedEntity("llvm.di_imported_entity", format = "`<` struct(params) `>`", alias = "di_imported_entity")
    "DIImportedEntity" ["tag" "scope"] {
        /// What kind of thing it is.
        tag: DwarfTag = DwarfTag(0) => "tag";
        /// Where it becomes visible.
        scope: Ref<DiScope> => "scope";
        /// What is imported.
        entity: Ref<DiNode> => "entity";
        /// The file that declares it.
        file: Option<Ref<DiFile>> = None => "file";
        /// The line that declares it, from one.
        line: u32 = 0 => "line";
        /// The name that it gets, if another.
        name: Option<Name> = None => "name";
        /// The parts of it that get other names.
        elements: Vec<Ref<DiNode>> = Vec::new() => "elements";
    }

    /// A note on a declaration, which LLVM writes as a tuple of two strings.
    DiAnnotation("llvm.di_annotation", format = "`<` struct(params) `>`") "" [] {
        /// What kind of note it is.
        name: Name => "name";
        /// What it says.
        value: Name => "value";
    }
}

/// All but the null type and expressions, the most common first.
pub(super) const DEBUG_NODES: &[&Description] = &[
    DiDerivedType::DESCRIPTION,
    DiSubprogram::DESCRIPTION,
    DiLexicalBlock::DESCRIPTION,
    DiLocalVariable::DESCRIPTION,
    DiFile::DESCRIPTION,
    DiCompileUnit::DESCRIPTION,
    DiBasicType::DESCRIPTION,
    DiCompositeType::DESCRIPTION,
    DiStringType::DESCRIPTION,
    DiSubroutineType::DESCRIPTION,
    DiSubrange::DESCRIPTION,
    DiGenericSubrange::DESCRIPTION,
    DiLexicalBlockFile::DESCRIPTION,
    DiModule::DESCRIPTION,
    DiNamespace::DESCRIPTION,
    DiCommonBlock::DESCRIPTION,
    DiGlobalVariable::DESCRIPTION,
    DiGlobalVariableExpression::DESCRIPTION,
    DiLabel::DESCRIPTION,
    DiImportedEntity::DESCRIPTION,
    DiAnnotation::DESCRIPTION,
];
