import io
import pickle
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pandas as pd
import pytest

import evengraph as eg
from evengraph.io.datasets.catalogue import DATASETS
from evengraph.io.datasets.formats import unpickle


class Mirror(SimpleHTTPRequestHandler):
    def copyfile(self, source, target):
        self.server.asked.append(self.path)
        target.write(self.server.change(source.read()))

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(data, tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Mirror, directory=data / "published"))
    server.asked, server.change, server.cache = [], bytes, tmp_path / "cache"
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("EVENGRAPH_DATA_URL", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("EVENGRAPH_CACHE", str(server.cache))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("name", DATASETS)
def test_each_set_equals_its_reference_copy(mirror, real, name):
    graph, reference = eg.read_graph(name), real(name)
    assert graph.nodes.equals(reference.nodes)
    pd.testing.assert_frame_equal(graph.edges, reference.edges)
    assert (graph.roles, graph.table_format) == (reference.roles, "parquet")
    hashes = [sha256(path.read_bytes()).hexdigest() for path in graph.sources]
    assert hashes == [one.sha256 for one in DATASETS[name].files]


def test_the_cache_is_used_and_a_changed_file_is_fetched_again(mirror):
    eg.read_graph("nba")
    (mirror.cache / "nba" / "nba.csv").write_text("id\n1\n")
    assert len(eg.read_graph("nba")) == 403
    assert mirror.asked == ["/nba/nba.csv", "/nba/nba_relationship.txt", "/nba/nba.csv"]


@pytest.mark.parametrize(
    ("change", "message"),
    [(lambda data: data[:100], "failed"), (lambda data: data[::-1], "SHA-256 differs")],
)
def test_a_cut_or_changed_download_leaves_no_file(mirror, run, change, message):
    mirror.change = change
    result = run("audit", "cora")
    assert (result.status, message in result.err) == (2, True)
    assert [path for path in mirror.cache.rglob("*") if path.is_file()] == []


def test_flags_override_a_sets_roles(mirror):
    roles = eg.read_graph("german", sensitive="purposeofloan", drop="Single").roles
    assert (roles.sensitive, roles.label) == (("PurposeOfLoan",), "GoodCustomer")
    assert roles.drop == ("Single", "OtherLoansAtStore")
    assert eg.read_graph("german", sensitive="GoodCustomer").labels is None
    assert eg.read_graph("german", label="HasTelephone").roles.positive is None


def test_a_folder_of_that_name_wins(mirror, make):
    make(g=["a", "b"]).write("german")
    assert (len(eg.read_graph("german")), mirror.asked) == (2, [])


def test_the_commands_list_download_and_show_traps(mirror, run):
    listed = run("datasets", "--json").json["datasets"]
    assert (len(listed), listed["german"]["cached"], mirror.asked) == (10, False, [])
    assert run("datasets", "german", "--json").json["datasets"]["german"]["cached"]
    assert "Did you mean 'german'" in run("datasets", "germna").err
    for command in ("datasets", "audit"):
        assert "reveals gender" in " ".join(run(command, "german").out.split())


def test_a_pickle_can_call_nothing_else():
    with pytest.raises(eg.InputError, match=r"builtins\.print"):
        unpickle(io.BytesIO(pickle.dumps(print)))


@pytest.mark.parametrize(
    ("name", "roles"), [("bail", {}), ("credit", {}), ("german", {}), ("nba", {"id": "user_id"})]
)
def test_a_publishers_folder_is_read_as_it_is(data, real, name, roles):
    graph = eg.read_graph(data / "published" / name, **roles)
    pd.testing.assert_frame_equal(graph.edges, real(name).edges)
    assert f"'{name}.csv'" in graph.notes[0]


def test_a_missing_id_flag_names_the_likely_column(data):
    with pytest.raises(eg.InputError, match="Try --id 'user_id'"):
        eg.read_graph(data / "published" / "nba")
