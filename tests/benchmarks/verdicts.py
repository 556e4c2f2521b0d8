"""How often luck fools the verdict and the roadmap, over made-up worlds of several kinds."""

import sys
from pathlib import Path

import numpy as np
from common import show
from joblib import Parallel, delayed

sys.path.append(str(Path(__file__).parents[1]))
import luck


def power(worlds):
    found = Parallel(n_jobs=-1)(
        delayed(luck.outcome)("plain", seed, useful=True, weight=luck.TENTH) for seed in range(worlds)
    )
    shares = np.mean([world.saved for world in found]), luck.share(found, "choice", "useful")
    show(f"A gain of a tenth, in {worlds} plain worlds", ["true gain", "found"], [[f"{share:.1%}" for share in shares]])


def main(worlds=200):
    power(worlds)
    rows = []
    with Parallel(n_jobs=-1) as parallel:
        for kind in luck.KINDS:
            seeds = max(worlds // 5, 1) if kind == "a forest" else worlds  # a forest takes ten times as long
            alone, beside = (
                parallel(delayed(luck.outcome)(kind, seed, useful=useful) for seed in range(seeds))
                for useful in (False, True)
            )
            shares = (
                luck.share(alone, "lowest", "noise"),
                luck.share(alone, "choice", "noise"),
                luck.share(beside, "choice", "noise"),
                luck.share(alone, "roadmap", "noise"),
                luck.coverage(alone),
                luck.coverage(beside),
                np.mean([found.saved for found in beside]),
                luck.share(beside, "choice", "useful"),
                np.mean([found.alarms > 0 for found in alone + beside]),
            )
            label = kind if seeds == worlds else f"{kind} ({seeds} worlds)"
            rows.append([label, *(f"{share:.1%}" for share in shares)])
    headers = ["worlds", "noise in `lowest`", "noise in `choice`", "noise riding along", "noise in the roadmap"]
    headers += ["coverage, no vendor", "coverage, useful vendor", "true gain", "gain found", "audit alarms"]
    show(f"Luck: {worlds} worlds of each kind, with and without a useful vendor", headers, rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
