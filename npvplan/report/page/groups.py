"""Misses against false alarms, and the groups and other parties who bear them."""

from collections.abc import Iterator

from npvplan.advice.result import FloorCost, Group
from npvplan.report.figures.groups import before_and_after
from npvplan.report.page.blocks import Block, Items, Part, Row, Table, Tag, pairs
from npvplan.report.page.comparison import rate
from npvplan.report.page.material import Material
from npvplan.words import count, figure, percent

_MOST_GROUPS = 12


def trade_off(view: Material) -> list[Block]:
    points = list(_limits(view))
    return [Items(points) if points else None, *pairs(view.charts.get("trade_off"))]


def _limits(view: Material) -> Iterator[tuple[Tag, str]]:
    result, setting = view.result, view.result.setting
    if (factor := result.cost_factor) and factor.macro is not None:
        micro = "undefined" if factor.micro is None else figure(factor.micro)
        differs = f"That is in total (macro); the mean of each record's own ratio (micro) is {micro}."
        text = "That holds in total (macro) and on average (micro)." if micro == figure(factor.macro) else differs
        yield Tag("Cost factor"), f"A miss costs {figure(factor.macro)} times a false alarm. {text}"
    for floor in result.floors:
        yield Tag(f"{floor.floor.capitalize()} floor"), f"At least {percent(floor.level)}. {_price_of(view, floor)}"
    if setting.capacity is not None:
        yield Tag("Capacity"), f"At most {count(setting.capacity, 'flag')} a {setting.period}, the most valuable first."


def _price_of(view: Material, floor: FloorCost) -> str:
    if floor.cost is None:
        return "No strategy is eligible, so it has no price."
    if abs(floor.cost) <= 1e-9 * abs(view.choice.npv_cost):
        return "It costs nothing."
    change = f"{view.cash(abs(floor.cost))} {'less' if floor.cost > 0 else 'more'}"
    return f"Without it the choice would be {floor.choice_without}, and cost {change}."


def bearers(view: Material) -> list[Block]:
    columns = dict.fromkeys(group.column for group in view.result.groups)
    parts = [Part(f"By {c}", [*pairs(view.charts[f"groups:{c}"]), _groups(view, c)]) for c in columns]
    return [*parts, Part("Other parties", [_perspectives(view)]) if view.result.perspectives else None]


def _groups(view: Material, column: str) -> Table:
    every = before_and_after(view.result, column)
    changes = view.choice is not view.baseline
    cells = [_cells(view, before, after, changes) for before, after in every[:_MOST_GROUPS]]
    rows = [Row(pair[0].value, list(row.values())) for pair, row in zip(every, cells, strict=False)]
    note = f"Each pair reads from {view.baseline.id} to {view.choice.id}. " * changes
    note += "Counts are over the whole plan, lead times aside."
    note += f" The {len(rows)} dearest of {len(every):,} groups; plan.json has all." * (len(every) > len(rows))
    return Table("", [column, *cells[0]], rows, note)


def _cells(view: Material, before: Group, after: Group, changes: bool) -> dict[str, str]:
    both = [before, after] if changes else [after]
    cells = {"Records": [f"{after.records:,.0f}"], "Cost of mistakes": [view.cash(g.misprediction) for g in both]}
    if after.mistakes is not None:
        cells["Mistakes"] = [f"{group.mistakes:,.0f}" for group in both]
    if view.result.setting.form == "two_classes":
        cells["Precision"] = [rate(group.precision, "no flags") for group in both]
        cells["Recall"] = [rate(group.recall, "no positives") for group in both]
    if any(view.result.vendors[name].sells != "rows" for name in view.choice.bought):
        cells["Looked up"] = [percent(after.share_bought)]
    return {header: " → ".join(parts) for header, parts in cells.items()}


def _perspectives(view: Material) -> Table:
    result, names = view.result, list(dict.fromkeys([view.baseline.id, view.choice.id]))
    rows = []
    for party, costs in result.perspectives.items():
        liked = result.perspective_choices[party]
        rows.append(Row(party, [*(view.cash(costs[name]) for name in names), liked, view.cash(costs[liked])]))
    headers = ["Party", *(f"Under {name}" for name in names), "Would choose", "And bear"]
    return Table(
        "",
        headers,
        rows,
        "What the same mistakes cost someone else, in today's money. You pay the bills.",
        words=["Would choose"],
    )
