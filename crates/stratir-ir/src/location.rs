//! Where an op or a block argument came from.

use crate::{Attribute, AttributeKind, Context, Name, Source};

/// A place in some source, in four bytes: an offset into a [`Source`], or an interned [`LocationKind`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Location(u32);

const IS_OFFSET: u32 = 1 << 31;

/// What a [`Location`] says.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum LocationKind {
    /// `unknown`
    Unknown,
    /// `"file":1:2`, or a range such as `"file":1:2 to 3:4`.
    File(FileRange),
    /// `"name"(child)`
    Named {
        /// The name.
        name: Name,
        /// The place that bears it, often unknown.
        child: Location,
    },
    /// `callsite(callee at caller)`
    CallSite {
        /// The place inside the called function.
        callee: Location,
        /// The place of the call.
        caller: Location,
    },
    /// `fused<metadata>[a, b]`
    Fused {
        /// The places.
        locations: Box<[Location]>,
        /// What joined them.
        metadata: Option<Attribute>,
    },
}

/// A point or range in a named file. Lines and columns count from one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FileRange {
    /// The file's name.
    pub file: Name,
    /// The first line and column.
    pub start: (u32, u32),
    /// The last line and column, equal to `start` for a point.
    pub end: (u32, u32),
}

impl Location {
    /// No known place.
    pub const UNKNOWN: Self = Self(Attribute::UNKNOWN_LOCATION.bits());

    #[inline]
    pub(crate) fn from_offset(offset: u32) -> Self {
        Self(offset | IS_OFFSET)
    }

    #[inline]
    pub(crate) fn from_attribute(attribute: Attribute) -> Self {
        Self(attribute.bits())
    }

    /// Interns a location.
    pub fn new(context: &Context, kind: LocationKind) -> Self {
        Self::from_attribute(Attribute::new(context, AttributeKind::Location(kind)))
    }

    /// A point in a named file.
    pub fn file(context: &Context, file: &str, line: u32, column: u32) -> Self {
        let range = FileRange { file: Name::new(context, file), start: (line, column), end: (line, column) };
        Self::new(context, LocationKind::File(range))
    }

    /// A name in place of a position.
    pub fn named(context: &Context, name: &str) -> Self {
        Self::new(context, LocationKind::Named { name: Name::new(context, name), child: Self::UNKNOWN })
    }

    /// The place `callee`, reached through the call at `caller`.
    pub fn call_site(context: &Context, callee: Self, caller: Self) -> Self {
        Self::new(context, LocationKind::CallSite { callee, caller })
    }

    /// Several places as one. Unknown and repeated ones are dropped, and nested fusions of the same kind flattened.
    pub fn fused(context: &Context, locations: impl IntoIterator<Item = Self>, metadata: Option<Attribute>) -> Self {
        let mut seen = foldhash::HashSet::default();
        let mut kept = Vec::new();
        for location in locations {
            let parts = match location.interned(context) {
                Some(LocationKind::Fused { locations, metadata: inner }) if *inner == metadata => &**locations,
                _ => std::slice::from_ref(&location),
            };
            kept.extend(parts.iter().filter(|&&part| part != Self::UNKNOWN && seen.insert(part)));
        }
        match (kept.as_slice(), metadata) {
            ([], None) => return Self::UNKNOWN,
            ([only], None) => return *only,
            ([], Some(_)) => kept.push(Self::UNKNOWN),
            _ => {}
        }
        Self::new(context, LocationKind::Fused { locations: kept.into(), metadata })
    }

    /// What the location says, unless it is an offset into a source. That costs a search, which this never makes.
    pub fn interned(self, context: &Context) -> Option<&LocationKind> {
        match (self.0 & IS_OFFSET == 0).then(|| Attribute::from_bits(self.0))??.kind(context) {
            AttributeKind::Location(kind) => Some(kind),
            _ => None,
        }
    }

    fn offset(self) -> Option<u32> {
        (self.0 & IS_OFFSET != 0).then_some(self.0 & !IS_OFFSET)
    }

    pub(crate) fn source(self, context: &Context) -> Option<Source> {
        context.0.sources.text_at(self.offset()?)
    }

    /// What the location says.
    pub fn kind(self, context: &Context) -> LocationKind {
        if let Some(range) = self.offset().and_then(|offset| context.0.sources.range(offset)) {
            return LocationKind::File(range);
        }
        self.interned(context).cloned().unwrap_or(LocationKind::Unknown)
    }

    /// The location as an attribute.
    pub fn to_attribute(self, context: &Context) -> Attribute {
        Attribute::new(context, AttributeKind::Location(self.kind(context)))
    }

    /// The first position in a file that this location holds, looking through names, call sites and fusions.
    pub fn position(self, context: &Context) -> Option<Self> {
        let (mut pending, mut seen) = (vec![self], foldhash::HashSet::default());
        while let Some(location) = pending.pop() {
            match location.interned(context) {
                None | Some(LocationKind::File(_)) => return Some(location),
                Some(LocationKind::Unknown) => {}
                Some(_) if !seen.insert(location) => {}
                Some(LocationKind::Named { child, .. }) => pending.push(*child),
                Some(LocationKind::CallSite { callee, caller }) => pending.extend([caller, callee]),
                Some(LocationKind::Fused { locations, .. }) => pending.extend(locations.iter().rev()),
            }
        }
        None
    }
}
