"""What users stored with a release opens, whole, in every later one."""

from datetime import timedelta
from pathlib import Path

from npvplan.scenario import Source


def test_format_1():
    scenario = Source.open(Path(__file__).with_name("released") / "format_1.yaml").scenario()
    bureau, model = scenario.vendors["bureau"], scenario.models["next"]
    assert (scenario.discount, scenario.volume.growth, scenario.data.label_delay) == (0.1, 0.2, timedelta(days=45))
    assert (model.params, model.retrain_every) == ({"max_depth": 5, "bootstrap": False}, None)
    assert (bureau.match, bureau.explore, bureau.price.rises) == ({"customer": "subject"}, 0.02, 0.03)
    assert [step.each for step in bureau.price.steps] == [0.28, 0.265]
    assert not scenario.vendors["payroll"].enabled
