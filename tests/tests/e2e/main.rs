//! End-to-end tests of the built binary, in one executable so that they link once.
mod adding;
mod cluster;
mod demo;
#[cfg(unix)]
mod device;
mod eval_plot;
mod export;
#[cfg(unix)]
mod files;
#[cfg(unix)]
mod guides;
mod histories;
mod input;
mod limits;
mod manual;
mod monitor;
mod names;
mod plan;
mod quality;
mod retrieval;
#[cfg(unix)]
mod signing;
mod training;
