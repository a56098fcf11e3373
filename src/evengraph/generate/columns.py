"""Stage two: a categorical diffusion over the node table. Its noise erases cells."""

import numpy as np
import torch
from torch import Tensor, nn

from evengraph.generate.layout import Block, Layout
from evengraph.generate.schedule import Schedule
from evengraph.graph.arrays import Floats, Ints
from evengraph.nn import Training, fit
from evengraph.nn.sharing import shared_mean
from evengraph.progress import track

_WIDTH = 192
_BATCH = 256
_TRAINING = Training(
    steps=1200, rate=3e-3, decay=0.1, check_every=40, patience=3, averaged=60, shared=True
)
_MOST_HELD_OUT = 2000
_MOST_STEPS = 32
_CELLS_AT_ONCE = 2**21


class _Head(nn.Module):
    """Reads and predicts one block. Tensors are [row, level, column]."""

    shares: Tensor
    scores: Tensor

    def __init__(self, block: Block) -> None:
        super().__init__()
        self.register_buffer("shares", torch.from_numpy(block.shares), persistent=False)
        self.register_buffer("scores", torch.from_numpy(block.scores), persistent=False)
        levels, columns = block.shares.shape
        self.binary = levels == 2
        # Beside its levels, an ordered column has a position and a spread, which learn faster.
        self.read = nn.Linear(columns * (1 if self.binary else levels + 1), _WIDTH, bias=False)
        self.write = nn.Linear(_WIDTH, columns * (1 if self.binary else levels + 2))
        nn.init.zeros_(self.write.weight)
        nn.init.zeros_(self.write.bias)

    def forward(self, codes: Tensor, shown: Tensor) -> Tensor:
        if self.binary:
            return self.read((codes - self.shares[1]) * shown)
        marks = codes.new_zeros((len(codes), *self.shares.shape), dtype=torch.float32)
        marks.scatter_(1, codes[:, None], shown[:, None].float())
        position = self.scores.gather(0, codes) * shown * 2
        return self.read(torch.hstack([marks.flatten(1), position]))

    def logits(self, hidden: Tensor) -> Tensor:
        """Of level 1 against level 0 in a binary block; else of every level."""
        out = self.write(hidden)
        if self.binary:
            return out + self.shares[1].logit()
        out = out.view(len(hidden), -1, self.shares.shape[1])
        bell = out[:, :1] * self.scores - out[:, 1:2] * self.scores**2 / 2
        return out[:, 2:] + 2 * bell + self.shares.clamp_min(1e-30).log()

    def losses(self, hidden: Tensor, codes: Tensor) -> Tensor:
        logits, loss = self.logits(hidden), nn.functional
        if self.binary:
            return loss.binary_cross_entropy_with_logits(logits, codes.float(), reduction="none")
        return loss.cross_entropy(logits, codes, reduction="none")

    def draw(self, hidden: Tensor, chance: Tensor) -> Tensor:
        logits = self.logits(hidden)
        if self.binary:
            return (chance < logits.sigmoid()).long()
        passed = (logits.softmax(1).cumsum(1) < chance[:, None]).sum(1)
        return passed.minimum((self.shares > 0).sum(0) - 1)


class ColumnDenoiser(nn.Module):
    """Predicts the erased cells of a row from its other cells and its kind."""

    def __init__(self, layout: Layout, context: int) -> None:
        super().__init__()
        self.layout = layout
        self.heads = [_Head(block) for block in layout.blocks]
        self.blocks = nn.ModuleList(self.heads)
        self.kind = nn.Linear(context + 1, _WIDTH)
        self.body = nn.Sequential(
            nn.SiLU(), nn.Linear(_WIDTH, _WIDTH), nn.SiLU(), nn.Linear(_WIDTH, _WIDTH)
        )

    def forward(self, codes: list[Tensor], shown: list[Tensor], context: Tensor) -> Tensor:
        """`context` ends with the share of cells that is shown."""
        hidden = self.kind(context)
        for head, own, seen in zip(self.heads, codes, shown, strict=True):
            hidden = hidden + head(own, seen)
        return hidden + self.body(hidden)

    def loss(self, codes: list[Tensor], context: Tensor, noise: list[Tensor]) -> Tensor:
        shown = [one < context[:, -1:] for one in noise]
        hidden = self(codes, shown, context)
        parts = zip(self.heads, codes, shown, strict=True)
        return sum(
            ((head.losses(hidden, own) * ~seen).sum(1).mean() for head, own, seen in parts),
            hidden.new_zeros(()),
        )


