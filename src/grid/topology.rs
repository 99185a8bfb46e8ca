//! The open plane and Golly's bounded grids, which its help page "Bounded Grids" defines.

use super::{Boundary, Bounds, Point, Size};
use crate::error::{Error, Result, error};
use std::fmt;
use std::ops::Range;

/// Cells along a side, as in Golly.
const LONGEST: i64 = 2_000_000_000;
/// Stands for a side without end.
const ENDLESS: Range<i64> = i64::MIN / 4..i64::MAX / 4;

/// How the edges are joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Surface {
    /// Not at all.
    #[default]
    Plane,
    /// Each to its opposite.
    Torus,
    /// The same, with one pair twisted.
    Klein,
    /// The same, with both pairs twisted.
    Cross,
    /// Top to left, and bottom to right.
    Sphere,
}

const LETTERS: [(Surface, char); 5] = [
    (Surface::Plane, 'P'),
    (Surface::Torus, 'T'),
    (Surface::Klein, 'K'),
    (Surface::Cross, 'C'),
    (Surface::Sphere, 'S'),
];

/// The two edges that run along one axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Edges {
    /// 0 if they have no end.
    length: i64,
    /// Whether one is reversed before they are joined.
    twisted: bool,
    /// How far one is slid along the other.
    shift: i64,
}

impl Edges {
    fn parse(text: &str) -> Option<Self> {
        let (length, shift) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        Some(Self {
            length: length
                .trim_end_matches('*')
                .trim()
                .parse()
                .ok()
                .filter(|&length| length <= LONGEST)?,
            twisted: length.ends_with('*'),
            shift: if shift.is_empty() {
                0
            } else {
                shift.trim().parse::<i32>().ok()?.into()
            },
        })
    }

    fn range(self) -> Range<i64> {
        if self.length == 0 {
            ENDLESS
        } else {
            -(self.length / 2)..self.length - self.length / 2
        }
    }

    fn wrapped(self, at: i64) -> i64 {
        let start = self.range().start;
        if self.length == 0 {
            at
        } else {
            start + (at - start).rem_euclid(self.length)
        }
    }

    /// Where the place `at` along these edges comes out after crossing them, forwards (1) or
    /// backwards (-1).
    fn crossed(self, at: i64, direction: i64) -> i64 {
        let Range { start, end } = self.range();
        // On twisted edges every shift is one of 1.
        if self.twisted {
            start + end - 1 - at - i64::from(self.shift != 0)
        } else {
            at + direction * self.shift
        }
    }
}

impl fmt::Display for Edges {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{}{}",
            self.length,
            if self.twisted { "*" } else { "" }
        )?;
        if self.shift != 0 {
            write!(out, "{:+}", self.shift)
        } else {
            Ok(())
        }
    }
}

/// Where a pattern lives, written as after the colon of `B3/S23:T30,20`. The default is the open
/// plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Topology {
    surface: Surface,
    horizontal: Edges,
    vertical: Edges,
}

impl Topology {
    /// A grid of gatefold's own kind.
    pub fn of_grid(size: Size, boundary: Boundary) -> Self {
        let edges = |length: usize| Edges {
            length: length as i64,
            ..Edges::default()
        };
        let surface = if boundary == Boundary::Wrap {
            Surface::Torus
        } else {
            Surface::Plane
        };
        Self {
            surface,
            horizontal: edges(size.width),
            vertical: edges(size.height),
        }
    }

    /// Its size and boundary, if it is a grid of gatefold's own kind.
    pub fn as_grid(self) -> Option<(Size, Boundary)> {
        let size = Size::new(
            self.horizontal.length as usize,
            self.vertical.length as usize,
        )
        .ok()?;
        let boundaries = [Boundary::Wrap, Boundary::Zero];
        boundaries
            .into_iter()
            .find(|&boundary| self == Self::of_grid(size, boundary))
            .map(|boundary| (size, boundary))
    }

    /// Whether it has no edge at all.
    pub fn is_open(self) -> bool {
        self.horizontal.length == 0 && self.vertical.length == 0
    }

    /// All its cells. The centre cell is the origin.
    pub fn bounds(self) -> Bounds {
        Bounds {
            columns: self.horizontal.range(),
            rows: self.vertical.range(),
        }
    }

    /// The whole grid along each axis that ends, and `cells` along any other.
    pub fn frame(self, cells: Bounds) -> Bounds {
        let along = |edges: Edges, cells: Range<i64>| {
            if edges.length == 0 {
                cells
            } else {
                edges.range()
            }
        };
        Bounds {
            columns: along(self.horizontal, cells.columns),
            rows: along(self.vertical, cells.rows),
        }
    }

    /// Where Golly puts the first cell of a pattern that states no position, and states a size of
    /// `width` by `height`.
    pub fn corner_for(self, width: i64, height: i64) -> Point {
        let fits =
            |edges: Edges, length: i64| length > 0 && (edges.length == 0 || length <= edges.length);
        if !self.is_open() && fits(self.horizontal, width) && fits(self.vertical, height) {
            return Point {
                x: -(width / 2),
                y: -(height / 2),
            };
        }
        Point {
            x: -(self.horizontal.length / 2),
            y: -(self.vertical.length / 2),
        }
    }

