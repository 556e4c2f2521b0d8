"""Features and costs that read the outcome itself."""

from collections.abc import Iterator

from npvplan.errors import UserError
from npvplan.history.needs import Needs, origins
from npvplan.history.table import Table


def hindsight(table: Table) -> Iterator[UserError]:
    scenario, target = table.scenario, table.scenario.data.target

    def folded(names: list[str]) -> set[str]:
        return {source for name in names for source in origins(scenario, name)}

    for name, key in Needs.of(scenario).features.items():
        if name == target or (target not in scenario.data.derive and folded([name]) & folded([target])):
            yield UserError(f"{name!r} is the target, or is derived from it, so no model may see it. Remove it.", key)
    unknown = folded([target]) - folded(scenario.features)
    for key, cost in scenario.costs.entries().items():  # costs steer each decision, as features do
        for name in table.scope.sources(cost):
            if name.strip().casefold() in unknown and name not in scenario.assume:
                yield UserError(
                    f"this cost reads {name!r}, from which the outcome comes, so each decision would be made with "
                    "hindsight. Use what is known beforehand, such as an average, or price it under `perspectives`. "
                    "If it is known beforehand, list it in `data.features`.",
                    f"costs.{key}",
                )
