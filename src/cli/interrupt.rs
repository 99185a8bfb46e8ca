//! Ctrl-C and `kill` leave no temporary folder and no half-changed one.

/// From now on, such a signal first ends the work tidily, and then ends the process as it would
/// have.
pub fn tidy_up_on_signals() {
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGINT, SIGTERM};
        // Without a handler the signals still end the process.
        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else {
            return;
        };
        std::thread::spawn(move || {
            if let Some(signal) = signals.forever().next() {
                gatefold::output::abandon_work();
                _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    }
}
