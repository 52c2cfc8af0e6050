"""Results as Markdown tables. A task's module `textseam.evaluation.<task>` has `report(run)`, which yields them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from textseam.inference.models import Models


@dataclass(frozen=True)
class EvaluationRun:
    models: Models
    data: Path
    split: str = "test"
    corpora: tuple[str, ...] = ()
    """Empty means every corpus of the task that has the split."""
    limit: int | None = None
    """The most documents to take from each corpus."""


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | float | None]]
    decimals: int = 1

    def __str__(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *([self._cell(value) for value in row] for row in self.rows)]
        return f"{self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)

    def _cell(self, value: str | float | None) -> str:
        if value is None:
            return ""
        return str(value) if isinstance(value, str | int) else f"{value:.{self.decimals}f}"
