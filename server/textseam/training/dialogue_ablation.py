"""The dialogue paper's ablations. Each is trained like the shipped model and scored on test; none is saved."""

from textseam.evaluation.boundary_metrics import pk, window_diff
from textseam.evaluation.tables import Table
from textseam.segmentation.causal import CausalSettings
from textseam.segmentation.types import SegmentOptions
from textseam.training.dialogue_lstm import DialogueTrainer, scored
from textseam.training.run import TrainingRun

_ABLATIONS = {
    "Words read forwards": {"reverse": False},
    "Word vectors not trained": {"train_words": False},
    "No speakers": {"use_speakers": False},
}


def train(run: TrainingRun) -> None:
    trainer = DialogueTrainer(run)
    test = trainer.meetings("test")
    rows: list[list[str | float]] = []
    for name, change in _ABLATIONS.items():
        model = trainer.fit(**change)
        settings = CausalSettings(**trainer.settings(model))
        pairs = [(gold, settings.boundaries(logits, SegmentOptions()).cuts) for logits, gold in scored(model, test)]
        rows.append([name, *(sum(metric(*pair) for pair in pairs) / len(pairs) for metric in (pk, window_diff))])
    print(Table("The dialogue LSTM with one part removed", ["Variant", "Pk", "WindowDiff"], rows))
