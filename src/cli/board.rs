use super::learning::seconds;
use super::run::{accept_picture_options, outputs_for};
use super::{Reply, Request, Work, work};
use clap::builder::BoolishValueParser;
use gatefold::Result;
use gatefold::flow::{BoardPredict, BoardRun, OutputChoice};
use gatefold::report::render::Show;
use serde_json::json;
use std::path::PathBuf;
use std::time::Duration;

/// Load, step and read an FPGA board over its serial port, or let it classify rows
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
    /// What the board holds: a classifier, which says how rows are sent, or a grown picture, which has
    /// its colours
    #[arg(long, value_name = "FILE", requires = "output")]
    model: Option<String>,
    /// The rows for it to classify
    #[arg(long, value_name = "FILE", requires = "model")]
    inputs: Option<PathBuf>,
    /// Whether the first line of those is a header [default: the model's column names decide]
    #[arg(long, value_name = "yes|no", hide_possible_values = true)]
    #[arg(value_parser = BoolishValueParser::new())]
    header: Option<bool>,
    /// Take values that are on another scale than in training
    #[arg(long)]
    any_range: bool,
    /// Then read the state into a .npy, .rle or .png file, or the classes into a .npy, .csv or .tsv
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What a picture shows: one channel, three as colour, or `all` [default: 0]
    #[arg(long, value_name = "CHANNELS")]
    show: Option<Show>,
    /// Pixels a cell in a picture
    #[arg(long, value_name = "N")]
    scale: Option<usize>,
    /// How late an answer may be
    #[arg(long, default_value = "2", value_name = "SECONDS", value_parser = seconds)]
    timeout: Duration,
}

impl BoardArgs {
    pub fn plan(self, request: &mut Request) -> Result<Work> {
        let (Some(model), Some(inputs), Some(output)) =
            (&self.model, self.inputs.clone(), self.output.clone())
        else {
            return self.plan_automaton(request);
        };
        let design = request.source(model)?;
        request.accept(&[
            "model",
            "inputs",
            "output",
            "header",
            "any_range",
            "timeout",
        ]);
        request.accept_if(
            &["init", "seed", "steps", "show", "scale"],
            false,
            "is for an automaton",
        );
        let job = BoardPredict {
            header: self.header,
            any_range: self.any_range,
            patience: self.timeout,
            outputs: request.outputs().clone(),
        };
        work(move |progress| {
            let rows = job
                .file(&self.port, &design, &inputs, &output, progress)?
                .len();
            let text = format!("the board answered {rows} rows; wrote {}", output.display());
            Ok(Reply::new(text, json!({ "rows": rows })))
        })
    }

    fn plan_automaton(mut self, request: &mut Request) -> Result<Work> {
        if let Some(model) = &self.model {
            let inks = request.source(model)?.task.inks;
            let is_read = inks.is_some() && self.show.is_none();
            request.accept_if(
                &["model"],
                is_read,
                "is for --inputs, or for the colours of a grown picture in place of --show",
            );
            self.show = self.show.or(inks.map(Show::Inks));
        }
        request.accept_if(&["header", "any_range"], false, "is for --inputs");
        let output = self.output.map(|path| OutputChoice {
            path,
            show: self.show,
            scale: self.scale,
        });
        request.accept(&["init", "steps", "output", "timeout"]);
        request.accept_if(&["seed"], self.init.is_some(), "is for --init random");
        accept_picture_options(request, output.as_ref());

        let run = BoardRun {
            init: self.init.map(Into::into),
            seed: self.seed,
            steps: self.steps,
            outputs: outputs_for(request, output.as_ref()),
            output,
        };
        work(move |_| {
            let shape = run.run(&self.port, self.timeout)?;
            let text = format!(
                "the board has {} cells of {} channels, and took {} steps",
                shape.size, shape.channels, run.steps
            );
            Ok(Reply::new(text, shape))
        })
    }
}