    /// The cells just outside the grid that may stand for one of the live `cells`.
    pub fn border(self, cells: Bounds) -> Vec<Point> {
        let grid = self.bounds();
        let touches = |cells: &Range<i64>, grid: &Range<i64>| {
            cells.start == grid.start || cells.end == grid.end
        };
        if self.surface == Surface::Plane
            || !(touches(&cells.columns, &grid.columns) || touches(&cells.rows, &grid.rows))
        {
            return Vec::new();
        }
        let Bounds { columns, rows } = self.frame(cells);
        let mut border = Vec::new();
        if self.vertical.length > 0 {
            for x in columns.start - 1..=columns.end {
                border.extend([
                    Point {
                        x,
                        y: rows.start - 1,
                    },
                    Point { x, y: rows.end },
                ]);
            }
        }
        if self.horizontal.length > 0 {
            for y in rows {
                border.extend([
                    Point {
                        x: columns.start - 1,
                        y,
                    },
                    Point { x: columns.end, y },
                ]);
            }
        }
        border
    }

    /// The cell of the grid that a cell of its [`border`](Topology::border) stands for.
    pub fn source(self, Point { mut x, mut y }: Point) -> Point {
        let Bounds { columns, rows } = self.bounds();
        let direction =
            |at: i64, range: &Range<i64>| i64::from(at >= range.end) - i64::from(at < range.start);
        let nearest = Point {
            x: x.clamp(columns.start, columns.end - 1),
            y: y.clamp(rows.start, rows.end - 1),
        };
        let is_corner = nearest.x != x && nearest.y != y;
        match self.surface {
            Surface::Cross | Surface::Sphere if is_corner => return nearest,
            Surface::Sphere => {
                return Point {
                    x: nearest.y,
                    y: nearest.x,
                };
            }
            _ => {}
        }
        if !rows.contains(&y) {
            x = self.horizontal.crossed(x, direction(y, &rows));
            y = self.vertical.wrapped(y);
        }
        if !columns.contains(&x) {
            y = self
                .vertical
                .wrapped(self.vertical.crossed(y, direction(x, &columns)));
            x = self.horizontal.wrapped(x);
        }
        Point { x, y }
    }

    fn is_valid(self) -> bool {
        let both = [self.horizontal, self.vertical];
        let count = |test: fn(&Edges) -> bool| both.iter().filter(|edges| test(edges)).count();
        let is_finite = count(|edges| edges.length == 0) == 0;
        let (twists, shifts) = (
            count(|edges| edges.twisted),
            count(|edges| edges.shift != 0),
        );
        let bad_shifts =
            count(|edges| edges.shift != 0 && (!edges.twisted || edges.length % 2 == 1));
        match self.surface {
            Surface::Plane => twists == 0 && shifts == 0,
            Surface::Torus => twists == 0 && shifts <= usize::from(is_finite),
            Surface::Klein => is_finite && twists == 1 && bad_shifts == 0,
            Surface::Cross => is_finite && shifts == 0,
            Surface::Sphere => {
                is_finite && twists == 0 && shifts == 0 && self.horizontal == self.vertical
            }
        }
    }
}

impl std::str::FromStr for Topology {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (letter, sides) = text.split_at_checked(1)?;
            let (surface, _) = LETTERS
                .into_iter()
                .find(|known| letter.to_uppercase().starts_with(known.1))?;
            let (width, height) = sides.split_once(',').unwrap_or((sides, sides));
            let mut topology = Self {
                surface,
                horizontal: Edges::parse(width)?,
                vertical: Edges::parse(height)?,
            };
            topology.horizontal.twisted |= surface == Surface::Cross;
            topology.vertical.twisted |= surface == Surface::Cross;
            topology.is_valid().then_some(topology)
        };
        parse().ok_or_else(|| {
            error!("`{text}` is not one of Golly's grids, such as T64,48, P64,0 or K64*,48")
        })
    }
}

impl fmt::Display for Topology {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = LETTERS
            .into_iter()
            .find(|known| known.0 == self.surface)
            .map_or('P', |known| known.1);
        match self.surface {
            Surface::Sphere => write!(out, "{letter}{}", self.horizontal.length),
            Surface::Cross => write!(
                out,
                "{letter}{},{}",
                self.horizontal.length, self.vertical.length
            ),
            _ => write!(out, "{letter}{},{}", self.horizontal, self.vertical),
        }
    }
}

/// What the cells far from a pattern do.
///
/// Under a rule with B0 they do not stay dead. Golly then stores, and counts, the cells that differ
/// from them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Background {
    /// They stay dead.
    Dead,
    /// They are alive for good: B0 with S8.
    Alive,
    /// They are alive in odd generations: B0 without S8.
    Blinking,
}

impl Background {
    /// The background of a rule that gives `next(state)` to a cell whose whole window is in
    /// `state`.
    pub fn of(next: impl Fn(bool) -> bool) -> Self {
        match (next(false), next(true)) {
            (false, _) => Background::Dead,
            (true, true) => Background::Alive,
            (true, false) => Background::Blinking,
        }
    }

    /// Whether it is alive in `generation`.
    pub fn at(self, generation: u64) -> bool {
        self == Background::Alive || (self == Background::Blinking && generation % 2 == 1)
    }
}
