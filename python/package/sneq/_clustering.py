"""Spectral clustering."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from . import _sneq
from ._estimator import Clusterer, Estimator, dense_points, not_fitted
from ._options import Size
from ._report import Reporter
from ._sources import Data, existing, is_path


@dataclass
class _Fit:
    """A pickle has only the points and the options, which give the same clustering again."""

    points: NDArray[np.float64] | str
    options: dict[str, Any]
    found: _sneq.Clustering | None = None

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return _Fit, (self.points, self.options)

    def clustering(self, reporter: Reporter) -> _sneq.Clustering:
        if self.found is None:
            self.found = _sneq.Clustering(reporter, self.points, self.options)
        return self.found


class SpectralClustering(Clusterer, Estimator):
    """Spectral clustering on a compressed kernel, by the integer code that a device runs.

    Args:
        n_clusters: From 1 to 255, or 'auto' for as many as there are.
        kernel: 'sign', 'binary', 'quantised', 'sparse', 'neighbours' or 'linear'. 'auto' chooses
            from the data and the RAM.
        n_neighbors: How many nearest points the neighbours kernel joins each to, or 'auto'.
        kernel_bits: Bits an entry of the quantised kernel: 2, 3 or 4.
        threshold: Cut the kernel at √2 times so many standard deviations of the inner products.
        density: Or cut it so that about this share of its entries is not zero.
        sketch: Keep only a sign sketch of each point, of so many bits.
        standardise: Give every column the same spread.
        centre: Subtract the mean point.
        ram: The RAM that a device has, such as '96KiB'. The best kernel that fits is chosen.
        random_state: The seed. None draws one from NumPy.
        threads: One a core by default. The result does not depend on it.
        verbose: Show progress, and any reason to doubt the labels, on standard error.

    Attributes:
        labels_: Each point's cluster, numbered from 0 in order of first appearance.
        eigenvalues_: In descending order. The last lies beyond those that were used.
        kernel_: The kernel that was used.
        ram_bytes_: All the RAM that a device needs.
    """

    __module__ = "sneq"

    labels_: NDArray[np.int64]
    eigenvalues_: NDArray[np.float64]
    kernel_: str
    ram_bytes_: int

    def __init__(
        self,
        n_clusters: int | Literal["auto"] = "auto",
        *,
        kernel: str = "auto",
        n_neighbors: int | Literal["auto"] | None = None,
        kernel_bits: int | None = None,
        threshold: float | None = None,
        density: float | None = None,
        sketch: int | None = None,
        standardise: bool = False,
        centre: bool = True,
        ram: Size | None = None,
        random_state: int | np.random.RandomState | None = 0,
        threads: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.kernel = kernel
        self.n_neighbors = n_neighbors
        self.kernel_bits = kernel_bits
        self.threshold = threshold
        self.density = density
        self.sketch = sketch
        self.standardise = standardise
        self.centre = centre
        self.ram = ram
        self.random_state = random_state
        self.threads = threads
        self.verbose = verbose

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.sparse = True
        return tags

    def _options(self) -> dict[str, Any]:
        options = self.get_params()
        del options["threads"], options["verbose"]
        if self.kernel == "auto":
            del options["kernel"]
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            options["random_state"] = (self.random_state or np.random).randint(2**31)
        return options

    def _points(self, X: Data, reset: bool) -> NDArray[np.float64] | str:
        return existing("X", X) if is_path(X) else dense_points(self, X, reset)

    def fit(self, X: Data, y: object = None) -> Self:
        """Clusters the rows of an array, a sparse matrix, a frame or a file. `y` is ignored.

        A pickle holds the rows, but only the path of a file.
        """
        fit = _Fit(self._points(X, reset=True), self._options())
        # scikit-learn asks for one cluster, where the library has nothing to do.
        if self.n_clusters == 1 and not isinstance(fit.points, str):
            self.labels_, self.eigenvalues_ = np.zeros(len(fit.points), np.int64), np.empty(0)
            self.kernel_, self.ram_bytes_ = "none", 0
        else:
            with Reporter(self.verbose, self.threads) as reporter:
                found = fit.clustering(reporter)
            self.labels_, self.eigenvalues_ = _labels(found.labels), np.array(found.eigenvalues)
            self.kernel_, self.ram_bytes_ = found.kernel, found.ram_bytes
            self.n_features_in_ = found.dims
        self._fit = fit
        return self

    def fit_predict(self, X: Data, y: object = None) -> NDArray[np.int64]:
        """`fit`, and then `labels_`."""
        return self.fit(X).labels_

    def predict(self, X: Data) -> NDArray[np.int64]:
        """The cluster of each new point, with no refit."""
        if not hasattr(self, "_fit"):
            raise not_fitted(self)
        points = self._points(X, reset=False)
        if self.kernel_ == "none" and not isinstance(points, str):
            return np.zeros(len(points), np.int64)
        with Reporter(self.verbose, self.threads) as reporter:
            found = self._fit.clustering(reporter)
            if not np.array_equal(_labels(found.labels), self.labels_):
                raise ValueError("the file that was fitted has changed since; call `fit` again")
            return _labels(found.assign(reporter, points))


def _labels(labels: bytes) -> NDArray[np.int64]:
    return np.frombuffer(labels, np.uint8).astype(np.int64)
