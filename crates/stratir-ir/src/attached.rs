//! The interfaces that other crates have given to ops. Reading takes no lock.

use std::any::Any;
use std::sync::OnceLock;

use crate::OpDefinition;

const BUCKET_BITS: u32 = 9;

type Link = OnceLock<Box<Entry>>;

struct Entry {
    op: &'static OpDefinition,
    view: Box<dyn Any + Send + Sync>,
    next: Link,
}

/// Chains of entries, by the hash of their op.
pub(crate) struct Attached([Link; 1 << BUCKET_BITS]);

impl Attached {
    pub fn new() -> Self {
        Self([const { Link::new() }; _])
    }

    #[inline]
    fn bucket(&self, op: &OpDefinition) -> &Link {
        let hash = (std::ptr::from_ref(op).addr() as u32).wrapping_mul(0x9E37_79B9);
        &self.0[(hash >> (u32::BITS - BUCKET_BITS)) as usize]
    }

    /// The first view of its type that an op gets is the one that stays.
    pub fn add<V: Any + Send + Sync>(&self, op: &'static OpDefinition, view: V) {
        self.link(op, std::any::TypeId::of::<V>(), Box::new(view));
    }

    fn link(&self, op: &'static OpDefinition, kind: std::any::TypeId, view: Box<dyn Any + Send + Sync>) {
        let (mut new, mut link) = (Box::new(Entry { op, view, next: Link::new() }), self.bucket(op));
        while let Err(refused) = link.set(new) {
            let old = link.wait();
            if old.op == op && (*old.view).type_id() == kind {
                return;
            }
            (new, link) = (refused, &old.next);
        }
    }

    #[inline]
    pub fn find<V: Any>(&self, op: &OpDefinition) -> Option<&V> {
        let entries = std::iter::successors(self.bucket(op).get(), |entry| entry.next.get());
        entries.filter(|entry| entry.op == op).find_map(|entry| entry.view.downcast_ref())
    }
}
