import json
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

import evengraph as eg
from evengraph.cli import main

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def data():
    if not (SHARED / "data").is_dir():
        pytest.skip("the real graphs are not beside the checkout")
    return SHARED / "data"


@pytest.fixture(scope="session")
def real(data):
    """Reads a real graph with the roles that the literature gives it."""
    roles = json.loads((data / "graphs" / "roles.json").read_text())
    return lambda name: eg.read_graph(data / "graphs" / name, **roles[name])


@pytest.fixture(scope="session")
def make():
    """A graph from columns and pairs; `g` is its sensitive column and `y` its label."""

    def graph(edges=(), roles=None, **columns):
        usual = {"sensitive": "g"} | ({"label": "y"} if "y" in columns else {})
        pairs = pd.DataFrame(list(edges), columns=["source", "target"])
        return eg.Graph.from_pandas(pd.DataFrame(columns), pairs, **usual | (roles or {}))

    return graph


@pytest.fixture(scope="session")
def loans():
    return eg.demo_graph(1500)


@pytest.fixture(scope="session")
def remake():
    """The same edges and roles with another node table."""

    def graph(old, nodes, **roles):
        usual = {"sensitive": old.roles.sensitive, "label": old.roles.label}
        return eg.Graph.from_pandas(nodes, old.edges, **usual | roles)

    return graph


@pytest.fixture(scope="session")
def loans_folder(loans, tmp_path_factory):
    folder = tmp_path_factory.mktemp("loans")
    replace(loans, table_format="csv").write(folder)
    return folder


@pytest.fixture(scope="session")
def trained(loans):
    return eg.train(loans)


@pytest.fixture(scope="session")
def generator(loans):
    return eg.FairWire().fit(loans)


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def run(capsys):
    def command(*words):
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in words])
        return Run(stop.value.code, *capsys.readouterr())

    return command
