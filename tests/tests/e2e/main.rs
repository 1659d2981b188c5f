//! End-to-end tests of the built binary, in one executable so that they link once.
mod adding;
#[cfg(unix)]
mod asking;
#[cfg(unix)]
mod catalogue;
mod checkpoints;
mod cluster;
mod demo;
#[cfg(unix)]
mod device;
mod directed;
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
#[cfg(unix)]
mod packing;
mod plan;
mod quality;
mod retraining;
mod retrieval;
#[cfg(unix)]
mod signing;
mod training;
