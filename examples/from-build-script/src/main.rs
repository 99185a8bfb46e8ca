//! Turns a blinker with a kernel that `build.rs` made. gatefold is not part of the program.

mod life {
    include!(concat!(env!("OUT_DIR"), "/kernel.rs"));
}

fn main() {
    let mut cells = [0; 25];
    cells[11..14].fill(1);
    life::run(&mut cells, 5, 5, 1);
    assert_eq!([cells[7], cells[11], cells[17]], [1, 0, 1]);
    cells.chunks(5).for_each(|row| println!("{row:?}"));
}
