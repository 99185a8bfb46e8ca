"""A small float CNN on the diagrams and the split of the example `sort_automata`. Usage: FOLDER SEED

It prints the accuracy on the held-out families, in percent.
"""
import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

STEPS = 1500
BATCH = 64
CLASSES = 5


def main(folder: Path, seed: int) -> float:
    torch.manual_seed(seed)
    diagrams = torch.from_numpy(np.load(folder / "diagrams.npy")).float()[:, None] * 2 - 1
    classes, held_out = torch.from_numpy(np.load(folder / "split.npy")).long().T
    training, test = (torch.where(held_out == side)[0] for side in (0, 1))
    model = nn.Sequential(
        nn.Conv2d(1, 48, 3, stride=3),
        nn.ReLU(),
        nn.MaxPool2d(7),
        nn.Flatten(),
        nn.Linear(48 * 3 * 3, 32),
        nn.ReLU(),
        nn.Linear(32, CLASSES),
    )
    optimiser = torch.optim.Adam(model.parameters(), 3e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, STEPS)
    for _ in range(STEPS):
        batch = training[torch.randint(len(training), (BATCH,))]
        is_mirrored = torch.rand(BATCH, 1, 1, 1) < 0.5
        varied = torch.where(is_mirrored, diagrams[batch].flip(-1), diagrams[batch])
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(varied), classes[batch]).backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        return 100 * float((model(diagrams[test]).argmax(1) == classes[test]).float().mean())


if __name__ == "__main__":
    print("result", main(Path(sys.argv[1]), int(sys.argv[2])))
