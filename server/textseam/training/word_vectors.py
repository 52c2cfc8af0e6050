"""Static word vectors: a projection of the encoder's embeddings and a weight for each token.

They are trained so that the summed vectors of two sentences from one section are closer than those of
sentences from other sections or documents.
"""

import numpy as np
import torch
from safetensors.numpy import save
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from textseam.arrays import Floats, Ints
from textseam.evaluation.corpora import corpus_names, read_corpus
from textseam.evaluation.segmented_corpora import TASK
from textseam.inference.tokens import VOCABULARY_SIZE, Tokens
from textseam.inference.word_vectors import WORD_VECTOR_WIDTH
from textseam.networks.export import write_settings
from textseam.repository.public_encoder import PublicEncoder
from textseam.repository.weights import WORD_VECTORS
from textseam.repository.word_table import PROJECTION
from textseam.training.run import TrainingRun
from textseam.training.sentence_pool import WIKIPEDIA, SentencePool, Source, article_sources

_PAIRS = 384
_STEPS_AN_EPOCH = 500
_EPOCHS = 3
_TEMPERATURE = 0.07


class WeightedProjection(nn.Module):
    def __init__(self, embeddings: Floats, counts: Floats) -> None:
        super().__init__()
        frequent = embeddings[np.argsort(-counts)[:40_000]]
        self.centre = frequent.mean(0)
        centred = torch.from_numpy(embeddings - self.centre)
        self.norms = centred.norm(dim=1)
        self.units = centred / self.norms[:, None]
        variances, axes = np.linalg.eigh(np.cov(frequent.T))
        kept = slice(-WORD_VECTOR_WIDTH, None)
        whitening = axes[:, kept] * (variances[kept].mean() / variances[kept]) ** 0.25
        self.projection = nn.Parameter(torch.tensor(whitening, dtype=torch.float32))
        # A weight comes from frequency and meaning, so that it carries to tokens that training never saw.
        self.rarity = torch.tensor(-np.log((counts + 20) / counts.sum() * 1e3), dtype=torch.float32)
        self.rarity_slope = nn.Parameter(torch.tensor(0.8))
        self.by_meaning = nn.Linear(embeddings.shape[1], 1)
        self.own = nn.Embedding(len(counts), 1, sparse=True, _weight=torch.zeros(len(counts), 1))

    def token_weights(self, ids: Tensor) -> Tensor:
        return torch.sigmoid(
            self.rarity_slope * self.rarity[ids] + (self.by_meaning(self.units[ids]) + self.own(ids))[:, 0] - 1
        )

    def forward(self, tokens: Tokens) -> Tensor:
        vocabulary, columns = (torch.from_numpy(array).long() for array in np.unique(tokens.ids, return_inverse=True))
        weights = self.token_weights(vocabulary)[columns]
        offsets = torch.from_numpy(tokens.bounds[:-1])
        sums = functional.embedding_bag(
            columns, self.units[vocabulary], offsets, mode="sum", per_sample_weights=weights
        )
        return functional.normalize(sums @ self.projection)


def train(run: TrainingRun) -> None:
    random = run.seeded()
    held_out = _pages_of_other_tests(run)
    sources = [Source.segmented(run, name, "train") for name in run.corpus_names(TASK, (*WIKIPEDIA, "ami", "icsi"))]
    pool = SentencePool([*sources, *article_sources(run, "train")])
    allowed = np.array([str(record.get("id")).rsplit("-", 1)[-1] not in held_out for record in pool.records])
    codes, scales = PublicEncoder.fetch().quantised_embeddings
    counts = np.bincount(pool.tokens.ids, minlength=VOCABULARY_SIZE).astype(np.float32)
    model = WeightedProjection((codes * scales)[:VOCABULARY_SIZE], counts)

    steps = (run.epochs or _EPOCHS) * _STEPS_AN_EPOCH
    dense = torch.optim.Adam([model.rarity_slope, *model.by_meaning.parameters()], 1e-2)
    dense.add_param_group({"params": [model.projection], "lr": 1e-3})
    sparse = torch.optim.SGD(model.own.parameters(), 30.0)
    schedules = [torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, steps) for optimiser in (dense, sparse)]
    sizes = np.array([len(source.tokens.ids) for source in pool.sources]) ** 0.5
    for _ in (progress := trange(steps, desc=WORD_VECTORS)):
        documents = pool.documents_of(random.choice(len(sizes), p=sizes / sizes.sum()))
        anchors, partners, segments = _pairs(pool, documents[allowed[documents]], random)
        vectors = model(pool.tokens.take(np.concatenate([anchors, partners])))
        scores = vectors[:_PAIRS] @ vectors[_PAIRS:].T / _TEMPERATURE
        same_segment = torch.from_numpy((segments[:, None] == segments) & ~np.eye(_PAIRS, dtype=bool))
        loss = functional.cross_entropy(scores.masked_fill(same_segment, -1e4), torch.arange(_PAIRS))
        model.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        for optimiser, schedule in zip((dense, sparse), schedules, strict=True):
            optimiser.step()
            schedule.step()
        progress.set_postfix(loss=f"{loss.item():.2f}", refresh=False)

    with torch.no_grad():
        weights = model.token_weights(torch.arange(VOCABULARY_SIZE)) / model.norms
        stored = {"centre": model.centre, "projection": model.projection.numpy(), "token_weights": weights.numpy()}
    write_settings(run.out / WORD_VECTORS, {})
    (run.out / WORD_VECTORS / PROJECTION).write_bytes(save({k: v.astype(np.float16) for k, v in stored.items()}))


def _pairs(pool: SentencePool, documents: Ints, random: np.random.Generator) -> tuple[Ints, Ints, Ints]:
    """Nearby sentences of one segment. Each document gives several, so some negatives are hard."""
    chosen = np.repeat(random.choice(documents, _PAIRS // 3), 3)
    anchors = random.integers(pool.document_bounds[chosen], pool.document_bounds[chosen + 1])
    segments = np.searchsorted(pool.segment_bounds, anchors, "right") - 1
    first, length = pool.segment_bounds[segments], np.diff(pool.segment_bounds)[segments]
    step = 1 + random.integers(0, 4, _PAIRS) % np.maximum(1, length - 1)
    return anchors, first + (anchors - first + step) % length, segments


def _pages_of_other_tests(run: TrainingRun) -> set[str]:
    """The topic sentence tests use these vectors, and draw on the same Wikipedia dumps."""
    names = [name for name in corpus_names(run.data, "topic_sentences", "test") if name.startswith("wikipedia")]
    return {
        r["id"].rsplit("-", 1)[-1] for name in names for r in read_corpus(run.data, "topic_sentences", name, "test")
    }
