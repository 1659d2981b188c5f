//! The student: a short vector and a bias for each node, which learn the teacher's shortlists and are then coded.

use anyhow::Result;
use candle_core::Tensor;
use rand::Rng;
use rand::seq::SliceRandom;
use sneq_formats::model::Shape;

use crate::dense::{Matrix, normalise};
use crate::quantise::{Quantised, Targets, quantise};
use crate::random::Seed;
use crate::sparse::Csr;
use crate::train::ops::{Engine, Imitation, Parameter, Rivals, SparseMap, download};
use crate::train::semantic::{LabelBatch, LabelSampler};
use crate::train::{Embedding, Job, Part, finite, prefetch};
use crate::{knob, progress};

const NOISE_SHIFTS: usize = 1024;

/// What a step draws.
struct Batch {
    rivals: Rivals,
    labelled: Option<(LabelBatch, SparseMap)>,
    /// Where this step's noise starts in a table of it.
    shift: usize,
}

/// Something that gives each node a vector and a bias, and can be trained.
trait Learner {
    fn table(&self, shift: usize) -> Result<Tensor>;

    /// Each parameter, with its rate.
    fn parameters(&mut self) -> [(&mut Parameter, f32); 2];
}

pub(super) struct Course<'a> {
    lists: Imitation,
    labels: Option<LabelSampler<'a>>,
    engine: &'a Engine,
    settles: bool,
}

impl<'a> Course<'a> {
    pub fn new(job: &Job<'a>, lists: Imitation, engine: &'a Engine) -> Self {
        let labels = job
            .dataset
            .labels
            .as_ref()
            .filter(|_| job.settings.has(Part::Labels))
            .and_then(LabelSampler::new);
        Course {
            lists,
            labels,
            engine,
            settles: job.settings.has(Part::Settling),
        }
    }

    /// The student's floats, and its codes.
    pub fn teach(
        &self,
        start: Embedding,
        shape: Shape,
        seed: Seed,
    ) -> Result<(Embedding, Quantised)> {
        let (nodes, dims) = (start.vectors.height(), shape.dims());
        let noise = Matrix::random(
            nodes + NOISE_SHIFTS,
            dims,
            (knob("noise", 0.0) / dims as f32).sqrt(),
            &mut seed.of("noise").generator(),
        );
        let mut student = Student {
            vectors: Parameter::new(start.vectors, self.engine)?,
            priors: Parameter::new(Matrix::new(start.bias, 1), self.engine)?,
            noise: self.engine.upload(noise)?,
            coded: None,
            engine: self.engine,
        };
        let clock = std::time::Instant::now();
        self.train(
            "student",
            &mut student,
            knob("ss", 150.0) as usize,
            1.0,
            seed.of("floats"),
        )?;
        let targets = student.targets()?;
        let t1 = clock.elapsed();
        let mut quantised = quantise(&targets, shape, seed.of("codes"));
        let t2 = clock.elapsed();
        let error = quantised.mean_error(&targets.vectors);
        if self.settles {
            self.settle(&mut student, &mut quantised, seed.of("settling"))?;
            self.polish(&mut quantised, seed.of("polishing"))?;
        }
        if knob("curve", 0.0) > 0.0 {
            eprintln!(
                "student {t1:.1?} quantised {t2:.1?} settled {:.1?} err {error}",
                clock.elapsed()
            );
        }
        Ok((
            Embedding {
                vectors: targets.vectors,
                bias: targets.priors,
            },
            quantised,
        ))
    }

    /// Codes the nodes part by part. In between, those still free learn to make up for the errors of the rest.
    fn settle(&self, student: &mut Student, quantised: &mut Quantised, seed: Seed) -> Result<()> {
        let (nodes, shape) = (self.lists.nodes(), quantised.books.shape);
        let mut order: Vec<u32> = (0..nodes as u32).collect();
        order.shuffle(&mut seed.generator());
        let parts = knob("parts", 0.0) as usize;
        if parts == 0 {
            return Ok(());
        }
        let mut is_free = Matrix::new(vec![1.0; nodes * (shape.dims() + 1)], shape.dims() + 1);
        let parts: Vec<&[u32]> = order.chunks(nodes.div_ceil(parts)).collect();
        for (index, [done, next]) in parts.array_windows().enumerate() {
            done.iter()
                .for_each(|&node| is_free.row_mut(node as usize).fill(0.0));
            let (vectors, biases) = (
                quantised.books.decode(&quantised.codes),
                quantised.books.biases(&quantised.codes),
            );
            let coded = Matrix::from_rows(nodes, shape.dims() + 1, |node, row| {
                if is_free.row(node)[0] == 0.0 {
                    row[..shape.dims()].copy_from_slice(vectors.row(node));
                    row[shape.dims()] = biases[node];
                }
            });
            student.coded = Some([
                self.engine.upload(is_free.clone())?,
                self.engine.upload(coded)?,
            ]);
            self.train(
                "settling",
                student,
                knob("ps", 10.0) as usize,
                knob("plr", 0.3),
                seed.at(index),
            )?;
            let codes = quantised.books.encode(&student.targets()?.select(next));
            for (&node, code) in next.iter().zip(codes.chunks(shape.codebooks())) {
                quantised.codes[node as usize * code.len()..][..code.len()].copy_from_slice(code);
            }
        }
        Ok(())
    }

