use super::{Reply, Request, Work, work};
use gatefold::formats::{self, files};
use gatefold::grid::{Allocation, Size};
use gatefold::model::{Body, Design, Layers, Model, Selection};
use gatefold::output::Destination;
use gatefold::task::Task;
use gatefold::{Result, flow};
use std::path::PathBuf;

/// Write elementary rules as a hand-set convolutional network
#[derive(clap::Args)]
#[command(after_help = "Example: gatefold network W30,90 --alloc random --size 32 -o network.json")]
pub struct NetworkArgs {
    /// One or more elementary rules
    rules: String,
    /// The model file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How much a detector punishes a cell that should be 0; at least 1
    #[arg(long, default_value_t = 1.0)]
    omega: f32,
    /// The rule of each cell: a file, `random` or `shifting`
    #[arg(long, value_name = "FILE")]
    alloc: Option<PathBuf>,
    /// Cells in the ring
    #[arg(long, value_name = "N")]
    size: Option<Size>,
    /// Ticks that a shifting allocation gets layers for
    #[arg(long, default_value_t = 31, value_name = "N")]
    steps: usize,
    /// The seed of a random allocation
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Select each cell's rule with a dense layer, in place of a locally connected one
    #[arg(long, requires = "alloc")]
    dense: bool,
}

impl NetworkArgs {
    pub fn plan(self, request: &mut Request) -> Result<Work> {
        let rules = super::elementary_rules(&self.rules)?;
        let mut plain = formats::load(&self.rules)?;
        self.alloc.iter().try_for_each(|allocation| {
            flow::allocate(&mut plain, allocation, self.size, self.seed)
        })?;
        let is_shifting = matches!(plain.task.allocation, Some(Allocation::Shifting(_)));
        request.accept(&["omega", "alloc"]);
        request.accept_if(
            &["size", "seed", "dense"],
            self.alloc.is_some(),
            "is for an --alloc",
        );
        request.accept_if(&["steps"], is_shifting, "is for --alloc shifting");
        files::check_extension(&self.output, "a model", &["json"])?;
        let destination = request.outputs().file(&self.output)?;
        work(move |_| self.write(&rules, &plain, &destination))
    }

    fn write(&self, rules: &[u8], plain: &Design, destination: &Destination) -> Result<Reply> {
        let selection = plain
            .task
            .allocation
            .iter()
            .map(|allocation| Selection::layers(rules.len(), allocation, self.steps, self.dense))
            .next();
        let layers = Layers::construct(
            rules,
            self.omega,
            selection.transpose()?.unwrap_or_default(),
        )?;
        let (parameters, ticks) = (
            layers.parameters(),
            Some(layers.selection.len()).filter(|&ticks| ticks > 1),
        );
        let model = Model {
            body: Body::Layers(Box::new(layers)),
            record: None,
        };
        formats::write(
            &Design::of_model(
                model,
                Task {
                    ticks,
                    ..Task::default()
                },
            )?,
            destination,
        )?;
        Ok(Reply::new(
            format!("{parameters} parameters; wrote {}", self.output.display()),
            serde_json::json!({ "parameters": parameters }),
        ))
    }
}
