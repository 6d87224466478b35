//! What says that accesses are independent: TBAA, alias scopes, access groups and relaxations of the memory model.

use stratir::prelude::*;

use super::{Converter, Role};
use crate::dialect::metadata::*;
use crate::import::nodes::{Metadata, NodeId};

impl Converter<'_, '_> {
    pub fn tbaa_tag(&mut self, id: NodeId) -> Option<Attribute> {
        self.once(id, Role::Tag, |this| {
            let (context, node) = (this.context, &this.nodes[id]);
            let operands: Vec<_> = node.operands().collect();
            let (base, access, offset, rest) = match operands[..] {
                [&Metadata::Node(base), &Metadata::Node(access), offset, ref rest @ ..] if rest.len() < 2 => {
                    (this.tbaa_type(base)?, this.tbaa_type(access)?, offset.integer()?, rest)
                }
                // The oldest form attaches a scalar type itself.
                [Metadata::String(name), &Metadata::Node(parent), ref rest @ ..] if rest.len() < 2 => {
                    let parent = TbaaMember { type_desc: Ref::new(context, this.tbaa_type(parent)?)?, offset: 0 };
                    let ty = TbaaTypeDescriptor { id: Name::new(context, name), members: TbaaMembers(vec![parent]) };
                    let ty = ty.intern(context);
                    (ty, ty, 0, rest)
                }
                _ => return None,
            };
            let constant = rest.first().map_or(Some(0), |flag| flag.integer())? != 0;
            let (base_type, access_type) = (Ref::new(context, base)?, Ref::new(context, access)?);
            Some(TbaaTag { base_type, access_type, offset: offset as i64, constant }.intern(context))
        })
    }

    fn tbaa_type(&mut self, id: NodeId) -> Option<Attribute> {
        self.once(id, Role::Type, |this| {
            let context = this.context;
            let Some(((_, name), members)) = this.nodes[id].fields.split_first() else {
                return Some(TbaaRoot { id: None }.intern(context));
            };
            let name = Name::new(context, name.text()?);
            if members.is_empty() {
                return Some(TbaaRoot { id: Some(name) }.intern(context));
            }
            let member = |pair: &[(&str, Metadata)]| {
                let offset = if members.len() == 1 { 0 } else { pair.get(1)?.1.integer()? as i64 };
                Some(TbaaMember { type_desc: Ref::new(context, this.tbaa_type(pair[0].1.node()?)?)?, offset })
            };
            let members = TbaaMembers(members.chunks(2).map(member).collect::<Option<_>>()?);
            Some(TbaaTypeDescriptor { id: name, members }.intern(context))
        })
    }

    pub fn alias_scopes(&mut self, list: NodeId) -> Option<Attribute> {
        self.once(list, Role::Scopes, |this| {
            let scopes = this.nodes[list].operands().map(|scope| this.alias_scope(scope.node()?));
            let scopes = scopes.collect::<Option<Vec<_>>>()?;
            Some(Attribute::array(this.context, scopes))
        })
    }

    fn alias_scope(&mut self, scope: NodeId) -> Option<Attribute> {
        self.once(scope, Role::Scope, |this| {
            let (context, domain) = (this.context, this.nodes[scope].operands().nth(1)?.node()?);
            let domain = this.once(domain, Role::Domain, |this| {
                let (id, description) = this.identified(domain, 1)?;
                Some(AliasScopeDomain { id, description }.intern(context))
            })?;
            let (id, description) = this.identified(scope, 2)?;
            Some(AliasScope { id, domain: Ref::new(context, domain)?, description }.intern(context))
        })
    }

    /// The identity of a scope or domain, which is a string or the node itself, and its description.
    fn identified(&self, id: NodeId, description: usize) -> Option<(Attribute, Option<Name>)> {
        let (context, node) = (self.context, &self.nodes[id]);
        let identity = match node.operands().next()? {
            Metadata::String(name) => Attribute::string(context, name),
            first => (first.node()? == id).then(|| Attribute::distinct(context, Attribute::UNIT))?,
        };
        match node.operands().nth(description) {
            Some(text) => Some((identity, Some(Name::new(context, text.text()?)))),
            None => Some((identity, None)),
        }
    }

    /// The groups in a list, or the one that the node itself is.
    pub fn groups_in(&self, id: NodeId) -> Option<Vec<NodeId>> {
        let node = &self.nodes[id];
        if node.fields.is_empty() { Some(vec![id]) } else { node.operands().map(Metadata::node).collect() }
    }

    pub fn access_groups(&mut self, id: NodeId) -> Option<Attribute> {
        let groups = self.groups_in(id)?.into_iter().map(|group| self.access_group(group));
        let groups = groups.collect::<Option<Vec<_>>>()?;
        Some(Attribute::array(self.context, groups))
    }

    pub fn access_group(&mut self, id: NodeId) -> Option<Attribute> {
        self.once(id, Role::Group, |this| {
            let (context, node) = (this.context, &this.nodes[id]);
            (node.distinct && node.fields.is_empty()).then(|| AccessGroup { id: Ref::fresh(context) }.intern(context))
        })
    }

    /// One tag, or an array of them.
    pub fn relaxations(&self, id: NodeId) -> Option<Attribute> {
        let context = self.context;
        let tag = |id: NodeId| {
            let [prefix, suffix] = self.nodes[id].strings()?[..] else { return None };
            Some(MmraTag { prefix: Name::new(context, prefix), suffix: Name::new(context, suffix) }.intern(context))
        };
        let tags = || self.nodes[id].operands().map(|item| tag(item.node()?)).collect::<Option<Vec<_>>>();
        tag(id).or_else(|| Some(Attribute::array(context, tags()?)))
    }
}
