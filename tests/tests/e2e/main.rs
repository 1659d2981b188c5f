//! End-to-end tests of the built binary, in one executable so that they link once.
mod manual;
mod plan;
mod retrieval;
