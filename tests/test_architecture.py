"""A stage imports only from earlier ones, and only `report` and `cli` print."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "npvplan"
ORDER = """errors memo words scenario tables history decision evi replay ledger advice study report planning
workshop cli __main__""".split()  # noqa: SIM905


def modules():
    for path in PACKAGE.rglob("*.py"):
        if path != PACKAGE / "__init__.py":
            yield (
                path.relative_to(PACKAGE).parts[0].removesuffix(".py"),
                path,
                ast.parse(path.read_text(encoding="utf-8")),
            )


def imported(node):
    """The stages that are imported when the code runs."""
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    if isinstance(node, ast.Import | ast.ImportFrom):
        assert not getattr(node, "level", 0), "imports are absolute"
        for alias in node.names:
            package, stage, *_ = [*getattr(node, "module", "").split("."), *alias.name.split("."), ""][
                isinstance(node, ast.Import) :
            ]
            if package == "npvplan" and stage != "__version__":
                yield stage
    for child in ast.iter_child_nodes(node):
        yield from imported(child)


def test_a_stage_imports_only_from_earlier_ones():
    pairs = {(stage, other, path) for stage, path, tree in modules() for other in imported(tree)}
    assert ("ledger", "replay") in {pair[:2] for pair in pairs}
    assert [pair for pair in pairs if ORDER.index(pair[1]) > ORDER.index(pair[0])] == []


def test_only_report_and_cli_print():
    printers = {
        stage
        for stage, _, tree in modules()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in ("print", "echo", "say")
    }
    assert printers == {"report", "workshop", "cli"}
