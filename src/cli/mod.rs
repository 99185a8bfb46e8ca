//! Arguments, progress and messages. Each command has a file, and calls the library for everything
//! else.

mod bar;
mod board;
mod build;
mod dataset;
mod emit;
mod flags;
mod hardware;
mod interrupt;
mod learning;
mod memory;
mod method;
mod network;
mod opt;
mod option_groups;
mod predict;
mod prune;
mod recipe;
mod reply;
mod request;
mod run;
mod stats;
mod study;
mod synth;
mod train;
mod training_reply;
mod verify;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use gatefold::progress::Progress;
use gatefold::{Error, ErrorKind, Result};
use reply::{Reply, Work, work};
use request::Request;
use serde_json::json;
use std::io::{self, Write};
use std::process::ExitCode;

/// The exit status of a command that missed its goal or failed a check.
const MISSED: u8 = 1;
/// The exit status of a command that could not do its work.
const REFUSED: u8 = 2;

const MOST_THREADS: i64 = 1024;

const COMPLETIONS_EXAMPLE: &str =
    "Example: gatefold completions bash > ~/.local/share/bash-completion/completions/gatefold";

const ABOUT_ARGUMENTS: &str = "\
SOURCE is a model or circuit (.json), a rule (B3/S23, 345/2/4, W110, W30,90, N9:B3/S23, .rule), a
pattern (.rle), a netlist (.blif, .aig, .aag, .v), or a checkpoint (.npz). RECIPE is a .toml file or
a preset; `gatefold recipe` lists those.

Example: gatefold build life -o out";

/// Learns logic circuits, and compiles them to verified SIMD kernels and FPGA Verilog
#[derive(Parser)]
#[command(name = "gatefold", version, after_help = ABOUT_ARGUMENTS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Common options")]
    json: bool,
    /// Threads to use; results do not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", help_heading = "Common options")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MOST_THREADS))]
    threads: Option<u16>,
    /// Replace files that gatefold would protect, though never an input
    #[arg(long, global = true, help_heading = "Common options")]
    force: bool,
}

macro_rules! commands {
    ($($name:ident($arguments:ty),)*) => {
        #[derive(Subcommand)]
        enum Command {
            $($name(Box<$arguments>),)*
            /// Print completions for a shell
            #[command(after_help = COMPLETIONS_EXAMPLE)]
            Completions { shell: clap_complete::Shell },
        }

        impl Command {
            fn plan(self, request: &mut Request) -> Result<Work> {
                match self {
                    $(Command::$name(args) => args.plan(request),)*
                    Command::Completions { shell } => work(move |_| Ok(completions(shell))),
                }
            }
        }
    };
}
commands!(
    Build(build::BuildArgs),
    Train(train::TrainArgs),
    Prune(prune::PruneArgs),
    Opt(opt::OptArgs),
    Emit(emit::EmitArgs),
    Run(run::RunArgs),
    Predict(predict::PredictArgs),
    Verify(verify::VerifyArgs),
    Synth(synth::SynthArgs),
    Board(board::BoardArgs),
    Stats(stats::StatsArgs),
    Recipe(recipe::RecipeArgs),
    Network(network::NetworkArgs),
    Study(study::StudyArgs),
    Dataset(dataset::DatasetArgs),
);

fn completions(shell: clap_complete::Shell) -> Reply {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "gatefold", &mut script);
    let script = String::from_utf8_lossy(&script);
    Reply::new(&script, json!({ "script": script }))
}

fn run(
    cli: Cli,
    command: &clap::Command,
    matches: &ArgMatches,
    progress: Progress,
) -> Result<Reply> {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()
            .map_err(Error::caused_by)?;
    }
    let no_command = || Error::new(ErrorKind::Input, "no command was given");
    let (name, matches) = matches.subcommand().ok_or_else(no_command)?;
    let command = command.find_subcommand(name).ok_or_else(no_command)?;
    let mut request = Request::new(command, matches)?;
    let work = cli.command.plan(&mut request)?;
    request.check_all_accepted()?;
    work(progress)
}

/// Prints the reply, and returns whether it is a success.
fn print(mut reply: Reply, notices: Vec<String>, as_json: bool) -> Result<bool> {
    if let Some(fields) = reply.json.as_object_mut()
        && !notices.is_empty()
    {
        fields.insert("notices".into(), notices.into());
    }
    let text = if as_json {
        format!("{:#}", reply.json)
    } else {
        reply.text
    };
    match writeln!(io::stdout(), "{}", text.trim_end()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Error::new(
            ErrorKind::Io,
            format!("standard output: {cause}"),
        )),
        _ => Ok(reply.succeeded),
    }
}

pub fn main() -> ExitCode {
    let mut command = Cli::command();
    let matches = command.get_matches_mut();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let as_json = cli.json;
    interrupt::tidy_up_on_signals();
    let bar = bar::Bar::new();
    let reply = run(cli, &command, &matches, &|update| bar.show(update));
    let notices = bar.finish();
    match reply.and_then(|reply| print(reply, notices, as_json)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(MISSED),
        Err(error) if error.kind() == ErrorKind::ClosedPipe => ExitCode::SUCCESS,
        Err(error) => print_error(&error, as_json),
    }
}

fn print_error(error: &Error, as_json: bool) -> ExitCode {
    let help = error.help().map(flags::spell);
    // Nothing is left to tell if these fail too.
    _ = writeln!(io::stderr(), "error: {error}");
    if let Some(help) = &help {
        _ = writeln!(io::stderr(), "help: {help}");
    }
    if as_json {
        let object = json!({ "error": error.to_string(), "help": help });
        _ = writeln!(io::stdout(), "{object:#}");
    }
    match error.kind() {
        ErrorKind::Miss => ExitCode::from(MISSED),
        _ => ExitCode::from(REFUSED),
    }
}
