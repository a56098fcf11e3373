"""Graph layers and the networks made of them."""

from torch import Tensor, nn

from evengraph.nn.aggregation import Aggregation


class GraphLayer(nn.Module):
    """A linear map of each node's own vector, plus another of its aggregate."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.own = nn.Linear(inputs, outputs)
        self.around = nn.Linear(inputs, outputs, bias=False)

    def forward(self, vectors: Tensor, aggregate: Aggregation) -> Tensor:
        # The two maps commute, so the sparse one gets the narrower side.
        if self.around.out_features < self.around.in_features:
            return self.own(vectors) + aggregate(self.around(vectors))
        return self.own(vectors) + self.around(aggregate(vectors))


class GraphNetwork(nn.Module):
    """A hidden layer on each node's inputs, then a graph layer that gives its logits.

    Inputs that already hold the neighbours' means make it a two-hop network at the cost of one.
    """

    def __init__(self, inputs: int, classes: int, width: int = 32) -> None:
        super().__init__()
        self.hidden = nn.Linear(inputs, width)
        self.output = GraphLayer(width, classes)

    def forward(self, inputs: Tensor | Aggregation, aggregate: Aggregation) -> Tensor:
        return self.output(self.vectors(inputs), aggregate)

    def vectors(self, inputs: Tensor | Aggregation) -> Tensor:
        """The hidden layer. Sparse inputs come as an `Aggregation`."""
        if isinstance(inputs, Tensor):
            return self.hidden(inputs).relu_()
        return (inputs @ self.hidden.weight.T + self.hidden.bias).relu_()
