use super::run::{accept_picture_options, check_nothing_is_dropped};
use super::{Reply, Request, Work, work};
use gatefold::Result;
use gatefold::circuit::Space;
use gatefold::flow::{self, About, Board, Output};
use gatefold::formats::pattern::Shape;
use gatefold::report::render::Show;
use std::path::PathBuf;
use std::time::Duration;

/// Load, step and read an FPGA board over its serial port
#[derive(clap::Args)]
#[command(
    after_help = "Example: gatefold board /dev/ttyUSB1 --init glider.rle --steps 100 -o after.png"
)]
pub struct BoardArgs {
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
    /// What a picture shows: one channel, three as colour, or `all` [default: 0]
    #[arg(long, value_name = "CHANNELS")]
    show: Option<Show>,
    /// Pixels a cell in a picture
    #[arg(long, value_name = "N")]
    scale: Option<usize>,
    /// How late an answer may be
    #[arg(long, default_value = "2", value_name = "SECONDS", value_parser = super::train::seconds)]
    timeout: Duration,
}

impl BoardArgs {
    pub fn plan(self, request: &mut Request) -> Result<Work> {
        request.accept(&["init", "steps", "output", "timeout"]);
        request.accept_if(&["seed"], self.init.is_some(), "is for --init random");
        accept_picture_options(request, self.output.as_deref());
        let output = self.output.map(|path| Output {
            path,
            show: self.show.clone().unwrap_or(Show::One(0)),
            scale: self.scale,
        });
        let file = output
            .as_ref()
            .map(|output| output.claim(request.outputs()))
            .transpose()?;
        work(move |_| {
            let mut board = Board::open(&self.port, self.timeout)?;
            let About { size, channels } = board.about;
            check_nothing_is_dropped(
                output.as_ref().map(|output| &*output.path),
                channels,
                self.show.as_ref(),
            )?;
            if let Some(start) = &self.init {
                board.load(&flow::start_of_board(start, board.about, self.seed)?)?;
            }
            board.step(self.steps)?;
            if let Some(file) = file {
                let shape = Shape {
                    samples: None,
                    size,
                    channels: (channels > 1).then_some(channels),
                };
                file.write(&board.read()?, shape, Space::Plane, None)?;
            }
            let text = format!(
                "the board has {size} cells of {channels} channels, and took {} steps",
                self.steps
            );
            Ok(Reply::new(text, board.about))
        })
    }
}
