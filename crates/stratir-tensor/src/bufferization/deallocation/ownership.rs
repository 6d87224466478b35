//! Frees each managed buffer after its last use.
//!
//! Where the owner of a buffer depends on the path taken, an `i1` travels beside the memref. A buffer that enters
//! a region from outside stays with its owner there, so each block frees only what its own region has made.

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;
use stratir_dialects::{arith, cf};
use stratir_ir::interfaces::{Branch, Function};

use super::ledger::{Ledger, Owns};
use super::lifetimes::Lifetimes;
use super::manual::{Custody, unmark_results};
use crate::bufferization::buffers::aliases::{Aliases, Id, Origin, is_manual_result};
use crate::bufferization::buffers::flow;

/// Puts a `bufferization.dealloc` after the last use of each heap buffer, through loops, branches and calls.
///
/// A function borrows its arguments, and its caller owns each memref that it returns, so one that the function does
/// not own is cloned. Left alone are the allocations and function results that have
/// `bufferization.manual_deallocation`, and the buffers that may be stored in memory or freed along with those.
#[pass("ownership-based-buffer-deallocation")]
#[non_exhaustive]
pub struct OwnershipBasedBufferDeallocation {}

impl Pass for OwnershipBasedBufferDeallocation {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        let mut aliases = Aliases::new(ir, root);
        let Custody { managed, pinned, needless_frees } = Custody::new(ir, root, &aliases);
        needless_frees.into_iter().try_for_each(|free| free.erase(ir))?;
        let tracked = tracked_roots(ir, &aliases, &managed, &pinned);

        let mut flags = Flags::default();
        for op in root.descendants_post_order(ir).into_iter().filter(|&op| op != root) {
            flags.widen(op, ir, &mut aliases, &tracked)?;
        }
        let mut lifetimes = Lifetimes::new(ir, &aliases, &tracked, &pinned);
        let mut blocks = Vec::new();
        root.walk(ir, |op| {
            let regions = op.regions(ir).into_iter().filter(|region| !region.is_graph(ir));
            blocks.extend(
                regions.flat_map(|region| region.blocks(ir)).map(|block| (block, lifetimes.is_reachable(ir, block))),
            );
        });
        let mut placer = Placer { aliases: &aliases, tracked: &tracked, lifetimes, flags, entries: HashMap::default() };
        blocks.iter().for_each(|&(block, _)| placer.add_flags(block, ir));
        blocks.into_iter().try_for_each(|(block, is_reachable)| placer.place(block, is_reachable, ir))?;
        unmark_results(root, ir);
        Ok(())
    }
}

/// By memref: whether it is a root that may come to own a managed buffer.
fn tracked_roots(ir: &Ir, aliases: &Aliases, managed: &[bool], pinned: &HashSet<Id>) -> Vec<bool> {
    let nodes = || aliases.nodes.iter().enumerate();
    let classes: HashSet<_> = nodes().filter(|&(id, _)| managed[id]).map(|(_, node)| node.class).collect();
    let tracked = nodes().map(|(id, node)| {
        let may_own = if node.origin == Origin::Fresh { managed[id] } else { !node.sources.is_empty() };
        node.root == id && may_own && classes.contains(&node.class) && {
            let region = node.value.block(ir).region(ir);
            // Among branches there is no point after which a hidden address is surely out of use.
            !region.is_graph(ir) && (region.single_block(ir).is_some() || !pinned.contains(&node.class))
        }
    });
    tracked.collect()
}

/// The flags that structured control flow carries.
#[derive(Default)]
struct Flags {
    /// For a block argument or a result, its flag.
    received: HashMap<Value, Value>,
    /// For a terminator, the positions among its operands of each memref and its flag.
    sent: HashMap<Op, Vec<(usize, usize)>>,
}

