"""`evengraph stream`."""

import json
import os
import sys
from typing import Annotated

from typer import Exit, Option

from evengraph.cli.flags import RoleFlags


def stream(
    *,
    sensitive: Annotated[
        list[str], Option(metavar="COL", help="The groups. Repeat it to cross them.")
    ],
    bins: Annotated[
        list[str] | None,
        Option(metavar="COL=25,60", help="Cut a numeric sensitive column at these values."),
    ] = None,
    score: Annotated[
        str, Option("--score", metavar="COL", help="Each row's chance of the positive outcome.")
    ] = "score",
    decision: Annotated[
        str, Option("--decision", metavar="COL", help="The column to add.")
    ] = "decision",
    max_gap: Annotated[
        float | None, Option(metavar="G", help="The bound on the parity gap.  [default: 0.02]")
    ] = None,
    step: Annotated[
        float | None,
        Option(metavar="S", help="Larger closes the gap sooner, at a cost.  [default: 0.002]"),
    ] = None,
    label: Annotated[
        str | None, Option(metavar="COL", help="Outcomes, for the summary's accuracy only.")
    ] = None,
    positive: Annotated[str | None, Option(metavar="VALUE", help="The positive outcome.")] = None,
    unlabelled: Annotated[
        str | None, Option(metavar="VALUE", help="A label value that means no label.")
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Make the summary, on standard error, one JSON object.")
    ] = False,
) -> None:
    """Decide scored CSV rows from standard input as they come, keeping long-run parity."""
    from evengraph.decide.stream import MAX_GAP, STEP, FairStream
    from evengraph.studies.stream import answer_rows
    from evengraph.studies.stream_view import StreamSummary

    roles = RoleFlags(
        sensitive=sensitive, bins=bins, label=label, positive=positive, unlabelled=unlabelled
    ).roles()
    decider = FairStream(MAX_GAP if max_gap is None else max_gap, STEP if step is None else step)
    # Bytes that are not UTF-8 go out as they came in.
    for file, encoding in ((sys.stdin, "utf-8-sig"), (sys.stdout, "utf-8")):
        file.reconfigure(encoding=encoding, errors="surrogateescape", newline="")  # type: ignore[union-attr]
    status = 0
    try:
        answer_rows(sys.stdin, sys.stdout, decider, roles, score, decision)
    except BrokenPipeError:
        # The reader has what it wanted. Python would flush once more on leaving, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return
    except KeyboardInterrupt:  # the only way that a live feed ends
        status = 130
    summary = StreamSummary(decider)
    print(json.dumps(summary.to_dict(), indent=2) if as_json else summary, file=sys.stderr)
    raise Exit(status)
