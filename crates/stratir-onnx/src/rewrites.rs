//! `onnx-simplify`: rewrites of the graph, each a pattern.
//!
//! A pattern gives up with `?` before it changes anything. None erases a `Pad` or a weight that it has bypassed: the
//! driver does, if no other op uses it, and that frees the weight's memory.

use stratir::prelude::*;

use crate::operator::{integers, shape};
use crate::{BatchNormalization, Constant, Conv, Identity, Pad};

/// Drops each `Identity` and each `Pad` that pads nothing, and folds into a `Conv` the zero padding before it and the
/// `BatchNormalization` after it.
///
/// The last needs constant `f32` weights, and may change the last bits of a result.
#[pass("onnx-simplify")]
#[non_exhaustive]
pub struct OnnxSimplify {}

impl Pass for OnnxSimplify {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let mut patterns = Patterns::new();
        patterns.add(drop_identity).add(remove_idle_pad).add(fold_pad_into_conv).add(fold_normalization_into_conv);
        patterns.apply_greedily(ir, op).map(drop)
    }
}

/// Lets the users of the op's result use `value`, unless that has another type.
fn forward(op: Op, rewriter: &mut Rewriter, value: Value) -> Rewrite {
    rewriter.require(value.ty(rewriter) == op.result(rewriter, 0).ty(rewriter), "the shapes are not inferred yet")?;
    rewriter.replace(op, [value])
}

fn drop_identity(identity: Identity, rewriter: &mut Rewriter) -> Rewrite {
    forward(*identity, rewriter, identity.input(rewriter))
}

fn remove_idle_pad(pad: Pad, rewriter: &mut Rewriter) -> Rewrite {
    let amounts = integers(rewriter, pad.pads(rewriter))?;
    rewriter.require(amounts.iter().all(|&amount| amount == 0), "it pads or crops")?;
    forward(*pad, rewriter, pad.data(rewriter))
}

fn fold_pad_into_conv(conv: Conv, rewriter: &mut Rewriter) -> Rewrite {
    let pad = conv.x(rewriter).defined_by::<Pad>(rewriter)?;
    let mode = pad.mode(rewriter).map_or("constant", |mode| mode.as_str(rewriter));
    rewriter.require(mode == "constant", "the padding is not constant")?;
    rewriter.require(pad.constant_value(rewriter).is_none_or(|it| is_zero(rewriter, it)), "the padding is not zero")?;
    let margins = pad.amounts(rewriter)?;
    let [(0, 0), (0, 0), spatial @ ..] = &margins[..] else {
        return rewriter.decline("the batch or the channels are padded");
    };
    let own = match conv.auto_pad(rewriter).map(|it| it.as_str(rewriter)) {
        None | Some("NOTSET") => conv.pads(rewriter),
        Some("VALID") => None,
        Some(_) => return rewriter.decline("the convolution's own padding depends on the size of its input"),
    };
    let own = own.unwrap_or(vec![0; 2 * spatial.len()]);
    let added: Vec<i64> = spatial.iter().map(|margin| margin.0).chain(spatial.iter().map(|margin| margin.1)).collect();
    rewriter.require(own.len() == added.len(), "the ranks differ")?;
    rewriter.require(own.iter().chain(&added).all(|&amount| amount >= 0), "a convolution cannot crop")?;
    let pads = own.iter().zip(added).map(|(own, added)| own.checked_add(added)).collect::<Option<Vec<_>>>()?;

    conv.set_values(rewriter, Conv::X, &[pad.data(rewriter)]);
    conv.set_pads(rewriter, Some(pads));
    conv.set_auto_pad(rewriter, None);
    Some(())
}

fn is_zero(ir: &Ir, tensor: Value) -> bool {
    let dense = tensor.constant(ir).and_then(|constant| constant.as_dense(ir));
    dense.is_some_and(|dense| dense.bytes().iter().all(|&byte| byte == 0))
}

/// A normalisation scales and shifts each channel, and so can the filter and the bias that make the channel.
fn fold_normalization_into_conv(norm: BatchNormalization, rewriter: &mut Rewriter) -> Rewrite {
    let (conv, ir) = (norm.x(rewriter).defined_by::<Conv>(rewriter)?, &**rewriter);
    let (y, shape) = (conv.y(ir), shape(ir, conv.w(ir))?.to_vec());
    let floats = |tensor: Value| tensor.constant(ir)?.elements::<f32>(ir).ok();
    let (weights, &filters) = (floats(conv.w(ir)).filter(|it| !it.is_empty())?, shape.first()?);
    let per_filter = |tensor| floats(tensor).filter(|it| it.len() as i64 == filters);
    let (scale, shift) = (per_filter(norm.scale(ir))?, per_filter(norm.b(ir))?);
    let (mean, variance) = (per_filter(norm.input_mean(ir))?, per_filter(norm.input_var(ir))?);
    let mut bias = conv.b(ir).map_or(Some(vec![0.0; scale.len()]), |bias| Some(per_filter(bias)?.to_vec()))?;
    rewriter.require(!norm.is_training(rewriter), "the statistics are those of the batch")?;
    rewriter.require(y.has_one_use(rewriter), "another op needs the convolution as it is")?;
    rewriter.require(y.ty(rewriter) == norm.y(rewriter).ty(rewriter), "the shapes are not inferred yet")?;

    let (mut scaled, epsilon) = (Vec::with_capacity(weights.len()), norm.epsilon(rewriter));
    for (at, filter) in weights.chunks(weights.len() / bias.len()).enumerate() {
        let factor = scale[at] / (variance[at] + epsilon).sqrt();
        scaled.extend(filter.iter().map(|weight| weight * factor));
        bias[at] = (bias[at] - mean[at]) * factor + shift[at];
    }
    // These are new constants, since other ops may share the old ones.
    let (w, bias) =
        (Attribute::dense(rewriter, &shape, &scaled).ok()?, Attribute::dense(rewriter, &[filters], &bias).ok()?);
    let b = &mut Builder::before(rewriter.ir_mut(), *conv);
    let (w, bias) = (Constant::build(b, w), Constant::build(b, bias));
    conv.set_values(rewriter, Conv::W, &[w]);
    conv.set_values(rewriter, Conv::B, &[bias]);
    rewriter.replace(norm, [y])
}
