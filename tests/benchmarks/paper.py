"""The paper's three experiments, and the figures that docs/paper.md quotes. Brackets hold 90% intervals.

The small tables run with scikit-learn's unpruned tree as well as with ours, to show which findings hang on the tree.
On Chicago that would take many minutes.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from common import machine, show

import npvplan
from npvplan.replay.executor import Executor
from npvplan.scenario import Source

ROOT = Path(__file__).resolve().parents[2]
PENDIGITS = ROOT / "scenarios/pendigits/pendigits.yaml"
TREES = {"our tree": "tree", "unpruned tree": "sklearn.tree.DecisionTreeClassifier"}
AMOUNTS = [0.1, 0.2, 0.5, 1, 2, 5]
PRICES = [0, 0.1, 0.25, 1, 5]


@dataclass(frozen=True)
class Run:
    """Reads any two strategies of a plan against each other. Every quote is $1, so a bill counts discounted units."""

    plan: npvplan.Plan

    @classmethod
    def of(cls, scenario, learner, changes):
        trees = {"models.DT.learner": learner, "models.CSDT.learner": learner, "free_rivals": True}
        source = Source.open(scenario, ()).changed(trees | changes)
        return cls(npvplan.Plan.of(source, Executor(1, None, None, None), with_sweep=False))

    def line(self, name):
        return next(line for line in self.plan.advisor.strategies if line.id == name)

    def cost(self, name, price=0):
        """Of mistakes and data."""
        return self.line(name).cost.misprediction + price * self.line(name).cost.data

    def margin(self, one, other):
        comparison = self.plan.advisor.comparison
        by_id = {strategy.id: strategy for strategy in comparison.strategies}
        return comparison.paired.half_width(by_id[one], by_id[other])

    def saving(self, one, other, unit, style):
        saved, margin = (self.cost(other) - self.cost(one)) / unit, self.margin(one, other) / unit
        return f"{saved:{style}} ({saved - margin:{style}} to {saved + margin:{style}})"

    def share(self, one, other):
        return f"{one}: share of {other}'s cost of mistakes saved", self.saving(one, other, self.cost(other), ".1%")

    def break_even(self, name):
        return f"{name}: break-even price, $", self.saving(name, name.split("+")[0], self.line(name).cost.data, ".3f")

    def build_budget(self):
        return "CSDT: most to pay for it over DT, $", self.saving("CSDT", "DT", 1, ",.0f")

    def best_amounts(self, model):
        """A star marks an amount that is cheaper than buying nothing by more than the interval."""
        names = {0: model} | {amount: f"{model}+batches:{amount}" for amount in AMOUNTS}
        found = []
        for price in PRICES:
            costs = {amount: self.cost(name, price) for amount, name in names.items()}
            best = min(costs, key=costs.get)
            found.append(f"{best}{'*' if costs[0] - costs[best] > self.margin(names[best], model) else ''}")
        return f"{model}: best amount at ${', $'.join(map(str, PRICES))}", ", ".join(found)

    def flagged(self, name):
        counts = self.line(name).confusion
        flags = counts.true_positive + counts.false_positive
        return f"{name}: share flagged", f"{flags / (flags + counts.true_negative + counts.false_negative):.1%}"

    def features(self, vendor):
        """What the paper asks of each table in case D."""
        yield self.share("CSDT", "DT")
        yield self.share("CSDT", "DT-retuned")
        yield self.share("CSDT", "always-flag")
        yield self.flagged("CSDT")
        yield self.share(f"CSDT+{vendor}", f"DT+{vendor}")
        for model in ("DT", "CSDT"):
            yield self.share(f"{model}+{vendor}", model)
            yield self.break_even(f"{model}+{vendor}")


def pendigits(learner, _):
    run = Run.of(PENDIGITS, learner, {})
    the_papers = [line for line in run.plan.advisor.strategies if line.model in ("DT", "CSDT")]
    yield "lowest with free data", min(the_papers, key=lambda line: line.npv_cost - line.cost.data).id
    yield run.build_budget()
    yield from run.features("strokes")
    for model in ("DT", "CSDT"):
        yield run.share(f"{model}+batches:1", model)
        yield run.share(f"{model}+dump:0.1", model)


def pendigits_rows(learner, _):
    """Every sixth record is ours and the rest are the vendor's, since the demo's half cannot fill an order of 5."""
    digits = pd.read_csv(PENDIGITS.with_suffix(".csv.gz"))
    ours = digits.index % 6 == 0
    vendor = {"sells": "rows", "file": digits[~ours], "amounts": AMOUNTS, "price": {"each": 1}}
    vendors = {"batches": vendor, "dump": vendor | {"delivery": "dump", "amounts": [1]}}
    for factor in (1, 10, 100):
        changes = {"data.file": digits[ours], "vendors": vendors, "costs.false_negative": 10 * factor}
        run = Run.of(PENDIGITS, learner, changes)
        figures = [("CSDT: cost of mistakes, $", f"{run.cost('CSDT'):,.0f}"), run.flagged("CSDT")]
        for model in ("DT", "CSDT") if factor == 10 else ("CSDT",):
            figures += [run.best_amounts(model), run.break_even(f"{model}+batches:1")]
            figures += [run.break_even(f"{model}+dump:1")] if factor == 10 else []
        yield from ((f"factor {factor}, {name}", figure) for name, figure in figures)


def medicare(learner, folder):
    files = {
        "data.file": str(folder / "medicare/providers.csv"),
        "vendors.services.file": str(folder / "medicare/services.csv.gz"),
    }
    return Run.of(ROOT / "examples/medicare.yaml", learner, files).features("services")


def chicago(learner, folder):
    files = {
        "data.file": str(folder / "chicago/crimes_2022.csv.gz"),
        "vendors.census.file": str(folder / "chicago/census_socioeconomic_2008_2012.csv"),
    }
    run = Run.of(ROOT / "examples/chicago.yaml", learner, files)
    yield from run.features("census")
    others = [name for name in run.plan.scenario.data.features if name != "Community Area"]
    without_area = Run(run.plan.what_if({"data.features": others}))
    for model in ("DT", "CSDT"):
        name, figure = without_area.break_even(f"{model}+census")
        yield f"without the area as a feature, {name}", figure


def report(title, experiment, folder, trees):
    columns = [dict(experiment(TREES[tree], folder)) for tree in trees]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    show(f"{title} ({machine()})", ["figure", *trees], rows)


def main(data_folder):
    folder = Path(data_folder).resolve()
    report("Pendigits, as shipped", pendigits, folder, TREES)
    report("Pendigits, a sixth of it ours", pendigits_rows, folder, TREES)
    report("Medicare", medicare, folder, TREES)
    report("Chicago", chicago, folder, ["our tree"])


if __name__ == "__main__":
    main(sys.argv[1])
