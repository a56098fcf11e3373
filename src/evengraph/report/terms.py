"""The terms that a report uses, for a reader who is new to them."""

from evengraph.report.document import Facts, Section

_TERMS = {
    "Node, edge": "A person or other record, and a link between two of them.",
    "Label": "The true outcome, where it is known. To merit a decision is to have it as the label.",
    "Parity gap": "How much more often the highest group gets the decision than the lowest.",
    "Opportunity gap": "The same, among those who merit the decision.",
    "False-positive gap": "The same, among those who do not.",
    "Points": "Percentage points: 60% against 55% is a gap of 5 points.",
    "95% interval": "The range that the true figure probably lies in, given this much data.",
    "Gap by chance": "The gap that groups of these sizes would show if they were treated alike.",
    "Proxy, leak": "A column that gives away the group, and one that gives away the label.",
}


def terms_section() -> Section:
    """Only HTML shows it."""
    limits = (
        "Limits",
        "A gap shows that groups differ, not why, nor whether that is lawful. The figures take the "
        "labels as true, and cannot see a bias in how they were collected.",
    )
    return Section("How to read this", [Facts([*_TERMS.items(), limits])])
