//! What the fuzz targets do with their bytes. Each function panics on a finding.

pub mod arrays;
pub mod messages;
pub mod model;
pub mod monitor;
pub mod readers;

#[cfg(test)]
mod tests;
