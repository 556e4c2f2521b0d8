"""The scenario's JSON Schema, generated from the models that check it."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from npvplan.scenario.schema import Scenario


class _AsWritten(GenerateJsonSchema):
    """Describes what a person may write, which is a little more than the types that it becomes."""

    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}

    def bool_schema(self, schema: core_schema.BoolSchema) -> JsonSchemaValue:
        return {"enum": [True, False, "yes", "no"]}

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        return {"anyOf": [self.generate_inner(choice) for choice in schema["choices"].values()]}


def json_schema() -> dict[str, Any]:
    return {"$schema": _AsWritten.schema_dialect, **Scenario.model_json_schema(schema_generator=_AsWritten)}
