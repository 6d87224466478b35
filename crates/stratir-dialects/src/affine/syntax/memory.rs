//! The syntax of the ops that access memory.

use stratir::prelude::*;

use super::{Expressions, print_expressions};
use crate::affine::sites::{self, Site};
use crate::affine::{DmaStart, Prefetch};

/// `[%i + 1, symbol(%n)]`
pub struct Subscripts;

impl Directive for Subscripts {
    fn parse(parser: &mut OpParser, fields: &[Field]) -> Result<()> {
        let map = Expressions::read_list(parser, "[", "]")?.finish(parser, fields[0]);
        parser.set_property(fields[1], map);
        Ok(())
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, _: &[Field]) {
        print_subscripts(printer, ir, &sites::of(op, ir)[0]);
    }
}

fn print_subscripts(printer: &mut Printer, ir: &Ir, site: &Site) {
    printer.put("[");
    print_expressions(printer, ir, site, site.attribute.as_affine_map(ir).map_or(&[], |map| map.results()));
    printer.put("]");
}

const ACCESSES: [&str; 2] = ["read", "write"];
const CACHES: [&str; 2] = ["instr", "data"];

pub fn parse_prefetch(parser: &mut OpParser) -> Result<()> {
    parser.field(Prefetch::MEMREF)?;
    Subscripts::parse(parser, &[Prefetch::INDICES, Prefetch::MAP])?;
    let choice = |parser: &mut OpParser, words, field| {
        let chosen = parser.expect(",").and_then(|()| parser.one_of(words))?;
        parser.set::<bool>(field, chosen == 1);
        Ok(())
    };
    choice(parser, &ACCESSES, Prefetch::IS_WRITE)?;
    [",", "locality", "<"].into_iter().try_for_each(|token| parser.expect(token))?;
    parser.field(Prefetch::LOCALITY_HINT)?;
    parser.expect(">")?;
    choice(parser, &CACHES, Prefetch::IS_DATA_CACHE)?;
    parser.attributes()?;
    parser.expect(":")?;
    parser.field_types(Prefetch::MEMREF)
}

pub fn print_prefetch(op: Prefetch, ir: &Ir, printer: &mut Printer) {
    printer.put((" ", op.memref(ir)));
    print_subscripts(printer, ir, &sites::of(*op, ir)[0]);
    let (access, cache) = (ACCESSES[usize::from(op.is_write(ir))], CACHES[usize::from(op.is_data_cache(ir))]);
    printer.put((", ", access, ", locality<", op.locality_hint(ir), ">, ", cache));
    printer.attributes(op, &[Prefetch::IS_WRITE, Prefetch::LOCALITY_HINT, Prefetch::IS_DATA_CACHE, Prefetch::MAP]);
    printer.put((" : ", op.memref(ir).ty(ir)));
}

pub fn parse_dma_start(parser: &mut OpParser) -> Result<()> {
    parse_dma(parser, &sites::DMA_MAPS)
}

pub fn parse_dma_wait(parser: &mut OpParser) -> Result<()> {
    parse_dma(parser, &sites::DMA_MAPS[2..])
}

/// A subscripted memref for each of `maps`, then indices, then the types of the memrefs.
fn parse_dma(parser: &mut OpParser, maps: &[&str]) -> Result<()> {
    let (field, mut memrefs) = (DmaStart::OPERANDS, Vec::new());
    for name in maps {
        memrefs.push(parser.operand_count(field));
        parser.operand().map(|memref| parser.add_operands(field, [memref]))?;
        let map = Expressions::read_list(parser, "[", "]")?.finish(parser, field);
        parser.set_attribute(name, map);
        parser.expect(",")?;
    }
    let mut counts = vec![parser.operand()?];
    if parser.eat(",") {
        counts.extend(parser.operands()?);
    }
    parser.add_operands(field, counts);
    let written = parser.expect(":").and_then(|()| parser.types())?;
    if written.len() != maps.len() {
        return Err(parser.op_error(format_args!("has {} memrefs, but {} types", maps.len(), written.len())));
    }
    let mut types = vec![Type::INDEX; parser.operand_count(field)];
    memrefs.into_iter().zip(written).for_each(|(position, ty)| types[position] = ty);
    parser.add_types(field, types);
    Ok(())
}

pub fn print_dma(op: Op, ir: &Ir, printer: &mut Printer) {
    let sites = sites::of(op, ir);
    for site in &sites {
        printer.put((" ", site.memref(ir)));
        print_subscripts(printer, ir, site);
        printer.put(",");
    }
    let counts = op.operands_in(ir, sites.last().map_or(0, |site| site.range().end)..op.operand_count(ir));
    printer.put((" ", counts, " : "));
    printer.separated(&sites, |printer, site| printer.put(site.memref(ir).ty(ir)));
}
