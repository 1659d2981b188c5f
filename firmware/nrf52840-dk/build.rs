//! Links for the board's memory map.

fn main() {
    sneq_link::link_for(&sneq_link::Board::NRF52840);
    sneq_link::link_log();
}
