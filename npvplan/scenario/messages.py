"""Rewrites pydantic's validation errors as messages for the person who wrote the scenario."""

from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from npvplan.errors import UserError, UserErrors, suggest
from npvplan.scenario.schema import Scenario

_ModelT = TypeVar("_ModelT", bound=BaseModel)


def checked(block: type[_ModelT], values: dict[str, Any], name: str) -> _ModelT:
    """Validates one block of a scenario on its own. Any errors give their keys under `name`."""
    try:
        return block.model_validate(values)
    except ValidationError as failure:
        raise UserErrors(UserError(f"{error.key}: {error}") for error in explain(failure, name)) from None


def explain(failure: ValidationError, *at: str) -> Iterator[UserError]:
    """Yields a UserError for each of pydantic's errors, with its dotted key. `at` gives a prefix for the keys."""
    for detail in failure.errors(include_url=False):
        path = [str(step) for step in (*at, *detail["loc"]) if step not in ("<number>", "<list>", "<growing>", "[key]")]
        cause = detail.get("ctx", {}).get("error")
        if isinstance(cause, UserError):
            yield from (UserError(str(one), ".".join(path + ([one.key] if one.key else []))) for one in cause.each())
        else:
            yield UserError(str(cause) if cause else _message(detail, path), ".".join(path))


def _message(detail: ErrorDetails, path: list[str]) -> str:
    given = repr(detail["input"])[:60]
    match detail["type"]:
        case "missing":
            return f"`{path[-1]}` is missing. Add it."
        case "extra_forbidden":
            return f"there is no key named {path[-1]!r} here. {suggest(path[-1], _keys_at(path[:-1]))}"
        case "literal_error":
            options = detail["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            return f"{given} is not an option. {suggest(str(detail['input']), options)}"
        case "model_type" | "dict_type" | "model_attributes_type":
            return f"this takes a block of `key: value` lines, not {given}."
        case "less_than_equal":
            return f"{given} is more than the limit of {detail['ctx']['le']:,g}."
    return f"{detail['msg'].replace('Input', 'this').replace(' after validation', '')}; it is {given}."


def _keys_at(path: list[str]) -> list[str]:
    """Returns the keys allowed in the block at `path`, which may pass through users' names and list indexes."""
    block: type[BaseModel] = Scenario
    named = False
    for step in path:
        if not named and step in block.model_fields:
            annotation = block.model_fields[step].annotation
            named = getattr(annotation, "__origin__", None) is dict
            block = _block_in(annotation) or block
        else:
            named = False
    return [key for key, field in block.model_fields.items() if not field.exclude]


def _block_in(annotation: Any) -> type[BaseModel] | None:
    """Returns the first pydantic model inside a type annotation, if there is one."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_block_in, get_args(annotation))), None)
