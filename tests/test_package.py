"""What an installed copy needs: every file in the wheel, a version, and shell completion."""

import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_file_of_the_package(tmp_path, monkeypatch):
    backend = pytest.importorskip("hatchling.build")
    monkeypatch.chdir(ROOT)
    with ZipFile(tmp_path / backend.build_wheel(str(tmp_path))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    files = (path for path in (ROOT / "src" / "evengraph").rglob("*") if path.is_file())
    assert packed == {
        path.relative_to(ROOT / "src").as_posix()
        for path in files
        if "__pycache__" not in path.parts
    }
    assert {"evengraph/py.typed", "evengraph/report/templates/document.css"} <= packed


def test_the_version(run):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert run("--version").out == f"evengraph {version}\n"


@pytest.mark.parametrize(("typed", "offered"), [("au", "audit"), ("audit --sens", "--sensitive")])
def test_the_shell_completes(run, monkeypatch, typed, offered):
    monkeypatch.setenv("_EVENGRAPH_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"evengraph {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert run().out.split() == [offered]
