//! Live cells on a plane without edges, held as square tiles of bits. Empty tiles take no memory.

use super::{Size, States};
use crate::error::{Result, ensure};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Cells along a tile's side. With a margin of 8 on either hand, a row fills a 64-bit word.
pub const TILE_SIDE: usize = 48;
const SIDE: i64 = TILE_SIDE as i64;
/// The bits of a row that are cells.
pub const ROW_BITS: u64 = (1 << TILE_SIDE) - 1;
/// Tiles with a live cell: 3 GiB of them.
const MOST_TILES: usize = 1 << 23;

/// A word for each row, with the leftmost cell in the lowest bit.
pub type Tile = [u64; TILE_SIDE];

/// A cell, or a tile, with y growing downwards. Points sort in reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct Point {
    /// Its row.
    pub y: i64,
    /// Its column.
    pub x: i64,
}

impl Point {
    /// The point `dx` to the right and `dy` further down.
    pub fn moved(self, dx: i64, dy: i64) -> Self {
        Self {
            x: self.x + dx,
            y: self.y + dy,
        }
    }

    fn tile(self) -> Self {
        Self {
            x: self.x.div_euclid(SIDE),
            y: self.y.div_euclid(SIDE),
        }
    }
}

/// A rectangle of the plane.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// Its columns.
    pub columns: Range<i64>,
    /// Its rows.
    pub rows: Range<i64>,
}

impl Bounds {
    /// The rectangle of `size` cells whose first is `corner`.
    pub fn new(corner: Point, size: Size) -> Self {
        Self {
            columns: corner.x..corner.x + size.width as i64,
            rows: corner.y..corner.y + size.height as i64,
        }
    }

    /// The one cell at the origin, which stands for the bounds of nothing.
    pub fn origin() -> Self {
        Self {
            columns: 0..1,
            rows: 0..1,
        }
    }

    /// Its top left cell.
    pub fn corner(&self) -> Point {
        Point {
            x: self.columns.start,
            y: self.rows.start,
        }
    }

    /// Its width and height, which may be more than a grid can have.
    pub fn size(&self) -> Size {
        let length = |range: &Range<i64>| (range.end - range.start) as usize;
        Size {
            width: length(&self.columns),
            height: length(&self.rows),
        }
    }

    /// The least rectangle that holds both.
    pub fn union(self, other: Self) -> Self {
        let join = |a: Range<i64>, b: Range<i64>| a.start.min(b.start)..a.end.max(b.end);
        Self {
            columns: join(self.columns, other.columns),
            rows: join(self.rows, other.rows),
        }
    }
}

/// Live cells side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    /// The leftmost.
    pub start: Point,
    /// How many there are.
    pub length: i64,
}

/// A set of live cells.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plane {
    /// No tile is empty.
    tiles: FxHashMap<Point, Box<Tile>>,
}

impl Plane {
    /// One channel of the first of `states`, with its first cell at `corner`. Cells equal to
    /// `background` are dead.
    pub fn of_states(
        states: &States,
        channel: usize,
        corner: Point,
        background: bool,
    ) -> Result<Self> {
        let mut plane = Self::default();
        for y in 0..states.size.height {
            let pieces = states.row(0, y).chunks(TILE_SIDE * states.channels);
            for (piece, x) in pieces.zip((0..).step_by(TILE_SIDE)) {
                let cells = piece[channel..].iter().step_by(states.channels);
                let bits = cells.rev().fold(0, |bits, &cell| {
                    bits << 1 | u64::from((cell == 1) != background)
                });
                plane.add_bits(corner.moved(x, y as i64), bits)?;
            }
        }
        Ok(plane)
    }

    /// The cells within `bounds` as one grid, in which dead cells have the value `background`.
    pub fn states(&self, bounds: &Bounds, background: bool) -> Result<States> {
        let Size { width, height } = bounds.size();
        let mut states = States::zeros(1, Size::new(width, height)?, 1)?;
        states.values.fill(background.into());
        for Segment { start, length } in self
            .segments()
            .filter(|segment| bounds.rows.contains(&segment.start.y))
        {
            let column = |x: i64| (x - bounds.columns.start).clamp(0, width as i64) as usize;
            let row = states.row_mut(0, (start.y - bounds.rows.start) as usize);
            row[column(start.x)..column(start.x + length)].fill((!background).into());
        }
        Ok(states)
    }

    /// Whether `cell` is alive.
    pub fn get(&self, cell: Point) -> bool {
        let row = self
            .tile(cell.tile())
            .map_or(0, |tile| tile[cell.y.rem_euclid(SIDE) as usize]);
        row >> cell.x.rem_euclid(SIDE) & 1 == 1
    }

    /// Brings the cells of `segment` to life.
    pub fn add(&mut self, Segment { start, length }: Segment) -> Result<()> {
        check_tiles((length / SIDE) as usize)?;
        for done in (0..length).step_by(TILE_SIDE) {
            let missing = SIDE - (length - done).min(SIDE);
            self.add_bits(start.moved(done, 0), ROW_BITS >> missing)?;
        }
        Ok(())
    }

