//! Keyword arguments, with errors that name them.

use std::ops::RangeInclusive;

use clap::ValueEnum;
use pyo3::conversion::FromPyObjectOwned;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyInt, PyString};

fn refusal(name: &str, wanted: &str, value: &Bound<'_, PyAny>) -> String {
    let shown = value.repr().map_or(String::new(), |text| text.to_string());
    format!("`{name}` must be {wanted}, not {shown:.60}")
}

fn typed<'py, T: FromPyObjectOwned<'py>>(
    name: &str,
    wanted: &str,
    value: &Bound<'py, PyAny>,
) -> PyResult<T> {
    (value.extract()).map_err(|_| PyTypeError::new_err(refusal(name, wanted, value)))
}

/// A whole number within `range`.
pub fn count<T: TryFrom<u64>>(
    name: &str,
    value: &Bound<'_, PyAny>,
    range: RangeInclusive<u64>,
) -> PyResult<T> {
    let wanted = match range.end() {
        &u64::MAX => format!("a whole number from {} up", range.start()),
        most => format!("a whole number from {} to {most}", range.start()),
    };
    if value.is_instance_of::<PyBool>() {
        return Err(PyTypeError::new_err(refusal(name, &wanted, value)));
    }
    let number = u64::try_from(typed::<i128>(name, &wanted, value)?).ok();
    (number
        .filter(|number| range.contains(number))
        .and_then(|number| number.try_into().ok()))
    .ok_or_else(|| PyValueError::new_err(refusal(name, &wanted, value)))
}

/// The arguments of one call. `None` is an argument that was not given.
pub struct Options<'py> {
    left: Bound<'py, PyDict>,
    known: Vec<&'static str>,
}

impl<'py> Options<'py> {
    /// What `read` makes of `given`, of which it must take every one.
    pub fn read<T>(
        given: &Bound<'py, PyDict>,
        read: impl FnOnce(&mut Self) -> PyResult<T>,
    ) -> PyResult<T> {
        let (left, known) = (given.copy()?, Vec::new());
        let mut options = Options { left, known };
        let result = read(&mut options)?;
        let Some((unknown, _)) = options.left.iter().next() else {
            return Ok(result);
        };
        let near = (given.py().import("difflib")?)
            .call_method1("get_close_matches", (&unknown, options.known, 1))?;
        let hint =
            (near.get_item(0)).map_or(String::new(), |near| format!("; did you mean `{near}`?"));
        Err(PyTypeError::new_err(format!(
            "there is no argument `{unknown}`{hint}"
        )))
    }

    fn with<T>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&Bound<'py, PyAny>) -> PyResult<T>,
    ) -> PyResult<Option<T>> {
        self.known.push(name);
        let value = self
            .left
            .call_method1("pop", (name, self.left.py().None()))?;
        (!value.is_none()).then(|| read(&value)).transpose()
    }

    pub fn typed<T: FromPyObjectOwned<'py>>(
        &mut self,
        name: &'static str,
        wanted: &str,
    ) -> PyResult<Option<T>> {
        self.with(name, |value| typed(name, wanted, value))
    }

    pub fn switch(&mut self, name: &'static str) -> PyResult<Option<bool>> {
        self.typed(name, "True or False")
    }

    pub fn flag(&mut self, name: &'static str) -> PyResult<bool> {
        Ok(self.switch(name)? == Some(true))
    }

    pub fn number(&mut self, name: &'static str) -> PyResult<Option<f64>> {
        self.typed(name, "a number")
    }

    pub fn count<T: TryFrom<u64>>(
        &mut self,
        name: &'static str,
        range: RangeInclusive<u64>,
    ) -> PyResult<Option<T>> {
        self.with(name, |value| count(name, value, range))
    }

    /// A count, or `None` within for `"auto"`.
    pub fn count_or_auto<T: TryFrom<u64>>(
        &mut self,
        name: &'static str,
        range: RangeInclusive<u64>,
    ) -> PyResult<Option<Option<T>>> {
        self.with(name, |value| match value.extract::<String>().as_deref() {
            Ok("auto") => Ok(None),
            Ok(_) => Err(PyValueError::new_err(refusal(
                name,
                "a whole number or 'auto'",
                value,
            ))),
            Err(_) => count(name, value, range).map(Some),
        })
    }

    /// Text that `parse` knows.
    pub fn parsed<T>(
        &mut self,
        name: &'static str,
        wanted: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> PyResult<Option<T>> {
        self.with(name, |value| {
            parse(&typed::<String>(name, wanted, value)?)
                .ok_or_else(|| PyValueError::new_err(refusal(name, wanted, value)))
        })
    }

    pub fn choice<T: Clone>(
        &mut self,
        name: &'static str,
        choices: &[(&str, T)],
    ) -> PyResult<Option<T>> {
        let names = Vec::from_iter(choices.iter().map(|(name, _)| format!("'{name}'")));
        let find = |text: &str| Some(choices.iter().find(|choice| choice.0 == text)?.1.clone());
        self.parsed(name, &format!("one of {}", names.join(", ")), find)
    }

    /// One of the values that the command's flag takes.
    pub fn variant<T: ValueEnum>(&mut self, name: &'static str) -> PyResult<Option<T>> {
        let values = T::value_variants().iter().filter_map(T::to_possible_value);
        let names = Vec::from_iter(values.map(|value| format!("'{}'", value.get_name())));
        self.parsed(name, &format!("one of {}", names.join(", ")), |text| {
            T::from_str(text, false).ok()
        })
    }

    pub fn size(&mut self, name: &'static str) -> PyResult<Option<usize>> {
        self.with(name, |value| {
            let wanted = "a size such as 65536 or '64KiB'";
            sneq::parse_size(&value.to_string())
                .map_err(|_| PyValueError::new_err(refusal(name, wanted, value)))
        })
    }

    pub fn column(&mut self, name: &'static str) -> PyResult<Option<String>> {
        self.with(name, |value| column(name, value))
    }

    pub fn columns(&mut self, name: &'static str) -> PyResult<Vec<String>> {
        let all = self.with(name, |value| match value.try_iter() {
            Ok(all) if !value.is_instance_of::<PyString>() => {
                all.map(|each| column(name, &each?)).collect()
            }
            _ => Ok(vec![column(name, value)?]),
        });
        Ok(all?.unwrap_or_default())
    }
}

fn column(name: &str, value: &Bound<'_, PyAny>) -> PyResult<String> {
    match value.is_instance_of::<PyInt>() {
        true => Ok(value.to_string()),
        false => typed(name, "a column's name, or its number from 1", value),
    }
}

/// Refuses two arguments that were both given, and exclude each other.
pub fn not_both([(one, has_one), (other, has_other)]: [(&str, bool); 2]) -> PyResult<()> {
    match has_one && has_other {
        true => Err(PyValueError::new_err(format!(
            "give `{one}` or `{other}`, not both"
        ))),
        false => Ok(()),
    }
}
