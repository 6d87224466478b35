//! Types. What a typed pointer points to is read and forgotten.

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_ir::number::FloatKind;
use stratir_ir::text::MAX_NESTING;

use super::Importer;
use super::lexer::{Key, Kind, Lexer, Parsed, Token, fault};
use super::outline::expect_end;
use crate::dialect::{self, Array, Function, Pointer, Struct, TargetExtension, Void};

#[derive(Clone, Copy)]
enum Named {
    Unread(u32),
    Reading,
    /// With its bytes and levels, those of the named types in it included. MLIR has to spell them out at each use.
    Read(Type, usize, usize),
}

pub(super) struct TypeTable<'s> {
    named: HashMap<Key<'s>, Named>,
    declared: Vec<Token<'s>>,
    /// How many named types are being read.
    open: u32,
    /// The bytes that the named types, so far, in the one that is being read stand for.
    expansion: usize,
    /// The levels of the deepest member, so far, of the type that is being read.
    levels: usize,
    nameless: u32,
    pub pointer: Type,
    pub void: Type,
}

impl<'s> TypeTable<'s> {
    pub fn new(context: &Context) -> Self {
        let (pointer, void) = (Pointer::ty(context), Void::ty(context));
        Self {
            named: HashMap::default(),
            declared: Vec::new(),
            open: 0,
            expansion: 0,
            levels: 0,
            nameless: 0,
            pointer,
            void,
        }
    }

    pub fn declare(&mut self, name: Token<'s>, at: u32) -> Parsed {
        self.declared.push(name);
        match self.named.insert(name.key(), Named::Unread(at)) {
            Some(_) => fault(name.at, format!("the type %{} is defined twice", name.string())),
            None => Ok(()),
        }
    }
}

impl<'s> Importer<'s> {
    pub(super) fn check_unused_types(&mut self) -> Parsed {
        let lexer = self.lexer(0);
        std::mem::take(&mut self.types.declared).into_iter().try_for_each(|name| self.named(&lexer, name).map(drop))
    }

    pub(super) fn pointer(&self, space: u32) -> Type {
        if space == 0 { self.types.pointer } else { Pointer::in_space(self.context, space) }
    }

    pub(super) fn ty(&mut self, lexer: &mut Lexer<'s>) -> Parsed<Type> {
        let mut ty = match lexer.token.kind {
            Kind::Word => self.keyword_type(lexer)?,
            // A typed pointer may lead back to a struct that is being read, so its target is not looked into.
            _ if self.types.open > 0 && is_pointed_to(lexer.clone())? => lexer.skip().map(|()| self.types.void)?,
            Kind::Local => {
                let name = lexer.advance();
                self.named(lexer, name)?
            }
            _ => self.around(lexer, Self::aggregate_type)?.0,
        };
        loop {
            ty = match lexer.token.kind {
                Kind::Punctuation(b'(') if self.types.open > 0 => lexer.skip().map(|()| self.types.void)?,
                Kind::Punctuation(b'(') => lexer.nested(|lexer| self.function_type(lexer, ty))?,
                Kind::Punctuation(b'*') | Kind::Word if lexer.is(b'*') || lexer.token.text == b"addrspace" => {
                    let space = lexer.address_space()?.unwrap_or(0);
                    lexer.expect(b'*')?;
                    self.pointer(space)
                }
                _ => return Ok(ty),
            };
        }
    }

