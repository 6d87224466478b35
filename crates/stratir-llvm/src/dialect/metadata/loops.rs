//! Hints for LLVM's loop passes. What is left out is for the pass to decide.

use stratir::prelude::*;

use super::table::{Datum, Description, Kind, Member, Slot, nodes};
use super::{AccessGroup, Count, FusedLocation, Ref};

nodes! {
    /// Hints for optimising the loop that a branch closes.
    #[derive(Default)]
    LoopAnnotation("llvm.loop_annotation", format = "`<` struct(params) `>`", alias = "loop_annotation") "" [] {
        /// Whether only the transformations that are asked for are made.
        disable_nonforced "disableNonforced": Option<bool> = None => "llvm.loop.disable_nonforced" as Kind::Presence;
        /// How to vectorise it.
        vectorize: Option<Ref<LoopVectorize>> = None => "" as Kind::Group(LoopVectorize::DESCRIPTION);
        /// How to interleave it.
        interleave: Option<Ref<LoopInterleave>> = None => "" as Kind::Group(LoopInterleave::DESCRIPTION);
        /// How to unroll it.
        unroll: Option<Ref<LoopUnroll>> = None => "" as Kind::Group(LoopUnroll::DESCRIPTION);
        /// How to unroll it and fuse the copies of the loop inside.
        unroll_and_jam "unrollAndJam": Option<Ref<LoopUnrollAndJam>> = None
            => "" as Kind::Group(LoopUnrollAndJam::DESCRIPTION);
        /// Whether to hoist code out of it.
        licm: Option<Ref<LoopLicm>> = None => "" as Kind::Group(LoopLicm::DESCRIPTION);
        /// How to split it into several loops.
        distribute: Option<Ref<LoopDistribute>> = None => "" as Kind::Group(LoopDistribute::DESCRIPTION);
        /// How to overlap its iterations.
        pipeline: Option<Ref<LoopPipeline>> = None => "" as Kind::Group(LoopPipeline::DESCRIPTION);
        /// What has been peeled off it.
        peeled: Option<Ref<LoopPeeled>> = None => "" as Kind::Group(LoopPeeled::DESCRIPTION);
        /// Whether to hoist branches out of it.
        unswitch: Option<Ref<LoopUnswitch>> = None => "" as Kind::Group(LoopUnswitch::DESCRIPTION);
        /// Whether it may be assumed to end or to have an effect.
        must_progress "mustProgress": Option<bool> = None => "llvm.loop.mustprogress" as Kind::Presence;
        /// Whether it has been vectorised already.
        is_vectorized "isVectorized": Option<bool> = None => "llvm.loop.isvectorized" as Kind::WideTruth;
        /// Where it starts in the source, with its scope.
        start_loc "startLoc": Option<Ref<FusedLocation>> = None => "" as Kind::Location;
        /// Where it ends.
        end_loc "endLoc": Option<Ref<FusedLocation>> = None => "" as Kind::Location;
        /// The accesses that do not depend on other iterations.
        parallel_accesses "parallelAccesses": Vec<Ref<AccessGroup>> = Vec::new() => "llvm.loop.parallel_accesses";
    }

    /// How to vectorise a loop.
    #[derive(Default)]
    LoopVectorize("llvm.loop_vectorize", format = "`<` struct(params) `>`", alias = "loop_vectorize") "" [] {
        /// Not at all.
        disable: Option<bool> = None => "llvm.loop.vectorize.enable" as Kind::Negated;
        /// With masks in place of a scalar remainder.
        predicate_enable "predicateEnable": Option<bool> = None => "llvm.loop.vectorize.predicate.enable";
        /// With scalable vectors.
        scalable_enable "scalableEnable": Option<bool> = None => "llvm.loop.vectorize.scalable.enable";
        /// With this many lanes.
        width: Option<Ref<Count>> = None => "llvm.loop.vectorize.width" as Kind::Count;
        /// The hints for the vector loop.
        followup_vectorized "followupVectorized": Option<Ref<LoopAnnotation>> = None
            => "llvm.loop.vectorize.followup_vectorized";
        /// The hints for the scalar remainder.
        followup_epilogue "followupEpilogue": Option<Ref<LoopAnnotation>> = None
            => "llvm.loop.vectorize.followup_epilogue";
        /// The hints for every loop that comes of it.
        followup_all "followupAll": Option<Ref<LoopAnnotation>> = None => "llvm.loop.vectorize.followup_all";
    }

    /// How to interleave the iterations of a loop.
    LoopInterleave("llvm.loop_interleave", format = "`<` struct(params) `>`", alias = "loop_interleave") "" [] {
        /// This many at a time.
        count: Ref<Count> => "llvm.loop.interleave.count" as Kind::Count;
    }

    /// How to unroll a loop.
    #[derive(Default)]
    LoopUnroll("llvm.loop_unroll", format = "`<` struct(params) `>`", alias = "loop_unroll") "" [] {
        /// Not at all.
        disable: Option<bool> = None => "llvm.loop.unroll.disable" as Kind::Either("llvm.loop.unroll.enable");
        /// This many times.
        count: Option<Ref<Count>> = None => "llvm.loop.unroll.count" as Kind::Count;
        /// Not if the number of iterations is known only at run time.
        runtime_disable "runtimeDisable": Option<bool> = None => "llvm.loop.unroll.runtime.disable";
        /// Completely.
        full: Option<bool> = None => "llvm.loop.unroll.full" as Kind::Presence;
        /// The hints for the unrolled loop.
        followup_unrolled "followupUnrolled": Option<Ref<LoopAnnotation>> = None
            => "llvm.loop.unroll.followup_unrolled";
        /// The hints for the remainder.
        followup_remainder "followupRemainder": Option<Ref<LoopAnnotation>> = None
            => "llvm.loop.unroll.followup_remainder";
        /// The hints for every loop that comes of it.
        followup_all "followupAll": Option<Ref<LoopAnnotation>> = None => "llvm.loop.unroll.followup_all";
    }

    /// How to unroll an outer loop and fuse the copies of the inner one.
    #[derive(Default)]
    LoopUnrollAndJam("llvm.loop_unroll_and_jam", format = "`<` struct(params) `>`", alias = "loop_unroll_and_jam")
    "" [] {
        /// Not at all.
        disable: Option<bool> = None
            => "llvm.loop.unroll_and_jam.disable" as Kind::Either("llvm.loop.unroll_and_jam.enable");
        /// This many times.
        count: Option<Ref<Count>> = None => "llvm.loop.unroll_and_jam.count" as Kind::Count;
        /// The hints for the outer loop.
        followup_outer "followupOuter": Option<Ref<LoopAnnotation>> = None
            => "llvm.loop.unroll_and_jam.followup_outer";
        /// The hints for the fused inner loop.
        followup_inner "followupInner": Option<Ref<LoopAnnotation>> = None
            => "llvm.loop.unroll_and_jam.followup_inner";
        /// The hints for the remainder's outer loop.
        followup_remainder_outer "followupRemainderOuter": Option<Ref<LoopAnnotation>> = None
            => "llvm.loop.unroll_and_jam.followup_remainder_outer";
        /// The hints for the remainder's inner loop.
        followup_remainder_inner "followupRemainderInner": Option<Ref<LoopAnnotation>> = None
            => "llvm.loop.unroll_and_jam.followup_remainder_inner";
        /// The hints for every loop that comes of it.
        followup_all "followupAll": Option<Ref<LoopAnnotation>> = None => "llvm.loop.unroll_and_jam.followup_all";
    }

    /// Whether to hoist what does not change out of a loop.
    #[derive(Default)]
    LoopLicm("llvm.loop_licm", format = "`<` struct(params) `>`", alias = "loop_licm") "" [] {
        /// Not at all.
        disable: Option<bool> = None => "llvm.licm.disable" as Kind::Presence;
        /// Not if that takes a second copy of the loop.
        versioning_disable "versioningDisable": Option<bool> = None
            => "llvm.loop.licm_versioning.disable" as Kind::Presence;
    }

    /// How to split a loop into several.
    #[derive(Default)]
    LoopDistribute("llvm.loop_distribute", format = "`<` struct(params) `>`", alias = "loop_distribute") "" [] {
        /// Not at all.
        disable: Option<bool> = None => "llvm.loop.distribute.enable" as Kind::Negated;
        /// The hints for the loops with independent iterations.
        followup_coincident "followupCoincident": Option<Ref<LoopAnnotation>> = None
            => "llvm.loop.distribute.followup_coincident";
        /// The hints for the other loops.
        followup_sequential "followupSequential": Option<Ref<LoopAnnotation>> = None
            => "llvm.loop.distribute.followup_sequential";
        /// The hints for the copy that runs if splitting is not safe.
        followup_fallback "followupFallback": Option<Ref<LoopAnnotation>> = None
            => "llvm.loop.distribute.followup_fallback";
        /// The hints for every loop that comes of it.
        followup_all "followupAll": Option<Ref<LoopAnnotation>> = None => "llvm.loop.distribute.followup_all";
    }

    /// How to overlap the iterations of a loop.
    #[derive(Default)]
    LoopPipeline("llvm.loop_pipeline", format = "`<` struct(params) `>`", alias = "loop_pipeline") "" [] {
        /// Not at all.
        disable: Option<bool> = None => "llvm.loop.pipeline.disable";
        /// With this many cycles between their starts.
        initiationinterval: Option<Ref<Count>> = None => "llvm.loop.pipeline.initiationinterval" as Kind::Count;
    }

    /// What has been peeled off a loop.
    #[derive(Default)]
    LoopPeeled("llvm.loop_peeled", format = "`<` struct(params) `>`", alias = "loop_peeled") "" [] {
        /// This many iterations.
        count: Option<Ref<Count>> = None => "llvm.loop.peeled.count" as Kind::Count;
    }

    /// Whether to hoist branches out of a loop.
    #[derive(Default)]
    LoopUnswitch("llvm.loop_unswitch", format = "`<` struct(params) `>`", alias = "loop_unswitch") "" [] {
        /// Not those that are invariant only on some paths.
        partial_disable "partialDisable": Option<bool> = None
            => "llvm.loop.unswitch.partial.disable" as Kind::Presence;
    }
}
