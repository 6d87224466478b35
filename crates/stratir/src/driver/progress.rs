//! The bar that shows how far a long compile has come.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::io::Streams;
use crate::exec::Options;
use crate::exec::runner::Stage;

/// A compile that is over by then shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

/// Dropping it wipes the bar, so it must be dropped before anything is written.
pub(super) struct Progress {
    bar: ProgressBar,
    /// The thread that draws, which ends when the sender is dropped.
    painter: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    /// Starts the clock for a compile that ends with the stage `last`.
    pub fn start(streams: &Streams, last: Stage) -> Self {
        let style = ProgressStyle::with_template("{spinner} [{bar:20}] {elapsed:>3} {wide_msg}");
        let bar = ProgressBar::with_draw_target(Some(last as u64 + 1), ProgressDrawTarget::hidden())
            .with_style(style.expect("the template is well formed").progress_chars("=> "));
        show(&bar, Stage::Reading);
        let painter = streams.is_terminal.then(|| {
            let (bar, (sender, receiver)) = (bar.clone(), mpsc::channel());
            let paint = move || {
                let goes_on = |time| receiver.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
                if goes_on(PATIENCE) {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    while goes_on(TICK) {
                        bar.tick();
                    }
                }
            };
            (sender, thread::spawn(paint))
        });
        Self { bar, painter }
    }

    pub fn enter(&self, stage: Stage) {
        show(&self.bar, stage);
    }

    /// Has the compiler report its stages here.
    pub fn watch(&self, options: Options) -> Options {
        let bar = self.bar.clone();
        options.on_stage(move |stage| show(&bar, stage))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, painter)) = self.painter.take() {
            drop(sender);
            _ = painter.join();
        }
        self.bar.finish_and_clear();
    }
}

fn show(bar: &ProgressBar, stage: Stage) {
    bar.set_position(stage as u64);
    bar.set_message(match stage {
        Stage::Reading => "reading",
        Stage::Specializing => "inferring shapes and folding constants",
        Stage::Lowering => "lowering",
        Stage::Generating => "generating machine code",
        Stage::Linking => "linking",
    });
}
