"""Digests for the keys of fits, which are equal only if the data, the settings and the code are equal."""

import hashlib
import io
import pickle
import sys
import types
import uuid
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone

from npvplan.decision import custom
from npvplan.decision.learners import Learner

_unnamed: dict[int, tuple[object, str]] = {}  # code with no file to read, held so that its id is never reused


def digest(*parts: object) -> str:
    """Returns a digest of arrays, by their content, and of other values, by their `repr`."""
    state = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            state.update(f"{part.dtype}{part.shape}".encode())
            state.update(np.ascontiguousarray(part).data)
        else:
            state.update(f"{part!r};".encode())
    return state.hexdigest()[:40]


@cache
def of_code() -> str:
    """Returns a digest of the libraries' versions, and of the source of the packages that shape a fit."""
    package = Path(__file__).parents[1]
    files = sorted(path for stage in ("decision", "evi", "replay") for path in (package / stage).glob("*.py"))
    return digest(*map(version, ("scikit-learn", "numpy", "scipy", "pandas")), *(path.read_bytes() for path in files))


def of_learner(learner: Learner) -> str:
    """Returns a digest of a learner's settings and code. One that cannot be described is never found in the cache
    again.
    """
    source = learner.source
    if not learner.is_built_in:
        source = custom.estimator(source, not learner.classes) if isinstance(source, str) else clone(source)
    written = io.BytesIO()
    try:
        _Describer(written).dump((source, sorted(learner.params.items())))
    except (pickle.PicklingError, TypeError, ValueError, RecursionError):
        return digest(
            _this_process_only(learner.source), learner.params, learner.classes, learner.quantiles, learner.seed
        )
    return digest(of_code(), written.getvalue(), learner.classes, learner.quantiles, learner.seed)


class _Describer(pickle.Pickler):
    """A pickler that writes settings by value, and each class or function as a digest of the file that defines it."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=4)
        self.fast = True  # no back-references, which would depend on which objects happen to be shared

    def persistent_id(self, value: Any) -> str | None:
        """Returns the digest that stands for a class or function, and None for any other value."""
        if not isinstance(value, type | types.FunctionType):
            return None
        name = f"{value.__module__}.{value.__qualname__}"
        package = sys.modules.get(value.__module__.partition(".")[0])
        file = getattr(sys.modules.get(value.__module__), "__file__", None)
        if value.__module__ == "builtins":
            return None
        if "<" in name or value.__module__ == "__main__" or not file or not Path(file).is_file():
            return _this_process_only(value)
        return digest(name, getattr(package, "__version__", None), _as_loaded(value, file))


@cache
def _as_loaded(code: object, file: str) -> str:
    """The file behind a class or function, as it was when that object was first seen."""
    return digest(Path(file).read_bytes())


def _this_process_only(value: object) -> str:
    """A random name for an object, which stays the same while this process lives."""
    return _unnamed.setdefault(id(value), (value, uuid.uuid4().hex))[1]
