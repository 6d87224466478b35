//! A map together with its operands, and the simplifications that need both.

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_ir::affine::{AffineExpr, AffineExprKind, AffineMap, AffineOperator};

use super::Apply;
use super::expand::expand;
use super::roles::{Role, Roles};
use crate::memref::Mixed;

/// Composition is given up past this many applies, or this many parts in the result. Without the limits a chain
/// would cost the square of its length, or two to the power of it.
const MAX_APPLIES: usize = 32;
const MAX_PARTS: usize = 192;

/// A map and the values of its dimensions, then of its symbols.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Application {
    pub map: AffineMap,
    pub operands: Values,
}

/// Hands out the dimensions and symbols of a map that is being made.
#[derive(Default)]
pub struct Inputs {
    dims: Values,
    symbols: Values,
}

impl Inputs {
    pub fn add(&mut self, value: Value, is_symbol: bool) -> AffineExpr {
        let list = if is_symbol { &mut self.symbols } else { &mut self.dims };
        let position = list.len() as u32;
        list.push(value);
        if is_symbol { AffineExpr::symbol(position) } else { AffineExpr::dim(position) }
    }

    /// Adds the operands of an application, and gives its results in terms of all the inputs so far.
    pub fn include(&mut self, other: &Application) -> Vec<AffineExpr> {
        let inputs: Vec<_> = other.inputs().map(|(value, is_symbol)| self.add(value, is_symbol)).collect();
        other.results_at(&inputs)
    }

    pub fn finish(mut self, results: Vec<AffineExpr>) -> Application {
        let map = AffineMap::new(self.dims.len() as u32, self.symbols.len() as u32, results);
        self.dims.extend(self.symbols);
        Application { map, operands: self.dims }
    }
}

/// Whether the text of an expression can be read back: no dimension is multiplied by another, or divides.
pub fn is_affine(expr: &AffineExpr) -> bool {
    expr.is_pure_affine()
        || expr.walk().all(|part| match part.kind() {
            AffineExprKind::Binary(AffineOperator::Add, ..) => true,
            AffineExprKind::Binary(AffineOperator::Mul, lhs, _) if lhs.is_symbolic_or_constant() => true,
            AffineExprKind::Binary(_, _, rhs) => rhs.is_symbolic_or_constant(),
            _ => true,
        })
}

impl Application {
    pub fn of(apply: Apply, ir: &Ir) -> Self {
        Self { map: apply.map(ir), operands: apply.map_operands(ir) }
    }

    pub fn with_results(&self, results: Vec<AffineExpr>) -> Self {
        let map = AffineMap::new(self.map.dim_count() as u32, self.map.symbol_count() as u32, results);
        Self { map, operands: self.operands.clone() }
    }

    /// The position among the operands of a bare dimension or symbol.
    pub fn position(&self, expr: &AffineExpr) -> Option<usize> {
        match expr.kind() {
            AffineExprKind::Dim(position) => Some(position as usize),
            AffineExprKind::Symbol(position) => Some(self.map.dim_count() + position as usize),
            _ => None,
        }
    }

    /// The operand that a bare dimension or symbol stands for.
    pub fn operand(&self, expr: &AffineExpr) -> Option<Value> {
        self.position(expr).map(|position| self.operands[position])
    }

    /// Each operand, and whether it is a symbol.
    pub fn inputs(&self) -> impl Iterator<Item = (Value, bool)> {
        self.operands.iter().enumerate().map(|(position, &value)| (value, position >= self.map.dim_count()))
    }

    /// The results, with one expression put for each operand.
    fn results_at(&self, inputs: &[AffineExpr]) -> Vec<AffineExpr> {
        let (dims, symbols) = inputs.split_at(self.map.dim_count());
        self.map.results().iter().map(|result| result.substitute(dims, symbols)).collect()
    }

    pub fn is_affine(&self) -> bool {
        self.map.results().iter().all(is_affine)
    }

    /// Makes each operand that `moves` a symbol if it was a dimension, and the reverse. It goes after the others.
    fn regrouped(self, mut moves: impl FnMut(Value, bool) -> bool) -> Self {
        let moved: Vec<_> = self.inputs().map(|(value, is_symbol)| moves(value, is_symbol)).collect();
        if !moved.contains(&true) {
            return self;
        }
        let (mut new, mut inputs) = (Inputs::default(), vec![AffineExpr::constant(0); moved.len()]);
        for turn in [false, true] {
            for (position, (value, is_symbol)) in self.inputs().enumerate().filter(|(at, _)| moved[*at] == turn) {
                inputs[position] = new.add(value, is_symbol != turn);
            }
        }
        new.finish(self.results_at(&inputs))
    }

    /// Drops the operands that no result uses, and those for which `replacement` has an expression.
    fn pruned(&self, mut replacement: impl FnMut(&mut Inputs, Value, bool) -> AffineExpr) -> Self {
        let mut used = vec![false; self.operands.len()];
        let parts = self.map.results().iter().flat_map(AffineExpr::walk);
        parts.filter_map(|part| self.position(part)).for_each(|position| used[position] = true);
        let mut new = Inputs::default();
        let input = |((value, is_symbol), used)| if used { replacement(&mut new, value, is_symbol) } else { 0.into() };
        let inputs: Vec<_> = self.inputs().zip(used).map(input).collect();
        new.finish(self.results_at(&inputs))
    }

