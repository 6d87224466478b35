//! Converts the types that pass through functions, calls, branches and loops, knowing them only by their interfaces.

use stratir_ir::interfaces::{Branch, Call, Function};
use stratir_ir::prelude::*;

use crate::{Rewrite, Rewriter};

pub(super) fn convert_structure(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    if let Some(function) = op.interface::<dyn Function>(rewriter) {
        convert_function(op, &*function, rewriter)
    } else if op.interface::<dyn Branch>(rewriter).is_some() {
        convert_branch(op, rewriter)
    } else if op.has::<ForwardsValues>(rewriter) || op.interface::<dyn Call>(rewriter).is_some() {
        convert_forwarder(op, rewriter)
    } else {
        None
    }
}

/// What each of `types` becomes, and whether any of them changes.
fn plan(types: &[Type], rewriter: &mut Rewriter) -> Option<(Vec<Types>, bool)> {
    let groups = types.iter().map(|&ty| rewriter.convert_type_to_many(ty)).collect::<Option<Vec<_>>>()?;
    let changes = types.iter().zip(&groups).any(|(&ty, group)| **group != [ty]);
    Some((groups, changes))
}

/// The blocks of the op's regions, and whether the type of any argument changes.
fn blocks_of(op: Op, rewriter: &mut Rewriter) -> Option<(Vec<Block>, bool)> {
    let blocks: Vec<_> = op.regions(rewriter).into_iter().flat_map(|region| region.blocks(rewriter)).collect();
    let types: Vec<_> = blocks.iter().flat_map(|block| block.argument_types(rewriter)).collect();
    Some((blocks, plan(&types, rewriter)?.1))
}

/// Repeats or drops the entries of `arg_attrs` or `res_attrs` to go with the converted types.
fn spread_attributes(op: Op, name: &str, groups: &[Types], rewriter: &mut Rewriter) {
    if let Some(entries) = op.property(rewriter, name).and_then(|list| list.as_array(rewriter)) {
        let spread = entries.iter().zip(groups).flat_map(|(&entry, group)| std::iter::repeat_n(entry, group.len()));
        op.set_attribute(rewriter, name, Attribute::array(rewriter, spread));
    }
}

fn convert_function(op: Op, function: &dyn Function, rewriter: &mut Rewriter) -> Rewrite {
    let signature = function.signature(rewriter);
    let (inputs, results, blocks) =
        (plan(&signature.inputs, rewriter)?, plan(&signature.results, rewriter)?, blocks_of(op, rewriter)?);
    (inputs.1 || results.1 || blocks.1).then_some(())?;
    let flat = |groups: &[Types]| groups.iter().flatten().copied().collect();
    function.set_signature(rewriter.ir_mut(), FunctionType { inputs: flat(&inputs.0), results: flat(&results.0) });
    spread_attributes(op, "arg_attrs", &inputs.0, rewriter);
    spread_attributes(op, "res_attrs", &results.0, rewriter);
    blocks.0.into_iter().try_for_each(|block| rewriter.convert_block(block))
}

fn convert_branch(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let passed = op.all_forwarded_operands(rewriter)?;
    let converted: Vec<_> = passed.iter().map(|values| rewriter.converted_all(values)).collect::<Option<_>>()?;
    (converted != passed).then_some(())?;
    op.set_all_forwarded_operands(rewriter, &converted);
    Some(())
}

/// Only the lists of operands are converted: the single ones, such as a loop's bounds, are the op's own business.
fn convert_forwarder(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let (mut state, results, blocks) =
        (op.state(rewriter), plan(&op.result_types(rewriter), rewriter)?, blocks_of(op, rewriter)?);
    let mut fields = Vec::new();
    for (field, is_list) in op.definition(rewriter).operand_fields() {
        let values = op.values(rewriter, field);
        fields.push(if is_list { rewriter.converted_all(&values)? } else { values });
    }
    let operands: Values = fields.iter().flatten().copied().collect();
    (operands != state.operands || results.1 || blocks.1).then_some(())?;

    (state.operands, state.result_types) = (operands, results.0.iter().flatten().copied().collect());
    state.set_operand_counts(rewriter, &fields.iter().map(Values::len).collect::<Vec<_>>());
    let new = rewriter.insert(&state);
    if state.regions > 0 {
        new.swap_regions(rewriter, op);
    }
    blocks.0.into_iter().try_for_each(|block| rewriter.convert_block(block))?;
    let mut values = new.results(rewriter).into_iter();
    let groups: Vec<Values> = results.0.iter().map(|group| values.by_ref().take(group.len()).collect()).collect();
    rewriter.replace_with_groups(op, &groups)
}
