//! Access groups, alias scopes, type-based alias analysis and relaxations of the memory model.

use stratir::prelude::*;

use super::{Mention, Text};
use crate::dialect::{
    AccessGroup, AliasScope, AliasScopeDomain, MmraTag, NoAliasScopeDecl, TbaaRoot, TbaaTag, TbaaTypeDescriptor,
};
use crate::export::writer::Writer;

impl Writer<'_> {
    pub(super) fn access_attachments(&mut self, op: Op) {
        let ir = self.ir;
        let list = |name| op.property(ir, name).and_then(|list| list.as_array(ir)).unwrap_or_default();
        // LLVM has room for one tag. With none, the access may overlap anything, which is true of any mix of types.
        if let &[tag] = list("tbaa") {
            self.put((", !tbaa ", Mention(tag)));
        }
        for (name, nodes) in [(", !alias.scope ", list("alias_scopes")), (", !noalias ", list("noalias_scopes"))] {
            if !nodes.is_empty() {
                self.put(name);
                self.tuple(nodes, |writer, &node| writer.put(Mention(node)));
            }
        }
        self.one_or_tuple(", !llvm.access.group ", list("access_groups"));
    }

    pub(super) fn relaxations(&mut self, op: Op) {
        let ir = self.ir;
        let Some(value) = op.attribute(ir, "llvm.mmra") else { return };
        let tags = value.as_array(ir).unwrap_or(std::slice::from_ref(&value));
        if tags.iter().all(|&tag| MmraTag::accepts(ir, tag)) {
            self.one_or_tuple(", !mmra ", tags);
        } else {
            self.fail("needs `llvm.mmra` to be a `#llvm.mmra_tag` or an array of them");
        }
    }

    fn one_or_tuple(&mut self, name: &str, nodes: &[Attribute]) {
        match *nodes {
            [] => {}
            [node] => self.put((name, Mention(node))),
            _ => {
                self.put(name);
                self.tuple(nodes, |writer, &node| writer.put(Mention(node)));
            }
        }
    }

    pub fn scope_declaration(&mut self, op: NoAliasScopeDecl) {
        self.call_with_metadata("llvm.experimental.noalias.scope.decl", "metadata");
        self.put(("metadata !{", Mention(op.scope(self.ir).intern(self.ir)), "})"));
    }

    pub(super) fn aliasing_node(&mut self, number: usize, node: Attribute) {
        let ir = self.ir;
        // A node that has no name is told from others by mentioning itself.
        let open = |writer: &mut Self, name: Option<Name>| match name {
            Some(name) => writer.put(("!{", Text(name))),
            None => writer.put(("distinct !{!", number)),
        };
        let note = |description: Option<Name>| description.map(|text| (", ", Text(text)));
        if let Some(tag) = node.downcast::<TbaaTag>(ir) {
            self.put(("!{", Mention(tag.base_type.attribute()), ", ", Mention(tag.access_type.attribute())));
            self.put((", i64 ", tag.offset, tag.constant.then_some(", i64 1")));
        } else if let Some(ty) = node.downcast::<TbaaTypeDescriptor>(ir) {
            open(self, Some(ty.id));
            for member in &ty.members.0 {
                self.put((", ", Mention(member.type_desc.attribute()), ", i64 ", member.offset));
            }
        } else if let Some(root) = node.downcast::<TbaaRoot>(ir) {
            open(self, root.id);
        } else if let Some(scope) = node.downcast::<AliasScope>(ir) {
            open(self, scope.id.as_name(ir));
            self.put((", ", Mention(scope.domain.attribute()), note(scope.description)));
        } else if let Some(domain) = node.downcast::<AliasScopeDomain>(ir) {
            open(self, domain.id.as_name(ir));
            self.put(note(domain.description));
        } else if let Some(tag) = node.downcast::<MmraTag>(ir) {
            self.put(("!{", Text(tag.prefix), ", ", Text(tag.suffix)));
        } else if AccessGroup::accepts(ir, node) {
            self.put("distinct !{");
        } else {
            self.fail(format!("has `{}` where LLVM needs a node of metadata", node.display(ir)));
        }
        self.put("}");
    }
}
