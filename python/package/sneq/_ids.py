"""Ids are text to the library. This spells Python's values so, and gives them back as they came."""

import datetime
import decimal
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

Id: TypeAlias = Any
"""An integer, a string, or anything else that `str` tells apart from the other ids."""

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
_SEVERAL = (list, tuple, set, frozenset, np.ndarray)


class UnknownIdError(KeyError, ValueError):
    """The model has no node of this id. The message suggests near ones."""

    __module__ = "sneq"

    def __str__(self) -> str:
        return str(self.args[0])


def plain(value: Any) -> int | float | str | list[Any] | None:
    """A cell that is none of these types, as one of them."""
    if type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if isinstance(value, np.datetime64):
        return None if np.isnat(value) else str(value)
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, bool):
        return str(value).lower()
    if value is None or isinstance(value, int | float | str | list):
        return value
    if isinstance(value, set | frozenset):
        # Their own order changes from one run to the next.
        return sorted(value, key=text)
    if isinstance(value, decimal.Decimal):
        return int(value) if value.is_finite() and value == int(value) else float(value)
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, bytes):
        # As in Parquet: text if they are, and else hexadecimal.
        own = value.decode(errors="surrogateescape")
        return own if own.isprintable() else value.hex()
    return str(value)


def text(node: Id) -> str:
    """The name that the library has for an id."""
    own = plain(node)
    if isinstance(own, float):
        return np.format_float_positional(own, trim="-")
    return str(int(own) if isinstance(own, int) else own).strip()


def listed(argument: str, ids: Iterable[Id]) -> list[Id]:
    """The ids in a list, an array or a column."""
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
        raise TypeError(f"`{argument}` must be a list of ids, such as [{ids!r}], not one id")
    if isinstance(ids, Mapping):
        raise TypeError(f"`{argument}` must be a list of ids, not a dict")
    if str(getattr(ids, "dtype", "")).lower() in ("bool", "boolean"):
        raise TypeError(f"`{argument}` must be a list of ids, not a mask; give `model.ids[mask]`")
    if len(getattr(ids, "shape", ())) > 1:
        raise TypeError(f"`{argument}` must be a list of ids, not a table; give one column of it")
    return sorted(ids, key=text) if isinstance(ids, set | frozenset) else list(ids)


def texts(argument: str, ids: Iterable[Id] | None) -> list[str] | None:
    """The names of the ids in a list, if one was given."""
    return None if ids is None else [text(node) for node in listed(argument, ids)]


@dataclass(frozen=True)
class IdType:
    """What one kind of node, or the classes, were in Python."""

    are_integers: bool | None = None
    """`None` where that is not known: they are then integers if all are written as such."""
    originals: Mapping[str, Id] = field(default_factory=dict)
    """By name, the ids that are neither text nor of the usual type."""

    @classmethod
    def of(cls, ids: Iterable[Id]) -> "IdType":
        """The type that gives back each of `ids`."""
        own = [node.item() if isinstance(node, np.number | np.str_) else node for node in ids]
        if all(type(node) is int or (type(node) is float and node.is_integer()) for node in own):
            return cls(are_integers=True)
        return cls(False, {text(node): node for node in own if not isinstance(node, str)})

    @classmethod
    def of_cells(cls, cells: Iterable[Any]) -> "IdType":
        """The same for a column, whose cells may list several ids or be missing."""
        distinct: set[Id] = set()
        for cell in cells:
            try:
                distinct.update(cell if isinstance(cell, _SEVERAL) else (cell,))
            except TypeError:
                distinct.add(text(cell))
        return cls.of(node for node in distinct if plain(node) is not None and node == node)

    def joined(self, other: "IdType") -> "IdType":
        """This type, with the odd ids of `other` too."""
        return IdType(self.are_integers, {**other.originals, **self.originals})

    def like(self, asked: Sequence[Id]) -> "IdType":
        """Where the type is not known, a question in text is answered in text."""
        is_text = self.are_integers is None and any(isinstance(node, str) for node in asked)
        return IdType(False, self.originals) if is_text else self

    def restored(self, names: Sequence[str]) -> list[Id]:
        """The id of each of `names`, which must be all of their kind for the type to be guessed."""
        are_integers = self.are_integers
        if are_integers is None:
            are_integers = all(map(_INTEGER.fullmatch, names))
        if are_integers:
            return [int(name) if _INTEGER.fullmatch(name) else name for name in names]
        return [self.originals.get(name, name) for name in names]


@dataclass(frozen=True)
class IdTypes:
    """Those of one model."""

    users: IdType = field(default_factory=IdType)
    items: IdType = field(default_factory=IdType)
    """Or of all nodes, where there are no users."""
    classes: IdType = field(default_factory=IdType)
