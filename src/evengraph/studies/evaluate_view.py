"""An evaluation as a document."""

from collections.abc import Iterator
from math import isfinite
from typing import TYPE_CHECKING

from evengraph.errors import listing
from evengraph.measure.disclosure import Disclosure
from evengraph.measure.fidelity import Fidelity, Shape
from evengraph.report.decisions import with_interval
from evengraph.report.document import Block, Document, Grid, Later, Section
from evengraph.report.figures import number, percent, points
from evengraph.report.graph import graph_section
from evengraph.report.terms import terms_section
from evengraph.studies.evaluate_pictures import likeness_plots, use_plots
from evengraph.studies.node_judges import Judged

if TYPE_CHECKING:
    from evengraph.studies.evaluate import Evaluation


def document(evaluation: Evaluation) -> Document:
    sections = [
        Section("Is it useful and fair?", [Later(lambda: use_plots(evaluation))]),
        Section("Is it like the real graph?", [Later(lambda: likeness_plots(evaluation))]),
        terms_section(),
        graph_section(evaluation.real),
        _fidelity(evaluation),
    ]
    if evaluation.utility:
        sections.append(_utility(evaluation))
    sections.append(_disclosure(evaluation.disclosure))
    title = "The synthetic graph beside the real one"
    return Document(title, list(findings(evaluation)), sections, _headline(evaluation))


def _headline(evaluation: Evaluation) -> str:
    found = evaluation.disclosure
    if found.alarms:
        return f"Do not share this graph: the tests found {' and '.join(found.alarms)}."
    safety = "No copying of real records was found, though no test can prove privacy."
    if not isfinite(found.row_membership_auc):
        safety = "Whether real records were copied could not be tested."
    if not evaluation.utility:
        return safety
    judged = next(iter(evaluation.utility.values()))
    made, true = (percent(judged[name].measures.accuracy.value) for name in ("synthetic", "real"))
    return (
        f"{safety} A model trained on this graph is right {made} of the time on real data, against "
        f"{true} if trained on the real graph."
    )


def findings(evaluation: Evaluation) -> Iterator[str]:
    fidelity = evaluation.fidelity
    yield (
        f"Likeness: for each node it has {number(fidelity.edge_ratio)} times the real edges and "
        f"{number(fidelity.triangle_ratio)} times the triangles. A column's distribution is off "
        f"by {points(fidelity.marginal_error)} points on average."
    )
    if evaluation.utility:
        model, judged = next(iter(evaluation.utility.items()))
        yield (
            f"Use: on real {evaluation.task}s, a model ({model}) trained on it has "
            f"{_summary(judged['synthetic'])}. Trained on the real graph, it has "
            f"{_summary(judged['real'])}."
        )
        if evaluation.test_seen:
            yield (
                "The generator saw the real data that these models were tested on, which may "
                "flatter it. For a clean test, fit it on a part and give that to `evaluate --seen`."
            )
    else:
        yield "Use: there are too few labels or edges to train and test a model."
    yield _disclosure_sentence(evaluation.disclosure)


def _summary(judged: Judged) -> str:
    measures = judged.measures
    gaps = (points(measures.gap(rate).value) for rate in ("selection", "true_positive"))
    return (
        f"{percent(measures.accuracy.value)} accuracy (a constant has "
        f"{percent(measures.majority_rate)}), with parity and opportunity gaps of "
        f"{' and '.join(gaps)} points"
    )


def _disclosure_sentence(found: Disclosure) -> str:
    verdict = f"found {' and '.join(found.alarms)}, so do not share it"
    if not isfinite(found.row_membership_auc):
        verdict = verdict if found.alarms else "not tested, with no features to match nodes by"
        return f"Disclosure: {verdict}."
    return (
        f"Disclosure: {verdict if found.alarms else 'none found'}. "
        f"Telling who was in the real data has AUC "
        f"{number(found.row_membership_auc)} for rows and {number(found.edge_membership_auc)} for "
        f"edges, where 0.5 is chance. {percent(found.copied_rows)} of its rows equal a unique "
        f"real row, while {percent(found.duplicate_rows)} of real rows equal one other."
    )


def _fidelity(evaluation: Evaluation) -> Section:
    def shape(name: str, one: Shape) -> list[str]:
        means = map(number, (one.mean_degree, one.triangles_per_node, one.clustering))
        shares = map(percent, (one.largest_component_share, one.intra_share))
        return [name, f"{one.nodes:,}", *means, f"{one.components:,}", *shares]

    def errors(name: str, one: Fidelity) -> list[str]:
        worst = (
            f"{one.worst_column}: {points(one.worst_marginal_error)}" if one.worst_column else ""
        )
        changes = percent(one.degree_error), points(one.marginal_error)
        return [name, *changes, worst, number(one.correlation_error, 3)]

    parts = [("All nodes", evaluation.fidelity), *evaluation.group_fidelity.items()]
    header = ["", "Nodes", "Degree", "Triangles", "Clustering", "Components", "In largest", "Intra"]
    shapes = [
        row
        for name, one in parts
        for row in (shape(name, one.real), shape("  synthetic", one.synthetic))
    ]
    blocks: list[Block] = [
        Grid(header, shapes),
        Grid(
            ["Errors", "Degrees", "Columns, points", "Worst column", "Correlations"],
            [errors(*part) for part in parts],
        ),
    ]
    if evaluation.absent:
        blocks.append(f"Not compared, being absent or empty: {listing(evaluation.absent)}.")
    return Section("Likeness", blocks)


def _utility(evaluation: Evaluation) -> Section:
    header = ["Trained on", "Accuracy", "Balanced", "AUC", "Parity gap", "Opportunity gap"]
    blocks: list[Block] = [
        "In percent and points, with 95% intervals. Shuffled is the real nodes, linked at random."
    ]
    if evaluation.task == "link":
        header.append("Score gaps")
        blocks.append(
            "Gaps are between pairs inside a group and across groups. A small score gap beside a "
            "large decision gap is only flattened scores."
        )
    for model, by_teacher in evaluation.utility.items():
        rows = []
        for teacher, judged in by_teacher.items():
            one = judged.measures
            utility = map(points, (one.accuracy.value, one.balanced_accuracy, one.auc))
            gaps = (with_interval(one.gap(rate)) for rate in ("selection", "true_positive"))
            scores = [" / ".join(map(points, judged.score_gaps))] if judged.score_gaps else []
            rows.append([teacher, *utility, *gaps, *scores])
        blocks += [f"{model.capitalize()}:", Grid(header, rows)]
    return Section("Models trained on it, tested on real data", blocks)


def _disclosure(found: Disclosure) -> Section:
    def outsiders(unseen: bool) -> str:
        return "never seen" if unseen else "stand-ins"

    rows = [
        [
            "Rows equal to a unique real row",
            percent(found.copied_rows),
            percent(found.duplicate_rows),
        ],
        [
            "Median distance to the nearest real row",
            *map(number, (found.synthetic_distance, found.real_distance)),
        ],
    ]
    tests = [
        ["Rows", number(found.row_membership_auc), outsiders(found.unseen_rows)],
        ["Edges", number(found.edge_membership_auc), outsiders(found.unseen_edges)],
    ]
    blocks: list[Block] = [
        Grid(["", "Synthetic rows", "Other real rows"], rows),
        Grid(["Membership test", "AUC", "Outsiders"], tests),
        "These tests can find copying. They cannot prove privacy.",
    ]
    return Section("Disclosure", blocks)
