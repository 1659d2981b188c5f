//! Following slow change, no further than a prototype's leeway.
//!
//! The leeway starts at half the distance that the prototype reaches, every move is taken from it,
//! and no reach grows. So a window that is over 1.5 reaches from every prototype stays novel for
//! ever, however slowly the machine gets there.

use super::draft::Members;
use super::table::Table;
use crate::cluster::arena::{aligned, take};
use crate::fixed::{divide, root};
use crate::monitor::distance::distance;

/// Fewer windows than these move no prototype.
const LEAST_WINDOWS: i64 = 8;

/// Moves row `index` as the windows within its reach have moved from their own prototypes, if that
/// is too far to be chance.
pub(super) fn follow(table: &mut Table, index: usize, members: Members, workspace: &mut [u8]) {
    let shifts: &mut [i32] = take(&mut aligned(workspace), members.features);
    shifts.fill(0);
    let (row, mut count, mut scatter) = (table.get(index), 0, 0);
    for (owner, near) in table.rows().enumerate() {
        if distance(row.centre, near.centre) > row.reach {
            continue;
        }
        for (_, window) in members.of(owner) {
            (count, scatter) = (
                count + 1,
                scatter + i64::from(distance(window, near.centre)),
            );
            for ((shift, &value), &normal) in shifts.iter_mut().zip(window).zip(near.centre) {
                *shift += i32::from(value) - i32::from(normal);
            }
        }
    }
    let mut gap = 0;
    for shift in shifts.iter_mut() {
        *shift = divide(
            i64::from(*shift) + i64::from(shift.signum()) * count / 2,
            count,
        ) as i32;
        gap += i64::from(shift.pow(2));
    }
    // By chance, a mean is off by the windows' variance over their number, and by rounding.
    let chance = divide(scatter, count * count) + members.features as i64 / 8;
    if count < LEAST_WINDOWS || gap <= 4 * chance {
        return;
    }
    let (length, leeway, mut moved) = (root_up(gap), i64::from(row.leeway), 0);
    for (value, &shift) in table.centre_mut(index).iter_mut().zip(&*shifts) {
        // Rounded towards zero, so the move is no longer than the leeway.
        let step = divide(i64::from(shift) * leeway.min(length), length);
        *value = (i64::from(*value) + step).clamp(i8::MIN as i64, i8::MAX as i64) as i8;
        moved += step * step;
    }
    table.edit(index, |row| row.leeway = (leeway - root_up(moved)) as u8);
}

fn root_up(value: i64) -> i64 {
    root(value - 1) + i64::from(value > 0)
}
