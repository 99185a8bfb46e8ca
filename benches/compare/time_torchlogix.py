"""Times torchlogix.

step                    ms for a training step of 6 x 8,000 gates
convolution INPUTS      the same for a convolution and its votes, in tables of 6 inputs or in trees of 2-input gates
predict CIRCUIT INPUTS  M rows/s, compiled
"""
import sys
import timeit

import numpy as np
import torch
from torchlogix.circuit import Circuit
from torchlogix.layers import GroupSum, LogicConv2d, LogicDense, OrPooling2d

BATCH = 256


def step() -> float:
    model = torch.nn.Sequential(*[LogicDense(width, 8000) for width in [784] + [8000] * 5], GroupSum(10, 10.0))
    return step_time(model, torch.rand(100, 784).round(), 30)


def convolution(inputs: int) -> float:
    tables = {"lut_rank": 6, "parametrization": "light"} if inputs == 6 else {}
    model = torch.nn.Sequential(
        # A tree of depth 2 reads four cells, so it does less than a table of six.
        LogicConv2d(28, 1, 32, tree_depth=1 if tables else 2, receptive_field_size=5, padding=2, **tables),
        OrPooling2d(3, 3),
        torch.nn.Flatten(),
        LogicDense(32 * 9 * 9, 2500, **tables),
        GroupSum(10, 10.0),
    )
    # A whole batch of tables of six needs too much memory, so a part of it is timed.
    rows = 16 if tables else BATCH
    return BATCH / rows * step_time(model, torch.rand(rows, 1, 28, 28).round(), 5)


def step_time(model: torch.nn.Module, rows: torch.Tensor, repeats: int) -> float:
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    classes = torch.randint(10, (len(rows),))

    def once() -> None:
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(rows), classes).backward()
        optimiser.step()

    return 1e3 * float(np.median(timeit.repeat(once, number=1, repeat=repeats)))


def predict(circuit_file: str, inputs_file: str) -> float:
    circuit = Circuit.from_json_file(circuit_file)
    circuit.compile(3, 64)
    rows = np.tile(np.load(inputs_file)[:512].astype(bool), (20, 1))
    return len(rows) / min(timeit.repeat(lambda: circuit(rows, use_compiled=True), number=1, repeat=20)) / 1e6


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["step"]:
            print("result", step())
        case ["convolution", table_inputs]:
            print("result", convolution(int(table_inputs)))
        case [_, circuit_path, inputs_path]:
            print("result", predict(circuit_path, inputs_path))
