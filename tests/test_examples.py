import runpy
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_the_power_grid(capsys):
    model, stream, zones = runpy.run_path(EXAMPLES / "power_grid.py")["main"]()
    assert capsys.readouterr().out.startswith("A synthetic grid")
    assert model.held_out.gap("selection").value < 0.03 < model.plain.gap("selection").value
    assert stream.gap < 0.03
    assert zones.fair.imbalance < 0.01 < zones.unconstrained.imbalance
