"""FairAdj: a variational auto-encoder whose aggregation weights are learnt for fairness."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from evengraph.methods.part import Part
from evengraph.methods.settings import setting

if TYPE_CHECKING:
    from torch import Tensor, nn

    from evengraph.methods.teaching import Scene
    from evengraph.nn import GraphEncoder

_ROUNDS, _ROUND_EPOCHS = 4, 50
_EPOCHS = _ROUNDS * _ROUND_EPOCHS


@dataclass(frozen=True, kw_only=True)
class FairAdj(Part):
    name = "fairadj"
    summary = "Reweights the edges so that pairs inside and across groups get equal mean logits"
    source = "Li, Wang, Zhao, Hong and Liu, ICLR 2021"
    as_published = True
    tasks = ("link",)
    strength = "step_size", (0.2, 1.0, 5.0, 20.0)
    defaults: ClassVar = {"layers": 2, "epochs": _EPOCHS, "patience": _EPOCHS}
    order, needs, lacks = 6, ("loss", "vectors"), ("network",)
    needs_groups = True

    hidden: int = setting(32, "the width of the first layer", most=4096)
    size: int = setting(16, "of each node's vector", most=4096)
    steps: int = setting(20, f"on the edges' weights, after every {_ROUND_EPOCHS} epochs")
    step_size: float = setting(0.2, "of those steps", least=0, most=1e4)

    def layer(self, inputs: int, outputs: int, *, first: bool, last: bool) -> nn.Module:
        from evengraph.nn import GCNLayer
        from evengraph.nn.learnt_matrix import VariationalLayer

        return GCNLayer(inputs, self.hidden) if first else VariationalLayer(self.hidden, self.size)

    def regulariser(self, encoder: GraphEncoder) -> Tensor:
        from evengraph.nn.learnt_matrix import VariationalLayer

        last = encoder.layers[-1]
        assert isinstance(last, VariationalLayer)
        return last.divergence

    def adapt(self, scene: Scene, encoder: GraphEncoder, epoch: int | None) -> None:
        from evengraph.nn.learnt_matrix import LearntMatrix, logit_gap

        if not epoch:
            scene.edges.convolution = LearntMatrix(scene.edges.looped)
        # The graph to decide on has other edges, so its weights take every round's steps afresh.
        rounds = _ROUNDS if epoch is None else epoch > 0 and epoch % _ROUND_EPOCHS == 0
        matrix, training = scene.edges.convolution, encoder.training
        assert isinstance(matrix, LearntMatrix)
        encoder.eval()
        matrix.descend(
            lambda: logit_gap(scene.encode(encoder), scene.groups).square(),
            rounds * self.steps,
            self.step_size,
        )
        encoder.train(training)
