"""The rules of docs/architecture.md that a program can check."""

import ast
from collections import Counter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "npvplan"
ORDER = [
    *("errors", "caching", "scenario", "tables", "history", "decision", "evi", "replay", "ledger", "evidence"),
    *("policy", "audit", "advice", "roadmap", "result", "report", "planning", "workshop", "cli", "__main__"),
]
TREES = {
    path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_text(encoding="utf-8"))
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}


def package_of(path):
    return path.partition("/")[0].removesuffix(".py")


def imported(tree):
    """The packages of ours that a module imports, inside functions and for type checking too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), "imports are absolute"
            for alias in node.names:
                top, package, *_ = [*".".join(filter(None, [getattr(node, "module", ""), alias.name])).split("."), ""]
                if top == "npvplan" and package != "__version__":
                    yield package


def modules_with(test):
    return {path for path, tree in TREES.items() if any(test(node) for node in ast.walk(tree))}


def test_every_form_of_import_is_seen():
    code = "if TYPE_CHECKING:\n from npvplan.cli import a\ndef f():\n import npvplan.report.b\nfrom npvplan import evi"
    assert set(imported(ast.parse(code))) == {"cli", "report", "evi"}


def test_a_package_imports_only_from_earlier_ones():
    assert {package_of(path) for path in TREES} == set(ORDER)
    pairs = {(package_of(path), other, path) for path, tree in TREES.items() for other in imported(tree)}
    assert ("ledger", "replay") in {pair[:2] for pair in pairs}
    assert [pair for pair in pairs if ORDER.index(pair[1]) > ORDER.index(pair[0])] == []


def test_only_the_outer_packages_print():
    def prints(node):
        return isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in ("print", "echo", "say")

    assert set(map(package_of, modules_with(prints))) == {"report", "workshop", "cli"}


def test_no_two_classes_share_a_name():
    names = Counter(node.name for tree in TREES.values() for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert len(names) > 100 and [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize(
    ("kind", "modules"),
    [
        ("Targeted", {"decision/strategies.py", "decision/ways_to_buy.py", "cli/evi/ranking.py"}),
        ("TargetedRun", {"ledger/overlays.py"}),
        ("WaterfallRun", {"ledger/overlays.py"}),
        ("Rule", {"decision/models.py", "decision/grid.py"}),
        ("LearntModel", {"decision/models.py", "decision/grid.py"}),
        ("Score", {"decision/models.py"}),
        ("RetunedRule", {"decision/models.py"}),
        ("OverlaidRun", {"ledger/overlays.py"}),
        ("SquaredLoss", {"decision/loss.py"}),
        ("OverUnderLoss", {"decision/loss.py"}),
    ],
)
def test_callers_ask_a_type_and_do_not_name_its_kinds(kind, modules):
    assert modules_with(lambda node: isinstance(node, ast.Name) and node.id == kind) == modules


def reads_text(node):
    """Whether it searches or cuts up a sentence of the result, or a strategy's id."""
    texts = {"id", "reason", "summary", "advice", "message", "excluded", "irr_note", "note", "when", "subject"}

    def is_text(part):
        return any(isinstance(inner, ast.Attribute) and inner.attr in texts for inner in ast.walk(part))

    if isinstance(node, ast.Compare):
        searched = isinstance(node.ops[0], ast.In | ast.NotIn) and isinstance(node.comparators[0], ast.Attribute)
        matched = isinstance(node.left, ast.Attribute) and isinstance(node.comparators[0], ast.Constant)
        if matched and isinstance(node.comparators[0].value, str):
            return node.left.attr in texts
        return searched and node.comparators[0].attr in texts
    cutters = {"startswith", "endswith", "split", "partition", "rpartition", "removeprefix", "removesuffix"}
    return isinstance(node, ast.Attribute) and node.attr in cutters and is_text(node.value)


def test_no_code_reads_a_sentence_or_an_id():
    for code in ('(a.irr_note or "").startswith("no")', "a.id not in b.reason", 'a.excluded == "over budget"'):
        assert any(map(reads_text, ast.walk(ast.parse(code)))), code
    assert modules_with(reads_text) == set()


def test_the_package_says_that_it_is_typed():
    assert (PACKAGE / "py.typed").is_file()
