//! The one machine that emulates the target.

core::cfg_select! {
    machine = "mps2-an386" => {
        mod mps2_an386;
        pub use mps2_an386::*;
    }
    machine = "microbit" => {
        mod microbit;
        pub use microbit::*;
    }
    machine = "virt" => {
        mod virt;
        pub use virt::*;
    }
}
