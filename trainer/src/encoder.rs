pub(crate) enum Weights {
    Tuned,
    Paper {
        first: candle_core::Tensor,
        layers: [candle_core::Tensor; 5],
    },
}
