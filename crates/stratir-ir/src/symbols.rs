//! Symbols. Ops refer to them by name, never by handle; a table is a cache that its user keeps up to date.

use std::any::TypeId;

use foldhash::HashMap;

use crate::traits::SymbolScope;
use crate::{
    Attribute, AttributeKind, Child, Context, Edit, Ir, Name, Op, OpKind, Result, SymbolRef, Walk, deeper, ensure,
};

/// Who may refer to a symbol.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Visibility {
    /// Anyone, even outside this IR.
    Public,
    /// Only ops in the same symbol table.
    Private,
    /// Only ops in this IR.
    Nested,
}

/// The symbols directly inside one op, by name.
#[derive(Clone, Debug, Default)]
pub struct SymbolTable {
    symbols: HashMap<Name, Op>,
    next_suffix: usize,
}

impl SymbolTable {
    /// Reads the symbols of `scope`, in time linear in their number.
    #[track_caller]
    pub fn new(ir: &Ir, scope: Op) -> Self {
        let mut table = Self::default();
        scope.regions(ir).into_iter().flat_map(|region| region.ops(ir)).for_each(|op| table.insert(ir, op));
        table
    }

    /// The op that defines `name`.
    pub fn get(&self, name: Name) -> Option<Op> {
        self.symbols.get(&name).copied()
    }

    /// Records a symbol that was added to the scope, or that replaces the one of its name.
    pub fn insert(&mut self, ir: &Ir, op: Op) {
        self.symbols.extend(op.symbol_name(ir).map(|name| (name, op)));
    }

    /// Forgets a symbol.
    pub fn remove(&mut self, name: Name) {
        self.symbols.remove(&name);
    }

    /// `name` if it is free, else a free name made from it and a number.
    pub fn unique_name(&mut self, context: &Context, name: Name) -> Name {
        let mut unique = name;
        while self.symbols.contains_key(&unique) {
            unique = Name::new(context, &format!("{}_{}", name.as_str(context), self.next_suffix));
            self.next_suffix += 1;
        }
        unique
    }
}

/// Symbol tables, each made when it is first needed.
#[derive(Clone, Debug, Default)]
pub struct SymbolTables {
    tables: HashMap<Op, SymbolTable>,
    /// For a holder, a kind of op and a property: the ops by their values.
    marks: HashMap<(Op, TypeId, &'static str), HashMap<Attribute, Op>>,
}

impl SymbolTables {
    /// No tables yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The table of `scope`.
    pub fn of(&mut self, ir: &Ir, scope: Op) -> &mut SymbolTable {
        self.tables.entry(scope).or_insert_with(|| SymbolTable::new(ir, scope))
    }

    /// The op that `name` means where `from` is.
    pub fn find(&mut self, ir: &Ir, from: Op, name: Name) -> Option<Op> {
        self.of(ir, from.symbol_scope(ir)?).get(name).filter(|op| op.is_live(ir))
    }

    /// The op that a symbol reference means where `from` is.
    pub fn resolve(&mut self, ir: &Ir, from: Op, reference: &SymbolRef) -> Option<Op> {
        let root = self.find(ir, from, reference.root)?;
        reference
            .nested
            .iter()
            .try_fold(root, |scope, &name| scope.has::<SymbolScope>(ir).then(|| self.of(ir, scope).get(name))?)
    }

    /// The `O` directly inside `holder` whose `property` is `value`, for references that go on into a symbol, as to a
    /// label in a function. `holder` is searched once, so ops that are added later are not found.
    #[doc(hidden)]
    pub fn marked<O: OpKind>(&mut self, ir: &Ir, holder: Op, property: &'static str, value: Attribute) -> Option<O> {
        let marks = self.marks.entry((holder, TypeId::of::<O>(), property)).or_insert_with(|| {
            let ops = holder.regions(ir).into_iter().flat_map(|region| region.ops(ir)).filter(|op| op.is::<O>(ir));
            ops.filter_map(|op| Some((op.attribute(ir, property)?, op))).collect()
        });
        marks.get(&value).filter(|op| op.is_live(ir))?.cast(ir)
    }

    /// As [`find`](Self::find), with an error at `from` that suggests a near name if there is no such symbol.
    pub fn require(&mut self, ir: &Ir, from: Op, name: Name) -> Result<Op> {
        self.find(ir, from, name).ok_or_else(|| {
            let siblings = from.symbol_scope(ir).into_iter().flat_map(|scope| scope.region(ir, 0).ops(ir));
            let known = siblings.filter_map(|op| Some(op.symbol_name(ir)?.as_str(ir)));
            let name = name.as_str(ir);
            from.error(ir, format_args!("refers to @{name}, which is not defined")).suggest(name, known)
        })
    }
}

impl Op {
    /// The name of the symbol that the op defines.
    #[track_caller]
    pub fn symbol_name(self, ir: &Ir) -> Option<Name> {
        self.attribute(ir, "sym_name")?.as_name(ir)
    }

