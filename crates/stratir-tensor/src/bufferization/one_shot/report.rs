//! What `test-analysis-only` writes on the ops.

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_dialects::func;

use super::analysis::{Analysis, Obstacle};
use super::facts::{is_tensor, owner, tensor_operands, value_of};
use super::functions::{self, Summary};

/// Attributes to set once the analysis has let go of the IR.
#[derive(Default)]
pub(super) struct Report {
    attributes: Vec<(Op, String, Attribute)>,
    accesses: Vec<(func::Func, Vec<Option<&'static str>>)>,
    /// How many conflicts and how many read-only tensors have been marked.
    counts: [usize; 2],
}

impl Report {
    pub fn add(&mut self, analysis: &mut Analysis) {
        let (ir, options) = (analysis.facts.ir, analysis.facts.known.options);
        for &op in &analysis.conflicts.order.ops {
            let mut marks = vec!["none"; op.operand_count(ir)];
            for operand in tensor_operands(ir, op) {
                marks[operand.index] = if analysis.in_place.contains(&operand) { "true" } else { "false" };
            }
            if marks.iter().any(|&mark| mark != "none") {
                let marks = Attribute::array(ir, marks.iter().map(|mark| Attribute::string(ir, mark)));
                self.attributes.push((op, "__inplace_operands_attr__".into(), marks));
            }
        }
        if options.print_conflicts {
            analysis.obstacles.iter().for_each(|&obstacle| self.add_obstacle(ir, obstacle));
        }
        if options.dump_alias_sets {
            self.add_alias_sets(analysis);
        }
    }

    fn add_obstacle(&mut self, ir: &Ir, obstacle: Obstacle) {
        let place = |value: Value| {
            format!("{} {}", if value.defining_op(ir).is_some() { "result" } else { "bbArg" }, value.index(ir))
        };
        let mut mark = |op, name| self.attributes.push((op, name, Attribute::UNIT));
        match obstacle {
            Obstacle::Conflict { definition, write, read } => {
                let id = self.counts[0];
                mark(write.op, format!("C_{id}[CONFL-WRITE: {}]", write.index));
                mark(read.op, format!("C_{id}[READ: {}]", read.index));
                mark(owner(ir, definition), format!("C_{id}[DEF: {}]", place(definition)));
                self.counts[0] += 1;
            }
            Obstacle::ReadOnly(tensor) => {
                mark(owner(ir, tensor), format!("W_{}[NOT-WRITABLE: {}]", self.counts[1], place(tensor)));
                self.counts[1] += 1;
            }
            Obstacle::Race => {}
        }
    }

    fn add_alias_sets(&mut self, analysis: &mut Analysis) {
        let ir = analysis.facts.ir;
        let ops = analysis.conflicts.order.ops.clone();
        let mut members = HashMap::<usize, Vec<Attribute>>::default();
        for tensor in ops.iter().rev().flat_map(|&op| super::facts::defined_tensors(ir, op)) {
            members.entry(analysis.sets.find(tensor)).or_default().push(Attribute::string(ir, &tensor.name(ir)));
        }
        let mut sets_of = |values: Values| {
            let tensors = values.into_iter().filter(|&value| is_tensor(ir, value));
            let sets: Vec<_> = tensors.map(|tensor| members[&analysis.sets.find(tensor)].clone()).collect();
            Attribute::array(ir, sets.into_iter().map(|set| Attribute::array(ir, set)))
        };
        for op in ops {
            if op.results(ir).iter().any(|&result| is_tensor(ir, result)) {
                self.attributes.push((op, "__opresult_alias_set_attr__".into(), sets_of(op.results(ir))));
            }
            if super::facts::defined_tensors(ir, op).any(|tensor| tensor.argument_of(ir).is_some()) {
                let regions = op.regions(ir).into_iter().map(|region| {
                    Attribute::array(
                        ir,
                        region.blocks(ir).map(|block| sets_of(block.arguments(ir))).collect::<Vec<_>>(),
                    )
                });
                let regions = Attribute::array(ir, regions.collect::<Vec<_>>());
                self.attributes.push((op, "__bbarg_alias_set_attr__".into(), regions));
            }
        }
    }

    pub fn add_function(&mut self, analysis: &Analysis, function: func::Func, summary: &Summary) {
        let ir = analysis.facts.ir;
        for end in functions::returns(ir, function) {
            let mut arguments = vec![-1; end.operand_count(ir)];
            for operand in tensor_operands(ir, end) {
                let argument = functions::equivalent_argument(analysis, function, value_of(ir, operand));
                arguments[operand.index] = argument.map_or(-1, |index| index as i64);
            }
            if arguments.iter().any(|&index| index >= 0) {
                let list =
                    Attribute::array(ir, arguments.iter().map(|&index| Attribute::integer(ir, Type::I64, index)));
                self.attributes.push((end, "__equivalent_func_args__".into(), list));
            }
        }
        let inputs = stratir_ir::interfaces::Function::signature(&function, ir).inputs;
        let accesses = inputs.iter().zip(&summary.parameters).map(|(ty, parameter)| {
            let index = usize::from(parameter.is_read) + 2 * usize::from(parameter.is_written);
            ty.is_tensor(ir).then_some(["none", "read", "write", "read-write"][index])
        });
        self.accesses.push((function, accesses.collect()));
    }

    pub fn write(self, ir: &mut Ir) {
        for (op, name, value) in self.attributes {
            op.set_attribute(ir, &name, value);
        }
        for (function, accesses) in self.accesses {
            functions::edit_arguments(ir, function, |context, index, attributes| {
                if let Some(access) = accesses[index] {
                    attributes.set(context, functions::ACCESS, Attribute::string(context, access));
                }
            });
        }
    }
}
