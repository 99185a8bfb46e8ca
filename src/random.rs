//! Seeded generators. Each use names its own stream, so no result depends on the order of work.

use crate::lanes::chance::hash;
use rand::SeedableRng;

/// A named algorithm, so that seeds keep their meaning across releases of `rand`.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// The generator that belongs to `keys`.
pub fn stream(keys: &[u64]) -> Random {
    Random::seed_from_u64(hash(keys))
}
