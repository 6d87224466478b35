//! The two back ends behind one door.

use stratir_ir::{Diagnostic, Ir, Result, Walk};
use stratir_transform::Tuning;

use super::program::Program;
use super::{Backend, OptLevel, Options};
use crate::llvm::Library;
use crate::{cranelift, llvm};

const IS_LLVM_ALONE: bool = cfg!(all(feature = "llvm", not(feature = "cranelift")));

/// The back end and the level, with the defaults filled in.
pub(super) struct Compiler {
    pub level: OptLevel,
    /// Absent for Cranelift.
    pub llvm: Option<&'static Library>,
}

impl Compiler {
    pub fn choose(ir: &Ir, options: &Options, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let level = options.level.unwrap_or_else(|| {
            let linalg = ir
                .root()
                .walk(ir, |op| if ["linalg", "onnx"].contains(&op.dialect(ir)) { Walk::Stop } else { Walk::Enter });
            if linalg.is_some() { OptLevel::O3 } else { OptLevel::O0 }
        });
        let wants_llvm =
            options.backend.map_or(IS_LLVM_ALONE || level > OptLevel::O0, |backend| backend == Backend::Llvm);
        let llvm = match wants_llvm.then(Library::find).transpose() {
            Ok(llvm) => llvm,
            Err(error)
                if options.backend.is_none()
                    && !IS_LLVM_ALONE
                    && let Some(excuse) = error.excuse() =>
            {
                warnings.push(Diagnostic::warning(format!("{excuse}, so Cranelift compiles this, to slower code")));
                None
            }
            Err(error) if IS_LLVM_ALONE => {
                let advice = "Stratir's Cargo feature `cranelift` adds a back end that needs no LLVM";
                return Err(Diagnostic::error(error.to_string()).help(advice));
            }
            Err(error) => return Err(Diagnostic::error(error.to_string())),
        };
        Ok(Self { level, llvm })
    }

    /// What the lowerings should aim at, for the processor of that name or for any.
    pub fn tuning(&self, options: &Options, processor: Option<&str>) -> Tuning {
        let mut tuning = Tuning::default();
        (tuning.level, tuning.threads) = (self.level as u32, options.threads.map_or(1, |threads| threads.get()));
        (tuning.vector_bits, tuning.vector_registers) = match self.llvm {
            Some(_) => crate::platform::vector_unit(processor),
            // Cranelift gets each lane as a scalar.
            None => (32, 16),
        };
        if processor == Some("native") {
            tuning.cache_bytes = crate::platform::private_cache_bytes().unwrap_or(tuning.cache_bytes);
        }
        tuning
    }

    pub fn compile(self, Program { ir, externals, .. }: &Program) -> Result<Code> {
        let Some(library) = self.llvm else {
            return cranelift::Jit::compile(ir, self.level > OptLevel::O0, externals).map(Code::Cranelift);
        };
        let text = stratir_llvm::export::to_llvm_ir_without_flags(ir)?;
        let jit = llvm::Jit::compile(library, text, self.level, externals.iter().cloned());
        jit.map(Code::Llvm).map_err(|error| Diagnostic::error(error.to_string()))
    }
}

/// Machine code and data, in memory until this is dropped.
#[allow(clippy::large_enum_variant, reason = "an engine has one")]
pub(super) enum Code {
    Cranelift(cranelift::Jit),
    Llvm(llvm::Jit),
}

impl Code {
    pub fn backend(&self) -> Backend {
        match self {
            Self::Cranelift(_) => Backend::Cranelift,
            Self::Llvm(_) => Backend::Llvm,
        }
    }

    pub fn lookup(&self, name: &str) -> Option<usize> {
        match self {
            Self::Cranelift(jit) => jit.lookup(name),
            Self::Llvm(jit) => jit.lookup(name),
        }
    }
}
