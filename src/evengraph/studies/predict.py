"""A saved model's decisions on a graph, and the gaps on that batch."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evengraph.graph.graph import Graph
from evengraph.measure.decisions import DecisionMeasures, measure_decisions
from evengraph.methods.node_model import NodeModel
from evengraph.nn.runtime import pick_device
from evengraph.report import decisions
from evengraph.report.document import Document, Section
from evengraph.report.figures import counted
from evengraph.report.graph import graph_figures, graph_section
from evengraph.report.result import Result
from evengraph.studies.train_view import blindness_sentence


@dataclass(frozen=True, eq=False, repr=False)
class Predicted(Result):
    graph: Graph
    model: NodeModel
    table: pd.DataFrame
    measures: DecisionMeasures

    def document(self) -> Document:
        measures, sections = self.measures, [graph_section(self.graph)]
        findings = [f"Decided {counted(len(self.table), 'node')}."]
        findings += decisions.constant_sentences(measures)
        if len(self.graph.groups) < 2:
            findings.append("The table does not show two groups, so no gap was measured.")
        else:
            findings.append(decisions.gap_sentence(measures, "selection"))
            blocks = [decisions.comparison({"This batch": measures})]
            sections.append(Section("This batch", blocks + decisions.group_rates(measures)))
        if measures.labelled:
            findings.append(decisions.utility_sentence(measures))
            findings.append("Figures on nodes that the model was trained on flatter it.")
        settings = self.model.settings
        if self.model.rule is not None:
            findings.append(
                f"The saved rule was fitted for --criterion {settings.criterion} and --max-gap "
                f"{settings.max_gap:g}. On another batch its gap is an estimate, not a guarantee."
            )
        findings.append(blindness_sentence(self.model))
        return Document(f"Decisions on {self.model.roles.label}", findings, sections)

    def figures(self) -> dict[str, Any]:
        return graph_figures(self.graph) | {"decisions": self.measures.figures()}


def predict(model: NodeModel, graph: Graph, *, device: str | None = None) -> Predicted:
    graph = model.adopt(graph)
    assert graph.labels is not None
    chances, decided = model.decide(graph, pick_device(device))
    table = model.table(graph.ids, chances, decided)
    scores, rows = table["score"].to_numpy(), np.arange(len(graph))
    measures = measure_decisions(graph.groups, graph.labels, rows, decided, scores)
    return Predicted(graph, model, table, measures)
