//! Links for the machine that emulates the target, and names it to the code.

fn main() {
    let board = sneq_link::emulated_board();
    sneq_link::link_for(&board);
    sneq_link::link_log();
    println!(r#"cargo::rustc-check-cfg=cfg(machine, values("mps2-an386", "microbit", "virt"))"#);
    println!(r#"cargo::rustc-cfg=machine="{}""#, board.name);
}
