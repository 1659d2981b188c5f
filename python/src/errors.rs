//! The library's errors and advice, in Python's terms.

use pyo3::PyErr;
use pyo3::exceptions::{
    PyConnectionError, PyKeyboardInterrupt, PyOSError, PyRuntimeError, PyValueError,
};
use sneq::{Error, Message, input};

pyo3::import_exception!(sneq._ids, UnknownIdError);

/// A setting of the library, as the argument that sets it.
pub fn as_argument(setting: &str) -> String {
    match setting {
        "bipartite" | "directed" | "items_only" | "lists" | "baskets" | "ordered"
        | "unweighted" | "header" | "with_edges" | "standardise" => format!("{setting}=True"),
        "no_header" => "header=False".to_owned(),
        "save_encoder" => "encoder=True".to_owned(),
        "clusters" => "`n_clusters`".to_owned(),
        "neighbours" => "`n_neighbors`".to_owned(),
        "as" => "`form`".to_owned(),
        "from" => "`from_model`".to_owned(),
        "names" => "`model`".to_owned(),
        "assign" => "`predict`".to_owned(),
        _ => format!("`{setting}`"),
    }
}

/// The commands that messages advise, and the calls that do their work.
const CALLS: [(&str, &str); 4] = [
    ("`sneq add`", "`Model.add`"),
    ("`sneq monitor run`", "`Monitor.load`"),
    ("`sneq device push`", "`push`"),
    ("`sneq sign`", "`sign`"),
];

pub fn spelled(message: &Message) -> String {
    let replace = |text: String, (command, call)| text.replace::<&str>(command, call);
    (CALLS.into_iter()).fold(message.spelled(as_argument), replace)
}

pub fn exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let text = spelled(&error.message());
    match error {
        Error::Input(input::Error::Unreadable(_)) | Error::Output(_) => PyOSError::new_err(text),
        Error::UnknownName(_) => UnknownIdError::new_err(text),
        Error::Device(_) | Error::Refused(..) => PyConnectionError::new_err(text),
        Error::Failed(_) => PyRuntimeError::new_err(text),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        _ => PyValueError::new_err(text),
    }
}

/// Says which argument held an unknown id.
pub fn in_argument(name: &str) -> impl Fn(Error) -> Error {
    move |error| match error {
        Error::UnknownName(message) => Error::UnknownName(message.at(name)),
        other => other,
    }
}
