//! What describes the whole module: its data layout, and the named metadata.

use stratir::prelude::*;

use super::Converter;
use crate::dialect::*;
use crate::dlti::{DataLayout, spec};
use crate::import::Importer;
use crate::import::lexer::{Kind, Lexer, Parsed, fault};
use crate::import::nodes::{Metadata, Node, NodeId};

const FLAGS: &str = "llvm.module.flags";
const DEBUG_INFO_VERSION: i128 = 3;

impl Importer<'_> {
    pub(in crate::import) fn import_data_layout(&mut self, text: &str, at: u32) -> Parsed {
        let (layout, dropped) = spec::from_string(self.context, text).or_else(|message| fault(at, message))?;
        self.layout = DataLayout::parse(text).or_else(|error| fault(at, error.message()))?;
        self.ir.root().set_attribute(&mut self.ir, spec::SPEC, layout);
        dropped.iter().for_each(|part| self.dropped(at, format_args!("`{part}` in the data layout")));
        Ok(())
    }

    pub(in crate::import) fn import_module_metadata(&mut self) -> Parsed {
        let (context, root, location) = (self.context, self.ir.root(), self.module_location());
        let (options, flags, attributes) = self.convert(|converter| {
            converter.survey();
            let flags: Vec<_> = converter.named(FLAGS).into_iter().filter_map(|flag| converter.flag(flag)).collect();
            let libraries = converter.strings("llvm.dependent-libraries").concat();
            let libraries = Some(libraries).filter(|list| !list.is_empty());
            let attributes = [
                ("llvm.ident", converter.one_string("llvm.ident")),
                ("llvm.commandline", converter.one_string("llvm.commandline")),
                (
                    "llvm.dependent_libraries",
                    libraries.map(|list| Attribute::array(context, list.into_iter().map(Name::attribute))),
                ),
            ];
            (converter.strings("llvm.linker.options"), flags, attributes)
        });
        attributes.into_iter().for_each(|(name, value)| root.set_attribute(&mut self.ir, name, value));
        let body = self.ir.body();
        let builder = &mut Builder::new(&mut self.ir, InsertionPoint::End(body), location);
        for options in options.into_iter().filter(|options| !options.is_empty()) {
            LinkerOptions::create(builder, options);
        }
        if !flags.is_empty() {
            ModuleFlags::create(builder, flags);
        }
        Ok(())
    }
}

impl<'a, 's> Converter<'a, 's> {
    fn named(&self, name: &str) -> Vec<&'a Node<'s>> {
        let nodes = self.nodes;
        nodes.named.iter().filter(|list| list.0 == name).flat_map(|list| &list.1).map(|&id| &nodes[id]).collect()
    }

    /// Finds whether the debug info counts, and warns of the lists that mean nothing to the dialect.
    fn survey(&mut self) {
        const KNOWN: [&str; 6] =
            [FLAGS, "llvm.dbg.cu", "llvm.ident", "llvm.commandline", "llvm.linker.options", "llvm.dependent-libraries"];
        let states_version = |flag: &&Node| match &flag.fields[..] {
            [_, key, value] => {
                (key.1.text(), value.1.integer()) == (Some("Debug Info Version"), Some(DEBUG_INFO_VERSION))
            }
            _ => false,
        };
        self.state.has_debug_info = self.named(FLAGS).iter().any(states_version);
        let nodes = self.nodes;
        for (name, list) in &nodes.named {
            let Some(&first) = list.first() else { continue };
            if !KNOWN.contains(&&**name) {
                self.dropped::<()>(&nodes[first], format_args!("`!{name}`"));
            } else if name == "llvm.dbg.cu" && !self.state.has_debug_info {
                self.dropped::<()>(&nodes[first], "debug info without the flag \"Debug Info Version\" of 3");
            }
        }
    }

    fn strings(&mut self, name: &str) -> Vec<Vec<Name>> {
        let (context, list) = (self.context, self.named(name));
        let strings = |node: &Node| match node.strings() {
            Some(strings) => Some(strings.into_iter().map(|text| Name::new(context, text)).collect()),
            None => self.dropped(node, format_args!("a part of `!{name}` that is not strings")),
        };
        list.into_iter().filter_map(strings).collect()
    }

    fn one_string(&mut self, name: &str) -> Option<Attribute> {
        match (&self.named(name)[..], &self.strings(name).concat()[..]) {
            ([], _) => None,
            ([_], [text]) => Some(text.attribute()),
            ([first, ..], _) => self.dropped(first, format_args!("a `!{name}` that is not one string")),
        }
    }

