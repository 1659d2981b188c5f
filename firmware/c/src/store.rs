//! Two slots in flash, in which a model or a monitor is replaced with no moment without one.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use sneq_runtime::signature::{KEY_BYTES, Signature};
use sneq_runtime::store::{PublicKey, Store, Trust, Update};

use crate::flash::{Flash, SneqFlash};
use crate::foreign::{Holds, array, fill, held, put, status};
use crate::status::*;

/// The bytes of a public key.
pub const SNEQ_KEY_BYTES: usize = 32;

/// The two slots, and any update under way. It must not be moved or copied once it is open.
#[repr(C)]
pub struct SneqStore {
    block: [u64; 40],
    opaque: [usize; 32],
}

// SAFETY: no other handle has this mark.
unsafe impl Holds<Opened> for SneqStore {
    const MARK: u32 = u32::from_le_bytes(*b"STOR");
}

/// `update` borrows `store`, so only a call that has ended it may touch that.
struct Opened {
    store: Store<Flash, Key>,
    update: Option<Update<'static, Flash, Key>>,
    /// The bytes of the update that are still to come.
    left: usize,
    /// Its last byte waits here for the commit. Slot A would otherwise take over under the caller's open model.
    last: Option<u8>,
    in_use: InUse,
    slot_a: *const c_void,
    /// Where the handle was opened.
    home: *const SneqStore,
}

#[derive(Clone, Copy)]
struct InUse {
    file: OrStatus<*const [u8]>,
    release: u32,
}

impl InUse {
    fn of(store: &Store<Flash, Key>) -> InUse {
        let file = match store.monitor() {
            Some(monitor) => Ok(monitor.as_bytes()),
            None => store.model().map(|model| model.as_bytes()),
        };
        InUse {
            file: file.map(core::ptr::from_ref).map_err(of_model),
            release: store.release().unwrap_or(0),
        }
    }
}

/// It verifies through a pointer, so that only a program that names a key links the arithmetic.
struct Key(Option<(PublicKey, Verify)>);

type Verify = fn(&PublicKey, &Signature<'_>) -> bool;

impl Trust for Key {
    fn key(&self) -> Option<&[u8; KEY_BYTES]> {
        self.0.as_ref().map(|(key, _)| &key.0)
    }

    fn verifies(&self, signature: &Signature<'_>) -> bool {
        (self.0.as_ref()).is_some_and(|(key, verify)| verify(key, signature))
    }
}

/// # Safety
///
/// The header's contract.
#[inline(never)]
unsafe fn open(
    handle: *mut SneqStore,
    flash: Option<&SneqFlash>,
    key: OrStatus<Key>,
) -> SneqStatus {
    // SAFETY: the header's contract.
    unsafe {
        fill(handle, || {
            let slot_a = flash.ok_or(SNEQ_ERROR_ARGUMENT)?.start.cast();
            let flash = Flash::new(flash)?;
            let slot_bytes = flash.slot_bytes();
            let store = Store::trusting(key?, flash, slot_bytes).map_err(of_store)?;
            Ok(Opened {
                in_use: InUse::of(&store),
                store,
                update: None,
                left: 0,
                last: None,
                slot_a,
                home: handle,
            })
        })
    }
}

/// # Safety
///
/// The header's contract.
unsafe fn opened(handle: *const SneqStore) -> OrStatus<*mut Opened> {
    // SAFETY: the header's contract.
    unsafe {
        let opened = held(handle)?;
        ((*opened).home == handle)
            .then_some(opened)
            .ok_or(SNEQ_ERROR_ARGUMENT)
    }
}

/// Opens the two slots of `flash`, which is copied, for any model or monitor. Nothing is written, and blank flash needs
/// no formatting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_store_open(
    store: *mut SneqStore,
    flash: Option<&SneqFlash>,
) -> SneqStatus {
    // SAFETY: the header's contract.
    unsafe { open(store, flash, Ok(Key(None))) }
}

