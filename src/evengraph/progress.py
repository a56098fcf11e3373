"""Progress bars for long work. They show on standard error, and only on a terminal."""

from collections.abc import Collection, Iterator
from functools import cache

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn


@cache
def _display() -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )


def track[T](steps: Collection[T], description: str) -> Iterator[T]:
    """Yields `steps` under a bar. Bars nest, and vanish when done."""
    display = _display()
    if not (display.console.is_terminal or display.console.is_jupyter):
        yield from steps
        return
    task = display.add_task(description, total=len(steps))
    display.start()
    try:
        for step in steps:
            yield step
            display.advance(task)
    finally:
        display.remove_task(task)
        if not display.tasks:
            display.stop()


def say(message: str) -> None:
    """What the user should know before long work starts."""
    _display().console.print(message, markup=False, highlight=False, soft_wrap=True)
