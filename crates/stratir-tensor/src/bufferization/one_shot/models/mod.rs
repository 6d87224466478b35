//! [`Bufferizable`] for the ops of `arith`, `cf`, `func` and `scf`.

mod blocks;
mod calls;
mod conditionals;
mod loops;
mod values;

use stratir::prelude::*;
use stratir_dialects::{arith, cf, func, scf};

pub(super) use self::loops::{verify_loop, while_keeps};
use crate::bufferization::Bufferizable;

pub(crate) fn attach(context: &Context) {
    macro_rules! attach {
        ($($op:ty),*) => { $(context.attach::<$op, dyn Bufferizable>(|op| Box::new(op));)* };
    }
    attach!(arith::Constant, arith::IndexCast, arith::Select, cf::Br, cf::CondBr, cf::Switch);
    attach!(func::Func, func::Call, func::Return, scf::For, scf::While, scf::Condition, scf::Yield);
    attach!(scf::If, scf::IndexSwitch, scf::ExecuteRegion, scf::Forall, scf::InParallel);
}
