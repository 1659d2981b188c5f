//! The inner products of sixteen points with sixteen others.

/// The points in a panel.
pub(super) const PANEL: usize = 16;

/// Two consecutive values of each point of a panel. A panel is a slice of these, so no sum crosses a vector's lanes.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Pairs(pub [[i16; 2]; PANEL]);

/// For each point of the second panel, its products with the points of the first, modulo 2³².
pub(super) type Tile = [[i32; PANEL]; PANEL];
pub(super) type Multiply = fn(&[Pairs], &[Pairs]) -> Tile;

/// Every way that this processor has, the fastest first.
pub(super) fn available() -> Vec<Multiply> {
    let mut all = Vec::new();
    #[cfg(target_arch = "x86_64")]
    all.extend(super::x86::available());
    all.push(portable as Multiply);
    all
}

fn portable(panel: &[Pairs], others: &[Pairs]) -> Tile {
    let mut tile = [[0_i32; PANEL]; PANEL];
    for (other, sums) in tile.iter_mut().enumerate() {
        for (Pairs(pairs), Pairs(others)) in panel.iter().zip(others) {
            let [x, y] = others[other].map(i32::from);
            for (sum, &[a, b]) in sums.iter_mut().zip(pairs) {
                *sum = sum
                    .wrapping_add(x.wrapping_mul(a.into()))
                    .wrapping_add(y.wrapping_mul(b.into()));
            }
        }
    }
    tile
}
