//! The ops of the bufferization dialect.

use stratir::prelude::*;
use stratir_dialects::memref;

use super::{buffer_type_beside, copy_of, new_buffer_type};
use crate::bufferization::{
    AllocTensor, Bufferizable, Bufferizer, DeallocTensor, Facts, MaterializeInDestination, Subset, ToBuffer, ToTensor,
    identity_buffer,
};

impl Bufferizable for AllocTensor {
    fn is_undefined(&self, ir: &Ir, _: usize) -> bool {
        self.copy(ir).is_none()
    }

    fn dynamic_sizes_of(&self, b: &mut Bufferizer, _: usize) -> Option<Values> {
        self.copy(b).is_none().then(|| self.dynamic_sizes(b))
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        match (self.memory_space(b), self.copy(b)) {
            (Some(memory_space), _) => Ok(identity_buffer(b, value.ty(b), Some(memory_space))),
            (None, Some(original)) => buffer_type_beside(b, value, original),
            (None, None) => new_buffer_type(b, value),
        }
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        if self.is_unused(b) {
            return self.erase(b);
        }
        let original = self.copy(b).map(|original| b.buffer(original)).transpose()?;
        let ty = self.buffer_type(b, self.result(b))?;
        ensure!(ty.shape(b).is_some(), self, b, "cannot allocate a buffer that has no rank");
        let buffer = match original {
            Some(original) => copy_of(b, original, ty),
            None => b.allocate(ty, &self.dynamic_sizes(b)),
        };
        b.replace(*self, &[buffer])
    }
}

impl Bufferizable for DeallocTensor {
    fn reads(&self, _: &Facts, _: usize) -> bool {
        false
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let buffer = b.buffer(self.tensor(b))?;
        memref::Dealloc::create(b, buffer);
        b.replace(*self, &[])
    }
}

impl Bufferizable for MaterializeInDestination {
    fn destination(&self, _: &Ir, _: usize) -> Option<usize> {
        Some(1)
    }

    fn reads(&self, _: &Facts, operand: usize) -> bool {
        operand == 0
    }

    fn must_be_in_place(&self, _: &Ir, _: usize) -> bool {
        true
    }

    fn is_elementwise(&self, _: &Ir, _: [usize; 2]) -> bool {
        true
    }

    fn subset(&self, _: &Ir) -> Option<Subset> {
        Some(Subset::Insert { source: 0, destination: 1, slice: None })
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let dest = b.buffer(self.dest(b))?;
        let source = b.buffer(self.source(b))?;
        memref::Copy::create(b, source, dest);
        b.replace(*self, self.result(b).map(|_| dest).as_slice())
    }
}

// This and `ToTensor` stay, until the pass cancels those that meet.
impl Bufferizable for ToBuffer {
    fn writes(&self, facts: &Facts, _: usize) -> bool {
        !self.read_only(facts)
    }

    fn bufferize(&self, _: &mut Bufferizer) -> Result<()> {
        Ok(())
    }
}

impl Bufferizable for ToTensor {
    fn is_writable(&self, facts: &Facts, _: Value) -> bool {
        self.writable(facts)
    }

    fn buffer_type(&self, b: &mut Bufferizer, _: Value) -> Result<Type> {
        Ok(self.buffer(b).ty(b))
    }

    fn bufferize(&self, _: &mut Bufferizer) -> Result<()> {
        Ok(())
    }
}
