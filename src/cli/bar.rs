//! Progress on stderr: a bar on a terminal, and an occasional line elsewhere.

use gatefold::progress::{NOTICE, Update};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::Write;
use std::sync::Mutex;
use std::time::{Duration, Instant};

const LINE_INTERVAL: Duration = Duration::from_secs(2);

pub struct Bar {
    bar: ProgressBar,
    last_line: Mutex<Instant>,
    notices: Mutex<Vec<String>>,
}

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{prefix:9}{elapsed:>4} {bar:24} {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self {
            bar: ProgressBar::new(1)
                .with_style(style)
                .with_finish(ProgressFinish::AndClear),
            last_line: Mutex::new(Instant::now()),
            notices: Mutex::default(),
        }
    }

    /// Clears the bar, and returns the notices that were shown.
    pub fn finish(self) -> Vec<String> {
        self.notices.into_inner().unwrap_or_default()
    }

    pub fn show(
        &self,
        Update {
            stage,
            done,
            total,
            detail,
        }: Update,
    ) {
        if stage == NOTICE {
            // Several seeds of one recipe give the same notice.
            if let Some(mut notices) = self
                .notices
                .lock()
                .ok()
                .filter(|notices| !notices.iter().any(|old| old == detail))
            {
                notices.push(detail.into());
                _ = self
                    .bar
                    .suspend(|| writeln!(std::io::stderr(), "{NOTICE}: {detail}"));
            }
        } else if !self.bar.is_hidden() {
            if self.bar.prefix().is_empty() {
                self.bar.enable_steady_tick(Duration::from_millis(250));
            }
            self.bar.set_prefix(stage.to_owned());
            self.bar.set_length(total as u64);
            self.bar.set_position(done as u64);
            self.bar.set_message(detail.to_owned());
        } else if let Some(mut last) = self
            .last_line
            .lock()
            .ok()
            .filter(|last| last.elapsed() >= LINE_INTERVAL)
        {
            *last = Instant::now();
            _ = writeln!(std::io::stderr(), "{stage} {done}/{total}: {detail}");
        }
    }
}
