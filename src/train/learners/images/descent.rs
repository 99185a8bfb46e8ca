//! One network on its way down.

use super::blueprint::Blueprint;
use super::levels::{LevelSource, Levels};
use super::nearby::{self, Nearby};
use super::screening::{self, ScreenedTile};
use super::tiled::TiledImages;
use super::warp::{Variation, Warp};
use crate::lanes::convolve::MapSize;
use crate::model::Loss;
use crate::random::{self, hash};
use crate::train::engine::tables::{
    BATCH_TILES, ByteLanes, HardLayers, ImageTile, Spot, StepRates, TILE_IMAGES, TableLayer,
};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::ops::{Range, RangeInclusive};

/// The learning rates of the entries and of the wiring. They rise for some steps, and then fall to 0.
const ENTRY_RATE: f32 = 0.1;
const WIRING_RATE: f32 = 0.04;
const WARM_UP_STEPS: f32 = 50.0;
/// A convolution's gradient takes far longer than the votes', so it is taken at one step in so many.
const STEPS_A_CONVOLUTION_STEP: usize = 3;
/// After this share of the steps the wires stay, and the entries settle.
const WIRING_ENDS: f32 = 0.9;
/// During this share of the steps, the comparisons that matter least are given up, every so many.
const THINNING: Range<f32> = 0.1..0.6;
const THINNING_STEPS: usize = 50;
/// Scores are divided by this, times a power of the votes of a class.
const TEMPERATURE: f32 = 0.12;
const TEMPERATURE_POWER: f32 = 0.75;
/// Below this, one vote changes the loss by more than its gradient can tell.
const LEAST_TEMPERATURE: f32 = 1.0;
/// So many images are screened that their errors add up to this much for each of the batch, within
/// bounds.
const ERROR_A_PICK: f32 = 0.4;
const SCREENED_A_PICK: RangeInclusive<usize> = 2..=8;
/// The share of a step in the running error.
const FORGETTING: f32 = 0.02;
/// Entries of a history.
const HISTORY: usize = 100;

/// Sets a seed's uses apart.
#[derive(Clone, Copy)]
enum DescentStream {
    FirstTables,
    Warps,
    Picks,
    Candidates,
}

/// All that stays the same during a descent.
pub struct DescentSetting<'a> {
    pub blueprint: &'a Blueprint,
    pub levels: &'a Levels,
    pub images: &'a TiledImages,
    pub image_size: MapSize,
    pub class_weights: &'a [f32],
    pub steps: usize,
    pub seed: u64,
}

#[derive(Serialize, Deserialize)]
pub struct TableDescent {
    pub layers: Vec<TableLayer>,
    pub variation: Variation,
    pub step: usize,
    pub history: Vec<Loss>,
    /// For each signal of the first layer's source, whether it may be read.
    is_allowed: Vec<bool>,
    /// The tiles that have been screened.
    screened: usize,
    /// The running mean of the probability of a wrong class.
    pub error: f32,
}

/// The memory that steps work in.
pub struct StepRoom {
    /// One for each thread. The first hold the batch.
    tiles: Vec<ImageTile>,
    batch_pixels: [Vec<ByteLanes>; BATCH_TILES],
    screened: Vec<ScreenedTile>,
    /// For each signal of the first layer's source, where it comes from.
    sources: Vec<LevelSource>,
}

impl DescentSetting<'_> {
    /// What a class's votes are divided by, to give the logarithm of its odds.
    pub fn temperature(&self) -> f32 {
        let by_votes = TEMPERATURE * (self.blueprint.votes() as f32).powf(TEMPERATURE_POWER);
        by_votes.max(LEAST_TEMPERATURE)
    }

    fn seed_of(&self, stream: DescentStream, number: usize) -> u64 {
        hash(&[self.seed, stream as u64, number as u64])
    }

    fn nearby<'a>(&'a self, layer: usize, is_allowed: &'a [bool]) -> Nearby<'a> {
        Nearby {
            shape: self.blueprint.layers[layer],
            levels: (layer == 0).then_some((self.levels, is_allowed)),
        }
    }

    /// Room for the next steps of `descent`.
    pub fn room(&self, descent: &TableDescent) -> StepRoom {
        let Blueprint {
            layers, classes, ..
        } = self.blueprint;
        let most_screened = SCREENED_A_PICK.end() * BATCH_TILES;
        let threads = rayon::current_num_threads().clamp(BATCH_TILES, most_screened);
        let values = self.image_size.values();
        let map = layers[0].source;
        // A convolution reads each of its taps at every place.
        let is_wanted = |&signal: &usize| layers[0].sliding.is_some() || descent.is_allowed[signal];
        StepRoom {
            tiles: Vec::from_iter((0..threads).map(|_| ImageTile::new(layers, *classes))),
            batch_pixels: std::array::from_fn(|_| vec![ByteLanes::ZERO; values]),
            screened: Vec::from_iter(
                (0..most_screened).map(|_| ScreenedTile::blank(values, *classes)),
            ),
            sources: self
                .levels
                .sources(map, (0..map.signals()).filter(is_wanted)),
        }
    }
}

