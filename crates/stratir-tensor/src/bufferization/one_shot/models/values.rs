//! The ops of `arith` that give a tensor without computing on its elements.

use stratir::prelude::*;
use stratir_dialects::arith::{Constant, IndexCast, Select};
use stratir_dialects::memref;
use stratir_ir::Visibility;

use super::super::identity_buffer;
use crate::bufferization::{Alias, Aliases, Bufferizable, Bufferizer, Facts};

/// The name of a constant global that holds `value`, which is made if `module` has none.
fn global(b: &mut Bufferizer, module: Op, value: Attribute, ty: Type) -> Name {
    let alignment = i64::try_from(b.options().buffer_alignment).ok().filter(|&bytes| bytes != 0);
    if !b.globals.contains_key(&module) {
        let globals = module.region(b, 0).ops(b).filter_map(|op| op.cast::<memref::Global>(b));
        let fit = globals.filter(|global| global.constant(b) && global.alignment(b) == alignment);
        let known = fit.filter_map(|global| Some(((global.initial_value(b)?, global.ty(b)), global.sym_name(b))));
        let known = known.collect();
        b.globals.insert(module, known);
    }
    if let Some(&name) = b.globals[&module].get(&(value, ty)) {
        return name;
    }
    let sizes: Vec<String> = ty.shape(b).unwrap_or_default().iter().map(i64::to_string).collect();
    let name = Name::new(b, &format!("__constant_{}x{}", sizes.join("x"), ty.scalar(b).display(b)));
    let start = module.region(b, 0).entry(b).map_or(b.cursor().point, |body| InsertionPoint::start(b, body));
    let global = b.add_symbol(module, name, |b, name| b.at(start, |b| memref::Global::create(b, name, ty)));
    global.set_visibility(b, Visibility::Private);
    global.set_initial_value(b, Some(value));
    global.set_constant(b, true);
    global.set_alignment(b, alignment);
    let name = global.sym_name(b);
    b.globals.entry(module).or_default().insert((value, ty), name);
    name
}

impl Bufferizable for Constant {
    fn is_writable(&self, _: &Facts, _: Value) -> bool {
        false
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        Ok(identity_buffer(b, value.ty(b), b.default_memory_space(value)?))
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let ty = b.buffer_type(self.result(b))?;
        let module =
            self.symbol_scope(b).ok_or_else(|| self.error(b, "is in no module that could hold its elements"))?;
        let name = global(b, module, self.value(b), ty);
        let buffer = memref::GetGlobal::build(b, ty, name);
        b.replace(*self, &[buffer])
    }
}

impl Bufferizable for IndexCast {
    fn reads(&self, _: &Facts, _: usize) -> bool {
        false
    }

    fn aliases(&self, facts: &Facts, _: usize) -> Aliases {
        [Alias::same(Op::result(**self, facts, 0))].into_iter().collect()
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        Ok(b.buffer_type(self.operand(b, 0))?.with_scalar(b, value.ty(b).scalar(b)))
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let source = b.buffer(self.operand(b, 0))?;
        let ty = source.ty(b).with_scalar(b, Op::result(**self, b, 0).ty(b).scalar(b));
        let cast = Self::build(b, ty, source);
        b.replace(*self, &[cast])
    }
}

impl Bufferizable for Select {
    fn reads(&self, _: &Facts, _: usize) -> bool {
        false
    }

    fn aliases(&self, facts: &Facts, _: usize) -> Aliases {
        [Alias::same(self.result(facts)).maybe()].into_iter().collect()
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        b.merged_type(value, &[self.true_value(b), self.false_value(b)])
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        if self.condition(b).ty(b) != Type::I1 {
            let error = self.error(b, "chooses element by element, which needs a loop");
            return Err(error.help("run `convert-elementwise-to-linalg` first"));
        }
        let result = self.result(b);
        b.convert_operands(**self, 1, &[result, result])?;
        super::conditionals::convert_results(b, **self)
    }
}
