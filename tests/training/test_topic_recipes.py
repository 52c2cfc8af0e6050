import json

import numpy as np
import pytest
import torch
from transformers import BertConfig
from transformers.models.bert.modeling_bert import BertLayer

from tests.topics.articles import EN, EN_TITLE, KO, KO_TITLE
from textseam.evaluation.topic_corpora import read_summarised
from textseam.networks.topic_classifiers import FROZEN_LAYERS, BertClassifier
from textseam.repository.public_encoder import HEADS, WIDTH, PublicEncoder
from textseam.topics.ranker import explain
from textseam.topics.types import FeatureWeights
from textseam.training import topic_classifier, topic_lstm, topic_ranker
from textseam.training.run import TrainingRun
from textseam.training.topic_examples import examples_of, rarity_table


@pytest.fixture
def run(models, tmp_path):
    records = [
        {"title": EN_TITLE, "sentences": EN, "summaries": [EN[6]]},
        {"title": KO_TITLE, "sentences": KO, "topic_indices": [5]},
        {"sentences": [], "summaries": ["Nothing."]},
    ]
    (tmp_path / "topic_sentences").mkdir()
    (tmp_path / "topic_sentences" / "mine.train.jsonl").write_text("\n".join(map(json.dumps, records)))
    run = TrainingRun(tmp_path, tmp_path / "out", tmp_path / "cache", epochs=1)
    run.models = models
    return run


@pytest.mark.parametrize("recipe", [topic_ranker, topic_classifier, topic_lstm])
def test_a_tiny_corpus_gives_a_model_with_the_shipped_interface(run, repository, recipe):
    recipe.train(run)
    [folder] = run.out.iterdir()
    shipped = repository[folder.name]
    assert json.loads((folder / "settings.json").read_text()).keys() == shipped.settings.keys()
    assert all(f'"{tensor.name}"' in (folder / "config.pbtxt").read_text() for tensor in shipped.config.input)


def test_the_ranker_learns_what_summaries_use(run):
    corpus = read_summarised(run.data, "mine", "train")
    examples = list(examples_of(run, "mine", corpus, rarity_table([corpus]), None))
    network = topic_ranker.fit(examples, epochs=80, seed=0)
    for example, wanted in zip(examples, [6, 5], strict=True):
        log_rates = topic_ranker.log_rates(network, [example]).detach().numpy()
        forecast, _ = explain(example.features, log_rates, FeatureWeights(), is_speech=False)
        assert np.argmax(forecast.matches()) == wanted


def test_the_shortened_top_layer_is_a_bert_layer():
    encoder = PublicEncoder.fetch()
    config = BertConfig(hidden_size=WIDTH, num_attention_heads=HEADS, intermediate_size=4 * WIDTH)
    config._attn_implementation = "eager"
    layer, network = BertLayer(config).eval(), BertClassifier(encoder).eval()
    names = layer.state_dict()
    layer.load_state_dict({n: torch.tensor(encoder.weight(f"encoder.layer.{FROZEN_LAYERS}.{n}")) for n in names})
    states = torch.randn(2, 9, WIDTH, generator=torch.Generator().manual_seed(0))
    found = network.logits(states[:, :1], states, torch.ones(2, 1, 9, dtype=torch.bool))
    torch.testing.assert_close(found, network.head(layer(states)[:, 0]), atol=1e-4, rtol=0)
