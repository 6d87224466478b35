//! What tells LLVM that accesses to memory are independent.

use stratir::prelude::*;
use stratir_ir::{Child, Parameter};

use super::{Distinct, Ref, TbaaNode};

/// A set of accesses, which a loop can declare to be parallel.
#[attribute("llvm.access_group", format = "`<` struct(params) `>`", alias = "access_group")]
pub struct AccessGroup {
    /// What tells it from others.
    pub id: Ref<Distinct>,
}

/// A family of alias scopes, such as those of one inlined call.
#[attribute("llvm.alias_scope_domain", format = "`<` struct(params) `>`", alias = "alias_scope_domain")]
pub struct AliasScopeDomain {
    /// A distinct attribute, or a string that means the same in every module.
    pub id: Attribute,
    /// A note for readers.
    pub description: Option<Name>,
}

/// An access that lists this in `alias_scopes` does not overlap one that lists it in `noalias_scopes`.
#[attribute("llvm.alias_scope", format = "`<` struct(params) `>`", alias = "alias_scope", verify = AliasScope::check)]
pub struct AliasScope {
    /// A distinct attribute, or a string that means the same in every module.
    pub id: Attribute,
    /// Its family.
    pub domain: Ref<AliasScopeDomain>,
    /// A note for readers.
    pub description: Option<Name>,
}

impl AliasScope {
    fn check(&self, context: &Context) -> Result<()> {
        if self.id.as_name(context).is_some() || Distinct::accepts(context, self.id) {
            return Ok(());
        }
        Err(Diagnostic::error("the `id` of an alias scope must be a string or a distinct attribute"))
    }
}

/// The root of a tree of types for type-based alias analysis. Accesses under different roots may always overlap.
#[attribute("llvm.tbaa_root", format = "(`<` struct(params)^ `>`)?", alias = "tbaa_root")]
pub struct TbaaRoot {
    /// Its name, by which modules share it.
    pub id: Option<Name>,
}

/// A type for type-based alias analysis.
#[attribute("llvm.tbaa_type_desc", format = "`<` struct(params) `>`", alias = "tbaa_type_desc")]
pub struct TbaaTypeDescriptor {
    /// Its name.
    pub id: Name,
    /// The fields of a struct. A scalar has one, its parent in the tree.
    pub members: TbaaMembers,
}

/// The members of a [`TbaaTypeDescriptor`]: `{<#int, 0>, <#int, 4>}`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct TbaaMembers(pub Vec<TbaaMember>);

impl Parameter for TbaaMembers {
    fn parse(parser: &mut Parser) -> Result<Self> {
        parser.list("{", "}", Parameter::parse).map(Self)
    }
    fn print(&self, printer: &mut Printer) {
        printer.put("{");
        self.0.print(printer);
        printer.put("}");
    }
    fn visit_children(&mut self, visit: &mut dyn FnMut(Child)) {
        self.0.visit_children(visit);
    }
}

/// A member of a type for type-based alias analysis.
#[attribute("llvm.tbaa_member")]
pub struct TbaaMember {
    /// Its type.
    pub type_desc: Ref<TbaaNode>,
    /// Where it starts, in bytes.
    pub offset: i64,
}

/// Says what an access reads or writes, in its `tbaa`.
#[attribute("llvm.tbaa_tag", format = "`<` struct(params) `>`", alias = "tbaa_tag")]
pub struct TbaaTag {
    /// The type of the whole object.
    pub base_type: Ref<TbaaTypeDescriptor>,
    /// The type of the part that is accessed.
    pub access_type: Ref<TbaaTypeDescriptor>,
    /// Where that part starts, in bytes.
    pub offset: i64,
    /// Whether the memory never changes.
    #[default(false)]
    pub constant: bool,
}

/// Relaxes the memory model: ops whose `llvm.mmra` have tags with one prefix, but none in common, are not ordered.
#[attribute("llvm.mmra_tag", format = "`<` $prefix `` `:` `` $suffix `>`", alias = "mmra_tag")]
pub struct MmraTag {
    /// What is told apart.
    pub prefix: Name,
    /// Which of those this is.
    pub suffix: Name,
}
