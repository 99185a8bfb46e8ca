"""Times torchlogix. `step`: ms for a training step of 6 x 8,000 gates. `predict CIRCUIT INPUTS`: M rows/s, compiled."""
import sys
import timeit

import numpy as np
import torch
from torchlogix.circuit import Circuit
from torchlogix.layers import GroupSum, LogicDense


def step() -> float:
    model = torch.nn.Sequential(*[LogicDense(width, 8000) for width in [784] + [8000] * 5], GroupSum(10, 10.0))
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    rows, classes = torch.rand(100, 784).round(), torch.randint(10, (100,))

    def once() -> None:
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(rows), classes).backward()
        optimiser.step()

    return 1e3 * float(np.median(timeit.repeat(once, number=1, repeat=30)))


def predict(circuit_file: str, inputs_file: str) -> float:
    circuit = Circuit.from_json_file(circuit_file)
    circuit.compile(3, 64)
    rows = np.tile(np.load(inputs_file)[:512].astype(bool), (20, 1))
    return len(rows) / min(timeit.repeat(lambda: circuit(rows, use_compiled=True), number=1, repeat=20)) / 1e6


if __name__ == "__main__":
    print("result", step() if sys.argv[1] == "step" else predict(*sys.argv[2:]))
