"""scikit-learn's base classes, or where it is not installed as much of them as we use."""
# ruff: noqa: F401

import contextlib
import inspect
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray


class Estimator:
    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Changes some of the constructor's arguments."""
        if unknown := params.keys() - self.get_params().keys():
            raise ValueError(f"there is no argument `{min(unknown)}`")
        vars(self).update(params)
        return self


class Clusterer:
    pass


def validate_data(estimator: Any, X: Any, reset: bool, **_: object) -> Any:
    points = np.array(X.toarray() if hasattr(X, "toarray") else X, dtype=np.float64)
    if points.ndim != 2:
        raise ValueError(f"`X` must have a row a point, and has the shape {points.shape}")
    if reset:
        estimator.n_features_in_ = points.shape[1]
    return points


NotFittedError = ValueError

if not TYPE_CHECKING:
    with contextlib.suppress(ImportError):
        # First, so that a version without it replaces nothing.
        from sklearn.utils.validation import validate_data  # isort: skip

        from sklearn.base import BaseEstimator as Estimator
        from sklearn.base import ClusterMixin as Clusterer
        from sklearn.exceptions import NotFittedError


def dense_points(estimator: Estimator, X: Any, reset: bool) -> NDArray[np.float64]:
    """A copy of `X`, checked by scikit-learn's rules. With `reset`, its columns are remembered."""
    points = validate_data(
        estimator, X, reset=reset, accept_sparse="csr", dtype=np.float64, copy=True
    )
    return np.ascontiguousarray(points.toarray() if hasattr(points, "toarray") else points)


def not_fitted(estimator: Estimator) -> Exception:
    return NotFittedError(f"this {type(estimator).__name__} is not fitted yet; call `fit` first")