impl TableDescent {
    pub fn start(setting: &DescentSetting, variation: Variation) -> Self {
        let Blueprint { layers, width, .. } = setting.blueprint;
        let is_allowed = vec![true; layers[0].source.signals()];
        let layer = |number: usize| {
            let seed = setting.seed_of(DescentStream::FirstTables, number);
            TableLayer::new(
                layers[number],
                *width,
                &setting.nearby(number, &is_allowed),
                seed,
            )
        };
        Self {
            layers: (0..layers.len()).map(layer).collect(),
            variation,
            step: 0,
            history: Vec::new(),
            is_allowed,
            screened: 0,
            error: 1.0,
        }
    }

    pub fn take_step(&mut self, setting: &DescentSetting, room: &mut StepRoom) {
        let network = HardLayers::of(&self.layers);
        let screened = self.screen(setting, &network, room);
        let moves_convolutions = self.step.is_multiple_of(STEPS_A_CONVOLUTION_STEP);
        self.fill_batch(setting, &network, room, screened);
        if moves_convolutions {
            let batch = room.tiles[..BATCH_TILES].par_iter_mut();
            batch.for_each(|tile| tile.pass_back(&self.layers));
        }

        let progress = self.step as f32 / setting.steps as f32;
        let decay = (1.0 - progress).min((self.step + 1) as f32 / WARM_UP_STEPS);
        let rates = StepRates {
            step: self.step,
            entries: ENTRY_RATE * decay,
            wiring: if progress < WIRING_ENDS {
                WIRING_RATE * decay
            } else {
                0.0
            },
        };
        let batch = room.tiles.first_chunk().expect("there is room for a batch");
        let seed = setting.seed_of(DescentStream::Candidates, 0);
        for (number, layer) in self.layers.iter_mut().enumerate() {
            let mut rates = rates;
            if layer.shape.sliding.is_some() {
                if !moves_convolutions {
                    continue;
                }
                rates.step /= STEPS_A_CONVOLUTION_STEP;
            }
            layer.learn(
                number,
                batch,
                rates,
                &setting.nearby(number, &self.is_allowed),
                seed,
            );
        }

        self.step += 1;
        if self.step.is_multiple_of(THINNING_STEPS) && progress > THINNING.start {
            let thinned = (progress - THINNING.start) / (THINNING.end - THINNING.start);
            self.thin(setting, thinned.min(1.0));
        }
        if self.step.is_multiple_of(setting.steps.div_ceil(HISTORY)) {
            self.history.push(Loss {
                step: self.step,
                soft: self.error,
                hard: wrong_share(&room.screened[..screened]),
            });
        }
    }

    /// Runs the network on the next tiles of images, and returns how many they are.
    fn screen(
        &mut self,
        setting: &DescentSetting,
        network: &HardLayers,
        room: &mut StepRoom,
    ) -> usize {
        let factor = (ERROR_A_PICK / self.error) as usize;
        let count = BATCH_TILES * factor.clamp(*SCREENED_A_PICK.start(), *SCREENED_A_PICK.end());
        let sources = self.sources_read(setting, network, &room.sources);
        let temperature = setting.temperature();
        let share = count.div_ceil(room.tiles.len());
        let jobs = room.screened[..count].par_chunks_mut(share).enumerate();
        jobs.zip(&mut room.tiles)
            .for_each(|((job, screened), tile)| {
                for (number, screened) in (self.screened + job * share..).zip(screened) {
                    let images = &setting.images.tiles[number % setting.images.tiles.len()];
                    let mut random =
                        random::stream(&[setting.seed_of(DescentStream::Warps, number)]);
                    let warp = Warp::draw(&self.variation, setting.image_size, &mut random);
                    warp.apply(&images.pixels, &mut screened.tile.pixels);
                    screened.tile.classes = images.classes;
                    setting
                        .levels
                        .fill(&sources, &screened.tile.pixels, tile.inputs());
                    tile.run(network);
                    screened.judge(tile.scores(), temperature, setting.class_weights);
                }
            });
        self.screened += count;
        let errors: f32 = room.screened[..count].iter().map(|tile| tile.error).sum();
        let forgetting = FORGETTING.max(1.0 / (self.step + 1) as f32);
        self.error += forgetting * (errors / (count * TILE_IMAGES) as f32 - self.error);
        count
    }