/// Opens them for only the files that a public key signed, and never for a lower release than the one in use. `key` is
/// the SNEQ_KEY_BYTES that `sneq inspect KEY.pub` prints, and is copied. This and each commit verify a whole file, which
/// takes up to 6 KiB of stack.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_store_open_signed(
    store: *mut SneqStore,
    flash: Option<&SneqFlash>,
    key: *const u8,
) -> SneqStatus {
    // SAFETY: the header's contract.
    unsafe {
        let key = key
            .cast::<[u8; SNEQ_KEY_BYTES]>()
            .as_ref()
            .ok_or(SNEQ_ERROR_ARGUMENT);
        let verify: Verify = PublicKey::verifies;
        open(
            store,
            flash,
            key.map(|&key| Key(Some((PublicKey(key), verify)))),
        )
    }
}

/// Where the file in use lies, for `sneq_model_open` or `sneq_watch_start`. It stays there until the next commit, even
/// while an update arrives. With none, the status is SNEQ_ERROR_NO_MODEL, or says what is wrong with it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_store_file(
    store: *const SneqStore,
    file: Option<&mut MaybeUninit<*const u8>>,
    length: Option<&mut MaybeUninit<usize>>,
) -> SneqStatus {
    status(|| {
        // SAFETY: the header's contract.
        let found = unsafe { (*opened(store)?).in_use }.file?;
        put(file, found.cast()).and(put(length, found.len()))
    })
}

/// The release in use, below which updates are refused. It is 0 with no key or no file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_store_release(store: *const SneqStore) -> u32 {
    // SAFETY: the header's contract.
    unsafe { opened(store).map_or(0, |opened| (*opened).in_use.release) }
}

/// Starts to write a file of exactly `length` bytes to the spare slot. Any update under way is abandoned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_update_begin(store: *mut SneqStore, length: usize) -> SneqStatus {
    // SAFETY: the header's contract. The old update has ended before the store is borrowed again.
    status(|| unsafe {
        let opened = opened(store)?;
        ((*opened).update, (*opened).left, (*opened).last) = (None, length, None);
        let (file, store) = ((*opened).in_use.file, &mut (*opened).store);
        let update = match file.is_ok_and(|file| file.cast() != (*opened).slot_a) {
            true => store.update_beside_b(length),
            false => store.update(length),
        };
        (*opened).update = Some(update.map_err(of_store)?);
        Ok(())
    })
}

/// Appends any number of bytes, erasing pages as they are reached. After an error, begin again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_update_write(
    store: *mut SneqStore,
    bytes: *const c_void,
    length: usize,
) -> SneqStatus {
    // SAFETY: the header's contract.
    status(|| unsafe {
        let (opened, mut bytes) = (opened(store)?, array(bytes.cast::<u8>(), length)?);
        let update = (*opened).update.as_mut().ok_or(SNEQ_ERROR_ARGUMENT)?;
        (*opened).left = (*opened)
            .left
            .checked_sub(length)
            .ok_or(SNEQ_ERROR_ARGUMENT)?;
        if let (0, [rest @ .., last]) = ((*opened).left, bytes) {
            (bytes, (*opened).last) = (rest, Some(*last));
        }
        update.write(bytes).map_err(of_store)
    })
}

/// Checks the new file, with its signature if there is a key, and puts it to use. If it is refused, the old one stays.
/// Whatever the status, ask `sneq_store_file` again and open what it gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_update_commit(store: *mut SneqStore) -> SneqStatus {
    // SAFETY: the header's contract. The update has ended before the store is read.
    status(|| unsafe {
        let opened = opened(store)?;
        let mut update = (*opened).update.take().ok_or(SNEQ_ERROR_ARGUMENT)?;
        let outcome = (update.write((*opened).last.as_slice())).and_then(|()| update.commit());
        (*opened).in_use = InUse::of(&(*opened).store);
        outcome.map_err(of_store)
    })
}
