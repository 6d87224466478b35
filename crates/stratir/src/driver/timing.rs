//! `--mlir-timing`

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use stratir_transform::{Observer, PassRun};

use super::upstream;
use crate::{Ir, Result};

/// The time of each phase and pass, by its name, in the order in which they first ended.
pub(super) struct Timing {
    start: Instant,
    rows: Option<Mutex<Vec<(&'static str, Duration)>>>,
}

impl Timing {
    pub fn new(enabled: bool) -> Self {
        Self { start: Instant::now(), rows: enabled.then(Mutex::default) }
    }

    pub fn measure<T>(&self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let Some(rows) = &self.rows else { return work() };
        let (start, result) = (Instant::now(), work());
        let (time, mut rows) = (start.elapsed(), rows.lock().unwrap_or_else(PoisonError::into_inner));
        match rows.iter_mut().find(|row| row.0 == name) {
            Some(row) => row.1 += time,
            None => rows.push((name, time)),
        }
        result
    }

    /// A pass on functions has the sum over all threads, so the rows can add up to more than the total.
    pub fn report(self) -> Option<String> {
        let (rows, total) = (self.rows?.into_inner().unwrap_or_else(PoisonError::into_inner), self.start.elapsed());
        let rest = total.saturating_sub(rows.iter().map(|row| row.1).sum());
        let rule = format!("==={}===", "-".repeat(73));
        let mut text = format!("{rule}\n{:25}... Execution time report ...\n{rule}\n", "");
        text += &format!("  Total Execution Time: {:.4} seconds\n\n", total.as_secs_f64());
        text += "  ----Wall Time----  ----Name----\n";
        for (name, time) in rows.into_iter().chain([("Rest", rest), ("Total", total)]) {
            let share = 100.0 * time.div_duration_f64(total);
            text += &format!("  {:8.4} ({share:5.1}%)  {}\n", time.as_secs_f64(), upstream::pass_title(name));
        }
        Some(text)
    }
}

impl Observer for Timing {
    fn around(&self, pass: &PassRun, ir: &mut Ir) -> Result<()> {
        self.measure(pass.definition().name(), || pass.run(ir))
    }
}
