"""Where a table is, and how to read what is ambiguous in it."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator
from pydantic.json_schema import SkipJsonSchema

from npvplan.scenario.values import ScenarioBlock, Word, as_list

_Cells = Annotated[tuple[Word, ...], BeforeValidator(as_list, json_schema_input_type=str | float | list[str | float])]


class File(ScenarioBlock):
    """A CSV, TSV, Excel or Parquet file, or a folder of Parquet parts."""

    path: Path
    """Relative to the scenario."""
    sheet: str | None = None
    """The worksheet of an Excel file."""
    encoding: str | None = None
    """The encoding of a text file, such as utf-8 or cp1250."""
    header_row: int | None = Field(default=None, ge=1)
    """The row that holds the names of the columns, counted from 1."""
    missing: _Cells | None = None
    """Cell values that mean a blank, such as [-9999, n/a]. Numbers match however they are spelt."""
    date_format: str | None = None
    """How dates are spelt, such as %d/%m/%Y, or what they count, such as `sas days`."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark."""
    timezone: str | None = None
    """The zone of times that name none, and of the calendar, such as Europe/Paris."""
    rename: dict[str, str] = Field(default_factory=dict)
    """The file's headers to the scenario's names."""
    text: list[str] = Field(default_factory=list)
    """Columns to read as text, whatever they look like."""
    frame: SkipJsonSchema[Any] = Field(default=None, exclude=True, repr=False)
    """From Python: a DataFrame to read in place of `path`."""

    @field_validator("path")
    @classmethod
    def _from_scenario_folder(cls, path: Path, info: ValidationInfo) -> Path:
        return (info.context or {}).get("folder", Path()) / os.path.expanduser(path)

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except (LookupError, ValueError):
            raise ValueError(f"{encoding!r} is not an encoding. Use a name such as utf-8 or cp1250.") from None
        return encoding

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        try:
            ZoneInfo(zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"{zone!r} is not a time zone. Use a name such as UTC or Europe/Paris.") from None
        return zone

    @field_validator("frame")
    @classmethod
    def _is_frame(cls, frame: Any) -> Any:
        if not is_table(frame):
            raise ValueError("only Python can give a DataFrame. Use `path`.")
        return frame


def is_table(value: Any) -> bool:
    """Tells whether a value is a DataFrame, without importing pandas."""
    return hasattr(value, "iloc") and hasattr(value, "columns")


def _spell_out(given: Any) -> Any:
    block = given if isinstance(given, dict | File) else {"path": given}
    if isinstance(block, dict) and is_table(block.get("path")):
        return {**block, "path": "DataFrame", "frame": block["path"]}
    return block


FileOrPath = Annotated[File, BeforeValidator(_spell_out, json_schema_input_type=str | File)]
