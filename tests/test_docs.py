"""The docs' examples run, their links lead somewhere, and the reference names every key."""

import doctest
import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest
from worlds import command, on_disk, world

import npvplan
from npvplan.scenario.json_schema import json_schema

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """Python, commands of npvplan that end by themselves, and YAML whose first line names its file."""
    for language, code in re.findall(r"```(\w*)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
        if language == "python" or (language == "yaml" and re.match(r"# \S+\.yaml\n", code)):
            yield language, code
        elif language == "sh":
            yield from (("sh", line) for line in code.splitlines() if re.match(r"npvplan (?!workshop)", line))


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "scenarios", tmp_path / "scenarios")
    on_disk(world(), tmp_path, "flights.yaml")  # for pages that speak of a scenario of the reader's own
    monkeypatch.chdir(tmp_path)
    for language, code in examples(page):
        if language == "python":
            exec(f"import npvplan\n{code}", {})
        elif language == "yaml":
            Path(code.split()[1]).write_text(code)
        else:
            done = command(*shlex.split(code, comments=True)[1:])
            assert done.exit_code == 0, f"{code}\n{done.output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_reference_names_every_key():
    schema = json_schema()
    keys = {key for block in (schema, *schema["$defs"].values()) for key in block.get("properties", ())}
    words = set(re.findall(r"\w+", "".join((ROOT / "docs" / page).read_text() for page in ("scenario.md", "files.md"))))
    assert len(keys) > 70 and keys - words == set()


def public_callables():
    """The public functions, and the methods that the API page names."""
    api = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    found = {name: getattr(npvplan, name) for name in npvplan.__all__}
    for owner in (npvplan.Plan, npvplan.Result):
        methods = dict(inspect.getmembers(owner, inspect.isroutine))
        found |= {f"{owner.__name__}.{name}": methods[name] for name in methods if re.search(rf"[`.]{name}\(", api)}
    return found


@pytest.mark.parametrize("name", public_callables())
def test_the_public_api_documents_its_parameters_and_has_an_example_that_runs(name, tmp_path, monkeypatch):
    documented = public_callables()[name]
    text = inspect.getdoc(documented)
    if inspect.isroutine(documented):
        signature = inspect.signature(documented)
        assert set(signature.parameters) - {"self"} == set(re.findall(r"^(\w+) : ", text, re.MULTILINE))
        assert "\nReturns\n---" in text or signature.return_annotation is None
    shutil.copytree(ROOT / "scenarios/hospital", tmp_path / "scenarios/hospital")
    monkeypatch.chdir(tmp_path)
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, name, None, None))
    assert outcome.attempted and not outcome.failed


def test_the_architecture_page_names_only_files_that_exist():
    named = re.findall(r"`(\w+/[\w/.]*|\w+\.py)(?:: ([\w.]+))?`", (ROOT / "docs/architecture.md").read_text())
    assert len(named) > 30
    for path, name in named:
        file = ROOT / path if (ROOT / path).exists() else ROOT / "npvplan" / path
        assert file.exists(), path
        assert not name or re.search(rf"\b{name.rpartition('.')[2]}\b", file.read_text()), f"{path}: {name}"
