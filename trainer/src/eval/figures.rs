//! How each method did, run by run.

/// One figure's value in each run. It has none where it does not apply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Measurement(pub(super) Vec<f64>);

impl Measurement {
    /// In the order of the seeds.
    pub fn values(&self) -> &[f64] {
        &self.0
    }

    /// The mean over the runs.
    pub fn mean(&self) -> Option<f64> {
        (!self.0.is_empty()).then(|| self.0.iter().sum::<f64>() / self.0.len() as f64)
    }

    /// The sample standard deviation, which takes two runs.
    pub fn deviation(&self) -> Option<f64> {
        let mean = self.mean().filter(|_| self.0.len() > 1)?;
        let squares: f64 = self.0.iter().map(|value| (value - mean).powi(2)).sum();
        Some((squares / (self.0.len() - 1) as f64).sqrt())
    }
}

/// How one method did. Metrics go from 0 to 100.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MethodFigures {
    /// `floats`, `codes`, `codes+edges`, `codes+links`, or a baseline's name.
    pub method: &'static str,
    /// What it stores for each node.
    pub bits: Measurement,
    /// What it stores in all, without names and classes.
    pub bytes: Measurement,
    /// The chance that a test pair outscores a pair with no edge.
    pub auc: Measurement,
    /// Of the test neighbours in a ranking that hides the known ones.
    pub ndcg: Measurement,
    /// The share of the test neighbours that are in that ranking.
    pub recall: Measurement,
    /// With nothing hidden and every neighbour counted, to set beside the paper's table.
    pub ndcg_all: Measurement,
    /// Over the nodes whose labels training never saw.
    pub micro_f1: Measurement,
    /// The same, with every class counting alike.
    pub macro_f1: Measurement,
    /// The time that training took.
    pub seconds: Measurement,
    /// The part of it spent on gradient steps.
    pub step_seconds: Measurement,
}

impl MethodFigures {
    /// The means and deviations under the names that `sneq eval` prints, with new ones last.
    pub fn columns(&self) -> Vec<(&'static str, Option<f64>)> {
        vec![
            ("bits", self.bits.mean()),
            ("auc", self.auc.mean()),
            ("ndcg", self.ndcg.mean()),
            ("ndcg_all", self.ndcg_all.mean()),
            ("micro_f1", self.micro_f1.mean()),
            ("macro_f1", self.macro_f1.mean()),
            ("auc_sd", self.auc.deviation()),
            ("ndcg_sd", self.ndcg.deviation()),
            ("seconds", self.seconds.mean()),
            ("step_seconds", self.step_seconds.mean()),
            ("recall", self.recall.mean()),
            ("recall_sd", self.recall.deviation()),
            ("bytes", self.bytes.mean()),
        ]
    }
}

/// The row of `method`, which its first run adds.
pub(super) fn row<'a>(
    table: &'a mut Vec<MethodFigures>,
    method: &'static str,
) -> &'a mut MethodFigures {
    let found = table.iter().position(|row| row.method == method);
    let place = found.unwrap_or(table.len());
    table.extend(found.is_none().then(|| MethodFigures {
        method,
        ..MethodFigures::default()
    }));
    &mut table[place]
}
