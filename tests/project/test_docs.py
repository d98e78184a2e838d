"""The examples in the manual and the docstrings run, and the manual's links resolve."""

import doctest
import re

import pytest

import telm_owa
from tests.support.markers import ONNXRUNTIME_SKIP_REASON, SKIP_ONNXRUNTIME
from tests.support.paths import REPOSITORY_ROOT

PAGES = [REPOSITORY_ROOT / "README.md", *sorted((REPOSITORY_ROOT / "docs").glob("*.md"))]


def extract_examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", list(filter(extract_examples, PAGES)), ids=lambda page: page.name)
def test_manual_examples_run(page, tmp_path, monkeypatch, subtests):
    monkeypatch.chdir(tmp_path)
    namespace = {}  # each example may use the names that earlier ones on its page define
    for number, example in enumerate(extract_examples(page), 1):
        with subtests.test(example=number):
            if SKIP_ONNXRUNTIME and "import onnxruntime" in example:
                pytest.skip(ONNXRUNTIME_SKIP_REASON)
            exec(compile(example, f"{page.name}, example {number}", "exec"), namespace)


def test_readme_example_improves_score(capsys):
    exec(extract_examples(PAGES[0])[0], {})
    before, after = map(float, capsys.readouterr().out.split("->"))
    assert after > before + 0.1


@pytest.mark.parametrize("name", sorted(set(telm_owa.__all__) - {"__version__", "kernels"}))
def test_docstring_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public_object = getattr(telm_owa, name)
    tests = [test for test in doctest.DocTestFinder().find(public_object) if test.examples]
    assert [doctest.DocTestRunner().run(test).failed for test in tests] == [0]
    if isinstance(public_object, type):
        assert "See Also" in public_object.__doc__ and "References" in public_object.__doc__


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