    /// Those of `sources` that the first layer reads. A convolution reads whole channels.
    fn sources_read(
        &self,
        setting: &DescentSetting,
        network: &HardLayers,
        sources: &[LevelSource],
    ) -> Vec<LevelSource> {
        let first = setting.blueprint.layers[0];
        let run = if first.sliding.is_some() {
            first.source.plane()
        } else {
            1
        };
        let mut is_read = vec![false; first.source.signals()];
        for tap in network.first_taps() {
            is_read[tap as usize / run * run..][..run].fill(true);
        }
        sources
            .iter()
            .copied()
            .filter(|source| is_read[source.signal])
            .collect()
    }

    /// Draws the batch from the first `screened` tiles, and computes its signals and gradients.
    fn fill_batch(
        &self,
        setting: &DescentSetting,
        network: &HardLayers,
        room: &mut StepRoom,
        screened: usize,
    ) {
        let screened = &room.screened[..screened];
        let phase = random::stream(&[setting.seed_of(DescentStream::Picks, self.step)]).random();
        let picks = screening::pick(screened, BATCH_TILES * TILE_IMAGES, phase);
        let jobs = (
            picks.par_chunks(TILE_IMAGES),
            &mut room.batch_pixels,
            &mut room.tiles,
        );
        jobs.into_par_iter().for_each(|(picks, pixels, tile)| {
            screening::gather(screened, picks, pixels, tile.score_gradients());
            setting.levels.fill(&room.sources, pixels, tile.inputs());
            tile.run_convolutions(network);
        });
    }

    /// Gives up comparisons, so that this `share` of the way from all to the blueprint's is done.
    pub fn thin(&mut self, setting: &DescentSetting, share: f32) {
        let levels = setting.levels;
        let map = setting.blueprint.layers[0].source;
        let is_costly = |&signal: &usize| levels.is_costly(map.spot(signal).channel);
        let mut costly =
            Vec::from_iter(nearby::taps(setting.blueprint.layers[0]).filter(is_costly));
        let all = costly.len() as f32;
        let fewest = setting.blueprint.comparisons;
        let kept = match share < 1.0 {
            true => (all * ((fewest + 1) as f32 / all).powf(share)) as usize,
            false => fewest,
        };
        costly.retain(|&signal| self.is_allowed[signal]);
        if costly.len() <= kept {
            return;
        }
        let importance = self.layers[0].importance();
        costly.sort_by(|&a, &b| importance[b].total_cmp(&importance[a]));
        for &signal in &costly[kept..] {
            self.is_allowed[signal] = false;
        }
        self.layers[0].give_up(|tap| {
            let spot = map.spot(tap as usize);
            let channel = levels.free_channel(spot.channel);
            (!self.is_allowed[tap as usize]).then(|| map.index(Spot { channel, ..spot }) as u32)
        });
    }

    /// The scores of each of `images`, as they are.
    pub fn scores(&self, setting: &DescentSetting, images: &TiledImages) -> Vec<Vec<i32>> {
        let network = HardLayers::of(&self.layers);
        let mut room = setting.room(self);
        let tile = &mut room.tiles[0];
        let mut scores = Vec::new();
        for pixels in &images.tiles {
            setting
                .levels
                .fill(&room.sources, &pixels.pixels, tile.inputs());
            tile.run(&network);
            let of_image = |lane: usize| {
                Vec::from_iter(tile.scores().iter().map(|class| i32::from(class[lane])))
            };
            scores.extend((0..TILE_IMAGES).map(of_image));
        }
        scores.truncate(images.count);
        scores
    }
}

fn wrong_share(screened: &[ScreenedTile]) -> f32 {
    let wrong: usize = screened.iter().map(|tile| tile.wrong).sum();
    wrong as f32 / (screened.len() * TILE_IMAGES) as f32
}
