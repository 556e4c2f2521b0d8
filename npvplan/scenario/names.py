"""What to call each part of a scenario in front of a reader: the user's own label, or else a plain default."""

from dataclasses import dataclass, field

from npvplan.scenario.models import ModelBlock
from npvplan.scenario.schema import Scenario
from npvplan.scenario.words import MONEY


@dataclass(frozen=True)
class Names:
    """The words of one scenario, as they stand within a sentence. A name that it does not know stands for itself."""

    models: dict[str, str] = field(default_factory=dict)  # such as "the boosted model"
    vendors: dict[str, str] = field(default_factory=dict)
    assumptions: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)  # of the assumptions that have one
    record: str = "record"
    records: str = "records"
    flag: str = "flag"  # this and the next are verbs
    pass_: str = "pass"
    positive: str = "positive"
    positives: str = "positives"

    @classmethod
    def of(cls, scenario: Scenario) -> "Names":
        """Takes the words from a scenario. An assumption that a cost adds as it is must be money."""
        words, captions = scenario.words, scenario.captions
        costs = (cost for block in scenario.cost_blocks().values() for cost in block.entries().values())
        added = {name for cost in costs for name in cost.terms if name in captions}
        return cls(
            models={name: _model(name, block) for name, block in scenario.models.items()},
            vendors={name: vendor.label or name for name, vendor in scenario.vendors.items()},
            assumptions={name: caption.label or name.replace("_", " ") for name, caption in captions.items()},
            units={name: c.unit or MONEY for name, c in captions.items() if c.unit or name in added},
            record=words.record,
            records=words.records or plural(words.record),
            flag=words.flag,
            pass_=words.pass_,
            positive=words.positive,
            positives=words.positives or plural(words.positive),
        )

    def model(self, name: str) -> str:
        """Returns what to call one of the scenario's models."""
        return self.models.get(name, name)

    def vendor(self, name: str) -> str:
        """Returns what to call a vendor."""
        return self.vendors.get(name, name)


def plural(noun: str) -> str:
    """Returns the regular plural of an English noun."""
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("ch", "sh", "s", "x")) else "s")


def _model(name: str, block: ModelBlock) -> str:
    if block.label:
        return block.label
    kind = "rule" if block.decision else "score" if block.score else "model"
    if name.casefold() == "today":
        return f"today's {kind}"
    return f"the {name}" if kind in name.casefold() else f"the {name} {kind}"
