"""What a stream of decisions has come to."""

from dataclasses import dataclass
from math import nan
from typing import Any

from evengraph.decide.stream import FairStream, Tally
from evengraph.errors import listing
from evengraph.measure.counts import share
from evengraph.measure.gaps import FEW
from evengraph.report.document import Document, Grid, Section
from evengraph.report.figures import counted, percent, points
from evengraph.report.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class StreamSummary(Result):
    stream: FairStream

    def figures(self) -> dict[str, Any]:
        stream = self.stream
        return {
            "rows": stream.rows,
            "unknown_group": stream.rows - sum(stream.arrivals.values()),
            "labelled": stream.labelled,
            "groups": {name: {"size": size} for name, size in stream.arrivals.items()},
            "max_gap": stream.max_gap,
            "changed": stream.changed,
            "decisions": self._measured(stream.fair),
            "plain": self._measured(stream.plain),
        }

    def _measured(self, tally: Tally) -> dict[str, Any]:
        arrivals = self.stream.arrivals
        rates = {name: tally.accepted[name] / size for name, size in arrivals.items()}
        return {
            "selection_rates": rates,
            "parity_gap": _range(list(rates.values())),
            "expected_accuracy": float(share(tally.expected_right, self.stream.rows)),
            "accuracy": float(share(tally.right, self.stream.labelled)),
        }

    def document(self) -> Document:
        stream, figures = self.stream, self.figures()
        fair, plain = figures["decisions"], figures["plain"]
        findings = [
            f"{counted(stream.rows, 'row')} decided, {stream.changed:,} of them otherwise than by "
            "the plain rule, which accepts any score above a half."
        ]
        if len(stream.groups) < 2:
            findings.append("There is no gap to keep, since fewer than two groups arrived.")
        else:
            findings.append(
                f"The parity gap is {points(fair['parity_gap'])} points (plain: "
                f"{points(plain['parity_gap'])}). It tends to the bound of "
                f"{points(stream.max_gap)} as rows arrive."
            )
        for name, words in (
            ("expected_accuracy", "If the scores are calibrated, accuracy"),
            ("accuracy", f"On the {counted(stream.labelled, 'row')} with a label, accuracy"),
        ):
            if fair[name] >= 0:
                findings.append(
                    f"{words} is {percent(fair[name])} (plain: {percent(plain[name])})."
                )
        rates = fair["selection_rates"]
        if small := [name for name, size in stream.arrivals.items() if size < FEW]:
            rest = [rate for name, rate in rates.items() if name not in small]
            others = f" The others are {points(_range(rest))} points apart." * (len(rest) > 1)
            findings.append(f"Under {FEW} rows, so mostly chance: {listing(small)}.{others}")
        if unknown := figures["unknown_group"]:
            findings.append(f"The plain rule decided {counted(unknown, 'row')} without a group.")
        rows = [
            (name, f"{size:,}", percent(rates[name]), percent(plain["selection_rates"][name]))
            for name, size in stream.arrivals.items()
        ]
        grid = Grid(("Group", "Rows", "Accepted", "By the plain rule"), rows)
        return Document("Stream", findings, [Section("Groups", [grid])] if rows else [])


def _range(rates: list[float]) -> float:
    return max(rates) - min(rates) if len(rates) > 1 else nan
