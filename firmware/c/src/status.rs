//! How a call ended.

use core::ffi::c_char;

use sneq_runtime::{cluster, model, monitor, retrieve, signature, store};

/// How a call ended. Errors are negative.
pub type SneqStatus = i32;

/// The call did its work.
pub const SNEQ_OK: SneqStatus = 0;
/// The work has steps left to run, or a window needs more samples.
pub const SNEQ_UNFINISHED: SneqStatus = 1;
/// A pointer is null or misaligned, a handle is not ready, or a count or a setting is out of range.
pub const SNEQ_ERROR_ARGUMENT: SneqStatus = -1;
/// A workspace, a buffer or a slot is too small.
pub const SNEQ_ERROR_MEMORY: SneqStatus = -2;
/// The bytes are erased, blank, or of another kind of file.
pub const SNEQ_ERROR_NO_MODEL: SneqStatus = -3;
/// The model or the monitor is cut short or damaged.
pub const SNEQ_ERROR_DAMAGED: SneqStatus = -4;
/// The model needs a newer library, or one built with SNEQ_EDGES.
pub const SNEQ_ERROR_UNSUPPORTED: SneqStatus = -5;
/// There is no such node, class, point, state or reason, or the model does not say what is popular.
pub const SNEQ_ERROR_NOT_FOUND: SneqStatus = -6;
/// The model was trained without labels.
pub const SNEQ_ERROR_NO_CLASSES: SneqStatus = -7;
/// A learner has seen too few windows, is still being taught, or has no alarm to accept.
pub const SNEQ_ERROR_TOO_EARLY: SneqStatus = -8;
/// The flash failed to erase or to write, or did not read back.
pub const SNEQ_ERROR_FLASH: SneqStatus = -9;
/// The file has no signature or another key's, or has been altered.
pub const SNEQ_ERROR_SIGNATURE: SneqStatus = -10;
/// The file is signed, and its release is below the one in use.
pub const SNEQ_ERROR_OLDER: SneqStatus = -11;

pub(crate) type OrStatus<T = ()> = Result<T, SneqStatus>;

/// A status in a few words. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn sneq_status_text(status: SneqStatus) -> *const c_char {
    let text = match status {
        SNEQ_OK => c"done",
        SNEQ_UNFINISHED => c"the work has steps left",
        SNEQ_ERROR_ARGUMENT => c"an argument is null, not ready or out of range",
        SNEQ_ERROR_MEMORY => c"a workspace or a buffer is too small",
        SNEQ_ERROR_NO_MODEL => c"the bytes are not a model",
        SNEQ_ERROR_DAMAGED => c"the model is cut short or damaged",
        SNEQ_ERROR_UNSUPPORTED => c"the model needs a newer library, or SNEQ_EDGES",
        SNEQ_ERROR_NOT_FOUND => c"there is no such node, class, point or state",
        SNEQ_ERROR_NO_CLASSES => c"the model has no classes",
        SNEQ_ERROR_TOO_EARLY => c"the learner has not seen enough for that",
        SNEQ_ERROR_FLASH => c"the flash failed",
        SNEQ_ERROR_SIGNATURE => c"the key did not sign the file",
        SNEQ_ERROR_OLDER => c"the file is older than the one in use",
        _ => c"unknown status",
    };
    text.as_ptr()
}

pub(crate) fn of_model(error: model::Error) -> SneqStatus {
    use model::Error::*;
    match error {
        Erased | Blank | NotAModel => SNEQ_ERROR_NO_MODEL,
        Version { .. } | UnknownSection(_) => SNEQ_ERROR_UNSUPPORTED,
        _ => SNEQ_ERROR_DAMAGED,
    }
}

pub(crate) fn of_query(error: retrieve::Error) -> SneqStatus {
    use retrieve::Error::*;
    match error {
        Workspace { .. } => SNEQ_ERROR_MEMORY,
        UnknownNode { .. } | NothingPopular => SNEQ_ERROR_NOT_FOUND,
        NoClasses => SNEQ_ERROR_NO_CLASSES,
        EdgesNotBuilt | LinksNotBuilt => SNEQ_ERROR_UNSUPPORTED,
        _ => SNEQ_ERROR_ARGUMENT,
    }
}

pub(crate) fn of_clustering(error: cluster::Error) -> SneqStatus {
    use cluster::Error::*;
    match error {
        WorkspaceTooSmall { .. } => SNEQ_ERROR_MEMORY,
        NoSuchPoint => SNEQ_ERROR_NOT_FOUND,
        Unfinished => SNEQ_UNFINISHED,
        _ => SNEQ_ERROR_ARGUMENT,
    }
}

pub(crate) fn of_monitoring(error: monitor::Error) -> SneqStatus {
    use monitor::Error::*;
    match error {
        MemoryTooSmall { .. } | TooManyStates => SNEQ_ERROR_MEMORY,
        TooFewWindows { .. } | Teaching | NoAlarm => SNEQ_ERROR_TOO_EARLY,
        NoSuchState => SNEQ_ERROR_NOT_FOUND,
        _ => SNEQ_ERROR_ARGUMENT,
    }
}

pub(crate) fn of_store(error: store::Error) -> SneqStatus {
    use store::Error::*;
    match error {
        TooLarge { .. } => SNEQ_ERROR_MEMORY,
        Flash(_) => SNEQ_ERROR_FLASH,
        Model(error) => of_model(error),
        Signature(signature::SignatureFault::Older { .. }) => SNEQ_ERROR_OLDER,
        Signature(_) => SNEQ_ERROR_SIGNATURE,
        _ => SNEQ_ERROR_ARGUMENT,
    }
}
