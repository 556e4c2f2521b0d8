"""How much of the attainable gain the verdict earns, over made-up worlds whose true gains are known.

python tests/benchmarks/regret.py [SEEDS_PER_LEVEL [KIND ...]]
"""

import sys
from dataclasses import astuple
from pathlib import Path

from common import show

sys.path.insert(0, str(Path(__file__).parents[2]))  # the worlds share our name, so they are imported by package
sys.path.append(str(Path(__file__).parents[1]))
from tests import regret

SLOW = ("boosting", "overlapping vendors")  # these get half the seeds
HEADERS = ["kind", "records a batch", "worlds", "earned by `choice`", "earned by `lowest`", "buys noise", "clear"]
HEADERS += ["clear and wrong", "clear at the top level", "a better `lowest` passed over", "of those, close"]
HEADERS += ["of those, asks for data"]


def cell(figure):
    return "-" if figure is None else f"{figure:.1%}" if isinstance(figure, float) else figure


def tables(title, kinds, worlds):
    scores, levels = [], []
    for kind in kinds:
        for each in regret.SIZES:
            found = regret.outcomes(kind, max(worlds // 2, 2) if kind in SLOW else worlds, each, jobs=-1)
            scores.append([kind, each, len(found), *map(cell, astuple(regret.score(found)))])
            levels.append([kind, each, *map(cell, regret.true_levels(found))])
    show(title, HEADERS, scores)
    show("The true net gain at each level", [*HEADERS[:2], *(f"{level:.0%}" for level in regret.LEVELS)], levels)


def main(worlds=40, *kinds):
    """Takes the seeds for each level, and the kinds to run. With no kind named it runs them all."""
    if unknown := set(kinds) - set(regret.KINDS):
        sys.exit(f"{', '.join(sorted(unknown))}: no such kind. Use some of: {', '.join(regret.KINDS)}.")
    for title, held_out in (("Regret", False), ("Regret in the kinds that are held out", True)):
        if chosen := [kind for kind in kinds or regret.KINDS if (kind in regret.HELD_OUT) == held_out]:
            tables(title, chosen, worlds)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:])
