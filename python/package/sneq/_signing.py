"""Signing, for firmware that was built with a public key."""

import copy
from typing import TYPE_CHECKING, TypeVar

from . import _sneq
from ._model import Model
from ._sources import Path, as_path, existing

if TYPE_CHECKING:
    from ._monitor import Monitor

_Signed = TypeVar("_Signed", Model, "Monitor")


def keygen(path: Path) -> str:
    """Writes a private key that only you can read, and its public half with `.pub` added.

    Neither file may exist. It returns the public key in hexadecimal.
    """
    return _sneq.keygen(as_path("path", path))


def sign(model: _Signed, key: Path, *, release: int) -> _Signed:
    """A copy of a model or a monitor, signed with the private key in the file `key`.

    A device refuses any `release` below the highest that it has accepted.
    """
    signed = _sneq.sign(_file_of(model), existing("key", key), release)
    if isinstance(model, Model):
        _, encoder = model._file.__getnewargs__()
        return Model(_sneq.Model(signed, encoder), model._types)
    return copy.copy(model)._use(_sneq.Monitor(signed))


def verify(model: "Model | Monitor", key: Path) -> int:
    """The release of a model or a monitor that the public key in the file `key` signed.

    Raises:
        ValueError: That key did not sign it, or it has changed since.
    """
    return _sneq.verify(_file_of(model), existing("key", key))


def _file_of(model: "Model | Monitor") -> bytes:
    if not isinstance(model, Model) and not hasattr(model, "_fitted"):
        raise TypeError(f"`model` must be a Model or a Monitor, not {type(model).__name__}")
    return bytes(model)
