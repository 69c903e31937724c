//! The probes of warp operations.

use warpcc_ptx::Opcode;

use super::flow::Shadows;
use super::{Instrumenter, with_probe};
use crate::decode::Decoder;
use crate::exec::{Collective, Context, Exchange, Finish, Handler, Source, Target};
use crate::lanes::{Row, lanes};
use crate::sanitize::{Wait, Waiter};

/// The rows of a shuffle that its taint concerns.
struct Shuffle {
    offset: u32,
    result: Target,
    /// The shadows of the operand, of the result, and of the predicate if there is one.
    operand: Source,
    results: Vec<Target>,
}

impl Shuffle {
    fn new(decoder: &mut Decoder, shadows: Shadows) -> Option<Self> {
        let [result, _] = decoder.pair(0).ok().filter(|_| decoder.opcode == Opcode::Shfl)?;
        result.as_reg()?;
        let operand = shadows.sources(decoder, &decoder.operands[1..2]);
        Some(Self {
            offset: decoder.span.start,
            result: decoder.destination_of(result).ok()?.low,
            operand: operand.first().copied().unwrap_or(Source::ZERO),
            results: shadows.targets(decoder, &decoder.operands[..1]),
        })
    }

    fn follow(&self, context: &mut Context, exchange: &Exchange, finish: &Finish) {
        let is_whole = exchange.present & exchange.members.holding(u32::MAX) == u32::MAX;
        if is_whole && !with_probe(context, |probe, _| probe.launch.has_taint()) {
            return;
        }
        // Shuffling the lanes' numbers shows which lane each one reads.
        let kept = *context.row(self.result.source());
        finish(context, &Exchange { low: Row::from_fn(|lane| lane as u32), ..*exchange });
        let sources = *context.row(self.result.source());
        context.set_row(self.result, &kept);
        with_probe(context, |probe, registers| {
            let mut taints = Row::ZERO;
            for lane in lanes(registers.mask) {
                let source = sources[lane] as usize;
                if (exchange.present & exchange.members[lane]) >> source & 1 == 0 {
                    taints[lane] = probe.taint_of_absent(self.offset, lane, source);
                } else if registers.mask >> source & 1 != 0 {
                    taints[lane] = registers.row(self.operand)[source];
                }
            }
            self.results[1..].iter().for_each(|&flag| registers.set_row(flag, &Row::ZERO));
            registers.set_row(self.results[0], &taints);
        });
    }
}

impl Instrumenter<'_> {
    /// Returns the probes that go before the operation.
    pub(super) fn watch_collective(
        &self,
        decoder: &mut Decoder,
        collective: &mut Collective,
    ) -> Vec<Handler> {
        let shuffle = self.shadows.and_then(|shadows| Shuffle::new(decoder, shadows));
        let flow = self.shadows.filter(|_| shuffle.is_none()).and_then(|it| it.flow(decoder));
        let (checks, offset) = (self.checks, decoder.span.start);
        let has_mask = collective.members.is_some();
        let finish = std::mem::replace(&mut collective.finish, Box::new(|_, _| {}));
        collective.finish = Box::new(move |context, exchange| {
            let warp = context.warp.index;
            with_probe(context, |probe, registers| {
                let (mask, live) = (registers.mask, registers.live);
                if checks.sync && has_mask {
                    let waiter = Waiter { warp, mask, offset, wait: Wait::WarpOperation };
                    probe.check_masks(waiter, live, exchange);
                }
                let mut rest = if checks.race { mask } else { 0 };
                while let Some(leader) = lanes(rest).next() {
                    let group = exchange.members[leader] & exchange.present | 1 << leader;
                    probe.meet(group, live);
                    rest &= !group;
                }
            });
            shuffle.as_ref().inspect(|shuffle| shuffle.follow(context, exchange, &finish));
            finish(context, exchange);
        });
        flow.into_iter().collect()
    }
}
