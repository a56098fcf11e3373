"""The flag that gives a method its settings."""

from dataclasses import dataclass
from typing import Annotated

from typer import Option


@dataclass(kw_only=True)
class SettingFlags:
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=V", help="A setting of the method.")
    ] = None

    @property
    def named(self) -> dict[str, str]:
        return dict(setting.partition("=")[::2] for setting in self.settings or ())
