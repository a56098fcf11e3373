"""The methods, what each needs, and their settings."""

from dataclasses import dataclass, fields
from typing import Any

from evengraph.methods.joining import Method, methods
from evengraph.methods.part import Shape
from evengraph.methods.settings import allowed
from evengraph.report.document import Block, Document, Grid, Section
from evengraph.report.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class Listing(Result):
    entries: list[dict[str, Any]]

    def figures(self) -> dict[str, Any]:
        return {"methods": self.entries}

    def document(self) -> Document:
        header = ["Method", "Tasks", "Needs groups to decide", "Form", "Strength"]
        overview = Section("What each needs", [Grid(header, list(map(_row, self.entries)))])
        lines = [f"- {one['name']}: {one['summary']} ({one['source']})." for one in self.entries]
        sections = [overview, Section("What each does", lines)]
        findings = [
            "Give a name to --method. + joins parts, as in fairaug+fairnorm.",
            "Link models always read the groups to decide. Node models do so where marked.",
        ]
        if len(self.entries) == 1:
            settings: list[Block] = list(map(_setting_line, self.entries[0]["settings"]))
            sections.append(Section("Settings, for --set KEY=V", settings or ["It has none."]))
        else:
            findings.append("`evengraph methods NAME` shows a method's settings.")
        return Document("Methods", findings, sections)


def list_methods(name: str | None = None) -> Listing:
    """All methods, or the one of that name, which may join several parts."""
    named = map(Method.named, [name] if name else methods())
    # Each shows the defaults of its first task.
    return Listing([_entry(Method.named(one.name, task=one.tasks[0])) for one in named])


def _entry(method: Method) -> dict[str, Any]:
    owners = {part.name: fields(part) for part in method.parts} | {"network": fields(Shape)}
    abouts = {f"{owner}.{one.name}": allowed(one) for owner in owners for one in owners[owner]}
    return {
        "name": method.name,
        "summary": ". ".join(part.summary for part in method.parts),
        "source": "; ".join(part.source for part in method.parts),
        "as_published": all(part.as_published for part in method.parts),
        "tasks": method.tasks,
        "needs_groups": method.needs_groups,
        "strengths": method.strengths,
        "settings": [
            {"name": name, "default": value, "about": abouts[name].about}
            | {"choices": abouts[name].choices}
            for name, value in method.settings.items()
        ],
    }


def _row(entry: dict[str, Any]) -> list[str]:
    form = "as published" if entry["as_published"] else "reconstructed"
    strengths = [name.rpartition(".")[2] for one in entry["strengths"][:1] for name in one]
    return [
        entry["name"],
        ", ".join(entry["tasks"]),
        "yes" if entry["needs_groups"] else "no",
        "own" if entry["source"].startswith("evengraph") else form,
        ", ".join(strengths),
    ]


def _setting_line(setting: dict[str, Any]) -> str:
    choices = f" ({', '.join(setting['choices'])})" if setting["choices"] else ""
    return f"- {setting['name']} = {setting['default']}: {setting['about']}{choices}"
