//! The points of a clustering. Each kind has a call of its own, so that a program links only those it uses.

use core::ffi::c_void;

use sneq_runtime::cluster::{Codes, Points, Reader, Sample, Sketches, Source};

use crate::foreign::{Holds, array, array_mut, fill, held, status};
use crate::model::{SneqModel, opened};
use crate::status::*;

/// Points that can be clustered.
#[repr(C)]
pub struct SneqSource {
    aligned: u64,
    opaque: [usize; 22],
}

/// Room for any kind of source.
type Storage = core::mem::MaybeUninit<[usize; 16]>;

/// A source whose type is known only to `as_source`.
pub(crate) struct AnySource {
    storage: Storage,
    as_source: fn(*mut Storage) -> *mut dyn Source,
    holds_sketches: bool,
}

// SAFETY: no other handle has this mark.
unsafe impl Holds<AnySource> for SneqSource {
    const MARK: u32 = u32::from_le_bytes(*b"SRCE");
}

impl AnySource {
    fn new<S: Source + 'static>(source: S) -> AnySource {
        const {
            assert!(size_of::<S>() <= size_of::<Storage>());
            assert!(align_of::<S>() <= align_of::<Storage>());
        }
        let mut storage = Storage::uninit();
        // SAFETY: it fits, and is aligned.
        unsafe { storage.as_mut_ptr().cast::<S>().write(source) };
        AnySource {
            storage,
            as_source: |storage| storage.cast::<S>(),
            holds_sketches: false,
        }
    }
}

/// # Safety
///
/// The header's contract.
pub(crate) unsafe fn points_of<'a>(source: *mut SneqSource) -> OrStatus<&'a mut dyn Source> {
    // SAFETY: `as_source` was made for the type that is stored.
    unsafe {
        let any = &mut *held(source)?;
        Ok(&mut *(any.as_source)(&mut any.storage))
    }
}

/// `count` points of `dims` values, one after another in RAM or in memory-mapped flash.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_source_i8(
    source: *mut SneqSource,
    values: *const i8,
    count: usize,
    dims: usize,
) -> SneqStatus {
    // SAFETY: the header's contract.
    unsafe { in_memory(source, values, count, dims) }
}

/// The same for unsigned bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_source_u8(
    source: *mut SneqSource,
    values: *const u8,
    count: usize,
    dims: usize,
) -> SneqStatus {
    // SAFETY: the header's contract.
    unsafe { in_memory(source, values, count, dims) }
}

/// The same for 16-bit values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_source_i16(
    source: *mut SneqSource,
    values: *const i16,
    count: usize,
    dims: usize,
) -> SneqStatus {
    // SAFETY: the header's contract.
    unsafe { in_memory(source, values, count, dims) }
}

/// # Safety
///
/// The header's contract.
unsafe fn in_memory<T: Sample + 'static>(
    source: *mut SneqSource,
    values: *const T,
    count: usize,
    dims: usize,
) -> SneqStatus {
    // SAFETY: the caller's promise.
    unsafe {
        fill(source, || {
            let values = array(values, count.saturating_mul(dims))?;
            Ok(AnySource::new(Points::new(values, dims)))
        })
    }
}

/// The length of the buffer, in values, that the next two calls need for points of `dims` values.
#[unsafe(no_mangle)]
pub extern "C" fn sneq_source_buffer_length(dims: usize) -> usize {
    Reader::buffer_len(dims)
}

/// Points that `fetch` writes to `values` when asked, as from external flash.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_source_reader(
    source: *mut SneqSource,
    fetch: Option<
        unsafe extern "C" fn(context: *mut c_void, index: usize, values: *mut i16, dims: usize),
    >,
    context: *mut c_void,
    count: usize,
    dims: usize,
    buffer: *mut i16,
    buffer_length: usize,
) -> SneqStatus {
    // SAFETY: the header's contract.
    unsafe {
        fill(source, || {
            let fetch = fetch.ok_or(SNEQ_ERROR_ARGUMENT)?;
            let fetch = move |index, values: &mut [i16]| {
                fetch(context, index, values.as_mut_ptr(), values.len())
            };
            let reader = Reader::new(count, dims, array_mut(buffer, buffer_length)?, fetch);
            reader.map(AnySource::new).map_err(of_clustering)
        })
    }
}

/// The `count` listed `nodes` of a model, or all of its nodes if `nodes` is null. Each has `sneq_model_dims` values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_source_codes(
    source: *mut SneqSource,
    model: *const SneqModel,
    nodes: *const u32,
    count: usize,
    buffer: *mut i16,
    buffer_length: usize,
) -> SneqStatus {
    // SAFETY: the header's contract.
    unsafe {
        fill(source, || {
            let mut codes = Codes::new(opened(model)?, array_mut(buffer, buffer_length)?);
            if !nodes.is_null() {
                let nodes = array(nodes, count)?;
                codes = codes.and_then(|codes| codes.subset(nodes));
            }
            codes.map(AnySource::new).map_err(of_clustering)
        })
    }
}

/// The memory for the sketches of `count` points, at any alignment.
#[unsafe(no_mangle)]
pub extern "C" fn sneq_sketch_bytes(count: usize, bits: usize) -> usize {
    Sketches::bytes(count, bits)
}

/// An empty list of sign sketches. `bits` is a multiple of 32, at most 4096, and is what a clustering sees as `dims`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_source_sketches(
    source: *mut SneqSource,
    bits: usize,
    memory: *mut c_void,
    memory_bytes: usize,
) -> SneqStatus {
    // SAFETY: the header's contract.
    unsafe {
        fill(source, || {
            let sketches = Sketches::new(bits, array_mut(memory.cast(), memory_bytes)?);
            Ok(AnySource {
                holds_sketches: true,
                ..AnySource::new(sketches.map_err(of_clustering)?)
            })
        })
    }
}

/// Sketches one more point, which need not be kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_sketch_push(
    source: *mut SneqSource,
    point: *const i16,
    dims: usize,
) -> SneqStatus {
    // SAFETY: the header's contract, and the flag tells the stored type.
    status(|| unsafe {
        let any = &mut *held(source)?;
        if !any.holds_sketches {
            return Err(SNEQ_ERROR_ARGUMENT);
        }
        let sketches = &mut *any.storage.as_mut_ptr().cast::<Sketches<'_>>();
        sketches.push(array(point, dims)?).map_err(of_clustering)
    })
}
