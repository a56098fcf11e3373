import re
import subprocess
import sys
from hashlib import sha256
from html import unescape
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import evengraph as eg
from evengraph.measure.criteria import GAP_WORDS
from evengraph.report import decisions, pictures
from evengraph.report.document import Document, Later, Point, Section
from evengraph.report.provenance import Provenance
from evengraph.report.result import Result
from evengraph.studies.evaluate_pictures import likeness_plots


def test_users_text_stays_text(make, tmp_path):
    result = eg.audit(make([(0, 1)], g=["<script>alert(1)</script>", "[red]", "\x1b[2J"]))
    assert "[red]" in str(result)
    assert "\x1b" not in str(result)
    result.save_report(tmp_path / "audit.html")
    for page in ((tmp_path / "audit.html").read_text(encoding="utf-8"), result._repr_html_()):
        assert "&lt;script&gt;alert(1)" in page
        assert "<script" not in page


def page_of(result, folder):
    result.save_report(folder / "report.html", force=True)
    return unescape((folder / "report.html").read_text(encoding="utf-8"))


def hashes_in(page):
    return re.findall(r"\b[0-9a-f]{64}\b", page)


def decided(make, first, second, size=200, **options):
    """An audit of two groups who all merit a yes, and of whom these many get it."""
    graph = make(g=["a"] * size + ["b"] * size, y=[1] * 2 * size)
    said = np.concatenate([np.arange(size) < first, np.arange(size) < second]).astype(int)
    return eg.audit(graph, pd.DataFrame({"id": range(2 * size), "decision": said}), **options)


def test_text_and_json_make_nothing_that_is_only_for_html():
    class Costly(Result):
        def document(self):
            return Document("Title", ["Finding"], [Section("Pictures", [Later(pytest.fail)])])

        def figures(self):
            return {}

        provenance = pytest.fail

    assert str(Costly()).split() == ["Title", "-", "Finding"]
    assert Costly().to_dict() == {}


