use super::{Reply, Request, Work, work};
use gatefold::model::Design;
use gatefold::opt::{Effort, Optimised, Pass, optimise};
use gatefold::output::Destination;
use gatefold::progress::Progress;
use gatefold::prove::Verdict;
use gatefold::{Result, formats};
use serde_json::json;
use std::path::PathBuf;

/// Shrink a circuit, and prove that its function is unchanged
#[derive(clap::Args)]
#[command(after_help = "Example: gatefold opt learned.blif --visible 0 -o small.json")]
pub struct OptArgs {
    /// What to shrink
    source: String,
    /// The file to write: .json, .blif, .aig or .aag
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How hard to search
    #[arg(long, default_value = "default")]
    effort: Effort,
    /// Drop the channels that can never affect these
    #[arg(long, value_delimiter = ',', value_name = "0,1,2")]
    visible: Option<Vec<usize>>,
}

impl OptArgs {
    pub fn plan(self, request: &mut Request) -> Result<Work> {
        let source = request.source(&self.source)?;
        request.accept(&["effort", "visible"]);
        let destination = formats::claim(request.outputs(), &self.output)?;
        work(move |progress| self.optimise(&source, &destination, progress))
    }

    fn optimise(
        &self,
        source: &Design,
        destination: &Destination,
        progress: Progress,
    ) -> Result<Reply> {
        // A netlist keeps every output bit, so that other tools can compare it with its source.
        let keeps_bits =
            formats::is_netlist(&self.output) && source.circuit.ports().network().is_ok();
        let given = if keeps_bits {
            source.circuit.clone().without_scores()
        } else {
            source.circuit.clone()
        };
        let Optimised {
            circuit,
            savings,
            verdict,
        } = optimise(&given, self.visible.as_deref(), self.effort, progress)?;
        let circuit = if keeps_bits {
            source.circuit.with_logic(circuit.logic().clone())
        } else {
            circuit
        };
        let (before, gates) = (source.circuit.gate_count(), circuit.gate_count());
        let channels = circuit
            .ports()
            .automaton()
            .ok()
            .map(|automaton| automaton.channels.len());
        let proved = verdict == Verdict::Proved;
        if proved {
            formats::write(
                &Design::of_circuit(circuit, source.task.keeping(self.visible.as_deref()))?,
                destination,
            )?;
        }
        let kept = channels
            .filter(|_| self.visible.is_some())
            .map_or(String::new(), |channels| format!(", {channels} channels"));
        let written = if proved {
            format!("wrote {}", self.output.display())
        } else {
            "nothing was written".into()
        };
        let mut json = json!(verdict);
        (
            json["gates_before"],
            json["gates"],
            json["channels"],
            json["passes"],
        ) = (json!(before), json!(gates), json!(channels), json!(savings));
        Ok(Reply::new(
            format!(
                "{before} to {gates} gates{kept} ({}); {verdict}\n{written}",
                Pass::savings_text(&savings)
            ),
            json,
        )
        .succeeding_if(proved))
    }
}
