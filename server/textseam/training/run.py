"""What every training recipe is given. A recipe is a module `textseam.training.<model>` with `train(run)`."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from textseam.errors import SetupError
from textseam.evaluation.corpora import corpus_names
from textseam.inference.embedded import EmbeddedBackend
from textseam.inference.models import Models
from textseam.inference.repository import SETTINGS
from textseam.repository.build import cached_repository


@dataclass
class TrainingRun:
    data: Path
    out: Path
    """Gets one folder for each trained model."""
    cache: Path
    """For encoded features and checkpoints."""
    corpora: tuple[str, ...] = ()
    epochs: int | None = None
    """None is the recipe's own number."""
    threads: int = 1
    seed: int = 0

    def seeded(self) -> np.random.Generator:
        """Give PyTorch this run's seed and threads, and return a NumPy generator with that seed."""
        torch.set_num_threads(self.threads)
        torch.manual_seed(self.seed)
        return np.random.default_rng(self.seed)

    def corpus_names(self, task: str, shipped: tuple[str, ...]) -> tuple[str, ...]:
        """The corpora asked for; else those of the shipped model if all are here; else all that can train."""
        if self.corpora:
            return self.corpora
        found = corpus_names(self.data, task, "train")
        if set(shipped) <= {*found, *corpus_names(self.data, task, "dev")}:
            return shipped
        if not found:
            raise SetupError(f"{self.data / task} has no file named <corpus>.train.jsonl")
        return tuple(found)

    @cached_property
    def models(self) -> Models:
        """The models trained so far, for a recipe that builds on them."""
        repository = cached_repository(self.out if any(self.out.glob(f"*/{SETTINGS}")) else None)
        return Models(repository, EmbeddedBackend(repository, self.threads))
