//! End-to-end tests of the built binary, in one executable so that they link once.
mod adding;
mod demo;
#[cfg(unix)]
mod device;
mod export;
mod input;
mod limits;
mod manual;
mod names;
mod plan;
mod quality;
mod retrieval;
mod training;
