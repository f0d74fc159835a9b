"""Loads the verdicts in a divvy export as a PyTorch Dataset. Usage: fibonacci_dataset.py EXPORT"""

import json
import sys
from decimal import Decimal
from pathlib import Path

import torch
from torch.utils.data import DataLoader, Dataset

VERDICTS = ("composite", "probable prime", "prime")
LOW_BITS = 64

Sample = tuple[int, torch.Tensor, int]


class FibonacciVerdicts(Dataset[Sample]):
    """Each sample is an index, the low bits of its Fibonacci number, and a place in VERDICTS."""

    def __init__(self, export: Path) -> None:
        rows: dict[int, tuple[int, int, int]] = {}  # by index, since jobs may overlap
        with export.open(encoding="utf-8") as lines:
            for line in lines:
                columns = json.loads(line).get("columns", {})
                if "verdict" in columns:
                    index = columns["index"]
                    value = int(Decimal(columns["value"]))  # int() stops at 4,300 digits
                    rows[index] = (index, value, VERDICTS.index(columns["verdict"]))
        self.rows = sorted(rows.values())

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, position: int) -> Sample:
        index, value, verdict = self.rows[position]
        bits = torch.tensor([value >> bit & 1 for bit in range(LOW_BITS)], dtype=torch.float32)
        return index, bits, verdict


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    dataset = FibonacciVerdicts(Path(sys.argv[1]))
    batches = DataLoader(dataset, batch_size=64)
    counts = torch.zeros(len(VERDICTS), dtype=torch.int64)
    for _indices, _bits, verdicts in batches:
        counts += torch.bincount(verdicts, minlength=len(VERDICTS))
    tally = ", ".join(f"{count} {name}" for count, name in zip(counts.tolist(), VERDICTS))
    print(f"{len(dataset)} numbers in {len(batches)} batches: {tally}")


if __name__ == "__main__":
    main()