    fn flag(&mut self, node: &Node) -> Option<ModuleFlag> {
        let context = self.context;
        let [(_, behavior), (_, Metadata::String(key)), (_, value)] = &node.fields[..] else {
            return self.dropped(node, "a malformed module flag");
        };
        let value = match (&**key, value) {
            ("CG Profile", _) => value.node().and_then(|edges| self.call_graph(edges)),
            ("ProfileSummary", _) => value.node().and_then(|summary| self.profile_summary(summary)),
            (_, Metadata::String(text)) => Some(Attribute::string(context, text)),
            (_, &Metadata::Integer { bits, value }) => {
                let value = if bits < 32 { value & ((1 << bits) - 1) } else { value };
                let is_wide = i32::try_from(value).is_err() && u32::try_from(value).is_err();
                Some(Attribute::integer(context, if is_wide { Type::I64 } else { Type::I32 }, value as i64))
            }
            _ => None,
        };
        let behavior = behavior.integer().and_then(|number| ModuleFlagBehavior::from_number(number as i64));
        let flag = behavior.zip(value).map(|(behavior, value)| ModuleFlag {
            behavior: modernised(behavior, key),
            key: Name::new(context, key),
            value,
        });
        flag.or_else(|| self.dropped(node, format_args!("the module flag \"{key}\"")))
    }

    /// The lexer at a typed value, after its type.
    fn after_type(&self, value: &Metadata) -> Option<Lexer<'s>> {
        let &Metadata::Value(at) = value else { return None };
        let mut lexer = Lexer::new(self.text.as_bytes(), at);
        lexer.skip().ok().map(|()| lexer)
    }

    fn call_graph(&self, edges: NodeId) -> Option<Attribute> {
        let context = self.context;
        let function = |value: &Metadata| {
            let mut lexer = self.after_type(value)?;
            // A typed pointer has more to its type, and perhaps a cast.
            while !matches!(lexer.token.kind, Kind::Global | Kind::End | Kind::Punctuation(b'!')) {
                lexer.advance();
            }
            Some(Attribute::symbol(context, Name::from_bytes(context, &lexer.take(Kind::Global)?.bytes())))
        };
        let edge = |edge: &Metadata| {
            let [from, to, count] = &self.nodes[edge.node()?].fields[..] else { return None };
            let count = count.1.integer()? as u64;
            Some(CallGraphEdge { from: function(&from.1), to: function(&to.1), count }.intern(context))
        };
        Some(Attribute::array(context, self.nodes[edges].operands().map(edge).collect::<Option<Vec<_>>>()?))
    }

    fn profile_summary(&self, summary: NodeId) -> Option<Attribute> {
        let (context, nodes) = (self.context, self.nodes);
        let field = |name: &str| {
            nodes[summary].operands().find_map(|pair| match &nodes[pair.node()?].fields[..] {
                [key, value] if key.1.text() == Some(name) => Some(&value.1),
                _ => None,
            })
        };
        let count = |name| Some(field(name)?.integer()? as u64);
        let percentile = |row: &Metadata| {
            let [cut_off, min_count, num_counts] = nodes[row.node()?].integers(0)?[..] else { return None };
            Some(ProfilePercentile {
                cut_off: cut_off as u32,
                min_count: min_count as u64,
                num_counts: num_counts as u32,
            })
        };
        let ratio = |value| {
            let text = self.after_type(value)?.token.word();
            let bits = text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
            Some(Attribute::float(context, Type::F64, bits.map(f64::from_bits).or_else(|| text.parse().ok())?))
        };
        let summary = ProfileSummary {
            format: ProfileFormat::from_keyword(field("ProfileFormat")?.text()?)?,
            total_count: count("TotalCount")?,
            max_count: count("MaxCount")?,
            max_internal_count: count("MaxInternalCount")?,
            max_function_count: count("MaxFunctionCount")?,
            num_counts: count("NumCounts")?,
            num_functions: count("NumFunctions")?,
            is_partial_profile: count("IsPartialProfile"),
            partial_profile_ratio: field("PartialProfileRatio").and_then(ratio),
            detailed_summary: nodes[field("DetailedSummary")?.node()?]
                .operands()
                .map(percentile)
                .collect::<Option<_>>()?,
        };
        Some(summary.intern(context))
    }
}

/// LLVM has changed how some flags merge, and reads the old way as the new so that old and new modules link.
fn modernised(behavior: ModuleFlagBehavior, key: &str) -> ModuleFlagBehavior {
    use ModuleFlagBehavior::{Error, Max, Min};
    match (behavior, key) {
        (Error | Max, "PIC Level") | (Error, "branch-target-enforcement") => Min,
        (Error, _) if key.starts_with("sign-return-address") => Min,
        (Error, "PIE Level") => Max,
        _ => behavior,
    }
}
