//! Counts the instructions and the RAM of clustering the loaded int8 points in two, with the sign kernel and the 2-bit one.
//!
//! The loaded bytes start with the number of points and of values in a point, each a little-endian `u32`.
#![no_std]
#![no_main]

use defmt::unwrap;
use sneq_qemu::{BOARD, entry, meter};
use sneq_runtime::cluster::{Clusterer, Cut, Error, Kernel, Points, Settings, Source, Stage};

const SETTINGS: Settings = Settings::new(Kernel::sign(), 2);
const TWO_BITS: Settings = Settings::new(Kernel::quantised(2, Cut::Default), 2);

#[entry]
fn main() -> ! {
    meter::start();
    let (&[count, dims, ..], _) = sneq_qemu::loaded().as_chunks() else {
        defmt::panic!("nothing is loaded");
    };
    let [count, dims] = [count, dims].map(|field| u32::from_le_bytes(field) as usize);
    let values = &sneq_qemu::loaded()[8..][..count * dims];
    let points = &mut Points::<i8>::new(bytemuck::cast_slice(values), dims);

    let memory = &mut [0; BOARD.workspace_bytes as usize];
    let needed = SETTINGS.workspace_bytes(count, dims);
    defmt::println!("workspace {=usize}", needed);
    let short = Clusterer::new(SETTINGS, points, &mut memory[..needed - 1]).err();
    defmt::assert!(
        short == Some(Error::WorkspaceTooSmall { needed }),
        "a byte less must be refused"
    );

    let mut fit = |settings: Settings, spare, names| {
        let bytes = memory
            .len()
            .min(settings.workspace_bytes(count, dims) + spare);
        bytes + meter::stack_bytes(|| count_fit(settings, points, &mut memory[..bytes], names)).1
    };
    let ram = fit(
        SETTINGS,
        0,
        [Some("kernel"), Some("product"), Some("clustering")],
    );
    meter::report("clustering-ram", ram as u64, 1);
    fit(
        TWO_BITS,
        Settings::SPARE_BYTES,
        [None, Some("product-2"), None],
    );
    if cfg!(machine = "mps2-an386") {
        fit(
            SETTINGS,
            Settings::SPARE_BYTES,
            [None, Some("product-spare"), None],
        );
    }
    sneq_qemu::exit()
}

/// Reports building, the products and the whole, each if it has a name.
fn count_fit(
    settings: Settings,
    points: &mut dyn Source,
    workspace: &mut [u8],
    names: [Option<&str>; 3],
) {
    let mut clusterer = unwrap!(Clusterer::new(settings, points, workspace).ok());
    let (mut building, mut multiplying, mut all) = (0, 0, 0);
    while clusterer.stage() != Stage::Done {
        let stage = clusterer.stage();
        let (stepped, instructions) = meter::instructions(|| clusterer.step(points));
        unwrap!(stepped.ok());
        all += instructions;
        match stage {
            Stage::Building => building += instructions,
            Stage::Multiplying => multiplying += instructions,
            _ => {}
        }
    }
    // One triangle is stored, and a product uses each of its entries twice.
    let entries = (points.count() * (points.count() - 1) / 2) as u64;
    let products = u64::from(unwrap!(clusterer.summary()).products);
    let figures = [
        (building, entries * points.dims() as u64),
        (multiplying, entries * products),
        (all, 1_000_000),
    ];
    for (name, (amount, units)) in names.into_iter().zip(figures) {
        name.inspect(|name| meter::report(name, amount, units));
    }
    let eigenvalues = clusterer.eigenvalues().sum::<i64>();
    defmt::println!(
        "labels {=[u8]}, eigenvalues {=i64}",
        clusterer.labels(),
        eigenvalues
    );
}