    /// Trains the words and their biases by the student's loss, with the codes fixed.
    fn polish(&self, Quantised { books, codes }: &mut Quantised, seed: Seed) -> Result<()> {
        let mut picks = Csr::with_width(books.shape.total_words());
        for code in codes.chunks(books.shape.codebooks()) {
            picks.push_row(
                (0..)
                    .step_by(books.shape.words())
                    .zip(code)
                    .map(|(first, &word)| (first + u32::from(word), 1.0)),
            );
        }
        let mut learner = Words {
            words: Parameter::new(books.words.clone(), self.engine)?,
            biases: Parameter::new(Matrix::new(books.bias.clone(), 1), self.engine)?,
            picks: SparseMap::new(picks, self.engine.form),
        };
        self.train(
            "polishing",
            &mut learner,
            knob("cs", 0.0) as usize,
            knob("clr", 0.001),
            seed,
        )?;
        books.words = finite(download(learner.words.tensor())?)?;
        books.bias = finite(download(learner.biases.tensor())?)?.into_values();
        Ok(())
    }

    fn train(
        &self,
        stage: &str,
        learner: &mut impl Learner,
        steps: usize,
        rate: f32,
        seed: Seed,
    ) -> Result<()> {
        let (bar, nodes) = (progress::bar(stage, steps), self.lists.nodes());
        let (count, lambda, slw) = (
            knob("rivals", 64.0) as usize,
            knob("lambda", 0.3),
            knob("slw", 0.1),
        );
        let draw = |step: usize| {
            let random = &mut seed.at(step).generator();
            let rivals =
                self.lists
                    .rivals(count, (lambda * nodes as f32 / count as f32).ln(), || {
                        random.random_range(0..nodes as u32)
                    });
            let labelled = self
                .labels
                .as_ref()
                .map(|labels| labels.draw(128, random))
                .map(|batch| {
                    let pick =
                        SparseMap::selection(batch.nodes.iter().copied(), nodes, self.engine.form);
                    (batch, pick)
                });
            Batch {
                rivals,
                labelled,
                shift: random.random_range(0..NOISE_SHIFTS),
            }
        };
        prefetch::each_batch(0..steps, draw, |step, batch| {
            let table = learner.table(batch.shift)?;
            let mut loss = self.lists.loss(&table, &batch.rivals)?;
            if knob("curve", 0.0) > 1.0 && (step % 25 == 0 || step + 1 == steps) {
                eprint!("{:.3} ", loss.to_scalar::<f32>()?);
            }
            if let Some((labelled, pick)) = &batch.labelled {
                let vectors = pick
                    .apply(&table)?
                    .narrow(1, 0, table.dim(1)? - 1)?
                    .contiguous()?;
                loss = (loss + (labelled.loss(&vectors, 1.5)? * f64::from(slw))?)?;
            }
            let gradients = loss.backward()?;
            for (parameter, own_rate) in learner.parameters() {
                parameter.step(
                    &gradients,
                    own_rate * rate * (1.0 - step as f32 / steps as f32),
                )?;
            }
            bar.inc(1);
            Ok(())
        })
    }
}

struct Student<'a> {
    vectors: Parameter,
    /// The biases, before the squared length of a unit vector is taken off.
    priors: Parameter,
    noise: Tensor,
    /// Ones in the rows of the nodes that are still free, and the table of the others.
    coded: Option<[Tensor; 2]>,
    engine: &'a Engine,
}

impl Student<'_> {
    fn targets(&self) -> Result<Targets> {
        let mut vectors = finite(download(self.vectors.tensor())?)?;
        vectors.update_rows(|_, row| normalise(row));
        Ok(Targets {
            vectors,
            priors: finite(download(self.priors.tensor())?)?.into_values(),
            by_distance: true,
        })
    }
}

impl Learner for Student<'_> {
    fn table(&self, shift: usize) -> Result<Tensor> {
        let mut vectors = self.engine.form.unit_rows(self.vectors.tensor())?;
        if knob("noise", 0.0) > 0.0 && self.coded.is_none() {
            vectors = self
                .engine
                .form
                .unit_rows(&(&vectors + self.noise.narrow(0, shift, vectors.dim(0)?)?)?)?;
        }
        let table = Tensor::cat(&[vectors, (self.priors.tensor() - 1.0)?], 1)?;
        Ok(self
            .coded
            .iter()
            .try_fold(table, |table, [is_free, coded]| (table * is_free)? + coded)?)
    }

    fn parameters(&mut self) -> [(&mut Parameter, f32); 2] {
        [
            (&mut self.vectors, knob("slr", 0.08)),
            (&mut self.priors, knob("blr", 0.02)),
        ]
    }
}

struct Words {
    words: Parameter,
    biases: Parameter,
    picks: SparseMap,
}

impl Learner for Words {
    fn table(&self, _: usize) -> Result<Tensor> {
        Ok(self.picks.apply(&Tensor::cat(
            &[self.words.tensor(), self.biases.tensor()],
            1,
        )?)?)
    }

    fn parameters(&mut self) -> [(&mut Parameter, f32); 2] {
        [(&mut self.words, 1.0), (&mut self.biases, 1.0)]
    }
}
