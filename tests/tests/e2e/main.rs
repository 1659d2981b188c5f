//! End-to-end tests of the built binary, in one executable so that they link once.
#[cfg(unix)]
mod device;
mod export;
mod demo;
mod manual;
mod plan;
mod retrieval;
mod adding;
mod quality;
mod training;
