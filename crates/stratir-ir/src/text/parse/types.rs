//! Reading the builtin types.

use super::{Parser, Position, TokenKind};
use crate::number::FloatKind;
use crate::{
    Attribute, AttributeKind, DYNAMIC, FunctionType, MemRefType, Result, Shape, Signedness, TensorType, Type, TypeKind,
    Types, VectorType,
};

const CONTAINERS: [&str; 5] = ["complex", "memref", "tensor", "tuple", "vector"];

fn integer_name(word: &str) -> Option<(Signedness, &str)> {
    let prefixes = [("i", Signedness::Signless), ("si", Signedness::Signed), ("ui", Signedness::Unsigned)];
    let (signedness, width) = prefixes.iter().find_map(|&(prefix, kind)| Some((kind, word.strip_prefix(prefix)?)))?;
    (!width.is_empty() && width.bytes().all(|byte| byte.is_ascii_digit())).then_some((signedness, width))
}

impl Parser<'_> {
    /// Whether a type starts here.
    pub fn at_type(&self) -> bool {
        let word = self.peek();
        self.kind() == TokenKind::Bang
            || word == "("
            || Type::well_known(word).is_some()
            || CONTAINERS.contains(&word)
            || integer_name(word).is_some()
            || FloatKind::from_name(word).is_some()
    }

    /// A type.
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        if let Some(ty) = Type::well_known(self.peek()) {
            self.advance();
            return Ok(ty);
        }
        self.recent_type()
    }

    /// `: type`
    pub fn colon_type(&mut self) -> Result<Type> {
        self.expect(":")?;
        self.ty()
    }

    /// One or more types with commas between them.
    pub fn types(&mut self) -> Result<Types> {
        let mut types = Types::from_elem(self.ty()?, 1);
        while self.eat(",") {
            types.push(self.ty()?);
        }
        Ok(types)
    }

    fn types_between(&mut self, open: &str, close: &str) -> Result<Types> {
        self.expect(open)?;
        let types = if self.at(close) { Types::new() } else { self.types()? };
        self.close_list(close)?;
        Ok(types)
    }

    /// One type, or any number in parentheses, as after the arrow of a function type.
    pub fn result_types(&mut self) -> Result<Types> {
        if self.at("(") { self.types_between("(", ")") } else { Ok(Types::from_elem(self.ty()?, 1)) }
    }

    /// `-> types` if there is an arrow, else no types.
    pub fn arrow_types(&mut self) -> Result<Types> {
        if self.eat("->") { self.result_types() } else { Ok(Types::new()) }
    }

    /// `(inputs) -> results`, or an alias of such a type.
    pub fn function_type(&mut self) -> Result<FunctionType> {
        if !self.at("(") {
            let (position, ty) = (self.position(), self.ty()?);
            let message = || format!("expected a function type, found `{}`", ty.display(self.context));
            return ty.as_function(self.context).cloned().ok_or_else(|| self.error_at(position, message()));
        }
        let inputs = self.types_between("(", ")")?;
        self.expect("->")?;
        Ok(FunctionType { inputs, results: self.result_types()? })
    }

    pub(super) fn any_type(&mut self) -> Result<Type> {
        let word = self.peek();
        let kind = if self.kind() == TokenKind::Bang {
            return self.dialect_type();
        } else if word == "(" {
            TypeKind::Function(self.function_type()?)
        } else if CONTAINERS.contains(&word) {
            self.advance();
            self.between("<", ">", |parser| parser.container(word))?
        } else if let Some((signedness, width)) = integer_name(word) {
            let width = width.parse().ok().filter(|&width| width <= Type::MAX_INTEGER_WIDTH);
            let limit = || self.error(format!("an integer type has at most {} bits", Type::MAX_INTEGER_WIDTH));
            let kind = TypeKind::Integer { width: width.ok_or_else(limit)?, signedness };
            self.advance();
            kind
        } else if let Some(kind) = FloatKind::from_name(word) {
            self.advance();
            TypeKind::Float(kind)
        } else {
            let known = CONTAINERS.into_iter().chain(["index", "none", "i32", "f32"]).filter(|_| word.len() > 2);
            return Err(self.expected("a type").suggest(word, known));
        };
        Ok(Type::new(self.context, kind))
    }

    fn container(&mut self, name: &str) -> Result<TypeKind> {
        use TypeKind::*;
        Ok(match name {
            "tuple" => Tuple(if self.at(">") { Types::new() } else { self.types()? }),
            "complex" => Complex(self.element(name, |kind| matches!(kind, Integer { .. } | Float(_)))?),
            "vector" => self.vector()?,
            "tensor" => {
                let shape = self.shape_or_star()?;
                let element = self.element(name, |kind| {
                    matches!(
                        kind,
                        Integer { .. } | Index | Float(_) | Complex(_) | Vector(_) | Opaque { .. } | Dialect(_)
                    )
                })?;
                let Some(shape) = shape else { return Ok(UnrankedTensor(element)) };
                let encoding = if self.eat(",") { Some(self.attribute()?) } else { Option::None };
                Tensor(TensorType { shape, element, encoding })
            }
            _ => self.memref()?,
        })
    }

    fn element(&mut self, container: &str, allowed: fn(&TypeKind) -> bool) -> Result<Type> {
        let (position, ty) = (self.position(), self.ty()?);
        if allowed(ty.kind(self.context)) {
            return Ok(ty);
        }
        Err(self
            .error_at(position, format!("a {container} cannot have elements of type `{}`", ty.display(self.context))))
    }

    fn size(&mut self) -> Result<i64> {
        // In `0x4xf32` the lexer sees a hexadecimal number.
        if self.peek().starts_with("0x") {
            self.restart_at(self.token.start + 1);
            return Ok(0);
        }
        self.integer()
    }

    /// The `x` after a size, which the lexer joins to whatever follows.
    pub fn times(&mut self) -> Result<()> {
        if self.kind() != TokenKind::Word || !self.peek().starts_with('x') {
            return Err(self.expected("`x` after the size"));
        }
        self.restart_at(self.token.start + 1);
        Ok(())
    }

    /// Any number of sizes, each followed by `x`: `4x?x`.
    pub fn shape(&mut self) -> Result<Shape> {
        let mut shape = Shape::new();
        while self.kind() == TokenKind::Integer || self.at("?") {
            shape.push(if self.eat("?") { DYNAMIC } else { self.size()? });
            self.times()?;
        }
        Ok(shape)
    }

    fn shape_or_star(&mut self) -> Result<Option<Shape>> {
        if self.eat("*") { self.times().map(|()| None) } else { self.shape().map(Some) }
    }

    fn vector(&mut self) -> Result<TypeKind> {
        let mut vector = VectorType::new(&[], Type::NONE);
        while self.kind() == TokenKind::Integer || self.at("[") {
            let (position, scalable) = (self.position(), self.eat("["));
            let size = self.size()?;
            if size <= 0 {
                return Err(self.error_at(position, "the sizes of a vector must be positive"));
            }
            if scalable {
                self.expect("]")?;
            }
            self.times()?;
            vector.shape.push(size);
            vector.scalable.push(scalable);
        }
        use TypeKind::*;
        vector.element =
            self.element("vector", |kind| matches!(kind, Integer { .. } | Index | Float(_) | Dialect(_)))?;
        Ok(Vector(vector))
    }

    fn memref(&mut self) -> Result<TypeKind> {
        let shape = self.shape_or_star()?;
        let element = self.element("memref", |kind| {
            use TypeKind::*;
            matches!(
                kind,
                Integer { .. }
                    | Index
                    | Float(_)
                    | Complex(_)
                    | Vector(_)
                    | MemRef(_)
                    | UnrankedMemRef { .. }
                    | Dialect(_)
            )
        })?;
        let (mut layout, mut memory_space) = (None, None);
        while self.eat(",") {
            let (position, attribute) = (self.position(), self.attribute()?);
            if memory_space.is_some() {
                return Err(self.error_at(position, "nothing may follow the memory space of a memref"));
            }
            if self.check_layout(position, attribute, shape.as_ref())? {
                layout = Some(attribute);
            } else {
                memory_space = Some(attribute);
            }
        }
        Ok(match shape {
            Some(shape) => TypeKind::MemRef(MemRefType { shape, element, layout, memory_space }),
            None => TypeKind::UnrankedMemRef { element, memory_space },
        })
    }

    /// Whether the attribute is a layout that fits the shape, as opposed to a memory space.
    fn check_layout(&self, position: Position, attribute: Attribute, shape: Option<&Shape>) -> Result<bool> {
        use AttributeKind::*;
        let dimensions = match attribute.kind(self.context) {
            AffineMap(map) => map.dim_count(),
            Strided(layout) => layout.strides.len(),
            Integer(..) | String(_) | Dictionary(_) | Dialect(_) | Opaque { .. } => return Ok(false),
            _ => {
                return Err(
                    self.error_at(position, "a memory space is an integer, string, dictionary or dialect attribute")
                );
            }
        };
        match shape.map(Shape::len) {
            Some(rank) if rank == dimensions => Ok(true),
            Some(rank) => {
                Err(self
                    .error_at(position, format!("the layout has {dimensions} dimensions, but the memref has {rank}")))
            }
            None => Err(self.error_at(position, "an unranked memref cannot have a layout")),
        }
    }
}
