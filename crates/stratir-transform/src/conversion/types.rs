//! Says what each type becomes.

use std::sync::Arc;

use stratir_ir::prelude::*;

/// What a general rule says about a type.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Converted {
    /// It becomes these types: one, several, or none at all.
    To(Types),
    /// It cannot be converted, so patterns that meet it decline.
    Never,
    /// The rule has nothing to say about it.
    Pass,
}

impl From<Type> for Converted {
    fn from(ty: Type) -> Self {
        Self::To(Types::from_elem(ty, 1))
    }
}

type Rule = dyn Fn(&TypeConverter, &Context, Type) -> Converted + Send + Sync;
type Materialize = dyn Fn(&mut Builder, &[Value], &[Type], Type) -> Option<Values> + Send + Sync;

/// Rules that map types to types. The newest rule is asked first, and a type that none knows stays as it is.
#[derive(Clone, Default)]
pub struct TypeConverter {
    rules: Vec<Arc<Rule>>,
    materializations: Vec<Arc<Materialize>>,
}

impl TypeConverter {
    /// No rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a rule for a dialect's type `T`.
    pub fn add<T: DialectType>(&mut self, rule: impl Fn(&T, &Context) -> Type + Send + Sync + 'static) -> &mut Self {
        self.add_rule(move |_, context, ty| ty.downcast(context).map_or(Converted::Pass, |ty| rule(ty, context).into()))
    }

    /// Adds a general rule. It gets the converter too, for the types inside the one that it converts.
    pub fn add_rule(&mut self, rule: impl Fn(&Self, &Context, Type) -> Converted + Send + Sync + 'static) -> &mut Self {
        self.rules.push(Arc::new(rule));
        self
    }

    /// Adds a way to bridge converted and unconverted code, in place of `builtin.unrealized_conversion_cast`.
    ///
    /// It gets some values, the types wanted for them, and the type that they had before conversion; that is the
    /// one wanted when the bridge leads back to unconverted code. It gives `None`, and makes nothing, if it cannot help.
    pub fn add_materialization(
        &mut self,
        build: impl Fn(&mut Builder, &[Value], &[Type], Type) -> Option<Values> + Send + Sync + 'static,
    ) -> &mut Self {
        self.materializations.push(Arc::new(build));
        self
    }

    /// The types that `ty` becomes; `None` if it cannot be converted.
    pub fn convert_to_many(&self, context: &Context, ty: Type) -> Option<Types> {
        let mut answers = self.rules.iter().rev().map(|rule| stratir_ir::deeper(|| rule(self, context, ty)));
        match answers.find(|answer| *answer != Converted::Pass).unwrap_or(ty.into()) {
            Converted::To(types) => Some(types),
            _ => None,
        }
    }

    /// The one type that `ty` becomes; `None` if it cannot be converted, or becomes several.
    pub fn convert(&self, context: &Context, ty: Type) -> Option<Type> {
        if let [only] = *self.convert_to_many(context, ty)? { Some(only) } else { None }
    }

    pub(super) fn materialize(
        &self,
        builder: &mut Builder,
        inputs: &[Value],
        wanted: &[Type],
        original: Type,
    ) -> Option<Values> {
        self.materializations.iter().rev().find_map(|build| build(builder, inputs, wanted, original))
    }
}
