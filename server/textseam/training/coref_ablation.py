"""The paper's ablation: a base model, then candidate boundaries, then entity types.

The three models learn from `kaist_expert`, which is non-commercial, so they are scored and thrown away.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from textseam.coreference.proposals import Method
from textseam.evaluation.coreference import conll, resolve_corpus
from textseam.evaluation.coreference_corpora import given_entities, read_documents
from textseam.evaluation.tables import Table
from textseam.inference.embedded import EmbeddedBackend
from textseam.inference.models import Models
from textseam.repository.build import build_repository
from textseam.text.parsing import parse_text
from textseam.training.coref_bilstm import export, make_source, seed
from textseam.training.coreference.fitting import Networks, fit
from textseam.training.coreference.labels import LabelledText, Scope
from textseam.training.coreference.states import StateCache
from textseam.training.run import TrainingRun

EPOCHS = 7
_BASE = Method(rules=False, rule_links=False, entity_types=False, characters=False)
_STEPS = {
    "Base model": _BASE,
    "+ candidate boundaries": replace(_BASE, rules=True),
    "+ entity types": replace(_BASE, rules=True, entity_types=True),
}


def train(run: TrainingRun) -> None:
    [corpus] = run.corpora[:1] or ["kaist_expert"]
    records, states = read_documents(run.data, corpus, "test"), StateCache(run.cache, run.threads)
    rows: list[list[str | float]] = []
    for step, method in _STEPS.items():
        seed(run)
        source = make_source(corpus, _texts(run.data, corpus, method), method)
        with TemporaryDirectory(dir=run.cache) as scratch:
            weights, checkpoint = Path(scratch, "weights"), Path(scratch, "checkpoint")
            export(fit(Networks(method), [source], states, method, run.epochs or EPOCHS, checkpoint), weights, method)
            repository = build_repository(Path(scratch, "repository"), weights=weights)
            backend = EmbeddedBackend(repository, run.threads)
            score = conll(resolve_corpus(Models(repository, backend), corpus, records, method.rules)).mean()
            backend.close()
        rows.append([step, *(100 * figure for figure in score)])
    print(Table(f"Ablation on {corpus}", ["Model", "Recall", "Precision", "CoNLL F1"], rows))


def _texts(data: Path, corpus: str, method: Method) -> Iterator[LabelledText]:
    for record in read_documents(data, corpus, "train"):
        clusters = [[(start, end) for start, end in cluster] for cluster in record["clusters"]]
        text = LabelledText(parse_text(record["text"], language="ko"), link_scope=Scope.EVERYTHING, clusters=clusters)
        if method.rules:
            text.given = {span: kind if method.entity_types else None for span, kind in given_entities(record).items()}
        else:
            text.phrase_scope, text.phrases = Scope.EVERYTHING, {span for cluster in clusters for span in cluster}
        yield text
