//! Links for the memory map of the machine that emulates the target.

fn main() {
    let mut board = sneq_link::emulated_board();
    // These programs never run, and `every-call` is larger than any firmware.
    board.program_bytes = board.flash_bytes;
    sneq_link::link_for(&board);
}
