use stratir::prelude::*;
use stratir_ir::affine::AffineMap;
use stratir_ir::text::Enumeration;
use stratir_ir::{Dictionary, PropertyKind};

use super::infer::{dimensions_of, outer_product_of};
use super::transfer::{dims_of, map_of, mask_type};
use super::{Contraction, IteratorType, Mask, OuterProduct, Transfer, TransferRead, TransferWrite, Yield};

/// Reads operands with commas between them.
fn parse_operands(parser: &mut OpParser, fields: &[Field]) -> Result<()> {
    for (index, &field) in fields.iter().enumerate() {
        if index > 0 {
            parser.expect(",")?;
        }
        parser.field(field)?;
    }
    Ok(())
}

/// Reads `, %operand` if a comma is next.
fn parse_trailing_operand(parser: &mut OpParser, field: Field) -> Result<()> {
    if parser.eat(",") {
        let name = parser.operand()?;
        parser.add_operands(field, [name]);
    }
    Ok(())
}

/// Reads `{attributes} : type, type`.
fn parse_two_types(parser: &mut OpParser) -> Result<(Type, Type)> {
    parser.attributes()?;
    let first = parser.colon_type()?;
    parser.expect(",")?;
    Ok((first, parser.ty()?))
}

pub fn parse_contraction(parser: &mut OpParser) -> Result<()> {
    let (context, position) = (parser.context(), parser.position());
    let Some(traits) = parser.attribute()?.as_dictionary(context) else {
        return Err(parser.error_at(position, "expected a dictionary with `indexing_maps` and `iterator_types`"));
    };
    for &(name, value) in traits.entries() {
        parser.set_attribute(name.as_str(context), value);
    }
    let from_keyword = |item: &Attribute| IteratorType::from_keyword(item.as_str(context)?);
    let items = parser.property(Contraction::ITERATOR_TYPES).and_then(|items| items.as_array(context));
    let Some(iterators) = items.and_then(|items| items.iter().map(from_keyword).collect()) else {
        return Err(parser.op_error("needs `iterator_types`, a list of \"parallel\" and \"reduction\""));
    };
    parser.set::<ArrayOf<IteratorType>>(Contraction::ITERATOR_TYPES, iterators);
    parse_operands(parser, &[Contraction::LHS, Contraction::RHS, Contraction::ACC])?;
    let (lhs, rhs) = parse_two_types(parser)?;
    parser.add_types(Contraction::LHS, [lhs]);
    parser.add_types(Contraction::RHS, [rhs]);
    // MLIR lets the list go on, and some files repeat the accumulator's type here.
    while parser.eat(",") {
        parser.ty()?;
    }
    parser.expect("into")?;
    parser.field_types(Contraction::ACC)
}

pub fn print_contraction(op: Contraction, ir: &Ir, printer: &mut Printer) {
    let iterators = op.iterator_types(ir).into_iter().map(|iterator| Attribute::string(ir, iterator.keyword()));
    let mut traits = Dictionary::default();
    traits.set(ir, "indexing_maps", op.field_attribute(ir, Contraction::INDEXING_MAPS));
    traits.set(ir, "iterator_types", Attribute::array(ir, iterators));
    traits.set(ir, "kind", op.field_attribute(ir, Contraction::KIND));
    printer.put((" ", traits, " ", Op::operands(*op, ir)));
    printer.attributes(op, &[Contraction::INDEXING_MAPS, Contraction::ITERATOR_TYPES, Contraction::KIND]);
    printer.put((" : ", op.lhs(ir).ty(ir), ", ", op.rhs(ir).ty(ir), " into ", op.result(ir).ty(ir)));
}

pub fn parse_outer_product(parser: &mut OpParser) -> Result<()> {
    parse_operands(parser, &[OuterProduct::LHS, OuterProduct::RHS])?;
    parse_trailing_operand(parser, OuterProduct::ACC)?;
    let (lhs, rhs) = parse_two_types(parser)?;
    let Some(vector) = lhs.as_vector(parser.context()) else {
        return Err(parser.op_error("needs a vector as its first operand"));
    };
    parser.add_types(OuterProduct::LHS, [lhs]);
    parser.add_types(OuterProduct::RHS, [rhs]);
    parser.type_all(OuterProduct::ACC, outer_product_of(parser.context(), vector, rhs));
    Ok(())
}

pub fn print_outer_product(op: OuterProduct, ir: &Ir, printer: &mut Printer) {
    let mut attributes = op.attributes(ir).clone();
    attributes.set(ir, "kind", op.acc(ir).and(op.field_attribute(ir, OuterProduct::KIND)));
    printer.put((" ", Op::operands(*op, ir)));
    printer.optional_dictionary(&attributes);
    printer.put((" : ", op.lhs(ir).ty(ir), ", ", op.rhs(ir).ty(ir)));
}

/// The fields that both transfers have.
struct TransferFields {
    base: Field,
    indices: Field,
    permutation_map: Field,
    mask: Field,
    in_bounds: Field,
}

const READ: TransferFields = TransferFields {
    base: TransferRead::BASE,
    indices: TransferRead::INDICES,
    permutation_map: TransferRead::PERMUTATION_MAP,
    mask: TransferRead::MASK,
    in_bounds: TransferRead::IN_BOUNDS,
};

const WRITE: TransferFields = TransferFields {
    base: TransferWrite::BASE,
    indices: TransferWrite::INDICES,
    permutation_map: TransferWrite::PERMUTATION_MAP,
    mask: TransferWrite::MASK,
    in_bounds: TransferWrite::IN_BOUNDS,
};

