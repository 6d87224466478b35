//! Matching named inputs with the arguments of a function.

use std::fmt::Write;

use foldhash::HashMap;
use stratir_ir::{Attribute, Diagnostic, Dictionary, EffectKind, Ir, Location, Op, Result, Source, Type, Value};

use super::array::Array;
use super::form::{Argument, Form};
use crate::engine::Header;

/// What `--input` gives.
pub struct Input {
    /// The argument that it is for.
    pub name: String,
    /// Where it came from, for messages.
    pub origin: String,
    /// Its contents.
    pub array: Array,
}

/// An argument of the entry function.
struct Parameter {
    ty: Type,
    location: Location,
    /// Its `stratir.name`.
    given_name: Option<String>,
    /// Its name in the text, without the `%`.
    written_name: Option<String>,
}

/// The arguments of a function, to be found by name.
pub struct Parameters {
    function: Op,
    header: Header,
    list: Vec<Parameter>,
}

impl Parameters {
    /// Those of the function `name`, if the module defines that. `source` is the text that it was read from.
    pub fn of(ir: &Ir, name: &str, source: Option<&Source>) -> Option<Self> {
        let function = ir.root().find_symbol(ir, name)?;
        let (header, values) = (Header::of(function, ir)?, arguments(ir, function)?);
        let mut written: HashMap<Location, Option<&str>> = values.iter().map(|it| (it.location(ir), None)).collect();
        if let Some(source) = source.filter(|_| !values.is_empty()) {
            let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_$.-".contains(letter);
            for (at, _) in source.text().match_indices('%') {
                if let Some(name) = written.get_mut(&source.location(at)) {
                    *name = source.text()[at + 1..].split(|letter| !is_in_name(letter)).next();
                }
            }
        }
        let parameter = |(index, value): (usize, &Value)| Parameter {
            ty: value.ty(ir),
            location: value.location(ir),
            given_name: annotation(ir, function, "arg_attrs", index, "stratir.name")
                .and_then(|name| Some(name.as_str(ir)?.to_owned())),
            written_name: written[&value.location(ir)].map(str::to_owned),
        };
        Some(Self { function, header, list: values.iter().enumerate().map(parameter).collect() })
    }

    /// The position of the argument that `name` means: by `stratir.name`, else by the text's name, else by number.
    pub fn position(&self, name: &str) -> Option<usize> {
        let bare = name.strip_prefix('%').unwrap_or(name);
        let numbered = || bare.strip_prefix("arg").unwrap_or(bare).parse().ok().filter(|&at| at < self.list.len());
        let written = || self.list.iter().position(|it| it.written_name.as_deref() == Some(bare));
        let given = self.list.iter().position(|it| it.given_name.as_deref() == Some(name));
        // A bare number is a position even where the text has a `%1`.
        given.or_else(|| name.parse::<usize>().ok().and_then(|_| numbered())).or_else(written).or_else(numbered)
    }

    /// Gives each argument the name that messages know it by as its `stratir.name`, which outlasts its position.
    pub fn record_names(&self, ir: &mut Ir) {
        let given = self.function.property(ir, "arg_attrs").and_then(|list| list.as_array(ir)).unwrap_or_default();
        let named = (0..self.list.len()).map(|at| {
            let mut all: Dictionary = given.get(at).and_then(|it| it.as_dictionary(ir)).cloned().unwrap_or_default();
            all.set(ir, "stratir.name", Attribute::string(ir, &self.name(at)));
            all.intern(ir)
        });
        let named = Attribute::array(ir, named);
        self.function.set_attribute(ir, "arg_attrs", named);
    }

    /// Checks that there is one fitting input for each argument, and puts them in order.
    pub(super) fn bind(&self, ir: &Ir, inputs: Vec<Input>) -> Result<Vec<Argument>> {
        let bind = |(at, input): (usize, Input)| {
            let argument = Argument::new(self.form(ir, at)?, input.array);
            argument.ok_or_else(|| self.error(ir, at, "takes more memory than there is"))
        };
        self.check(ir, inputs, true)?.into_iter().enumerate().map(bind).collect()
    }

