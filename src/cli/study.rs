use super::{Reply, Request, Work, work};
use clap::ValueEnum;
use gatefold::Result;
use gatefold::progress::Progress;
use gatefold::train::eca::{self, Method};
use serde_json::json;
use std::time::Instant;

/// Train the 41-parameter network on all 256 elementary rules, and count the exact runs
#[derive(clap::Args)]
#[command(after_help = "Example: gatefold study --seeds 64")]
pub struct StudyArgs {
    /// Only this method [default: all three]
    #[arg(long)]
    method: Option<Method>,
    /// Seeds for each rule
    #[arg(long, default_value_t = 1024, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    seeds: u32,
    /// Gradient steps in a run
    #[arg(long, default_value_t = eca::STEPS, value_name = "N")]
    iterations: usize,
}

impl StudyArgs {
    pub fn plan(self, request: &mut Request) -> Result<Work> {
        request.accept(&["method", "seeds", "iterations"]);
        work(move |progress| self.study(progress))
    }

    fn study(self, progress: Progress) -> Result<Reply> {
        let (mut text, mut results, runs) = (String::new(), Vec::new(), 256 * self.seeds as usize);
        for &method in Method::value_variants()
            .iter()
            .filter(|&&method| self.method.is_none_or(|only| only == method))
        {
            let began = Instant::now();
            let by_rule = eca::study(method, self.seeds as usize, self.iterations, progress);
            let (exact, seconds, name) = (
                by_rule.iter().sum::<usize>(),
                began.elapsed().as_secs_f64(),
                json!(method),
            );
            let never: Vec<usize> = (0..256).filter(|&rule| by_rule[rule] == 0).collect();
            let share = 100.0 * exact as f64 / runs as f64;
            text += &format!(
                "{:9} {exact} of {runs} exact ({share:.1}%) in {seconds:.1} s; rules never learned: {never:?}\n",
                name.as_str().unwrap_or("")
            );
            results.push(
                json!({ "method": name, "exact": exact, "runs": runs, "seconds": seconds, "exact_by_rule": by_rule }),
            );
        }
        Ok(Reply::new(text, json!({ "methods": results })))
    }
}
