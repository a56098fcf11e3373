import pandas as pd
import pytest

import evengraph as eg


def said(decisions, ids=None):
    return pd.DataFrame({"id": ids or range(len(decisions)), "decision": decisions})


@pytest.fixture
def path(make):
    return make([(0, 1), (1, 2), (2, 3)], g=list("aabb"), y=[1, 0, 0, 0], x=[4, 2, 1, 1])


def test_the_documented_keys(path):
    found = eg.audit(path, said([1, 0, 0, 0])).to_dict()
    assert (found["nodes"], found["edges"], found["unknown_group"]) == (4, 3, 0)
    assert [group["size"] for group in found["groups"].values()] == [2, 2]
    assert [(one["column"], one["strength"]) for one in found["proxies"]] == [("x", 1)]
    assert found["leaks"] == []
    parity = found["decisions"]["parity_gap"]
    assert (parity["value"], parity["low"], parity["high"]) == (0.5, 0, 1)


def test_predictions_are_joined_by_id_and_the_rest_counted(path):
    found = eg.audit(path, said([0, None, 1], ids=[3, 1, 0])).to_dict()["decisions"]
    assert (found["decided"], found["without_decision"]) == (2, 2)
    assert (found["accuracy"], found["parity_gap"]["value"]) == (1, 1)


@pytest.mark.parametrize("labels", [[1, 0, 1, 1], [1, -1, 1, 1], ["yes", "no", "yes", "yes"]])
def test_spellings_of_labels_and_decisions_give_equal_figures(make, labels):
    graph = make(g=list("aabb"), y=labels)
    for decisions in ([labels[0], labels[1]] * 2, [1, 0, 1, 0], [True, False, True, False]):
        found = eg.audit(graph, said(decisions)).to_dict()["decisions"]
        assert (found["accuracy"], found["opportunity_gap"]["value"]) == (0.75, 0.5)


def test_decisions_without_a_label(make):
    graph = make(roles={"positive": "approve"}, g=list("aabb"))
    found = eg.audit(graph, said(["approve", "deny", "deny", "deny"])).to_dict()["decisions"]
    assert found["groups"]["a"]["selection_rate"]["value"] == 0.5
    assert found["accuracy"] is found["opportunity_gap"]["value"] is None


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (said([1], ids=[9]), "row 1: '9' in column 'id' is not a node's id"),
        (said([1, 0], ids=[1, 1]), "id '1' is also on row 1"),
        (said([1, 0.7]), "row 2: decision '0.7' is not a value of the label"),
        (said([None]), "has no decisions"),
        (said([1, 0]).assign(score=[0.5, None]), "row 2: column 'score' holds no number"),
        (said([1]).rename(columns={"decision": "decisions"}), "Did you mean 'decisions'"),
    ],
)
def test_bad_predictions(path, table, message):
    with pytest.raises(eg.InputError, match=message):
        eg.audit(path, table)


def test_unknown_groups_are_counted_and_left_out(make, path):
    graph = make([(0, 1), (1, 2), (2, 3), (3, 4)], g=[*"aabb", None], x=[4, 2, 1, 1, 9])
    found = eg.audit(graph).to_dict()
    assert (found["unknown_group"], found["edges"], list(found["groups"])) == (1, 4, ["a", "b"])
    assert found["structure"] == eg.audit(path).to_dict()["structure"]


def test_no_edges_is_undefined_with_a_reason_and_one_group_is_refused(make):
    found = eg.audit(make(g=list("aabb"), x=[1, 2, 3, 4]))
    assert found.to_dict()["structure"]["intra_share"] is None
    assert "No edge joins" in str(found)
    assert "nan" not in str(found).lower().split()
    with pytest.raises(eg.InputError, match="only 'a'"):
        eg.audit(make(g=list("aa")))


def test_the_guard(path):
    decisions = said([1, 0, 0, 0])
    assert eg.audit(path, decisions, max_gap=0.5).passed
    failed = eg.audit(path, decisions, max_gap=0.4)
    assert not failed.passed
    assert failed.verdict.within_noise
    for criterion in ("opportunity", "both"):
        with pytest.raises(eg.InputError, match="opportunity gap is undefined"):
            eg.audit(path, decisions, max_gap=0.5, criterion=criterion)