    /// Checks that each input fits an argument of its own. Gives them in order, and under the names that
    /// [`Self::record_names`] records.
    pub fn check(&self, ir: &Ir, inputs: Vec<Input>, needs_all: bool) -> Result<Vec<Input>> {
        let given: Vec<_> = inputs.iter().map(|input| format!("`{}`", input.name)).collect();
        let both_sides = |error: Diagnostic| {
            let takes: Vec<_> = (0..self.list.len()).map(|at| self.describe(ir, at)).collect();
            let list = |items: &[String]| if items.is_empty() { "none".to_owned() } else { items.join(", ") };
            error.help(format!("its arguments: {}", list(&takes))).help(format!("the inputs: {}", list(&given)))
        };
        let mut chosen: Vec<Option<Input>> = self.list.iter().map(|_| None).collect();
        for input in inputs {
            let Some(at) = self.position(&input.name) else {
                let names = self.list.iter().flat_map(|it| [&it.given_name, &it.written_name]).flatten();
                let error = self.header.error(ir, format_args!("has no argument `{}`", input.name));
                return Err(both_sides(error.suggest(&input.name, names.map(String::as_str))));
            };
            if let Some(first) = &chosen[at] {
                let fault = format!("is given both `{}` and `{}`", first.origin, input.origin);
                return Err(self.error(ir, at, &fault));
            }
            chosen[at] = Some(input);
        }
        let check = |(at, input): (usize, Option<Input>)| {
            let form = self.form(ir, at)?;
            let Some(Input { origin, array, .. }) = input else {
                let help = format!("give it one with `--input {}=FILE.npy`", self.name(at));
                return Err(both_sides(self.error(ir, at, "has no input")).help(help));
            };
            let fault = match (form.takes_element(array.element), form.takes_shape(&array.shape)) {
                (true, true) => return Ok(Input { name: self.name(at), origin, array }),
                (true, false) => "shape",
                (false, true) => "element type",
                (false, false) => "shape and element type",
            };
            let (element, shape) = (array.element, tuple(&array.shape));
            let fault = format!("is given the wrong {fault}: `{origin}` holds {element} of shape {shape}");
            let error = self.error(ir, at, &fault);
            Err(if form.takes_element(element) { error } else { error.help(format!("it takes {}", form.element)) })
        };
        chosen.into_iter().enumerate().filter(|(_, input)| needs_all || input.is_some()).map(check).collect()
    }

    fn form(&self, ir: &Ir, at: usize) -> Result<Form> {
        Form::of(ir, self.list[at].ty).ok_or_else(|| self.error(ir, at, "has a type that no `.npy` file can hold"))
    }

    fn name(&self, at: usize) -> String {
        let Parameter { given_name, written_name, .. } = &self.list[at];
        let written = written_name.as_ref().filter(|name| self.position(name) == Some(at));
        given_name.as_ref().or(written).cloned().unwrap_or_else(|| at.to_string())
    }

    fn describe(&self, ir: &Ir, at: usize) -> String {
        format!("`{}: {}`", self.name(at), self.list[at].ty.display(ir))
    }

    fn error(&self, ir: &Ir, at: usize, fault: &str) -> Diagnostic {
        let message = format!("the argument {} of @{} {fault}", self.describe(ir, at), self.header.name.as_str(ir));
        Diagnostic::error(message).at(ir, self.list[at].location)
    }
}

/// A shape as NumPy shows it.
fn tuple(shape: &[usize]) -> String {
    let mut text = String::new();
    shape.iter().for_each(|size| _ = write!(text, "{size}, "));
    format!("({})", text.trim_end_matches(if shape.len() == 1 { &[' '][..] } else { &[' ', ','] }))
}

fn arguments(ir: &Ir, function: Op) -> Option<Vec<Value>> {
    Some(function.regions(ir).first()?.entry(ir)?.arguments(ir).to_vec())
}

/// An attribute of an argument or of a result.
pub(super) fn annotation(ir: &Ir, function: Op, list: &str, index: usize, name: &str) -> Option<Attribute> {
    function.property(ir, list)?.as_array(ir)?.get(index)?.as_dictionary(ir)?.get(ir, name)
}

/// The positions of the memref arguments that a function may write to.
pub(super) fn updated_arguments(ir: &Ir, function: Op) -> Vec<usize> {
    let may_write = |argument: Value| {
        let mut views = vec![argument];
        while let Some(view) = views.pop() {
            for user in view.users(ir) {
                let only_reads = user.effects(ir).is_some_and(|effects| {
                    effects.iter().all(|it| it.kind == EffectKind::Read || it.on.is_some_and(|on| on != view))
                });
                // An op with no effects may still hand the memory on, to a region, a block or a pointer.
                let is_query = ["memref.dim", "memref.rank"].contains(&user.name(ir));
                let is_access = user.effects(ir).is_some_and(|all| all.iter().any(|it| it.on == Some(view)));
                let is_view = user.region_count(ir) == 0 && user.result_types(ir).iter().any(|ty| ty.is_memref(ir));
                if !(only_reads && (is_query || is_access || is_view)) {
                    return true;
                }
                views.extend(user.results(ir).into_iter().filter(|result| result.ty(ir).is_memref(ir)));
            }
        }
        false
    };
    let arguments = arguments(ir, function).unwrap_or_default();
    (0..arguments.len()).filter(|&at| arguments[at].ty(ir).is_memref(ir) && may_write(arguments[at])).collect()
}
