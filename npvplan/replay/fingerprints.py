"""Keys for fits: equal only if the content, the settings and the code are equal."""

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
    """The libraries' versions, and the source of the stages that shape a fit."""
    package = Path(__file__).parents[1]
    files = sorted(path for stage in ("decision", "evi", "replay") for path in (package / stage).glob("*.py"))
    return digest(*map(version, ("scikit-learn", "numpy", "scipy", "pandas")), *(path.read_bytes() for path in files))


def of_learner(learner: Learner) -> str:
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
    """Writes settings by value, and each class or function as a digest of the file that defines it."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=4)
        self.fast = True  # no back-references, which would depend on which objects happen to be shared

    def persistent_id(self, value: Any) -> str | None:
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
    return _unnamed.setdefault(id(value), (value, uuid.uuid4().hex))[1]
