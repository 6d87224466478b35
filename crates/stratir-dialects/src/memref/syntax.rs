use stratir::prelude::*;
use stratir_ir::affine::AffineMap;

use super::verify::access::dma_parts;
use super::{AllocaScope, AllocaScopeReturn, DmaStart, ExtractStridedMetadata, Prefetch};

/// The type of a global, and perhaps `= uninitialized` or `=` and elements whose type is left out.
pub struct GlobalContents;

impl Directive for GlobalContents {
    fn parse(parser: &mut OpParser, fields: &[Field]) -> Result<()> {
        let (context, ty) = (parser.context(), parser.ty()?);
        let Some(memref) = ty.as_memref(context).filter(|memref| !memref.shape.contains(&DYNAMIC)) else {
            return Err(parser.op_error(format_args!("needs a memref of static shape, not `{}`", ty.display(context))));
        };
        parser.set::<Type>(fields[0], ty);
        if parser.eat("=") {
            let tensor = TensorType::new(&memref.shape, memref.element).intern(context);
            let value =
                if parser.eat("uninitialized") { Attribute::UNIT } else { parser.attribute_of(Some(tensor))? };
            parser.set_property(fields[1], value);
        }
        Ok(())
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, fields: &[Field]) {
        printer.put(op.field_attribute(ir, fields[0]));
        match op.field_attribute(ir, fields[1]) {
            Some(value) if value == Attribute::UNIT => printer.put(" = uninitialized"),
            Some(value) => {
                printer.put(" = ");
                printer.attribute_without_type(value);
            }
            None => {}
        }
    }
}

/// An affine map without `affine_map<…>` around it.
pub struct BareMap;

impl Directive for BareMap {
    fn parse(parser: &mut OpParser, fields: &[Field]) -> Result<()> {
        let map = parser.affine_map()?;
        parser.set::<AffineMap>(fields[0], map);
        Ok(())
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, fields: &[Field]) {
        if let Some(map) = op.field_attribute(ir, fields[0]).and_then(|map| map.as_affine_map(ir)) {
            printer.display(map);
        }
    }
}

pub fn name_metadata(op: ExtractStridedMetadata, ir: &Ir, namer: &mut ValueNamer) {
    namer.name(op.base_buffer(ir), "base_buffer");
    namer.name(op.offset(ir), "offset");
    if let Some((&size, &stride)) = op.sizes(ir).first().zip(op.strides(ir).first()) {
        namer.name(size, "sizes");
        namer.name(stride, "strides");
    }
}

pub fn parse_alloca_scope(parser: &mut OpParser) -> Result<()> {
    let types = parser.arrow_types()?;
    parser.add_types(AllocaScope::RESULTS, types);
    let body = parser.region(AllocaScope::BODY_REGION, &[])?;
    parser.ensure_terminator::<AllocaScopeReturn>(body);
    parser.attributes()
}

pub fn print_alloca_scope(op: AllocaScope, ir: &Ir, printer: &mut Printer) {
    let types = op.result_types(ir);
    printer.put(" ");
    if !types.is_empty() {
        printer.put((" -> (", types, ")"));
    }
    printer.put(" ");
    let body = op.body_region(ir);
    let is_implicit = body.single_block(ir).and_then(|block| block.last_op(ir)).is_some_and(|end| {
        end.is::<AllocaScopeReturn>(ir) && end.operand_count(ir) == 0 && end.attributes(ir).is_empty()
    });
    printer.region(body, RegionStyle::FULL.with_terminator(!is_implicit));
    printer.attributes(op, &[]);
}

const ACCESSES: [&str; 2] = ["read", "write"];
const CACHES: [&str; 2] = ["instr", "data"];

pub fn parse_prefetch(parser: &mut OpParser) -> Result<()> {
    parser.field(Prefetch::MEMREF)?;
    parser.expect("[")?;
    parser.field(Prefetch::INDICES)?;
    ["]", ","].into_iter().try_for_each(|token| parser.expect(token))?;
    let is_write = parser.one_of(&ACCESSES)? == 1;
    [",", "locality", "<"].into_iter().try_for_each(|token| parser.expect(token))?;
    parser.field(Prefetch::LOCALITY_HINT)?;
    [">", ","].into_iter().try_for_each(|token| parser.expect(token))?;
    let is_data_cache = parser.one_of(&CACHES)? == 1;
    parser.set::<bool>(Prefetch::IS_WRITE, is_write);
    parser.set::<bool>(Prefetch::IS_DATA_CACHE, is_data_cache);
    parser.attributes()?;
    parser.expect(":")?;
    parser.field_types(Prefetch::MEMREF)
}

pub fn print_prefetch(op: Prefetch, ir: &Ir, printer: &mut Printer) {
    printer.put((" ", op.memref(ir), "[", op.indices(ir), "], ", ACCESSES[usize::from(op.is_write(ir))]));
    printer.put((", locality<", op.locality_hint(ir), ">, ", CACHES[usize::from(op.is_data_cache(ir))]));
    printer.attributes(op, &[Prefetch::IS_WRITE, Prefetch::LOCALITY_HINT, Prefetch::IS_DATA_CACHE]);
    printer.put((" : ", op.memref(ir).ty(ir)));
}

pub fn parse_dma_start(parser: &mut OpParser) -> Result<()> {
    // All operands but the memrefs are indices, so the positions of those are all that the types need.
    let (mut names, mut memrefs) = (Vec::new(), Vec::new());
    for (part, is_memref) in [true, true, false, true].into_iter().enumerate() {
        if part > 0 {
            parser.expect(",")?;
        }
        names.push(parser.operand()?);
        if is_memref {
            memrefs.push(names.len() - 1);
            names.extend(parser.list("[", "]", Parser::operand)?);
        }
    }
    while parser.eat(",") {
        names.push(parser.operand()?);
    }
    parser.attributes()?;
    let mut types = vec![Type::INDEX; names.len()];
    for (position, before) in memrefs.into_iter().zip([":", ",", ","]) {
        parser.expect(before)?;
        types[position] = parser.ty()?;
    }
    parser.add_operands(DmaStart::OPERANDS, names);
    parser.add_types(DmaStart::OPERANDS, types);
    Ok(())
}

pub fn print_dma_start(op: DmaStart, ir: &Ir, printer: &mut Printer) {
    let operands = op.operands(ir);
    let Ok([source, destination, count, tag, stride]) = dma_parts(op, ir, &operands) else { return };
    printer.put(" ");
    printer.separated([source, destination, count, tag], |printer, part| match part {
        [memref, indices @ ..] if memref.ty(ir).is_memref(ir) => printer.put((memref, "[", indices, "]")),
        _ => printer.put(part),
    });
    stride.iter().for_each(|value| printer.put((", ", value)));
    printer.attributes(op, &[]);
    printer.put(" : ");
    printer.types_of(&[source[0], destination[0], tag[0]]);
}
