"""Testing a recipe beside baselines."""

from dataclasses import dataclass
from typing import Literal, Unpack

from . import _sneq, _sources
from ._frames import is_a
from ._options import TrainingOptions
from ._report import Reporter
from ._sources import Data
from ._training import Graph


@dataclass(frozen=True, repr=False)
class Evaluation:
    """What `evaluate` found. It prints as a table, and a notebook draws it.

    Attributes:
        figures: For each method, such as 'codes' or 'popularity', the columns of `sneq eval` that
            apply to it. `pandas.DataFrame(figures).T` makes a frame of them.
        k: The length of the lists that recall and NDCG judged.
        svg: The metrics, the training curve and a map of the nodes, as an SVG document.
    """

    __module__ = "sneq"

    figures: dict[str, dict[str, float]]
    k: int
    svg: str

    def _table(self) -> list[list[str]]:
        names = list(next(iter(self.figures.values())))
        digits = {name: 0 if name in ("bits", "bytes") else 2 for name in names}
        return [["method", *names]] + [
            [method] + [f"{row[name]:.{digits[name]}f}" if name in row else "" for name in names]
            for method, row in self.figures.items()
        ]

    def __repr__(self) -> str:
        table = self._table()
        first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
        lines = ([row[0].ljust(first), *map(str.rjust, row[1:], widths)] for row in table)
        return "\n".join("  ".join(line).rstrip() for line in lines)

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        header, *rows = self._table()
        lines = ["<th>" + "<th>".join(header), *("<td>" + "<td>".join(row) for row in rows)]
        return f"<table><tr>{'<tr>'.join(lines)}</table>{self.svg}"


def evaluate(
    data: Data,
    features: Data = None,
    labels: Data = None,
    *,
    test: Data = None,
    split: Literal["random", "entries", "last", "time"] | None = None,
    k: int | None = None,
    runs: int = 1,
    baselines: bool = True,
    label_share: float | None = None,
    spare_test: bool = False,
    threads: int | None = None,
    verbose: bool = True,
    **options: Unpack[TrainingOptions],
) -> Evaluation:
    """Trains on part of a graph, and tests the model and some baselines on the rest.

    It takes the arguments of `train`, and:

    Args:
        test: Train on the whole graph, and test on these pairs, which have the form of `data`.
        split: Test on a 'random' tenth of the pairs, on each user's 'last' new item, or on the last
            tenth of the 'time'. By default 'last' if there is an order, and else 'random'.
            'entries' is the split of the SNEQ paper's authors.
        k: The length of the lists that are judged: 10 for users and items, and else 50.
        runs: Average over so many seeds.
        baselines: Test those too. On a large graph they take minutes.
        label_share: The share of the labels that training sees: 0.1 by default.
        spare_test: Leave the test pairs unused and test on others, to choose options by.
    """
    if split == "entries" and is_a(data, "networkx", "Graph"):
        data = data.to_directed()
    graph = Graph.of(data, features, labels, options)
    pairs = None if test is None else _sources.of_pairs("test", test, options).source
    graph.options.update(split=split, k=k, runs=runs, baselines=baselines)
    graph.options.update(label_share=label_share, spare_test=spare_test)
    with Reporter(verbose, threads) as reporter:
        methods, depth, svg = _sneq.evaluate(reporter, *graph.sources(), pairs, graph.options)
    figures = {
        method: {name: value for name, value in row if value is not None} for method, row in methods
    }
    return Evaluation(figures, depth, svg)