impl Flags {
    /// Adds a flag to the op's channels for each tracked memref in them. All are sent as `false` for now.
    fn widen(&mut self, op: Op, ir: &mut Ir, aliases: &mut Aliases, tracked: &[bool]) -> Result<()> {
        let (mut flagged_results, mut no) = (Vec::new(), None);
        for channel in flow::channels(op, ir).unwrap_or_default() {
            let receivers = channel.receivers(op, ir);
            let is_tracked =
                |&at: &usize| receivers.iter().any(|list| aliases.id(list[at]).is_some_and(|id| tracked[id]));
            for position in (0..receivers.first().map_or(0, Values::len)).filter(is_tracked) {
                let no = *no.get_or_insert_with(|| arith::Constant::bool(&mut Builder::before(ir, op), false));
                for &(sender, field) in &channel.senders {
                    let (range, mut values) = (sender.field_range(ir, field), sender.values(ir, field));
                    values.push(no);
                    sender.set_values(ir, field, &values);
                    if sender != op {
                        self.sent.entry(sender).or_default().push((range.start + position, range.end));
                    }
                }
                if let Some(block) = channel.block {
                    let memref = receivers[0][position];
                    self.received.insert(memref, block.add_argument(ir, Type::I1, memref.location(ir)));
                }
                flagged_results.extend(channel.results.then_some(position));
            }
        }
        if flagged_results.is_empty() {
            return Ok(());
        }
        let (mut state, old) = (op.state(ir), op.results(ir));
        state.result_types.extend(flagged_results.iter().map(|_| Type::I1));
        let wider = ir.create(InsertionPoint::Before(op), &state);
        wider.swap_regions(ir, op);
        let new = wider.results(ir);
        old.iter().zip(&new).for_each(|(&old, &new)| aliases.rename(old, new));
        self.received
            .extend(flagged_results.into_iter().map(|position| new[position]).zip(new[old.len()..].iter().copied()));
        op.replace(ir, &new[..old.len()])
    }
}

/// A root whose flag a block takes as an argument.
#[derive(Clone, Copy)]
struct Incoming {
    root: Id,
    flag: Value,
}

struct Placer<'a> {
    aliases: &'a Aliases,
    tracked: &'a [bool],
    lifetimes: Lifetimes,
    flags: Flags,
    /// For each block that is branched to.
    entries: HashMap<Block, Vec<Incoming>>,
}