    /// Reads a type that has members, and gives its levels. The lexer's own count misses named types that are known.
    fn around(
        &mut self,
        lexer: &mut Lexer<'s>,
        read: impl FnOnce(&mut Self, &mut Lexer<'s>) -> Parsed<Type>,
    ) -> Parsed<(Type, usize)> {
        let (at, outer) = (lexer.at(), std::mem::take(&mut self.types.levels));
        let ty = lexer.nested(|lexer| read(self, lexer))?;
        let levels = self.types.levels + 1;
        if levels > MAX_NESTING {
            return fault(at, format!("this is nested more than {MAX_NESTING} deep"));
        }
        self.types.levels = outer.max(levels);
        Ok((ty, levels))
    }

    /// A type that a value in memory can have.
    pub(super) fn member_type(&mut self, lexer: &mut Lexer<'s>) -> Parsed<Type> {
        let (at, ty, context) = (lexer.at(), self.ty(lexer)?, self.context);
        let is_abstract =
            ty.is::<dialect::Label>(context) || ty.is::<dialect::Metadata>(context) || ty.is::<dialect::Token>(context);
        if ty == self.types.void || ty.is::<Function>(context) || is_abstract {
            return fault(at, format!("memory cannot hold a `{}`", ty.display(context)));
        }
        Ok(ty)
    }

    #[inline]
    fn keyword_type(&mut self, lexer: &mut Lexer<'s>) -> Parsed<Type> {
        let context = self.context;
        let ty = match lexer.token.text {
            b"ptr" => {
                lexer.advance();
                return lexer.address_space().map(|space| self.pointer(space.unwrap_or(0)));
            }
            b"target" => return lexer.nested(|lexer| self.target_type(lexer)),
            b"i1" => Type::I1,
            b"i8" => Type::I8,
            b"i32" => Type::I32,
            b"i64" => Type::I64,
            b"void" => self.types.void,
            b"half" => Type::float(context, FloatKind::F16),
            b"bfloat" => Type::float(context, FloatKind::BF16),
            b"float" => Type::F32,
            b"double" => Type::F64,
            b"x86_fp80" => Type::float(context, FloatKind::F80),
            b"fp128" => Type::float(context, FloatKind::F128),
            b"ppc_fp128" => dialect::PpcFp128::ty(context),
            b"x86_amx" => dialect::X86Amx::ty(context),
            b"x86_mmx" => VectorType::new(&[1], Type::I64).intern(context),
            b"token" => dialect::Token::ty(context),
            b"label" => dialect::Label::ty(context),
            b"metadata" => dialect::Metadata::ty(context),
            _ => match lexer.token.word().strip_prefix('i').and_then(|width| width.parse().ok()) {
                Some(width @ 1..=0x80_0000) => Type::integer(context, width),
                _ => return lexer.expected("a type"),
            },
        };
        lexer.advance();
        Ok(ty)
    }

    fn target_type(&mut self, lexer: &mut Lexer<'s>) -> Parsed<Type> {
        lexer.advance();
        lexer.expect(b'(')?;
        let name = Name::from_bytes(self.context, &lexer.quoted()?.bytes());
        let (mut types, mut integers) = (Vec::new(), Vec::new());
        while lexer.eat(b',') {
            match lexer.token.kind {
                Kind::Number => integers.push(lexer.integer()?),
                _ => types.push(self.ty(lexer)?),
            }
        }
        lexer.expect(b')').map(|()| TargetExtension { name, types, integers }.intern(self.context))
    }

    fn function_type(&mut self, lexer: &mut Lexer<'s>, result: Type) -> Parsed<Type> {
        let (mut parameters, mut is_variadic) = (Vec::new(), false);
        lexer.expect(b'(')?;
        lexer.list(b')', |lexer| {
            is_variadic = lexer.eat_word("...");
            if is_variadic { Ok(()) } else { self.ty(lexer).map(|ty| parameters.push(ty)) }
        })?;
        Ok(Function { result, parameters, is_variadic }.intern(self.context))
    }

    /// The fields of a struct and whether it is packed, if one comes next.
    fn fields(&mut self, lexer: &mut Lexer<'s>) -> Parsed<Option<(Vec<Type>, bool)>> {
        let is_packed = lexer.is(b'<') && lexer.second().kind == Kind::Punctuation(b'{') && lexer.eat(b'<');
        if !lexer.eat(b'{') {
            return Ok(None);
        }
        let mut fields = Vec::new();
        lexer.list(b'}', |lexer| self.member_type(lexer).map(|ty| fields.push(ty)))?;
        if is_packed {
            lexer.expect(b'>')?;
        }
        Ok(Some((fields, is_packed)))
    }

    fn literal(&self, fields: &[Type], is_packed: bool) -> Type {
        if is_packed { Struct::packed(self.context, fields) } else { Struct::literal(self.context, fields) }
    }

    fn aggregate_type(&mut self, lexer: &mut Lexer<'s>) -> Parsed<Type> {
        let (at, context) = (lexer.at(), self.context);
        if let Some((fields, is_packed)) = self.fields(lexer)? {
            return Ok(self.literal(&fields, is_packed));
        }
        let is_vector = lexer.eat(b'<');
        if !is_vector && !lexer.eat(b'[') {
            return lexer.expected("a type");
        }
        let is_scalable = is_vector && lexer.eat_word("vscale");
        if is_scalable {
            lexer.expect_word("x")?;
        }
        let length: u64 = lexer.integer()?;
        lexer.expect_word("x")?;
        let element = self.member_type(lexer)?;
        lexer.expect(if is_vector { b'>' } else { b']' })?;
        if i64::try_from(length).is_err() {
            return fault(at, "a type holds fewer than 2^63 elements");
        }
        if !is_vector {
            return Ok(Array::of(context, length, element));
        }
        let is_lane = element.integer_width(context).is_some() || element.is_float(context);
        if !(1..1 << 32).contains(&length) || !(is_lane || element.is::<Pointer>(context)) {
            return fault(at, "a vector holds one or more integers, floats or pointers");
        }
        let scalable = [is_scalable].into_iter().collect();
        Ok(VectorType { scalable, ..VectorType::new(&[length as i64], element) }.intern(context))
    }

    fn named(&mut self, user: &Lexer<'s>, name: Token<'s>) -> Parsed<Type> {
        let at = match self.types.named.get(&name.key()) {
            Some(&Named::Read(ty, size, levels)) => {
                self.types.levels = self.types.levels.max(levels);
                self.types.expansion = self.types.expansion.saturating_add(size);
                return Ok(ty);
            }
            Some(&Named::Unread(at)) => at,
            Some(Named::Reading) => return fault(name.at, format!("the type %{} contains itself", name.string())),
            None => return fault(name.at, format!("the type %{} is not defined", name.string())),
        };
        self.types.named.insert(name.key(), Named::Reading);
        self.types.open += 1;
        let outer = std::mem::take(&mut self.types.expansion);
        let lexer = &mut user.fork(at);
        let (ty, levels) = self.around(lexer, |this, lexer| match lexer.eat_word("opaque") {
            true => Ok(this.identified(name, None)),
            false => match this.fields(lexer)? {
                None => this.ty(lexer),
                body => Ok(this.identified(name, body)),
            },
        })?;
        self.types.open -= 1;
        let size = self.types.expansion.saturating_add(name.text.len() + (lexer.at() - at) as usize);
        self.check_expansion(at, size)?;
        self.types.expansion = outer.saturating_add(size);
        self.types.named.insert(name.key(), Named::Read(ty, size, levels));
        expect_end(lexer).map(|()| ty)
    }

    /// A name that the context knows as another struct gets a number.
    fn identified(&mut self, name: Token<'s>, body: Option<(Vec<Type>, bool)>) -> Type {
        if self.options.structs_as_literals {
            let (fields, is_packed) = body.unwrap_or_default();
            return self.literal(&fields, is_packed);
        }
        let (context, is_nameless) = (self.context, name.number().is_some());
        let (stem, first) = if is_nameless { (Default::default(), self.types.nameless) } else { (name.string(), 0) };
        self.types.nameless += u32::from(is_nameless);
        let attempt = |number| {
            let name =
                if number == 0 { Name::new(context, &stem) } else { Name::new(context, &format!("{stem}.{number}")) };
            match &body {
                Some((fields, is_packed)) => Struct::define(context, name, fields, *is_packed).ok(),
                None => Struct::opaque(context, name).ok(),
            }
        };
        (first..).find_map(attempt).expect("some name is free")
    }
}

/// Whether the type that comes next is followed by `*`, or is the result of a function type.
fn is_pointed_to(mut lexer: Lexer) -> Parsed<bool> {
    lexer.skip()?;
    Ok(lexer.is(b'*') || lexer.is(b'(') || lexer.keyword() == b"addrspace")
}
