"""Reads YAML into plain values with the line of each key, and writes it. Text such as `no` or `007` stays text."""

import io
import math
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode, YAMLError
from ruamel.yaml.representer import SafeRepresenter

from npvplan.errors import UserError
from npvplan.scenario import limits

_TOO_DEEP = f"the scenario is nested more than the limit of {limits.SCENARIO_DEPTH} levels. Flatten it."
_SETTING_WORDS: dict[str, Any] = {
    **dict.fromkeys(("true", "yes", "on"), True),
    **dict.fromkeys(("false", "no", "off"), False),
    **dict.fromkeys(("none", "null"), None),
    **{".inf": math.inf, "+.inf": math.inf, "-.inf": -math.inf, ".nan": math.nan},
}
_TAKE_THE_WORD_NO = ("bootstrap_type", "leaf_estimation_backtracking")  # CatBoost names one of their options "No"


class YamlError(UserError):
    """A mistake in the YAML itself, with the number of the line that it is on."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


@dataclass
class _NodeReader:
    """Converts YAML nodes to plain values. It counts them, since a few aliases can expand to billions."""

    lines: dict[str, int] = field(default_factory=dict)
    seen: int = 0

    def value(self, node: Node, path: tuple[str, ...]) -> Any:
        """Converts the node at `path` and all below it, and records their lines."""
        self.seen += 1
        line = node.start_mark.line + 1
        self.lines.setdefault(".".join(path), line)
        if len(path) > limits.SCENARIO_DEPTH:
            raise YamlError(_TOO_DEEP, line)
        if self.seen > limits.SCENARIO_VALUES:
            raise YamlError(
                f"with its aliases, the scenario passes the limit of {limits.SCENARIO_VALUES:,} values.", line
            )
        if isinstance(node, MappingNode):
            return self._mapping(node, path)
        if isinstance(node, SequenceNode):
            return [self.value(item, (*path, str(index))) for index, item in enumerate(node.value)]
        if getattr(node, "style", None) or (node.value == "No" and path[-1:] and path[-1] in _TAKE_THE_WORD_NO):
            return node.value
        return _unquoted_scalar(node.value, typed=_is_setting(path))

    def _mapping(self, node: MappingNode, path: tuple[str, ...]) -> dict[Any, Any]:
        own: dict[Any, Any] = {}
        merged: dict[Any, Any] = {}
        for key, item in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, ScalarNode):
                raise YamlError("a key must be a plain name.", line)
            name = key.value if key.style else key_at(path, key.value)
            if name in own:
                raise YamlError(f"the key {key.value!r} is given twice. Keep one.", line)
            if key.value == "<<":
                merged = self._merged(item, path, line) | merged
            else:
                self.lines[".".join((*path, key.value))] = line
                own[name] = self.value(item, (*path, key.value))
        return merged | own

    def _merged(self, node: Node, path: tuple[str, ...], line: int) -> dict[str, Any]:
        blocks = self.value(node, (*path, "<<"))
        blocks = blocks if isinstance(blocks, list) else [blocks]
        if not all(isinstance(block, dict) for block in blocks):
            raise YamlError("`<<` merges blocks of keys only.", line)
        return {key: value for block in reversed(blocks) for key, value in block.items()}


def key_at(path: tuple[str, ...], text: str) -> Any:
    """Returns what an unquoted key means in the block at `path`. Inside a setting it has a type, as a class has."""
    return _unquoted_scalar(text, typed=True) if _is_setting(path) else text


def _is_setting(path: tuple[str, ...]) -> bool:
    """Whether the path leads to the value of one of a model's `params`, or into it. A merge adds no step."""
    steps = [
        step
        for before, step in zip(("", *path), path, strict=False)
        if step != "<<" and not (before == "<<" and step.isdecimal())
    ]
    return len(steps) > 3 and (steps[0], steps[2]) == ("models", "params")


def _unquoted_scalar(text: str, typed: bool) -> Any:
    """Converts unquoted text to None, a number or a string.

    It becomes a number only if the number would be written the same way. In an estimator's parameters (`typed`), any
    number is converted, and so are true, yes, on, their opposites, none, .inf and .nan.
    """
    if text in ("", "~", "null"):
        return None
    if typed and text.lower() in _SETTING_WORDS:
        return _SETTING_WORDS[text.lower()]
    for kind in (int, float):
        try:
            if (typed or repr(kind(text)) == text) and not text.lstrip("-").isalpha():
                return kind(text)
        except ValueError:
            continue
    return text


def parse(text: str | bytes, at: tuple[str, ...] = ()) -> tuple[Any, dict[str, int]]:
    """Returns the values in `text` and the line of each dotted key. `at` is the text's own path in the scenario."""
    try:
        node = YAML(typ="base", pure=True).compose(text)
    except RecursionError:
        raise YamlError(_TOO_DEEP, 1) from None
    except (YAMLError, ValueError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise YamlError(
            f"this is not valid YAML: {cause}. Check indents, brackets and quotes, and save it as UTF-8.",
            mark.line + 1 if mark else 1,
        ) from None
    reader = _NodeReader()
    return (None if node is None else reader.value(node, at)), reader.lines


class _Representer(SafeRepresenter):
    """Puts quotes around the text that would be read back as another type among an estimator's parameters."""

    def represent_text(self, text: str) -> ScalarNode:
        """Returns the node for a string."""
        is_kept = isinstance(_unquoted_scalar(text, typed=True), str)
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=None if is_kept else "'")


_Representer.add_representer(str, _Representer.represent_text)


def write(values: Any) -> str:
    """Returns plain values as YAML, keeping the order of the keys."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Representer = _Representer
    yaml.default_flow_style = None
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.width = 120
    text = io.StringIO()
    yaml.dump(values, text)
    return text.getvalue()
