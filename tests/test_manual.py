"""The manual builds, and its examples run. docs/index.md says how to write them."""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

import evengraph as eg

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(
    r"(?P<marked><!-- not run: .+ -->\s+)?^(?P<indent> *)```(?P<kind>\w*)\n"
    r"(?P<text>(?:.*\n)*?)(?P=indent)```$",
    re.MULTILINE,
)
NEEDS_PYG = re.compile(r"torch_geometric|(?:to|from)_pyg|evengraph\.(?:interop\.)?pyg")


def examples(text):
    """Each Python block and each `$ evengraph` line, as its kind, its code and its line."""
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start("text"))
        code = re.sub(f"(?m)^{block['indent']}", "", block["text"])
        if block["marked"]:
            continue
        if block["kind"] == "python":
            yield "python", code, line
        elif block["kind"] == "console":
            for command in re.findall(r"(?m)^\$ (.*)", code.replace("\\\n", " ")):
                # Installing completion would edit the shell's own files.
                if re.search(r"(^|\| *)evengraph\b(?! --install-completion)", command):
                    yield "console", command, line


def run_page(page, run):
    names = {"__name__": "__main__"}
    for kind, code, line in examples(page.read_text(encoding="utf-8")):
        if kind == "python":
            if NEEDS_PYG.search(code) and not find_spec("torch_geometric"):
                pytest.skip("the rest of the page needs PyTorch Geometric")
            exec(compile("\n" * line + code, page, "exec"), names)
            continue
        words = shlex.split(code, comments=True)
        if {"|", "<", ">", "&&"} & set(words):
            shell = ["bash", "-o", "pipefail", "-c", code]
            status, errors = subprocess.run(shell, check=False).returncode, ""
        else:
            done = run(*words[1:])
            status, errors = done.status, done.err
        expected = re.search(r"# exits (\d)", code)
        assert status == (int(expected[1]) if expected else 0), f"{page.name}: {code}\n{errors}"


@pytest.fixture
def fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("EVENGRAPH_DATA_URL", tmp_path.as_uri())  # so that nothing downloads
    replace(eg.demo_graph(600), table_format="csv").write("demo/loans")
    return tmp_path


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(examples(page.read_text(encoding="utf-8")))],
    ids=lambda page: page.name,
)
def test_examples_run(page, run, fresh_folder):
    run_page(page, run)


@pytest.mark.parametrize(
    ("block", "error"),
    [
        ("```python\n1 / 0\n```", ZeroDivisionError),
        ("1. Step\n\n   ```console\n   $ evengraph audit \\\n absent\n   ```", AssertionError),
        ("```console\n$ evengraph --version  # exits 1\n```", AssertionError),
        ("```console\n$ evengraph --absent | cat\n```", AssertionError),
    ],
)
def test_a_broken_example_fails_unless_marked(block, error, run, fresh_folder):
    (page := fresh_folder / "page.md").write_text(block)
    with pytest.raises(error):
        run_page(page, run)
    assert not any(examples(block.replace("```", "<!-- not run: it is broken -->\n```", 1)))


def test_the_site_builds_strictly_and_loads_nothing_from_elsewhere(tmp_path):
    build = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    for page in PAGES[1:]:
        html = (tmp_path / f"{page.stem}.html").read_text(encoding="utf-8")
        assert not re.findall(r"<(?:script|link|img)[^>]+=\"(?:https?:)?//[^>]+", html)
