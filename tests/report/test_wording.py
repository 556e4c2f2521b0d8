"""Whatever the stages can say has words, and is in the manual."""

from dataclasses import MISSING, fields, replace
from pathlib import Path

import pytest
from worlds import by_hand, plan

from npvplan.audit import findings
from npvplan.report.wording.findings import audit_entry
from npvplan.report.wording.story import Story
from npvplan.report.wording.vendors import FEE_WORDS
from npvplan.scenario.price import FEES

KINDS = [kind for kind in vars(findings).values() if isinstance(kind, type) and findings.Finding in kind.__mro__[1:]]
SAMPLES = {int: 7, float: 0.25, str: "sample", findings.Meaning: findings.Meaning.COLUMN}
SAMPLES |= {int | None: 3, tuple[float, ...]: (-9999.0,)}


def sample_of(kind):
    needed = {field.name: SAMPLES[field.type] for field in fields(kind) if field.default is MISSING}
    return kind(vendors=("acme",), **needed)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_finding_has_its_own_words_and_a_line_in_the_manual(kind):
    entry = audit_entry(sample_of(kind))
    assert entry.message.endswith(".") and entry.subject == "acme"
    assert [other for other in KINDS if audit_entry(sample_of(other)).message == entry.message] == [kind]
    assert f"`{entry.kind}`" in (Path(__file__).parents[2] / "docs/method.md").read_text(encoding="utf-8")


def test_each_fee_has_words():
    assert set(FEE_WORDS) == set(FEES)


def test_an_id_inside_another_does_not_hide_the_lowest_strategy():
    result = plan(by_hand()).result
    longer = "today+vendor:targeted"
    verdict = replace(
        result.verdict, choice="today", gain=0, reason=f"The option {longer} looks cheaper.", compared_with=[longer]
    )
    assert "On paper, today's model + vendor does" in Story.of(result.setting, verdict, result.strategies, {}).lowest
    named = replace(verdict, compared_with=["today+vendor"])
    assert Story.of(result.setting, named, result.strategies, {}).lowest is None
