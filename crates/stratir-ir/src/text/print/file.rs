//! Writing a whole file: alias definitions, the ops, and the resources that they use.

use std::sync::Arc;
use std::{fmt, io};

use super::labels::Names;
use super::{PrintOptions, Printer};
use crate::traits::IsolatedFromAbove;
use crate::{Ir, Op, Value};

impl Ir {
    /// Writes the whole IR as MLIR text.
    pub fn print(&self, options: &PrintOptions, out: &mut dyn io::Write) -> io::Result<()> {
        let options = &options.for_op(self, self.root());
        let mut printer = Printer::of(self, self.root(), options, !options.locations);
        printer.put((!options.local_scope).then_some("\n"));
        let body = printer.take_chunks();
        printer.metadata(self);

        let order = printer.aliases.settle();
        let definitions = |printer: &mut Printer, deferred, out: &mut dyn io::Write| {
            for &alias in order.iter() {
                let alias = &mut printer.aliases.all[alias];
                if alias.deferred == deferred {
                    write!(out, "{} = ", alias.name)?;
                    let body = std::mem::take(&mut alias.body);
                    printer.aliases.write(&body, out)?;
                    writeln!(out)?;
                }
            }
            io::Result::Ok(())
        };
        definitions(&mut printer, false, out)?;
        for (position, chunk) in body.iter().enumerate() {
            printer
                .tail
                .iter()
                .filter(|tail| tail.position == position)
                .try_for_each(|tail| tail.write(self, options, out))?;
            printer.aliases.write(chunk, out)?;
        }
        definitions(&mut printer, true, out)?;
        printer.aliases.write(&printer.out, out)
    }
}

/// The text with default options.
impl fmt::Display for Ir {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bytes = Vec::new();
        self.print(&PrintOptions::default(), &mut bytes).map_err(|_| fmt::Error)?;
        f.write_str(&String::from_utf8_lossy(&bytes))
    }
}

impl fmt::Debug for Ir {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Op {
    /// The op's text, with no aliases. Its values have the names that they have in the text of its function.
    pub fn display(self, ir: &Ir) -> impl fmt::Display + use<> {
        self.display_with(ir, &PrintOptions::default())
    }

    /// [`display`](Self::display) with other options. There are never aliases.
    pub fn display_with(self, ir: &Ir, options: &PrintOptions) -> impl fmt::Display + use<> {
        let options = PrintOptions { local_scope: true, ..options.clone() };
        Printer::of(ir, self, &options.for_op(ir, self.naming_scope(ir)), false).into_string()
    }

    fn naming_scope(self, ir: &Ir) -> Self {
        let is_closed = |op: &Self| op.has::<IsolatedFromAbove>(ir) && (*op != self || op.operand_count(ir) == 0);
        std::iter::once(self).chain(self.ancestors(ir)).find(is_closed).unwrap_or(ir.root())
    }
}

impl Value {
    /// The name that the value has in the text of its function, such as `%0`, `%arg1` or `%cst`.
    ///
    /// Names are not stored, so this works out those of the whole function. For many values, use [`ValueNames`].
    #[track_caller]
    pub fn name(self, ir: &Ir) -> String {
        ValueNames::new(ir, self.block(ir).parent(ir)).of(self)
    }
}

/// The names that the values inside an op have in its text.
pub struct ValueNames<'a> {
    ir: &'a Ir,
    options: PrintOptions,
    names: Arc<Names>,
}

impl<'a> ValueNames<'a> {
    /// Names all the values in `op`, and in the function around it.
    pub fn new(ir: &'a Ir, op: Op) -> Self {
        let scope = if op.has::<IsolatedFromAbove>(ir) { op } else { op.naming_scope(ir) };
        let options = PrintOptions::default().for_op(ir, scope);
        Self { ir, names: Names::of(ir, scope, options.generic, false).into(), options }
    }

    /// A name such as `%0`, `%arg1` or `%cst`.
    pub fn of(&self, value: Value) -> String {
        let mut printer = Printer::new(self.ir, Some(self.ir), &self.options);
        printer.names = self.names.clone();
        printer.put(value);
        printer.into_string()
    }
}

impl PrintOptions {
    /// Custom syntax may assume that its op is valid, so invalid IR gets the generic form.
    fn for_op(&self, ir: &Ir, op: Op) -> Self {
        Self { generic: self.generic || !self.assume_verified && op.verify(ir).is_err(), ..self.clone() }
    }
}

impl<'a> Printer<'a> {
    fn of(ir: &'a Ir, op: Op, options: &'a PrintOptions, streams: bool) -> Self {
        let mut printer = Self { streams, ..Self::new(ir, Some(ir), options) };
        printer.names = Names::of(ir, op.naming_scope(ir), options.generic, true).into();
        printer.op(op);
        printer
    }
}
