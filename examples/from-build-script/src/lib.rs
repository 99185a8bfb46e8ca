//! A kernel that `build.rs` made. gatefold is not part of the library.

pub mod life {
    include!(concat!(env!("OUT_DIR"), "/kernel.rs"));
}

#[test]
fn a_blinker_turns() {
    let mut cells = [0; 25];
    cells[11..14].fill(1);
    life::run(&mut cells, 5, 5, 1);
    assert_eq!([cells[7], cells[11], cells[17]], [1, 0, 1]);
}
