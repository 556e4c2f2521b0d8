"""Generates the scenario's JSON Schema from the pydantic models that validate it."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from npvplan.scenario.schema import Scenario


class _AsWritten(GenerateJsonSchema):
    """A schema generator that describes what a user may write, which is wider than the types it is parsed into."""

    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}

    def bool_schema(self, schema: core_schema.BoolSchema) -> JsonSchemaValue:
        """Allows "yes" and "no" as well as true and false."""
        return {"enum": [True, False, "yes", "no"]}

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        """Allows any member of the union, since the user writes no tag to say which is meant."""
        return {"anyOf": [self.generate_inner(choice) for choice in schema["choices"].values()]}


def json_schema() -> dict[str, Any]:
    """Returns the JSON Schema of a scenario file, which editors can use to complete and check it."""
    return {"$schema": _AsWritten.schema_dialect, **Scenario.model_json_schema(schema_generator=_AsWritten)}
