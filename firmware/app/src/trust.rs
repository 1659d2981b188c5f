//! Whose files this build takes. `build.rs` reads the key.

use sneq_formats::board::Board;
use sneq_runtime::store;

#[cfg(has_key)]
pub const TRUST: store::PublicKey =
    store::PublicKey(*include_bytes!(concat!(env!("OUT_DIR"), "/key.bin")));
#[cfg(not(has_key))]
pub const TRUST: store::Anyone = store::Anyone;

/// Keeps the key, after its mark, where `sneq export --firmware` finds it.
pub fn mark_the_image() {
    #[cfg(has_key)]
    {
        static MARKED: [[u8; 32]; 2] = [sneq_formats::signature::KEY_MARK, TRUST.0];
        core::hint::black_box(&MARKED);
    }
}

/// The stack and the statics while an update is verified.
const VERIFYING_BYTES: u32 = 7 * 1024;

/// The workspace for [`run`](crate::run): the board's, unless a key needs some of that as stack.
pub const fn workspace_bytes(board: &Board) -> usize {
    let beside_verifying = board.ram_bytes.saturating_sub(VERIFYING_BYTES);
    if cfg!(has_key) && beside_verifying < board.workspace_bytes {
        beside_verifying as usize
    } else {
        board.workspace_bytes as usize
    }
}
