use super::Outcome;
use gatefold::Result;
use gatefold::circuit::Space;
use gatefold::flow::{self, About, Board, Output};
use gatefold::formats::pattern::Shape;
use gatefold::progress::Progress;
use gatefold::report::render::Show;
use std::path::PathBuf;
use std::time::Duration;

/// Load, step and read an FPGA board over its serial port
#[derive(clap::Args)]
#[command(after_help = "Example: gatefold board /dev/ttyUSB1 --init glider.rle --steps 100 -o after.png")]
pub struct Args {
    /// The serial port
    port: String,
    /// First load this: a pattern file, `random`, `seed` or `zero`
    #[arg(long, value_name = "FILE")]
    init: Option<PathBuf>,
    /// The seed of a random start
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Then take this many ticks
    #[arg(long, default_value_t = 0, value_name = "N")]
    steps: u32,
    /// Then read the state into a .npy, .rle or .png file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What a picture shows: one channel, three as colour, or `all`
    #[arg(long, default_value = "0", value_name = "CHANNELS")]
    show: Show,
    /// Pixels a cell in a picture
    #[arg(long, value_name = "N")]
    scale: Option<usize>,
    /// How late an answer may be
    #[arg(long, default_value = "2", value_name = "SECONDS", value_parser = super::train::seconds)]
    timeout: Duration,
}

impl Args {
    pub fn run(self, _: Progress) -> Result<Outcome> {
        let mut board = Board::open(&self.port, self.timeout)?;
        let About { size, channels } = board.about;
        self.init.iter().try_for_each(|start| board.load(&flow::start_of_board(start, board.about, self.seed)?))?;
        board.step(self.steps)?;
        if let Some(path) = self.output {
            let shape = Shape { samples: None, size, channels: (channels > 1).then_some(channels) };
            Output { path, show: self.show, scale: self.scale }.write(&board.read()?, shape, Space::Plane, None)?;
        }
        Ok(Outcome::new(
            format!("the board has {size} cells of {channels} channels, and took {} steps", self.steps),
            board.about,
        ))
    }
}