def test_only_a_report_loads_matplotlib_and_never_pyplot():
    script = """if True:
        import sys, evengraph as eg
        result = eg.audit(eg.demo_graph(100))
        str(result), result.to_dict()
        assert not {"matplotlib", "networkx"} & set(sys.modules)
        assert "<svg" in result._repr_html_()
        assert not {"matplotlib.pyplot", "torch", "sklearn"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_report_ends_with_how_it_was_made_and_repeats_exactly(run, tmp_path):
    (tmp_path / "nodes.csv").write_text("id,g,y\n1,a,1\n2,a,0\n3,b,1\n4,b,0\n")
    (tmp_path / "edges.csv").write_text("source,target\n1,2\n2,3\n3,2\n")
    (tmp_path / "said.csv").write_text("id,decision\n1,1\n2,1\n3,1\n4,0\n")
    words = ["audit", tmp_path, "--sensitive", "g", "--label", "y", "--seed", 7, "--max-gap", 0.6]
    words += ["--predictions", tmp_path / "said.csv", "--report"]
    assert [run(*words, tmp_path / "out" / name).status for name in ("1.html", "2.html")] == [0, 0]
    page, again = (path.read_text(encoding="utf-8") for path in (tmp_path / "out").iterdir())
    assert page == again
    assert str(tmp_path) not in page
    made = dict(re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", page.rpartition("<h2>")[2]))
    assert {"sensitive": "g", "seed": "7", "max-gap": "0.6"}.items() <= made.items()
    assert eg.__version__ in made["version"]
    for role, name in ("Graph", "nodes.csv"), ("Graph", "edges.csv"), ("Predictions", "said.csv"):
        assert made[f"{role}: {name}"] == sha256((tmp_path / name).read_bytes()).hexdigest()


def test_a_graph_in_memory_is_hashed_by_its_content(make):
    def hashed(edges, x):
        section = Provenance({"Graph": make(edges, g=["a", "b", "b"], x=x)}).section()
        return section.blocks[-1].pairs[0][1]

    assert hashed([(0, 1)], [1, 2, 3]) == hashed([(1, 0)], [1, 2, 3])
    cases = ([(0, 1)], [1, 2, 3]), ([(0, 2)], [1, 2, 3]), ([(0, 1)], [1, 3, 2])
    assert len({hashed(*case) for case in cases}) == 3


def test_a_report_outlives_its_input_file(tmp_path):
    section = Provenance({"Predictions": tmp_path / "gone.csv"}).section()
    assert section.blocks[-1].pairs == [
        ("Predictions: gone.csv", "not a file that can be read again")
    ]


@pytest.mark.parametrize(
    ("counts", "options", "words"),
    [
        ((180, 100), {}, "Group 'b' gets the decision '1' less often than group 'a', among"),
        ((180, 100), {"max_gap": 0.01}, "The decisions break the bound of 1 point. Group 'b'"),
        ((102, 100), {"max_gap": 0.05}, "The decisions keep to the bound of 5 points. No measured"),
        ((200, 200), {"max_gap": 0.05}, "Every node gets the same decision"),
    ],
)
def test_the_headline_follows_the_figures(make, counts, options, words):
    assert decided(make, *counts, **options).document().headline.startswith(words)


def test_decisions_on_pairs_are_not_called_nodes(make):
    measures = decided(make, 10, 10, size=10).decisions
    said = [
        decisions.headline(measures, noun="pair"),
        *decisions.constant_sentences(measures, "pair"),
        *(decisions.gap_sentence(measures, rate, "pair") for rate in GAP_WORDS),
        *decisions.group_rates(measures, "pair"),
        *pictures.rates({"Links": measures}, "selection", "pair"),
    ]
    assert "node" not in str(said).lower()
    assert "no pair has a negative label" in str(said)


def test_the_matrix_shows_where_each_groups_links_lead(make):
    graph = make([(0, 1), (1, 2), (0, 2), (2, 3)], g=list("aaab"))
    (matrix,) = pictures.mixing(graph, eg.audit(graph).structure)
    assert matrix.found == pytest.approx(np.array([[6 / 7, 1 / 7], [1, 0]]))
    assert matrix.chance == pytest.approx(np.array([[7 / 8, 1 / 8]] * 2))


def test_a_small_graph_is_drawn_whole_and_a_dense_one_in_part(make):
    (small,) = pictures.drawing(make([(0, 1), (1, 2), (3, 4)], g=list("aabbba")))
    assert sorted(sorted(ends) for ends in small.groups[small.pairs].tolist()) == [
        [0, 0],
        [0, 1],
        [1, 1],
    ]
    (dense,) = pictures.drawing(make(combinations(range(200), 2), g=list("ab") * 100))
    assert len(dense.groups) < 125
    assert len(dense.pairs) < 425


def test_the_frontier_runs_from_the_chosen_rule_to_no_rule(trained):
    frontier = pictures.rule_frontier(trained.fit.batch, "opportunity", 0.01, trained.fit.solution)
    (points,), solution = frontier.series.values(), trained.fit.solution
    assert frontier.chosen == Point(solution.gaps["true_positive"], solution.accuracy)
    assert frontier.chosen in points
    assert points[-1].utility == pytest.approx(trained.costs["none"].expected_accuracy)
    assert points[-1] == max(points, key=lambda point: point.utility)
    assert len(points) > 3


def test_a_card_holds_no_hash_or_picture_of_real_data(generator, tmp_path):
    page = page_of(generator.sample(size=100).card, tmp_path)
    assert "Synthetic graph" in page
    assert not hashes_in(page)
    assert "<svg" not in page


def test_an_evaluation_draws_no_rare_real_value(make, tmp_path):
    def graph(seed, rare, wealth):
        rng = np.random.default_rng(seed)
        days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(999, size=100), "D")
        town = ["Leeds"] * 50 + ["York"] * 47 + [rare] * 3
        return make(g=list("ab") * 50, town=town, wealth=[*rng.random(99), wealth], joined=days)

    result = eg.evaluate(graph(0, None, 0.5), graph(1, "Hamlet", 9e6), brief=True)
    plots = {plot.title: plot for plot in likeness_plots(result)}
    town = plots["Column 'town'"]
    assert town.names == ["Leeds", "York", "(other)", "(blank)"]
    assert town.series["real"] == pytest.approx([0.5, 0.47, 0.03, 0])
    assert town.series["synthetic"] == pytest.approx([0.5, 0.47, 0, 0.03])
    assert plots["Column 'wealth'"].series["real"][0].max() < 1
    page = page_of(result, tmp_path)
    assert "Hamlet" not in page
    assert ">2021<" in page
    assert len(set(hashes_in(page))) == 2


def test_a_copy_of_the_real_graph_is_headlined_as_unfit(make):
    graph = make(g=list("ab") * 50, x=np.random.default_rng(0).random(100))
    assert eg.evaluate(graph, graph, brief=True).document().headline.startswith("Do not share")


def test_a_models_headline_has_its_gap_its_accuracy_and_both_baselines(trained):
    figures, headline = trained.to_dict(), trained.document().headline
    own, plain = figures["decisions"], figures["plain"]
    expected = [own["accuracy"], own["majority_rate"], own["opportunity_gap"]["value"]]
    expected += [plain["accuracy"], plain["opportunity_gap"]["value"]]
    assert re.findall(r"\d+\.\d", headline) == [f"{100 * value:.1f}" for value in expected]
