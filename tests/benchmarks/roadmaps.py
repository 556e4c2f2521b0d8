"""The time that the roadmap takes with about 200 strategies and 60 periods."""

import numpy as np
import pandas as pd
from common import show, timed

import npvplan


def scenario():
    """Five models, and eight vendors who all sell something useful, alone, targeted and in pairs."""
    rng, count = np.random.default_rng(0), 24_000
    frame = pd.DataFrame(
        rng.normal(size=(count, 13)), columns=[*(f"x{n}" for n in range(5)), *(f"v{n}" for n in range(8))]
    )
    frame["y"] = frame @ rng.uniform(0.5, 1, 13) + rng.logistic(size=count) > 2
    models = {
        f"m{n}": {
            "learner": "logistic",
            "features": list(frame)[: n + 1],
            "build": 9000 * n**2,
            "running": 150 * n,
            "lead_time": n,
        }
        for n in range(5)
    }
    return {
        "discount": 0.1,
        "free_rivals": False,
        "data": {"file": frame, "batches": 6, "warm_up": 2, "target": "y"},
        "costs": {"false_positive": 10, "false_negative": 40},
        "horizon": 60,
        "volume": {"start": 2000, "growth": 0.6},
        "models": models,
        "vendors": {f"v{n}": {"sells": "features", "columns": [f"v{n}"]} for n in range(8)},
    }


def quotes(seed, *keys):
    rng = np.random.default_rng(seed)
    most = {
        "each": 0.2,
        "setup": 9000,
        "minimum": 2000,
        "term": 24,
        "exit": 3000,
        "lead_time": 4,
        "licence": 6000,
        "rises": 0.08,
    }

    def quote():
        drawn = {key: most[key] * rng.uniform(0.2, 1) for key in most}
        return {key: round(drawn[key]) if most[key] > 1 else drawn[key] for key in keys}

    return {f"vendors.v{n}.price": quote() for n in range(8)}


def main(patience=20):
    found, rows = npvplan.plan(scenario(), cache=False), []
    contract = ("each", "setup", "minimum", "term", "exit", "lead_time")
    for terms, keys in (
        ("unit price, setup", contract[:2]),
        ("and minimum, term, exit, lead time", contract),
        ("and licence, rises", (*contract, "licence", "rises")),
    ):
        for budget in (None, [40_000, 60_000, 60_000, 90_000, 90_000]):
            cases = [found.what_if(quotes(seed, *keys) | {"budget": budget}) for seed in range(3)]
            roadmaps, seconds = zip(*(timed(lambda case=case: case.advisor.roadmap) for case in cases), strict=True)
            proven = sum(roadmap.optimal for roadmap in roadmaps)
            longer = [
                (found if found.optimal else case.what_if({"roadmap_seconds": patience}).advisor.roadmap).gain
                for case, found in zip(cases, roadmaps, strict=True)
            ]
            kept = min(roadmap.gain / gain for roadmap, gain in zip(roadmaps, longer, strict=True))
            rows.append(
                [
                    terms,
                    "yes" if budget else "no",
                    float(np.median(seconds)),
                    max(seconds),
                    f"{proven} of 3",
                    f"{kept:.1%}",
                ]
            )
    title = f"Roadmap: {len(found.strategies)} strategies, 60 periods, three sets of quotes"
    show(
        title,
        [
            "terms in every quote",
            "binding budget",
            "median seconds",
            "worst",
            "proven optimal",
            f"least share of the gain found in {patience} s",
        ],
        rows,
    )


if __name__ == "__main__":
    main()
