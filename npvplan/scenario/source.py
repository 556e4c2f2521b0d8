"""Holds a scenario as the user wrote it, applies changes to it, and points errors at their file and line."""

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta
from os import PathLike
from os.path import expanduser
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from npvplan.errors import UserError, UserErrors, suggest
from npvplan.scenario import limits, yaml_text
from npvplan.scenario.consistency import contradictions
from npvplan.scenario.files import is_table
from npvplan.scenario.messages import explain
from npvplan.scenario.schema import Scenario
from npvplan.scenario.values import ENDS, Range, number
from npvplan.scenario.words import caption_of, without_caption


@dataclass(frozen=True)
class Source:
    """A scenario's raw values before validation, with the file and the lines that they came from."""

    values: dict[str, Any]
    name: str = "scenario"
    folder: Path = Path()
    lines: dict[str, int] = field(default_factory=dict)
    allow_import: tuple[str, ...] = ()

    @classmethod
    def open(cls, given: str | PathLike[str] | Mapping[str, Any], allow_import: tuple[str, ...] = ()) -> "Source":
        """Reads a scenario from the path of a YAML file, or copies one from a mapping."""
        if isinstance(given, Mapping):
            return cls(_copied(given, _snapshot), folder=Path.cwd(), allow_import=allow_import)
        path = Path(given)
        try:
            with path.open("rb") as file:
                content = file.read(limits.SCENARIO_BYTES + 1)
            if len(content) > limits.SCENARIO_BYTES:
                raise UserError(f"{path}: this is over the limit of {limits.SCENARIO_BYTES:,} bytes for a scenario.")
            values, lines = yaml_text.parse(content)
        except OSError as error:
            raise UserError(f"{path}: the scenario cannot be read: {error.strerror}. Check the path.") from None
        except yaml_text.YamlError as error:
            raise UserError(f"{path}:{error.line}: {error}") from None
        if not isinstance(values, dict):
            raise UserError(f"{path}:1: this is not a scenario. `npvplan init DATA` writes one for a data file.")
        return cls(values, str(path), path.parent.absolute(), lines, allow_import)

    def scenario(self) -> Scenario:
        """Returns the validated scenario, or raises UserErrors with the file and line of every mistake."""
        with self.locating():
            scenario, errors = self.validated()
            if errors or scenario is None:
                raise UserErrors(errors)
            limits.at_most(len(self.ranges()), limits.RANGES, "ranges", "Keep those that matter most.")
        return scenario

    def validated(self) -> tuple[Scenario | None, list[UserError]]:
        """Returns the scenario and its mistakes without raising. The scenario is None if any block is invalid."""
        context = {"folder": self.folder, "allow_import": self.allow_import}
        try:
            scenario = Scenario.model_validate(self.values, context=context)
        except ValidationError as failure:
            return None, list(explain(failure))
        return scenario, contradictions(scenario)

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Catches any UserError in a `with` block, and raises it again with the file and line of its key."""
        try:
            yield
        except UserError as failure:
            errors = sorted(failure.each(), key=lambda error: self._line(error.key or "") or 0)
            raise UserErrors(map(self._located, errors)) from failure.__cause__

    def _located(self, error: UserError) -> UserError:
        if error.key is None or isinstance(error, LocatedError):
            return error
        line = self._line(error.key)
        place = [f"{self.name}:{line}" if line else self.name, *([error.key] if error.key else [])]
        return LocatedError(": ".join(place), error)

    def _line(self, key: str) -> int | None:
        while key and key not in self.lines:
            key = key.rpartition(".")[0]
        return self.lines[key] if key else None

    def changed(self, changes: Mapping[str, Any]) -> "Source":
        """Returns a copy with a new value at each dotted key. A value of None removes the key."""
        values = _copied(self.values)
        for key, value in changes.items():
            with self.locating():
                self._check_names(key, changes, values)
                _spell_out_renewal(values, key)
                _spell_out_assumption(values, key)
                _set_at_key(values, key, _keeping_caption(values, key, _copied(value, _snapshot)), key)
        return replace(self, values=values)

    def _check_names(self, key: str, changes: Mapping[str, Any], values: dict[str, Any]) -> None:
        """Refuses a change under an unknown vendor, model or assumption, since the name is probably misspelt."""
        block, _, rest = key.partition(".")
        known = values.get(block) or {}
        if block not in ("vendors", "models", "assume") or not rest or not isinstance(known, dict):
            return
        name, deeper = _split_first_name(known, rest)
        used = any(name in value for value in changes.values() if isinstance(value, str))
        known = list(map(str, known))
        if name not in known and (not used if block == "assume" else deeper is not None):
            raise UserError(f"there is no {name!r} under `{block}`. {suggest(name, known)}", key)

    def ranges(self) -> dict[str, Range]:
        """Returns every number that is written as a range (low, likely, high), by its dotted key."""
        return {key: Range.parse(value, number) for key, value in _find_ranges(self.values, ())}

    def text(self, portable: bool = False) -> str:
        """Returns the scenario as YAML. Files are given by bare name, or by absolute path if `portable`."""
        return yaml_text.write(self._printable(self.values, (), portable))

    def flat(self) -> dict[str, str | float]:
        """Returns every value by its dotted key. A list of plain values is joined into one string."""
        return dict(_flattened(self._printable(self.values, (), portable=False), ()))

    def _printable(self, value: Any, path: tuple[str, ...], portable: bool) -> Any:
        if isinstance(value, dict):
            return {
                _printable_key(key, path): self._printable(item, (*path, key), portable) for key, item in value.items()
            }
        if isinstance(value, list):
            return [self._printable(item, path, portable) for item in value]
        is_path = path[-1:] == ("file",) or path[-2:] == ("file", "path")
        if is_path and isinstance(value, str | PathLike):
            return str(self.folder / expanduser(value)) if portable else Path(value).name
        if value is None or type(value) in (str, int, float, bool):
            return value
        return f"{value / timedelta(days=1):g} days" if isinstance(value, timedelta) else type(value).__name__


class LocatedError(UserError):
    """An error whose message starts with its file, line and key. `cause` is the message without them."""

    def __init__(self, place: str, error: UserError) -> None:
        super().__init__(f"{place}: {error}", error.key)
        self.cause = str(error)


def parse_change(text: str) -> tuple[str, Any]:
    """Parses a `key=value` argument of `--set` into a dotted key and a value."""
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise UserError(f"--set {text}: write it as key=value, such as discount=8%.")
    try:
        return key.strip(), yaml_text.parse(value, at=tuple(key.strip().split(".")))[0]
    except yaml_text.YamlError as error:
        raise UserError(f"--set {text}: {error}") from None


def _printable_key(key: Any, path: tuple[str, ...]) -> Any:
    """A key as text, unless it is one whose type an estimator relies on, such as a class in `class_weight`."""
    return key if type(key) in (int, float, bool) and yaml_text.key_at(path, str(key)) == key else str(key)


def _copied(value: Any, leaf: Callable[[Any], Any] = lambda same: same, depth: int = 0) -> Any:
    limits.at_most(depth, limits.SCENARIO_DEPTH, "levels of nesting", "Flatten the scenario.")
    if isinstance(value, Mapping):
        return {key: _copied(item, leaf, depth + 1) for key, item in value.items()}
    return [_copied(item, leaf, depth + 1) for item in value] if isinstance(value, list) else leaf(value)


def _snapshot(value: Any) -> Any:
    """Copies a table or an estimator, so that the caller's later edits to it do not affect a plan."""
    if is_table(value):
        return value.copy(deep=False)  # pandas copies on write
    if hasattr(value, "tolist"):  # numpy's and pandas' values, as Python's own
        return value.tolist()
    return copy.deepcopy(value) if hasattr(value, "get_params") else value


