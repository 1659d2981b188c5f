//! Opening a model, and its names.

use core::ffi::{CStr, c_char, c_void};
use core::mem::MaybeUninit;

use sneq_runtime::model::{Model, Name};

use crate::foreign::{Holds, array, array_mut, fill, held, put, status};
use crate::status::*;

/// A checked model, which is read in place.
#[repr(C)]
pub struct SneqModel {
    aligned: u64,
    opaque: [usize; 38],
}

// SAFETY: no other handle has this mark.
unsafe impl Holds<Model<'static>> for SneqModel {
    const MARK: u32 = u32::from_le_bytes(*b"MODL");
}

/// # Safety
///
/// The header's contract.
pub(crate) unsafe fn opened(model: *const SneqModel) -> OrStatus<&'static Model<'static>> {
    // SAFETY: by that contract, the handle and its bytes outlast every use.
    unsafe { Ok(&*held(model)?) }
}

/// Checks the model in `bytes`, at any alignment. It may be followed by anything, so `length` can be that of a whole
/// flash region. This reads all of the model, so keep the result between queries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_model_open(
    model: *mut SneqModel,
    bytes: *const c_void,
    length: usize,
) -> SneqStatus {
    // SAFETY: the header's contract.
    unsafe {
        fill(model, || {
            Model::open(array(bytes.cast(), length)?).map_err(of_model)
        })
    }
}

/// The number of nodes. Their indices start at 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_model_nodes(model: *const SneqModel) -> u32 {
    // SAFETY: the header's contract.
    unsafe { opened(model) }.map_or(0, Model::nodes)
}

/// The number of values in a node's vector.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_model_dims(model: *const SneqModel) -> usize {
    // SAFETY: the header's contract.
    unsafe { opened(model) }.map_or(0, |model| model.shape().dims())
}

/// The checksum that tells one model from another, as `sneq inspect` prints it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_model_checksum(model: *const SneqModel) -> u32 {
    // SAFETY: the header's contract.
    unsafe { opened(model) }.map_or(0, Model::checksum)
}

/// What one unit of a vector's values stands for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_model_scale(model: *const SneqModel) -> f32 {
    // SAFETY: the header's contract.
    unsafe { opened(model) }.map_or(0.0, Model::scale)
}

/// What stands for the model's numbering of its nodes. Store it beside a history.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_model_stamp(model: *const SneqModel) -> u32 {
    // SAFETY: the header's contract.
    unsafe { opened(model) }.map_or(0, Model::stamp)
}

/// Whether a history that was stored under `stamp` means the same nodes in this model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_model_keeps(model: *const SneqModel, stamp: u32) -> bool {
    // SAFETY: the header's contract.
    unsafe { opened(model) }.is_ok_and(|model| model.keeps(stamp))
}

/// Whether `node` has left the catalogue. It is never recommended, and still counts in a history.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_node_is_gone(model: *const SneqModel, node: u32) -> bool {
    // SAFETY: the header's contract.
    unsafe { opened(model) }.is_ok_and(|model| model.is_gone(node))
}

/// Finds the node called `name`. In a model of users and items, `is_item` says which is meant.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_find_node(
    model: *const SneqModel,
    name: *const c_char,
    is_item: bool,
    node: Option<&mut MaybeUninit<u32>>,
) -> SneqStatus {
    status(|| {
        // SAFETY: the header's contract.
        let (model, name) = unsafe { (opened(model)?, c_text(name)?) };
        let (users, items) = (0..model.candidates().start, model.candidates());
        let is_user = !is_item && !users.is_empty();
        let among = if is_user { users } else { items };
        let found = model.names().find(name.into(), among);
        put(node, found.ok_or(SNEQ_ERROR_NOT_FOUND)?)
    })
}

/// Writes the name of `node` to `text`, in UTF-8 and with a final zero. In a model without names it is the index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_node_name(
    model: *const SneqModel,
    node: u32,
    text: *mut c_char,
    capacity: usize,
) -> SneqStatus {
    // SAFETY: the header's contract.
    status(|| unsafe {
        let name = opened(model)?.names().get(node);
        write_name(name, array_mut(text.cast(), capacity)?)
    })
}

/// Writes the title of `node`, in the same way. It is empty if the node has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_node_title(
    model: *const SneqModel,
    node: u32,
    text: *mut c_char,
    capacity: usize,
) -> SneqStatus {
    // SAFETY: the header's contract.
    status(|| unsafe {
        write_name(
            opened(model)?.title(node),
            array_mut(text.cast(), capacity)?,
        )
    })
}

/// Writes the name of a class, in the same way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_class_name(
    model: *const SneqModel,
    class_index: u32,
    text: *mut c_char,
    capacity: usize,
) -> SneqStatus {
    // SAFETY: the header's contract.
    status(|| unsafe {
        let classes = opened(model)?.classes().ok_or(SNEQ_ERROR_NO_CLASSES)?;
        let name = classes.names().get(class_index);
        write_name(name, array_mut(text.cast(), capacity)?)
    })
}

/// # Safety
///
/// Unless it is null, `text` ends in a zero.
unsafe fn c_text<'a>(text: *const c_char) -> OrStatus<&'a str> {
    // SAFETY: the caller's promise.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
    let text = text.ok_or(SNEQ_ERROR_ARGUMENT)?.to_str();
    text.map_err(|_| SNEQ_ERROR_NOT_FOUND)
}

fn write_name(name: Option<Name<'_>>, room: &mut [u8]) -> OrStatus {
    let digits = &mut [0; 20];
    let bytes = match name.ok_or(SNEQ_ERROR_NOT_FOUND)? {
        Name::Text(text) => text.as_bytes(),
        Name::Number(number) => decimal(number, digits),
    };
    let room = room.get_mut(..=bytes.len()).ok_or(SNEQ_ERROR_MEMORY)?;
    for (place, &byte) in room.iter_mut().zip(bytes.iter().chain(&[0])) {
        *place = byte;
    }
    Ok(())
}

/// `core::fmt` would add kilobytes of flash.
fn decimal(mut number: u64, digits: &mut [u8; 20]) -> &[u8] {
    let mut first = 0;
    for (index, digit) in digits.iter_mut().enumerate().rev() {
        (*digit, first, number) = (b'0' + (number % 10) as u8, index, number / 10);
        if number == 0 {
            break;
        }
    }
    digits.get(first..).unwrap_or_default()
}