    /// The usual form for an op in `block`: each operand is used, appears once, is no constant, and is a symbol if
    /// it can be one.
    pub fn canonical(self, ir: &Ir, block: Block) -> Self {
        if self.operands.is_empty() {
            return self;
        }
        let mut roles = Roles::nearby();
        let promoted = self.regrouped(|value, is_symbol| !is_symbol && roles.of(ir, value, block) == Role::Symbol);
        let is_misplaced = |value, is_symbol| is_symbol && roles.of(ir, value, block) == Role::Dimension;
        let demoted = Some(promoted.clone().regrouped(is_misplaced)).filter(Self::is_affine);
        let mut seen = HashMap::default();
        demoted.unwrap_or(promoted).pruned(|new, value, is_symbol| match value.constant_i64(ir) {
            Some(constant) => constant.into(),
            None => seen.entry((value, is_symbol)).or_insert_with(|| new.add(value, is_symbol)).clone(),
        })
    }

    /// Whether a symbol is the induction variable of an affine loop, or follows from one. `affine.apply` forbids that.
    pub fn has_varying_symbol(&self, ir: &Ir, block: Block) -> bool {
        let mut roles = Roles::nearby();
        self.inputs().any(|(value, is_symbol)| is_symbol && roles.of(ir, value, block) == Role::Dimension)
    }

    /// The canonical, simplified form, with the maps of the `affine.apply` ops that make operands put in.
    pub fn composed(self, ir: &Ir, block: Block) -> Self {
        let through = self.through_applies(ir, block).map(|through| through.canonical(ir, block));
        let Self { map, operands } = through.filter(Self::is_affine).unwrap_or_else(|| self.canonical(ir, block));
        Self { map: map.simplify(), operands }
    }

    /// The applies that make the operands, those that make theirs, and so on, once for each way to them.
    fn applies(&self, ir: &Ir) -> impl Iterator<Item = Apply> {
        let mut pending = self.operands.clone();
        std::iter::from_fn(move || {
            let apply = std::iter::from_fn(|| pending.pop()).find_map(|value| value.defined_by::<Apply>(ir))?;
            pending.extend(apply.map_operands(ir));
            Some(apply)
        })
    }

    /// `None` if no operand is made by an `affine.apply`, or if a limit is passed.
    fn through_applies(&self, ir: &Ir, block: Block) -> Option<Self> {
        let find = |this: &Self| {
            this.operands.iter().enumerate().find_map(|(at, value)| Some((at, value.defined_by::<Apply>(ir)?)))
        };
        (1..=MAX_APPLIES).contains(&self.applies(ir).take(MAX_APPLIES + 1).count()).then_some(())?;
        let mut this = self.clone();
        for _ in 0..=MAX_APPLIES {
            let Some((position, apply)) = find(&this) else { return Some(this) };
            let (mut new, mut inputs) = (Inputs::default(), Vec::new());
            for (at, (value, is_symbol)) in this.inputs().enumerate() {
                inputs.push(if at == position { 0.into() } else { new.add(value, is_symbol) });
            }
            inputs[position] = new.include(&Self::of(apply, ir).canonical(ir, block)).pop()?;
            this = new.finish(this.results_at(&inputs));
            if this.map.results().iter().flat_map(AffineExpr::walk).nth(MAX_PARTS).is_some() {
                return None;
            }
        }
        None
    }
}

impl Apply {
    /// The value of `expr`, as a constant or an existing value if it is one, and else from a new `affine.apply`.
    ///
    /// Constant operands, and the applies that make other operands, become part of the map. An expression that
    /// is not affine in the induction variables of the loops around it is computed by `arith` ops instead.
    ///
    /// ```
    /// # use stratir_dialects::affine::Apply;
    /// # use stratir_ir::{Builder, Value, affine::AffineExpr};
    /// # fn example(builder: &mut Builder, base: Value, index: Value) {
    /// let [s0, s1, s2] = [0, 1, 2].map(AffineExpr::symbol);
    /// let offset = Apply::folded(builder, s0 + s1 * s2, &[], &[base.into(), index.into(), 4.into()]);
    /// # }
    /// ```
    ///
    /// # Panics
    /// If `expr` names a dimension or symbol that is not given.
    pub fn folded(builder: &mut impl Build, expr: AffineExpr, dims: &[Mixed], symbols: &[Mixed]) -> Mixed {
        let mut new = Inputs::default();
        let mut input = |operand: Mixed, is_symbol| match operand {
            Mixed::Static(constant) => AffineExpr::constant(constant),
            Mixed::Dynamic(value) => new.add(value, is_symbol),
        };
        let dims: Vec<_> = dims.iter().map(|&dim| input(dim, false)).collect();
        let symbols: Vec<_> = symbols.iter().map(|&symbol| input(symbol, true)).collect();
        let expr = expr.replace(&mut |part| match part.kind() {
            AffineExprKind::Dim(position) => Some(dims[position as usize].clone()),
            AffineExprKind::Symbol(position) => Some(symbols[position as usize].clone()),
            _ => None,
        });
        let block = builder.cursor().point.block(builder);
        let application = new.finish(vec![expr]).composed(builder, block);
        let result = &application.map.results()[0];
        match (result.as_constant(), application.operand(result)) {
            (Some(constant), _) => constant.into(),
            (_, Some(value)) => value.into(),
            _ if application.is_affine() && !application.has_varying_symbol(builder, block) => {
                Self::build(builder, application.map, &application.operands).into()
            }
            _ => expand(builder, &application, result).into(),
        }
    }
}
