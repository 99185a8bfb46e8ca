//! Pins what an emitted kernel does, so that retraining or upgrading cannot change it unnoticed.
//!
//! First write the kernel: `gatefold emit B3/S23 --to rust -o src/kernel.rs`.

#[rustfmt::skip]
pub mod kernel;

#[test]
fn a_glider_moves_one_cell_in_four_ticks() {
    let mut cells: Vec<u8> = ".#.....#..###............".bytes().map(|cell| u8::from(cell == b'#')).collect();
    kernel::run(&mut cells, 5, 5, 4);
    let rows: Vec<String> = cells.chunks(5).map(|row| row.iter().map(|&cell| ['.', '#'][usize::from(cell)]).collect()).collect();
    insta::assert_snapshot!(rows.join("\n"), @r"
    .....
    ..#..
    ...#.
    .###.
    .....
    ");
}