    /// Brings the cell `n` to the right of `first` to life for each bit `n` of `bits`, up to bit
    /// 47.
    pub fn add_bits(&mut self, first: Point, bits: u64) -> Result<()> {
        let (bits, shift) = (bits & ROW_BITS, first.x.rem_euclid(SIDE));
        let parts = [
            (first.tile(), bits << shift & ROW_BITS),
            (first.tile().moved(1, 0), bits >> (SIDE - shift)),
        ];
        for (place, bits) in parts.into_iter().filter(|part| part.1 != 0) {
            let tile = self
                .tiles
                .entry(place)
                .or_insert_with(|| Box::new([0; TILE_SIDE]));
            tile[first.y.rem_euclid(SIDE) as usize] |= bits;
        }
        check_tiles(self.tiles.len())
    }

    /// Kills every cell outside `bounds`.
    pub fn clip(&mut self, bounds: &Bounds) {
        self.tiles.retain(|place, tile| {
            let below = |x: i64| (1 << x.saturating_sub(place.x * SIDE).clamp(0, SIDE)) - 1_u64;
            let kept = below(bounds.columns.end) & !below(bounds.columns.start);
            for (row, y) in tile.iter_mut().zip(place.y * SIDE..) {
                *row &= if bounds.rows.contains(&y) { kept } else { 0 };
            }
            **tile != [0; TILE_SIDE]
        });
    }

    /// The number of live cells.
    pub fn population(&self) -> u64 {
        self.tiles
            .values()
            .flat_map(|tile| tile.iter())
            .map(|row| u64::from(row.count_ones()))
            .sum()
    }

    /// The least rectangle that holds every live cell, if there is any.
    pub fn bounds(&self) -> Option<Bounds> {
        let of_tile = |(place, tile): (Point, &Tile)| {
            let any = tile.iter().fold(0, |any, row| any | row);
            let top = tile.iter().take_while(|&&row| row == 0).count() as i64;
            let bottom = SIDE - tile.iter().rev().take_while(|&&row| row == 0).count() as i64;
            let (x, y) = (place.x * SIDE, place.y * SIDE);
            Bounds {
                columns: x + i64::from(any.trailing_zeros())..x + i64::from(any.ilog2()) + 1,
                rows: y + top..y + bottom,
            }
        };
        self.tiles().map(of_tile).reduce(Bounds::union)
    }

    /// The longest runs of live cells, in reading order.
    pub fn segments(&self) -> impl Iterator<Item = Segment> {
        let mut tiles: Vec<(Point, &Tile)> = self.tiles().collect();
        tiles.sort_unstable_by_key(|tile| tile.0);
        let bands: Vec<Vec<(Point, &Tile)>> = tiles
            .chunk_by(|a, b| a.0.y == b.0.y)
            .map(Vec::from)
            .collect();
        bands
            .into_iter()
            .flat_map(|band| (0..TILE_SIDE).flat_map(move |row| segments_of_row(&band, row)))
    }

    pub(crate) fn tile(&self, place: Point) -> Option<&Tile> {
        self.tiles.get(&place).map(|tile| &**tile)
    }

    pub(crate) fn tiles(&self) -> impl Iterator<Item = (Point, &Tile)> {
        self.tiles.iter().map(|(&place, tile)| (place, &**tile))
    }

    pub(crate) fn set_tile(&mut self, place: Point, tile: &Tile) -> Result<()> {
        if *tile == [0; TILE_SIDE] {
            self.tiles.remove(&place);
        } else {
            self.tiles
                .entry(place)
                .and_modify(|old| **old = *tile)
                .or_insert_with(|| Box::new(*tile));
        }
        check_tiles(self.tiles.len())
    }
}

/// Refuses a pattern that has, or is sure to have, `count` tiles.
pub(crate) fn check_tiles(count: usize) -> Result<()> {
    ensure!(
        count <= MOST_TILES,
        "the pattern fills more than 2^23 squares of {TILE_SIDE}×{TILE_SIDE} cells"
    );
    Ok(())
}

/// `band` has tiles of one height, from left to right.
fn segments_of_row(band: &[(Point, &Tile)], row: usize) -> Vec<Segment> {
    let mut segments: Vec<Segment> = Vec::new();
    for (place, tile) in band {
        let mut bits = tile[row];
        while bits != 0 {
            let offset = bits.trailing_zeros();
            let length = (bits >> offset).trailing_ones();
            bits &= u64::MAX << (offset + length);
            let start = Point {
                x: place.x * SIDE + i64::from(offset),
                y: place.y * SIDE + row as i64,
            };
            match segments
                .last_mut()
                .filter(|last| last.start.moved(last.length, 0) == start)
            {
                Some(last) => last.length += i64::from(length),
                None => segments.push(Segment {
                    start,
                    length: length.into(),
                }),
            }
        }
    }
    segments
}
