//! Links for the board's memory map.

fn main() {
    sneq_link::link_for(&sneq_link::Board::PICO);
    sneq_link::link_log();
}
