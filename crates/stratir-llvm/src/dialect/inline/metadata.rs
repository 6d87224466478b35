//! The metadata of a copied body: what must be its own, and what it takes over from the call.

use foldhash::HashMap;
use stratir::passes::InlinedBody;
use stratir::prelude::*;
use stratir_ir::{Child, LocationKind, deeper};

use crate::dialect::{AliasScope, AliasScopeDomain, DiSubprogram, FusedLocation, LoopAnnotation, NoAliasScopeDecl};

/// Gives the ops new alias scopes and domains, since a scope speaks of one run of its function and not of two.
pub(super) fn renew_scopes(ir: &mut Ir, ops: &[Op]) {
    let mut renewed = HashMap::default();
    for &op in ops {
        let names: &[_] = if op.is::<NoAliasScopeDecl>(ir) { &["scope"] } else { &["alias_scopes", "noalias_scopes"] };
        for name in names {
            if let Some(old) = op.property(ir, name) {
                let new = renew(ir, old, &mut renewed);
                op.set_attribute(ir, name, new);
            }
        }
    }
}

/// Renews a domain, a scope or a list of scopes.
fn renew(context: &Context, old: Attribute, renewed: &mut HashMap<Attribute, Attribute>) -> Attribute {
    if let Some(&new) = renewed.get(&old) {
        return new;
    }
    let id = || Attribute::distinct(context, Attribute::UNIT);
    let new = if let Some(domain) = old.downcast::<AliasScopeDomain>(context) {
        AliasScopeDomain { id: id(), ..*domain }.intern(context)
    } else if let Some(scope) = old.downcast::<AliasScope>(context) {
        let domain = crate::dialect::Ref::new(context, renew(context, scope.domain.attribute(), renewed));
        AliasScope { id: id(), domain: domain.expect("a domain stays a domain"), ..*scope }.intern(context)
    } else if let Some(list) = old.as_array(context) {
        Attribute::array(context, list.iter().map(|&scope| renew(context, scope, renewed)).collect::<Vec<_>>())
    } else {
        old
    };
    renewed.insert(old, new);
    new
}

/// Adds to a list of scopes or groups, if `op` is an access that has such a list.
pub(super) fn append(ir: &mut Ir, op: Op, name: &str, more: &[Attribute]) {
    if !more.is_empty() && op.definition(ir).has_property(name) {
        let old = op.property(ir, name).and_then(|list| list.as_array(ir)).unwrap_or_default();
        let new = Attribute::array(ir, old.iter().chain(more).copied());
        op.set_attribute(ir, name, new);
    }
}

/// Says of each access what the call said of them all.
pub(super) fn inherit(ir: &mut Ir, copy: &InlinedBody) {
    for name in ["alias_scopes", "noalias_scopes", "access_groups"] {
        if let Some(list) = copy.call.property(ir, name).and_then(|list| list.as_array(ir)).map(<[_]>::to_vec) {
            copy.ops.iter().for_each(|&op| append(ir, op, name, &list));
        }
    }
}

/// Puts the start and end of each annotated loop at the call, in the caller's subprogram.
pub(super) fn relocate_loops(ir: &mut Ir, copy: &InlinedBody) {
    let caller = copy.call.ancestors(ir).find(|op| op.has::<IsolatedFromAbove>(ir));
    let scope = match caller.and_then(|caller| caller.location(ir).interned(ir)) {
        Some(&LocationKind::Fused { metadata: Some(scope), .. }) if DiSubprogram::accepts(ir, scope) => scope,
        _ => return,
    };
    let (site, mut moved) = (copy.call.location(ir), HashMap::default());
    for &op in &copy.ops {
        if let Some(old) = op.attribute(ir, "loop_annotation").filter(|&it| LoopAnnotation::accepts(ir, it)) {
            let new = relocate(ir, old, site, scope, &mut moved);
            op.set_attribute(ir, "loop_annotation", new);
        }
    }
}

fn relocate(
    context: &Context,
    old: Attribute,
    site: Location,
    scope: Attribute,
    moved: &mut HashMap<Attribute, Attribute>,
) -> Attribute {
    if let Some(&new) = moved.get(&old) {
        return new;
    }
    let new = match old.as_location(context).filter(|_| FusedLocation::accepts(context, old)) {
        Some(place) => {
            Location::fused(context, [Location::call_site(context, place, site)], Some(scope)).to_attribute(context)
        }
        None => old.map_children(context, |child| {
            if let Child::Attribute(inner) = child {
                *inner = deeper(|| relocate(context, *inner, site, scope, moved));
            }
        }),
    };
    moved.insert(old, new);
    new
}
