"""`npvplan schema`: prints the JSON Schema of scenarios."""

import json

import click


@click.command()
def schema() -> None:
    """Print the JSON Schema of scenarios, for completion in editors.

    \b
    Example:
      npvplan schema > scenario.schema.json
    """
    from npvplan.scenario.json_schema import json_schema

    click.echo(json.dumps(json_schema(), indent=2))
