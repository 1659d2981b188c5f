//! The memory and the predicted error of each clustering kernel.