impl TransferFields {
    fn parse_place(&self, parser: &mut OpParser) -> Result<()> {
        parser.field(self.base)?;
        parser.expect("[")?;
        parser.field(self.indices)?;
        parser.expect("]")
    }

    /// Fills in what the text leaves out, all of which follows from the two types. Gives the base's element type.
    fn complete(&self, parser: &mut OpParser, base: Type, vector: Type) -> Result<Type> {
        let context = parser.context();
        let (Some(shape), None) = (base.shape(context), base.as_vector(context)) else {
            return Err(
                parser.op_error(format_args!("needs a ranked memref or tensor, not `{}`", base.display(context)))
            );
        };
        let Some(lanes) = vector.as_vector(context) else {
            return Err(parser.op_error(format_args!("moves a vector, not `{}`", vector.display(context))));
        };
        let (rank, element) = (shape.len(), base.element(context).unwrap_or(base));
        if parser.property(self.permutation_map).is_none() {
            let covered = lanes.shape.len().checked_sub(dimensions_of(context, element).len());
            let dims = match covered.and_then(|covered| rank.checked_sub(covered)) {
                _ if rank == 0 && lanes.shape[..] == [1] => vec![None],
                Some(first) => (first..rank).map(Some).collect(),
                None => return Err(parser.op_error("needs a `permutation_map`, since the ranks do not fit each other")),
            };
            parser.set::<AffineMap>(self.permutation_map, map_of(rank, &dims));
        }
        let Some(map) = parser.property(self.permutation_map).and_then(|map| AffineMap::decode(context, map)) else {
            return Err(parser.op_error("needs an affine map as its `permutation_map`"));
        };
        if parser.property(self.in_bounds).is_none() {
            parser.set::<ArrayOf<bool>>(self.in_bounds, vec![false; map.results().len()]);
        }
        parser.add_types(self.base, [base]);
        parser.type_all(self.mask, mask_type(context, &dims_of(&map), vector));
        Ok(element)
    }

    fn print_mask_and_attributes(&self, op: Op, place: &Transfer, printer: &mut Printer) {
        printer.put(place.mask.map(|mask| (", ", mask)));
        let implied =
            [(self.permutation_map, place.is_minor_identity()), (self.in_bounds, !place.in_bounds.contains(&true))];
        let hidden: Vec<_> =
            implied.into_iter().filter_map(|(field, is_implied)| is_implied.then_some(field)).collect();
        printer.attributes(op, &hidden);
    }
}

pub fn parse_transfer_read(parser: &mut OpParser) -> Result<()> {
    READ.parse_place(parser)?;
    parser.expect(",")?;
    parser.field(TransferRead::PADDING)?;
    parse_trailing_operand(parser, READ.mask)?;
    let (base, vector) = parse_two_types(parser)?;
    let element = READ.complete(parser, base, vector)?;
    parser.add_types(TransferRead::PADDING, [element]);
    parser.add_types(TransferRead::VECTOR, [vector]);
    Ok(())
}

pub fn print_transfer_read(op: TransferRead, ir: &Ir, printer: &mut Printer) {
    let place = op.place(ir);
    printer.put((" ", place.base, "[", &place.indices, "], ", op.padding(ir)));
    READ.print_mask_and_attributes(*op, &place, printer);
    printer.put((" : ", place.base.ty(ir), ", ", op.vector(ir).ty(ir)));
}

pub fn parse_transfer_write(parser: &mut OpParser) -> Result<()> {
    parser.field(TransferWrite::VALUE_TO_STORE)?;
    parser.expect(",")?;
    WRITE.parse_place(parser)?;
    parse_trailing_operand(parser, WRITE.mask)?;
    let (vector, base) = parse_two_types(parser)?;
    WRITE.complete(parser, base, vector)?;
    parser.add_types(TransferWrite::VALUE_TO_STORE, [vector]);
    parser.add_types(TransferWrite::RESULT, base.is_tensor(parser.context()).then_some(base));
    Ok(())
}

pub fn print_transfer_write(op: TransferWrite, ir: &Ir, printer: &mut Printer) {
    let (place, value) = (op.place(ir), op.value_to_store(ir));
    printer.put(((" ", value, ", "), place.base, "[", &place.indices, "]"));
    WRITE.print_mask_and_attributes(*op, &place, printer);
    printer.put((" : ", value.ty(ir), ", ", place.base.ty(ir)));
}

pub fn parse_mask(parser: &mut OpParser) -> Result<()> {
    parser.field(Mask::MASK)?;
    parse_trailing_operand(parser, Mask::PASSTHRU)?;
    let region = parser.region(Mask::MASK_REGION, &[])?;
    parser.ensure_forwarding_terminator::<Yield>(region);
    parser.attributes()?;
    let (mask, results) = (parser.colon_type()?, parser.arrow_types()?);
    parser.add_types(Mask::MASK, [mask]);
    match results.first() {
        Some(&first) => parser.type_all(Mask::PASSTHRU, first),
        None if parser.operand_count(Mask::PASSTHRU) > 0 => return Err(parser.op_error("has a passthru but no result")),
        None => {}
    }
    parser.add_types(Mask::RESULTS, results);
    Ok(())
}

pub fn print_mask(op: Mask, ir: &Ir, printer: &mut Printer) {
    printer.put((" ", Op::operands(*op, ir), " { "));
    if let Some(first) = op.mask_region(ir).ops(ir).next() {
        printer.op_without_results(first);
    }
    printer.put(" }");
    printer.attributes(op, &[]);
    printer.put((" : ", op.mask(ir).ty(ir), (op.result_count(ir) > 0).then(|| (" -> ", op.result_types(ir)))));
}