    /// Who may refer to the symbol that the op defines.
    #[track_caller]
    pub fn visibility(self, ir: &Ir) -> Visibility {
        match self.attribute(ir, "sym_visibility").and_then(|text| text.as_str(ir)) {
            Some("private") => Visibility::Private,
            Some("nested") => Visibility::Nested,
            _ => Visibility::Public,
        }
    }

    /// Changes who may refer to the symbol that the op defines.
    #[track_caller]
    pub fn set_visibility(self, ir: &mut impl Edit, visibility: Visibility) {
        let ir = ir.ir_mut();
        let text = match visibility {
            Visibility::Public => None,
            Visibility::Private => Some(Attribute::string(ir, "private")),
            Visibility::Nested => Some(Attribute::string(ir, "nested")),
        };
        self.set_attribute(ir, "sym_visibility", text);
    }

    /// The innermost symbol table around the op.
    #[track_caller]
    pub fn symbol_scope(self, ir: &Ir) -> Option<Self> {
        self.ancestors(ir).find(|op| op.has::<SymbolScope>(ir))
    }

    /// The symbol of that name directly inside this op. This searches; for many, use a [`SymbolTable`].
    #[track_caller]
    pub fn find_symbol(self, ir: &Ir, name: &str) -> Option<Self> {
        let mut ops = self.regions(ir).into_iter().flat_map(|region| region.ops(ir));
        ops.find(|op| op.symbol_name(ir).is_some_and(|symbol| symbol.as_str(ir) == name))
    }

    /// Calls `visit` on each symbol reference in the op's own attributes, however deep in them.
    #[track_caller]
    pub fn symbol_references(self, ir: &Ir, mut visit: impl FnMut(&SymbolRef)) {
        let discardable = self.attributes(ir).entries().iter().map(|entry| entry.1);
        for attribute in self.properties(ir).map(|entry| entry.1).chain(discardable) {
            attribute.walk(ir, |inner| inner.as_symbol(ir).into_iter().for_each(&mut visit));
        }
    }

    /// Makes references to `old` refer to `new`, in this op and in those inside it, but not in nested symbol tables.
    #[track_caller]
    pub fn rename_symbol_uses(self, ir: &mut impl Edit, old: Name, new: Name) {
        let (ir, mut users) = (ir.ir_mut(), Vec::new());
        self.walk(ir, |op| {
            op.symbol_references(ir, |reference| users.extend((reference.root == old).then_some(op)));
            if op != self && op.has::<SymbolScope>(ir) { Walk::Skip } else { Walk::Enter }
        });
        users.dedup();
        users
            .into_iter()
            .for_each(|op| op.map_attributes(ir, |context, attribute| renamed(context, attribute, old, new)));
    }
}

fn renamed(context: &Context, attribute: Attribute, old: Name, new: Name) -> Attribute {
    match attribute.as_symbol(context) {
        Some(reference) if reference.root == old => {
            Attribute::new(context, AttributeKind::SymbolRef(SymbolRef { root: new, nested: reference.nested.clone() }))
        }
        _ => attribute.map_children(context, |child| {
            if let Child::Attribute(inner) = child {
                *inner = deeper(|| renamed(context, *inner, old, new));
            }
        }),
    }
}

pub(crate) fn verify_symbol(op: Op, ir: &Ir) -> Result<()> {
    if let Some(visibility) = op.attribute(ir, "sym_visibility") {
        let known = matches!(visibility.as_str(ir), Some("public" | "private" | "nested"));
        ensure!(
            known,
            op,
            ir,
            "has the visibility {}, not \"public\", \"private\" or \"nested\"",
            visibility.display(ir)
        );
    }
    let misplaced = op
        .symbol_name(ir)
        .and(op.parent(ir))
        .filter(|parent| parent.is_registered(ir) && !parent.has::<SymbolScope>(ir));
    match misplaced {
        Some(parent) => {
            Err(op.error(ir, format_args!("defines a symbol, so it cannot be inside `{}`", parent.name(ir))))
        }
        None => Ok(()),
    }
}

/// Checks that no name is defined twice, and gives the table.
pub(crate) fn verify_scope(scope: Op, ir: &Ir) -> Result<SymbolTables> {
    let has_one_block = scope.region_count(ir) == 1 && scope.region(ir, 0).single_block(ir).is_some();
    ensure!(has_one_block, scope, ir, "is a symbol table, so it needs one region with one block");
    let mut table = SymbolTable::default();
    for op in scope.region(ir, 0).ops(ir) {
        let Some(name) = op.symbol_name(ir) else { continue };
        if let Some(first) = table.symbols.insert(name, op) {
            let error = op.error(ir, format_args!("defines @{} a second time", name.as_str(ir)));
            return Err(error.note(first.location(ir), "the first definition is here"));
        }
    }
    Ok(SymbolTables { tables: [(scope, table)].into_iter().collect(), ..Default::default() })
}
