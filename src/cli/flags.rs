//! The library's advice, with its settings as flags.

use gatefold::{Advice, Mention, Setting};

/// The text of `advice` for a user of the command line.
pub fn spell(advice: &Advice) -> String {
    advice.spelled(|Mention { setting, value }| match value {
        Some(value) => format!("--{} {value}", flag(*setting)),
        None => format!("--{}", flag(*setting)),
    })
}

/// Gives each setting its flag. The compiler sees that none is left out, and the test has them all.
macro_rules! flags {
    ($($setting:ident => $flag:literal,)*) => {
        fn flag(setting: Setting) -> &'static str {
            match setting {
                $(Setting::$setting => $flag,)*
            }
        }

        #[cfg(test)]
        const SETTINGS: &[Setting] = &[$(Setting::$setting,)*];
    };
}

flags! {
    Allocation => "alloc",
    AllocationPer => "alloc-per",
    AnyRange => "any-range",
    AnyRule => "any-rule",
    Architecture => "arch",
    Boundary => "boundary",
    Classes => "classes",
    Cone => "cone",
    Damage => "damage",
    Data => "data",
    Each => "each",
    Force => "force",
    From => "from",
    Gap => "gap",
    Goal => "goal",
    Graph => "graph",
    Header => "header",
    Ignore => "ignore",
    Label => "label",
    Labels => "labels",
    Lanes => "lanes",
    Largest => "largest",
    Luts => "luts",
    Method => "method",
    Model => "model",
    Part => "part",
    Pins => "pins",
    Resume => "resume",
    Rule => "rule",
    Samples => "samples",
    Show => "show",
    Size => "size",
    Target => "target",
    Task => "task",
    TestLabels => "test-labels",
    Ticks => "ticks",
    UpdateProbability => "update-probability",
    Updates => "updates",
    View => "view",
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::Cli;
    use clap::{Arg, Command, CommandFactory};

    #[test]
    fn every_setting_spells_a_flag_that_some_command_has() {
        let cli = Cli::command();
        let commands = cli.get_subcommands().chain([&cli]);
        let arguments = commands.flat_map(Command::get_arguments);
        let flags: Vec<&str> = arguments.filter_map(Arg::get_long).collect();
        for &setting in SETTINGS {
            assert!(flags.contains(&flag(setting)), "{setting:?}");
        }
    }
}