impl Placer<'_> {
    fn tracked_among(&self, values: Values) -> impl Iterator<Item = Id> {
        values.into_iter().filter_map(|value| self.aliases.id(value)).filter(|&id| self.tracked[id])
    }

    fn is_fresh(&self, root: Id) -> bool {
        self.aliases.nodes[root].origin == Origin::Fresh
    }

    /// Gives a block that is branched to a flag for each root that it starts with. A fresh root needs none, since it
    /// owns its buffer for as long as it lives.
    fn add_flags(&mut self, block: Block, ir: &mut Ir) {
        if !block.is_entry(ir) {
            let live_in = self.lifetimes.live_in(block).iter().copied().filter(|&root| !self.is_fresh(root));
            let (roots, location) =
                (self.tracked_among(block.arguments(ir)).chain(live_in), block.parent(ir).location(ir));
            let incoming =
                roots.map(|root| Incoming { root, flag: block.add_argument(ir, Type::I1, location) }).collect();
            self.entries.insert(block, incoming);
        }
    }

    fn place(&self, block: Block, is_reachable: bool, ir: &mut Ir) -> Result<()> {
        let mut ledger = Ledger::new(self.aliases);
        if is_reachable {
            self.walk(block, &mut ledger, ir);
        }
        let Some(end) = block.terminator(ir) else { return Ok(()) };
        let (function, b) = (block.parent(ir), &mut Builder::before(ir, end));
        for &(memref, flag) in self.flags.sent.get(&end).into_iter().flatten() {
            let owns = ledger.owns(end.operand(b, memref));
            if owns != Owns::No {
                let owns = owns.flag(b);
                end.set_operand(b, flag, owns);
            }
        }
        if end.has::<ReturnLike>(b) && function.interface::<dyn Function>(b).is_some() {
            let is_owed =
                |&(index, value): &(usize, Value)| value.ty(b).is_memref(b) && !is_manual_result(function, b, index);
            let (positions, memrefs): (Vec<_>, Values) =
                end.operands(b).into_iter().enumerate().filter(is_owed).unzip();
            positions
                .into_iter()
                .zip(ledger.hand_over(b, &memrefs))
                .for_each(|(index, memref)| end.set_operand(b, index, memref));
        }
        (0..end.successor_count(b)).try_for_each(|edge| self.cross(end, edge, ledger.clone(), b))
    }

    /// Follows the block from its start to its terminator, and frees what ends on the way.
    fn walk(&self, block: Block, ledger: &mut Ledger, ir: &mut Ir) {
        let define = |ledger: &mut Ledger, values, born| {
            for root in self.tracked_among(values) {
                let flag = self.flags.received.get(&self.aliases.nodes[root].value);
                ledger.enter(
                    root,
                    if self.is_fresh(root) { Owns::Yes } else { flag.copied().map_or(Owns::No, Owns::If) },
                    born,
                );
            }
        };
        if let Some(incoming) = self.entries.get(&block) {
            incoming.iter().for_each(|incoming| ledger.enter(incoming.root, Owns::If(incoming.flag), 0));
            let fresh = self.lifetimes.live_in(block).iter().filter(|&&root| self.is_fresh(root));
            fresh.for_each(|&root| ledger.enter(root, Owns::Yes, 0));
        } else {
            define(ledger, block.arguments(ir), 0);
        }
        let ops: Vec<_> = block.ops(ir).collect();
        let (start, location) = (InsertionPoint::start(ir, block), block.parent(ir).location(ir));
        ledger.release(&mut Builder::new(ir, start, location), self.lifetimes.ending(block, None));
        for (op, born) in ops.into_iter().zip(1..) {
            define(ledger, op.results(ir), born);
            if let ending @ [_, ..] = self.lifetimes.ending(block, Some(op)) {
                let (after, location) = (InsertionPoint::after(ir, op), op.location(ir));
                ledger.release(&mut Builder::new(ir, after, location), ending);
            }
        }
    }

    /// Frees what the target of an edge does not need, in a block of its own on that edge, and passes the flags on.
    fn cross(&self, branch: Op, edge: usize, mut ledger: Ledger, b: &mut Builder) -> Result<()> {
        let target = branch.successor(b, edge);
        let incoming = self.entries.get(&target).map_or(&[][..], Vec::as_slice);
        if incoming.is_empty() && ledger.roots().next().is_none() {
            return Ok(());
        }
        let is_branch = branch.interface::<dyn Branch>(b).is_some();
        ensure!(is_branch, branch, b, "does not implement `Branch`, so buffers cannot be followed across it");
        let mut values = branch.forwarded_operands(b, edge).unwrap_or_default();
        let forwarded = values.iter().filter_map(|&value| self.aliases.root(value));
        let needed: HashSet<_> = forwarded.chain(self.lifetimes.live_in(target).iter().copied()).collect();
        let ending: Vec<_> = ledger.roots().filter(|root| !needed.contains(root)).collect();
        let detour = (!ending.is_empty()).then(|| InsertionPoint::Before(branch).block(b).add_after(b, &[]));
        b.move_to(detour.map_or(InsertionPoint::Before(branch), InsertionPoint::End));
        ledger.release(b, &ending);
        for incoming in incoming {
            let value = self.aliases.nodes[incoming.root].value;
            let sent = if value.argument_of(b) == Some(target) { values[value.index(b)] } else { value };
            values.push(ledger.owns(sent).flag(b));
        }
        if let Some(detour) = detour {
            cf::Br::create(b, &values, target);
            branch.redirect(b, edge, detour, &[]);
        } else {
            branch.redirect(b, edge, target, &values);
        }
        Ok(())
    }
}
