//! Reading an op that is spelt like an earlier one but for the names of its operands and successors.
//!
//! What a [regular](crate::definition::Syntax::is_regular) syntax makes of some text follows from that text and from the
//! token after it, so the earlier op's properties and types hold for this one too.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use smallvec::SmallVec;

use super::op::Reader;
use super::{Position, TokenKind, ValueRef};
use crate::text::lexer::{self, Token};
use crate::{Block, InsertionPoint, Op, OpState, Type};

const SETS: usize = 1024;
/// How many ops that start alike are kept, such as additions of different types.
const WAYS: usize = 4;
const LONGEST: usize = 256;
const MOST_GAPS: usize = 8;

/// Some text, and its first sixteen bytes as a number with a mask. Most pieces are no longer, and need no call to compare.
#[derive(PartialEq)]
struct Piece<'s> {
    text: &'s [u8],
    head: (u128, u128),
}

impl<'s> Piece<'s> {
    fn new(text: &'s [u8]) -> Self {
        let add = |(word, mask): (u128, u128), &byte| (word << 8 | u128::from(byte), mask << 8 | 0xFF);
        Self { text, head: text.iter().take(16).rfold((0, 0), add) }
    }

    /// Where the piece ends, if it is there.
    #[inline(always)]
    fn end(&self, text: &[u8], at: usize) -> Option<usize> {
        let starts_alike = u128::from_le_bytes(*text[at..].first_chunk()?) & self.head.1 == self.head.0;
        (starts_alike && (self.text.len() <= 16 || text[at..].starts_with(self.text))).then_some(at + self.text.len())
    }
}

struct Stencil<'s> {
    /// The text before each name, and after the last.
    pieces: SmallVec<[Piece<'s>; 4]>,
    /// The sigil of each name.
    sigils: [u8; MOST_GAPS],
    /// For each operand, which of the names it is, and its type.
    operands: SmallVec<[(usize, Type); 3]>,
    /// A bit for each [sort](sort_of) of token that has been seen to end the op.
    followers: u8,
    state: OpState,
}

#[derive(Default)]
pub(super) struct Stencils<'s>(Vec<Vec<Stencil<'s>>>);

/// The tokens of one sort are all alike to a format that does not consume them. Any other might be a keyword.
#[inline]
fn sort_of(text: &[u8], token: Token) -> u8 {
    match token.kind {
        TokenKind::Value => 1,
        TokenKind::Block => 2,
        TokenKind::String => 4,
        TokenKind::Punctuation if token.first == b'}' => 8,
        TokenKind::Word if text[token.start..token.end].contains(&b'.') => 16,
        TokenKind::Word if text[token.start..token.end] == *b"loc" => 32,
        _ => 0,
    }
}

/// Goes by the text up to the first name.
#[inline]
fn set_of(text: &[u8], start: usize) -> usize {
    let ahead = &text[start..text.len().min(start + 32)];
    let first = &ahead[..memchr::memchr3(b'%', b'^', b'\n', ahead).unwrap_or(ahead.len())];
    FixedState::default().hash_one(first) as usize % SETS
}

impl Stencil<'_> {
    /// Where the op ends, if the text fits. Its names are put into `names`.
    #[inline(always)]
    fn fit(&self, text: &[u8], mut at: usize, names: &mut [Range<usize>; MOST_GAPS]) -> Option<usize> {
        let (last, pieces) = self.pieces.split_last()?;
        for ((piece, sigil), name) in pieces.iter().zip(self.sigils).zip(names) {
            at = piece.end(text, at)?;
            *name = at..(text.get(at) == Some(&sigil)).then(|| lexer::name_end(text, at))??;
            at = name.end;
        }
        last.end(text, at).filter(|&end| text.get(end).is_some_and(u8::is_ascii_whitespace))
    }
}

