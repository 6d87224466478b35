//! The attributes that LLVM knows on arguments and results. The dialect spells each with `llvm.` before it.

use stratir::prelude::*;

use super::{ConstantRange, Pointer};

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Nothing,
    Integer,
    Type,
    Range,
}

#[derive(Clone, Copy)]
enum On {
    Any,
    Pointers,
    Integers,
}

#[derive(Clone, Copy)]
pub struct Known {
    pub name: &'static str,
    pub holds: Holds,
    on: On,
    suits_results: bool,
}

/// Names, what they hold, the types that they go on, and whether a result may have them.
const TABLE: &[(&[&str], Holds, On, bool)] = &[
    (&["noalias", "nonnull"], Holds::Nothing, On::Pointers, true),
    (&["readonly", "readnone", "writeonly", "nest", "nocapture", "nofree"], Holds::Nothing, On::Pointers, false),
    (&["signext", "zeroext"], Holds::Nothing, On::Integers, true),
    (&["noundef", "inreg"], Holds::Nothing, On::Any, true),
    (&["returned", "allocalign", "allocptr", "immarg"], Holds::Nothing, On::Any, false),
    (&["writable", "dead_on_unwind", "dead_on_return"], Holds::Nothing, On::Any, false),
    (&["align", "dereferenceable", "dereferenceable_or_null"], Holds::Integer, On::Pointers, true),
    (&["alignstack"], Holds::Integer, On::Any, false),
    (&["sret", "byval", "byref", "elementtype", "inalloca", "preallocated"], Holds::Type, On::Pointers, false),
    (&["range"], Holds::Range, On::Integers, true),
];

pub fn find(name: &str) -> Option<Known> {
    let name = name.strip_prefix("llvm.")?;
    TABLE.iter().find_map(|&(names, holds, on, suits_results)| {
        Some(Known { name: names.iter().find(|&&known| known == name)?, holds, on, suits_results })
    })
}

impl Known {
    pub fn check_value(self, context: &Context, value: Attribute) -> Result<(), String> {
        let (fits, wanted) = match self.holds {
            Holds::Nothing => (value == Attribute::UNIT, "no value"),
            Holds::Integer => (value.as_i64(context).is_some(), "an integer"),
            Holds::Type => (value.as_type(context).is_some(), "a type"),
            Holds::Range => (ConstantRange::accepts(context, value), "a `#llvm.constant_range`"),
        };
        if fits {
            Ok(())
        } else {
            Err(format!("needs {wanted} for `llvm.{}`, not `{}`", self.name, value.display(context)))
        }
    }

    /// Checks the attribute as one of an argument or result, and against its type if that is known.
    pub fn check(self, context: &Context, value: Attribute, ty: Option<Type>, is_result: bool) -> Result<(), String> {
        let name = self.name;
        if is_result && !self.suits_results {
            return Err(format!("cannot have `llvm.{name}` on its result"));
        }
        self.check_value(context, value)?;
        let Some(ty) = ty else { return Ok(()) };
        let width = ty.scalar(context).integer_width(context);
        let fits = match (self.on, value.downcast::<ConstantRange>(context)) {
            (_, Some(range)) => width == Some(range.lower.width()),
            (On::Any, _) => true,
            (On::Pointers, _) => ty.scalar(context).is::<Pointer>(context),
            (On::Integers, _) => ty.integer_width(context).is_some(),
        };
        if fits {
            Ok(())
        } else {
            Err(format!("cannot have `llvm.{name}` on a value of type `{}`", ty.display(context)))
        }
    }
}
