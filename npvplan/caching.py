"""Reusing work in memory, with keys that follow from what the work reads.

There are two tools, and neither takes a hand-written key. A `Description` holds all that a stage may read, so work
done for one can be reused for any equal one. `memoized` keeps a function's result under the function's own arguments.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from datetime import timedelta
from functools import cached_property, wraps
from pathlib import PurePath
from typing import Any, Concatenate, ParamSpec, TypeVar

from pydantic import BaseModel

Owner = TypeVar("Owner")
Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


def memoized(
    function: Callable[Concatenate[Owner, Arguments], Returned],
) -> Callable[Concatenate[Owner, Arguments], Returned]:
    """Keeps each result for as long as the first argument lives, under the other arguments.

    It suits methods and plain functions alike. The first argument must not change, and the others must be hashable.
    Unlike `functools.cache`, it lets large arrays go when the object that they belong to goes.
    """

    @wraps(function)
    def lookup(owner: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        results = owner.__dict__.setdefault("_memoized", {})
        key = (lookup, args, *kwargs.items())
        try:
            return results[key]
        except KeyError:
            pass
        return results.setdefault(key, function(owner, *args, **kwargs))

    return lookup


@dataclass(frozen=True, eq=False)
class Description:
    """A frozen record of all that one stage reads, which is also the key under which its work is reused.

    Subclass it as `@dataclass(frozen=True, eq=False)`. Two descriptions are equal if every field is equal, however
    deeply nested, so a new field, or a new key of a scenario block that a field holds, is part of the key at once.
    """

    @cached_property
    def _key(self) -> Hashable:
        return _fields_key(self)

    @cached_property
    def _hash(self) -> int:
        return hash(self._key)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Description) and self._key == other._key


class _Identity:
    """Stands in a key for an object that is not compared by value, such as a DataFrame or an estimator."""

    def __init__(self, value: object) -> None:
        self.value = value  # held, so that its id is not given to another object

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and self.value is other.value


def _key_of(value: Any) -> Hashable:
    """A hashable copy of a value. Types and order count, so 1 is not 1.0, and two orders of a dict differ."""
    if value is None or isinstance(value, str | Description):
        return value
    if isinstance(value, int | float | PurePath | timedelta):
        return type(value).__name__, value
    if isinstance(value, list | tuple):
        return type(value), *map(_key_of, value)
    if isinstance(value, set | frozenset):
        return frozenset(map(_key_of, value))
    if isinstance(value, Mapping):
        return dict, *map(_key_of, value.items())
    if isinstance(value, BaseModel):
        return type(value), frozenset(value.model_fields_set), *(_key_of(part) for _, part in value)
    if is_dataclass(value) and not isinstance(value, type) and type(value).__eq__ is not object.__eq__:
        return _fields_key(value)
    return _Identity(value)


def _fields_key(value: Any) -> Hashable:
    return type(value), *(_key_of(getattr(value, field.name)) for field in fields(value) if field.compare)
