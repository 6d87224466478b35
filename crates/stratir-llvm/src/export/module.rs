//! What concerns the whole module: its target, assembly, comdats, flags and other named metadata.

use foldhash::HashSet;
use stratir::prelude::*;

use super::writer::{Quoted, Writer};
use crate::dialect::{
    CallGraphEdge, Comdat, ComdatSelector, DependentLibraries, LinkerOptions, ModuleFlag, ModuleFlagBehavior,
    ModuleFlags, Pointer, ProfileSummary,
};

const DEBUG_INFO_VERSION: i64 = 3;
use crate::dlti::spec;

impl Writer<'_> {
    pub fn header(&mut self) -> Result<()> {
        let ir = self.ir;
        self.put("source_filename = \"LLVMDialectModule\"\n");
        let layout = match (self.module_string(spec::STRING)?, spec::of(ir, ir.root())) {
            (None, Some(given)) => {
                let text = spec::to_string(ir, given).map_err(|fault| ir.root().error(ir, fault))?;
                (!text.is_empty()).then(|| Name::new(ir, &text))
            }
            (text, _) => text,
        };
        for (keyword, text) in [("datalayout", layout), ("triple", self.module_string("llvm.target_triple")?)] {
            self.put(text.map(|text| ("target ", keyword, " = ", Quoted(text.as_bytes(ir)), "\n")));
        }
        for line in self.module_strings("llvm.module_asm")? {
            self.put(("module asm ", Quoted(line.as_bytes(ir)), "\n"));
        }
        Ok(())
    }

    fn module_attribute<P: PropertyKind>(&self, name: &str) -> Result<Option<P::Value>> {
        let (ir, module) = (self.ir, self.ir.root());
        let misfit = || module.error(ir, format_args!("needs `{name}` to be {}", P::describe()));
        module.attribute(ir, name).map(|value| P::decode(ir, value).ok_or_else(misfit)).transpose()
    }

    fn module_string(&self, name: &str) -> Result<Option<Name>> {
        self.module_attribute::<Name>(name)
    }

    fn module_strings(&self, name: &str) -> Result<Vec<Name>> {
        match self.module_attribute::<DependentLibraries>(name) {
            Ok(Some(list)) => Ok(list.libraries),
            _ => Ok(self.module_attribute::<ArrayOf<Name>>(name)?.unwrap_or_default()),
        }
    }

    pub fn comdats(&mut self) -> Result<()> {
        let (ir, mut seen) = (self.ir, HashSet::default());
        let groups =
            ir.body().ops(ir).filter_map(|op| op.cast::<Comdat>(ir)).flat_map(|comdat| comdat.body(ir).ops(ir));
        for group in groups.filter_map(|op| op.cast::<ComdatSelector>(ir)) {
            let name = group.sym_name(ir);
            ensure!(
                seen.insert(name),
                group,
                ir,
                "has the name of a group in another `llvm.comdat`, and LLVM has one table for all"
            );
            self.checked(*group, |writer| {
                writer.name("$", name.as_bytes(ir));
                writer.put((" = comdat ", group.comdat(ir).keyword(), "\n"));
                Ok(())
            })?;
        }
        Ok(())
    }

    /// The lists come in upstream's order, which LLVM keeps.
    pub fn named_metadata(&mut self, states_debug_version: bool) -> Result<()> {
        let ir = self.ir;
        let mut lists = Lists::default();
        for unit in self.compile_units() {
            lists.named("llvm.dbg.cu").push(unit);
        }
        for name in ["llvm.ident", "llvm.commandline"] {
            if let Some(text) = self.module_string(name)? {
                lists.named(name).push(self.strings(&[text]));
            }
        }
        for library in self.module_strings("llvm.dependent_libraries")? {
            lists.named("llvm.dependent-libraries").push(self.strings(&[library]));
        }
        let mut keys = HashSet::default();
        for op in ir.body().ops(ir) {
            if let Some(options) = op.cast::<LinkerOptions>(ir) {
                lists.named("llvm.linker.options").push(self.strings(&options.options(ir)));
            }
            for flag in op.cast::<ModuleFlags>(ir).map(|flags| flags.flags(ir)).unwrap_or_default() {
                let is_new = keys.insert(flag.key) || flag.behavior == ModuleFlagBehavior::Require;
                ensure!(is_new, op, ir, "sets the flag {} a second time", flag.key.attribute().display(ir));
                if states_debug_version || flag.key.as_bytes(ir) != b"Debug Info Version" {
                    lists.named("llvm.module.flags").push(self.checked(op, |writer| Ok(writer.flag(&flag)))?);
                }
            }
        }
        let triple = self.module_string("llvm.target_triple")?.map_or("", |triple| triple.as_str(ir));
        let is_msvc = triple.contains("-msvc") && triple.contains("-win");
        for (key, value, applies) in [("Debug Info Version", DEBUG_INFO_VERSION, true), ("CodeView", 1, is_msvc)] {
            let (key, value) = (Name::new(ir, key), Attribute::integer(ir, Type::I32, value));
            if states_debug_version && applies && !keys.contains(&key) {
                let flag = ModuleFlag { behavior: ModuleFlagBehavior::Warning, key, value };
                lists.named("llvm.module.flags").push(self.flag(&flag));
            }
        }
        let text = self.aside(|writer| {
            for (name, nodes) in lists.0 {
                writer.put(("\n!", name, " = !{"));
                writer.separated(nodes, |writer, node| writer.put(("!", node)));
                writer.put("}\n");
            }
            writer.put("\n");
        });
        self.declarations += &text;
        Ok(())
    }

    fn strings(&mut self, strings: &[Name]) -> usize {
        let ir = self.ir;
        self.node("", |writer| writer.separated(strings, |writer, text| writer.put(("!", Quoted(text.as_bytes(ir))))))
    }

    fn flag(&mut self, flag: &ModuleFlag) -> usize {
        let (ir, value) = (self.ir, flag.value);
        self.node("", |writer| {
            writer.put(("i32 ", writer.behavior(flag).number(), ", !", Quoted(flag.key.as_bytes(ir)), ", "));
            if let Some(text) = value.as_name(ir) {
                writer.put(("!", Quoted(text.as_bytes(ir))));
            } else if let Some(summary) = value.downcast(ir) {
                writer.profile_summary(summary);
            } else if let Some(edges) = ArrayOf::<CallGraphEdge>::decode(ir, value) {
                let list = writer.node("distinct ", |writer| writer.separated(&edges, Self::call_graph_edge));
                writer.put(("!", list));
            } else {
                let is_wide =
                    value.as_i64(ir).is_some_and(|number| !(i32::MIN.into()..=u32::MAX.into()).contains(&number));
                let ty = if is_wide { Type::I64 } else { Type::I32 };
                writer.put((ty, " "));
                writer.constant(ty, value);
            }
        })
    }

    fn call_graph_edge(&mut self, edge: &CallGraphEdge) {
        self.put("!{");
        for end in [edge.from, edge.to] {
            // A profile may name a function that has been removed since.
            match end.and_then(|end| FlatSymbol::decode(self.ir, end)).filter(|&name| self.symbols.get(name).is_some())
            {
                Some(name) => {
                    self.put((Pointer::ty(self.ir), " "));
                    self.address(name);
                    self.put(", ");
                }
                None => self.put("null, "),
            }
        }
        self.put(("i64 ", edge.count, "}"));
    }

    fn profile_summary(&mut self, summary: &ProfileSummary) {
        self.put(("!{!{!\"ProfileFormat\", !\"", summary.format.keyword(), "\"}"));
        for (key, count) in [
            ("TotalCount", Some(summary.total_count)),
            ("MaxCount", Some(summary.max_count)),
            ("MaxInternalCount", Some(summary.max_internal_count)),
            ("MaxFunctionCount", Some(summary.max_function_count)),
            ("NumCounts", Some(summary.num_counts)),
            ("NumFunctions", Some(summary.num_functions)),
            ("IsPartialProfile", summary.is_partial_profile),
        ] {
            self.put(count.map(|count| (", !{!\"", key, "\", i64 ", count, "}")));
        }
        if let Some(ratio) = summary.partial_profile_ratio {
            self.put(", !{!\"PartialProfileRatio\", double ");
            self.constant(Type::F64, ratio);
            self.put("}");
        }
        self.put(", !{!\"DetailedSummary\", !{");
        self.separated(&summary.detailed_summary, |writer, row| {
            writer.put(("!{i64 ", row.cut_off, ", i64 ", row.min_count, ", i64 ", row.num_counts, "}"));
        });
        self.put("}}}");
    }
}

/// The numbers of the nodes under each name, in the order in which the names first came up.
#[derive(Default)]
struct Lists(Vec<(&'static str, Vec<usize>)>);

impl Lists {
    fn named(&mut self, name: &'static str) -> &mut Vec<usize> {
        let index = self.0.iter().position(|list| list.0 == name).unwrap_or_else(|| {
            self.0.push((name, Vec::new()));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }
}
