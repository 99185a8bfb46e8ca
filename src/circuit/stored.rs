//! How logic is written in a JSON file.

use super::{Builder, Kind, Lit, Logic};
use crate::error::{Error, Result, ensure};
use crate::limits;

#[derive(serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredLogic {
    inputs: usize,
    gates: Vec<(Kind, u32, u32)>,
    outputs: Vec<u32>,
}

impl From<Logic> for StoredLogic {
    fn from(logic: Logic) -> Self {
        Self {
            inputs: logic.inputs,
            gates: logic
                .gates
                .iter()
                .map(|gate| (gate.kind, gate.a.code(), gate.b.code()))
                .collect(),
            outputs: logic.outputs.iter().map(|output| output.code()).collect(),
        }
    }
}

impl TryFrom<StoredLogic> for Logic {
    type Error = Error;

    fn try_from(stored: StoredLogic) -> Result<Self> {
        ensure!(
            stored.inputs.max(stored.gates.len()) <= limits::GATES,
            "more than {} inputs or gates",
            limits::GATES
        );
        let mut builder = Builder::with_capacity(stored.inputs, stored.gates.len());
        let mut map: Vec<Lit> = (0..=stored.inputs).map(Lit::of).collect();
        let read = |code: u32, map: &[Lit]| {
            let lit = Lit::from_code(code);
            ensure!(
                lit.node() < map.len(),
                "literal {code} is read before any gate defines it"
            );
            Ok(lit.through(map))
        };
        for (kind, a, b) in stored.gates {
            map.push(builder.gate(kind, read(a, &map)?, read(b, &map)?));
        }
        Ok(builder.finish(
            stored
                .outputs
                .iter()
                .map(|&code| read(code, &map))
                .collect::<Result<_>>()?,
        ))
    }
}