impl<'s> Reader<'s> {
    /// Reads the op that starts at an offset, if it has a stencil.
    #[inline(always)]
    pub(super) fn op_by_stencil(&mut self, start: usize, block: Block) -> Option<Op> {
        let (text, set, mut names) =
            (self.parser.text, set_of(self.parser.text.as_bytes(), start), [const { 0..0 }; _]);
        let Self { parser, ir, arena, scopes, stencils, .. } = self;
        let mut ways = stencils.0.get_mut(set)?.iter_mut();
        let (end, stencil) = loop {
            let stencil = ways.next()?;
            if let Some(end) = stencil.fit(text.as_bytes(), start, &mut names) {
                break (end, stencil);
            }
        };
        let next = lexer::token_at(text.as_bytes(), end);
        if stencil.followers & sort_of(text.as_bytes(), next) == 0 {
            return None;
        }
        let state = &mut stencil.state;
        for (operand, &(gap, ty)) in state.operands.iter_mut().zip(&stencil.operands) {
            let name = ValueRef { name: &text[names[gap].clone()], number: 0, position: Position(names[gap].start) };
            // A value that is not defined yet, or is wrong, is for the usual way to deal with.
            *operand = scopes.defined(&name).filter(|value| value.0.arena == *arena && value.ty(ir) == ty)?;
        }
        if !state.successors.is_empty() {
            let labels = names.into_iter().zip(stencil.sigils).filter(|(_, sigil)| *sigil == b'^');
            for (successor, (name, _)) in state.successors.iter_mut().zip(labels) {
                *successor = scopes.block(&text[name.clone()], Position(name.start), ir.arena_mut(*arena));
            }
        }
        (parser.previous_end, parser.token, state.location) = (end, next, parser.source.location(start));
        Some(ir.create_unchecked(InsertionPoint::End(block).resolve(ir), state, None))
    }

    /// Keeps the op that has just been read from `start`. The offsets are those of its operands' names.
    #[inline(never)]
    pub(super) fn cut_stencil(&mut self, op: Op, start: usize, operands: &[usize]) -> Option<()> {
        let (ir, text, end) = (&self.ir, self.parser.text.as_bytes(), self.parser.previous_end);
        let (follower, is_named_in_full) =
            (sort_of(text, self.parser.token), text[start..].starts_with(op.name(ir).as_bytes()));
        (follower != 0 && end - start <= LONGEST && is_named_in_full && op.region_count(ir) == 0).then_some(())?;
        let (mut pieces, mut sigils, mut gaps, mut from) =
            (SmallVec::new(), [0; _], SmallVec::<[usize; 4]>::new(), start);
        let mut successors = SmallVec::<[Block; 2]>::new();
        for at in memchr::memchr2_iter(b'%', b'^', &text[start..end]).map(|at| start + at) {
            *sigils.get_mut(gaps.len())? = text[at];
            pieces.push(Piece::new(&text[from..at]));
            gaps.push(at);
            from = lexer::name_end(text, at).filter(|&end| lexer::token_at(text, end).kind != TokenKind::Hash)?;
            if text[at] == b'^' {
                successors
                    .push(self.scopes.known_block(&self.parser.text[at..from]).filter(|it| !successors.contains(it))?);
            }
        }
        pieces.push(Piece::new(&text[from..end]));
        (gaps.len() == operands.len() + successors.len() && successors == op.successors(ir)).then_some(())?;

        self.stencils.0.resize_with(SETS, Vec::new);
        let set = &mut self.stencils.0[set_of(text, start)];
        if let Some(same) = set.iter_mut().find(|known| known.pieces == pieces && known.sigils == sigils) {
            same.followers |= follower;
            return Some(());
        }
        let gap_of = |(offset, ty)| Some((gaps.iter().position(|gap| gap == offset)?, ty));
        let operands = operands.iter().zip(ir.operand_types(op)).map(gap_of).collect::<Option<_>>()?;
        // The earlier ways are replaced less often, so that ops which all differ do not drive out those that repeat.
        let new = Stencil { pieces, sigils, operands, followers: follower, state: op.state(ir) };
        if set.len() < WAYS {
            set.push(new);
        } else {
            set[WAYS - 1 - (start.trailing_zeros() as usize / 2).min(WAYS - 1)] = new;
        }
        Some(())
    }
}
