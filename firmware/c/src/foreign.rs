//! C's memory as Rust's: arrays, results, and values kept inside opaque handles.

use core::mem::MaybeUninit;
use core::slice;

use crate::status::{OrStatus, SNEQ_ERROR_ARGUMENT, SNEQ_OK, SneqStatus};

/// Turns the outcome of a call into its status.
pub fn status(call: impl FnOnce() -> OrStatus) -> SneqStatus {
    call().err().unwrap_or(SNEQ_OK)
}

fn check<T>(start: *const T, length: usize) -> OrStatus {
    let fits = length <= isize::MAX as usize / size_of::<T>();
    (fits && !start.is_null() && start.is_aligned())
        .then_some(())
        .ok_or(SNEQ_ERROR_ARGUMENT)
}

/// # Safety
///
/// Unless it is null, `start` points at `length` values that do not change for `'a`.
pub unsafe fn array<'a, T>(start: *const T, length: usize) -> OrStatus<&'a [T]> {
    if length == 0 {
        return Ok(&[]);
    }
    // SAFETY: the caller's promise, and the check.
    check(start, length).map(|()| unsafe { slice::from_raw_parts(start, length) })
}

/// # Safety
///
/// Unless it is null, `start` points at `length` values that nothing else uses for `'a`.
pub unsafe fn array_mut<'a, T>(start: *mut T, length: usize) -> OrStatus<&'a mut [T]> {
    if length == 0 {
        return Ok(&mut []);
    }
    // SAFETY: the caller's promise, and the check.
    check(start, length).map(|()| unsafe { slice::from_raw_parts_mut(start, length) })
}

/// A place for a result.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

pub fn put<T>(place: Out<'_, T>, value: T) -> OrStatus {
    place.ok_or(SNEQ_ERROR_ARGUMENT)?.write(value);
    Ok(())
}

/// What a handle holds: a mark of its kind, and a value if the mark is right.
#[repr(C)]
struct Marked<T> {
    mark: u32,
    value: T,
}

/// A C struct that is only room for a `T`.
///
/// # Safety
///
/// `MARK` is not zero, and belongs to this pair of types alone.
pub unsafe trait Holds<T>: Sized {
    const MARK: u32;
}

/// Stores what `make` gives. If it fails, the handle is left empty.
///
/// # Safety
///
/// Unless it is null, `handle` may be written.
pub unsafe fn fill<T, H: Holds<T>>(
    handle: *mut H,
    make: impl FnOnce() -> OrStatus<T>,
) -> SneqStatus {
    const {
        assert!(size_of::<Marked<T>>() <= size_of::<H>());
        assert!(align_of::<Marked<T>>() <= align_of::<H>());
    }
    status(|| {
        check(handle, 1)?;
        // SAFETY: the handle is large enough, and aligned.
        unsafe {
            handle.cast::<u32>().write(0);
            let (mark, value) = (H::MARK, make()?);
            handle.cast::<Marked<T>>().write(Marked { mark, value });
        }
        Ok(())
    })
}

/// Where the value in `handle` is.
///
/// # Safety
///
/// Unless it is null, `handle` is all zero or has been through [`fill`].
pub unsafe fn held<T, H: Holds<T>>(handle: *const H) -> OrStatus<*mut T> {
    check(handle, 1)?;
    let marked = handle.cast::<Marked<T>>().cast_mut();
    // SAFETY: the mark is the handle's first word, and only `fill` writes this one, along with a value.
    unsafe {
        (handle.cast::<u32>().read() == H::MARK)
            .then(|| &raw mut (*marked).value)
            .ok_or(SNEQ_ERROR_ARGUMENT)
    }
}
