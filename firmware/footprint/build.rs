//! Links for the memory map of the machine that emulates the target.

fn main() {
    sneq_link::link_for(&sneq_link::emulated_board());
}
