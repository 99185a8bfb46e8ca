//! How fast repair raises the price of a wrong bit. Prices and temperatures are in gates.

/// The price that repair of a circuit starts at, and by how much each round raises it.
const USUAL_PRICE: f64 = 1.0;
const RISE: f64 = 1.05;
/// At this price any patch is worth its gates.
const HIGHEST_PRICE: f64 = 20.0;
const PRICE_IN_NOISE: f64 = 0.01;
/// From wires, the price takes so many rounds to come up to the usual one, rising by so much.
const CHEAP_ROUNDS: usize = 9;
const CHEAP_RISE: f64 = 1.15;

#[derive(Clone, Copy, PartialEq)]
pub enum RepairPace {
    /// A circuit that is nearly right.
    FromCircuit,
    /// While errors are cheap, only gates that mend several stay. That gives far smaller circuits
    /// than pruning does afterwards.
    FromWires,
    /// Only tiny circuits are right on every draw, and very cheap errors keep the search among them.
    InNoise,
}

impl RepairPace {
    /// The price of a wrong bit in a round.
    pub fn price(self, round: usize) -> f64 {
        let round = round as i32;
        let price = match self {
            Self::FromCircuit => USUAL_PRICE * RISE.powi(round),
            Self::InNoise => PRICE_IN_NOISE * RISE.powi(round),
            Self::FromWires => {
                let since_usual = round - CHEAP_ROUNDS as i32;
                let rise = if since_usual < 0 { CHEAP_RISE } else { RISE };
                USUAL_PRICE * rise.powi(since_usual)
            }
        };
        price.min(HIGHEST_PRICE)
    }

    pub fn temperature(self) -> f64 {
        match self {
            Self::FromWires => 0.15,
            Self::FromCircuit | Self::InNoise => 0.2,
        }
    }
}