def _split_first_name(block: dict[str, Any], key: str) -> tuple[str, str | None]:
    """Splits a dotted key into its first name and the remainder. A name in `block` may itself contain dots."""
    names = [str(name) for name in block if f"{key}.".startswith(f"{name}.")]
    name = max(names, key=len, default=key.partition(".")[0])
    return name, key[len(name) + 1 :] if key != name else None


def _spell_out_renewal(values: dict[str, Any], key: str) -> None:
    """Before one term of a renewal quote that is left to its default changes, writes out the other terms."""
    vendors = values.get("vendors")
    for name, vendor in vendors.items() if isinstance(vendors, dict) else ():
        if key.startswith(f"vendors.{name}.price.") and isinstance(vendor, dict) and vendor.get("price") is None:
            current = vendor.get("current")
            vendor["price"] = _copied(current.get("price")) if isinstance(current, dict) else None


def _assumptions(values: dict[str, Any]) -> dict[str, Any]:
    return values["assume"] if isinstance(values.get("assume"), dict) else {}


def _spell_out_assumption(values: dict[str, Any], key: str) -> None:
    """Before a plain number under `assume` gets a label or a unit, writes it as a `value`."""
    for name, given in _assumptions(values).items():
        if key in (f"assume.{name}.label", f"assume.{name}.unit") and not isinstance(given, dict):
            values["assume"][name] = {"value": given}


def _keeping_caption(values: dict[str, Any], key: str, value: Any) -> Any:
    """A new number for an assumption, with the label and the unit that the old one had."""
    old = next((given for name, given in _assumptions(values).items() if key == f"assume.{name}"), None)
    if value is None or not (caption := caption_of(old)):
        return value
    return caption | (value if isinstance(value, dict) else {"value": value})


def _set_at_key(block: Any, key: str, value: Any, full_key: str) -> None:
    step: str | int
    if isinstance(block, dict):
        name, rest = _split_first_name(block, key)
        above = tuple(full_key.removesuffix(key).split(".")[:-1])
        step = next((known for known in block if str(known) == name), yaml_text.key_at(above, name))
        if rest is not None and block.get(step) is None:
            block[step] = {}
        if rest is not None and step == "file" and not isinstance(block[step], dict):
            block[step] = {"path": block[step]}
    else:
        name, rest = _split_first_name({}, key)
        if not isinstance(block, list) or not name.isdecimal() or int(name) >= len(block):
            raise UserError(f"there is no {name!r} to set here. Set the whole value above it.", full_key)
        step = int(name)
    if rest is not None:
        _set_at_key(block[step], rest, value, full_key)
    elif value is None and isinstance(block, dict) and ".params." not in full_key:
        block.pop(step, None)
    else:
        block[step] = value


def _flattened(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, str | float]]:
    if isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
        yield ".".join(path), ", ".join(map(str, value))
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(item, (*path, str(key)))
    elif value is not None:
        yield ".".join(path), value if type(value) in (int, float) else str(value)


def _find_ranges(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, dict[str, Any]]]:
    if len(path) == 2 and path[0] == "assume":
        value = without_caption(value)
    if isinstance(value, dict) and set(value) == set(ENDS) and path[-2:-1] != ("actions",):
        if not any(isinstance(end, dict) for end in value.values()) and path[0] != "data":
            yield ".".join(path), value
    elif isinstance(value, dict | list) and "params" not in path[2:3]:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _find_ranges(item, (*path, str(key)))
