"""Pydantic's findings, in words for the person who wrote the scenario."""

from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from npvplan.errors import UserError, UserErrors, suggest
from npvplan.scenario.schema import Scenario

B = TypeVar("B", bound=BaseModel)


def checked(block: type[B], values: dict[str, Any], name: str) -> B:
    """One block of a scenario, given on its own."""
    try:
        return block.model_validate(values)
    except ValidationError as failure:
        raise UserErrors(UserError(f"{error.key}: {error}") for error in explain(failure, name)) from None


def explain(failure: ValidationError, *at: str) -> Iterator[UserError]:
    for detail in failure.errors(include_url=False):
        path = [str(step) for step in (*at, *detail["loc"]) if step not in ("<number>", "<list>", "<growing>", "[key]")]
        cause = detail.get("ctx", {}).get("error")
        if isinstance(cause, UserError):
            yield from (UserError(str(one), ".".join(path + ([one.key] if one.key else []))) for one in cause.each())
        else:
            yield UserError(str(cause) if cause else _words(detail, path), ".".join(path))


def _words(detail: ErrorDetails, path: list[str]) -> str:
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
    """The keys of the block at `path`. Steps that are no field are the user's own names, or places in a list."""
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
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_block_in, get_args(annotation))), None)