def fit_columns(denoiser: ColumnDenoiser, codes: Ints, context: Floats) -> None:
    """Held-out rows stop the training before it memorises the others."""
    if not denoiser.heads:
        return
    device = denoiser.kind.weight.device
    tables = [torch.tensor(codes[:, one.columns], device=device) for one in denoiser.layout.blocks]
    kinds = torch.tensor(context, device=device)
    order = torch.randperm(len(codes), device=device)
    held, taught = order.tensor_split([min(len(codes) // 8, _MOST_HELD_OUT)])
    cells = sum(head.shares.numel() for head in denoiser.heads)

    batch = int(np.clip(_CELLS_AT_ONCE / 4 / cells, _BATCH / 4, _BATCH))

    def noised(rows: Tensor) -> tuple[list[Tensor], Tensor, list[Tensor]]:
        own = [table[rows].long() for table in tables]
        shown_share = torch.rand(len(rows), 1, device=device)
        noise = [torch.rand(one.shape, device=device) for one in own]
        return own, torch.hstack([kinds[rows], shown_share]), noise

    # A few rows are each erased in several ways, so that the check is steady.
    checked = noised(held.repeat(max(1, min(_MOST_HELD_OUT, _CELLS_AT_ONCE // cells) // len(held))))

    def loss() -> Tensor:
        own, shown, noise = noised(taught[torch.randint(len(taught), (batch,), device=device)])

        def mean_over(rows: slice) -> Tensor:
            cut = [one[rows] for one in own], shown[rows], [one[rows] for one in noise]
            return denoiser.loss(*cut)

        return shared_mean(mean_over, batch)

    fit(denoiser, loss, lambda: denoiser.loss(*checked).item(), _TRAINING, "Learning the columns")


@torch.no_grad()
def sample_columns(denoiser: ColumnDenoiser, context: Floats) -> Ints:
    """Restores the cells of each row in a random order, a few at a step."""
    layout, device = denoiser.layout, denoiser.kind.weight.device
    codes = np.zeros((len(context), len(layout.columns)), np.uint8)
    if not denoiser.heads:
        return codes
    widths = [len(block.columns) for block in layout.blocks]
    # Cells restored in one step ignore each other, so a narrow table gets a step for each.
    steps = np.arange(1, sum(widths) + 1)
    if len(steps) > _MOST_STEPS:
        steps = np.unique(np.ceil(Schedule(_MOST_STEPS - 1).restored * len(steps)).astype(int))
    at_once = max(1, _CELLS_AT_ONCE // sum(head.shares.numel() for head in denoiser.heads))
    for start in track(range(0, len(context), at_once), "Drawing the columns"):
        kinds = torch.tensor(context[start : start + at_once], device=device)
        turns = torch.rand(len(kinds), sum(widths), device=device).argsort(1).split(widths, 1)
        chances = [torch.rand(turn.shape, device=device) for turn in turns]
        own = [torch.zeros_like(turn) for turn in turns]
        for done in (0, *steps[:-1]):
            shown = [turn < done for turn in turns]
            share = torch.full((len(kinds), 1), done / sum(widths), device=device)
            hidden = denoiser(own, shown, torch.hstack([kinds, share]))
            parts = zip(denoiser.heads, own, shown, chances, strict=True)
            own = [old.where(seen, head.draw(hidden, chance)) for head, old, seen, chance in parts]
        for block, drawn in zip(layout.blocks, own, strict=True):
            codes[start : start + at_once, block.columns] = drawn.cpu().numpy()
    return codes
