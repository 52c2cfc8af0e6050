"""`textseam build-repository`, `train` and `evaluate`."""

import importlib
import importlib.resources
import re
import tempfile
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from textseam.cli.messages import printable
from textseam.errors import SetupError
from textseam.evaluation.tables import EvaluationRun
from textseam.inference.cpus import available_cpus
from textseam.inference.embedded import EmbeddedBackend
from textseam.inference.models import Models
from textseam.repository.build import build_repository
from textseam.rpc.handlers import open_repository
from textseam.settings import load_settings


def build(arguments: Namespace) -> None:
    weights = load_settings(vars(arguments), only=["weights"]).weights
    built = build_repository(arguments.folder, device=arguments.device, weights=weights, encoder=arguments.encoder)
    print(printable(f"{built.root}: {len(built.models)} models for {built.device}, model version {built.version}"))


def train(arguments: Namespace) -> None:
    threads = load_settings(vars(arguments), only=["threads"]).threads or available_cpus()
    _require_data(arguments.data)
    recipe = _entry_point("training", "train", arguments.model)
    from textseam.training.run import TrainingRun  # needs PyTorch, which the line above has checked for

    arguments.out.mkdir(parents=True, exist_ok=True)
    # Beside the weights, since features can outgrow a temporary folder that lives in memory.
    with tempfile.TemporaryDirectory(prefix=".features-", dir=arguments.out) as scratch:
        cache = arguments.cache or Path(scratch)
        cache.mkdir(parents=True, exist_ok=True)
        corpora = tuple(arguments.corpora)
        recipe(TrainingRun(arguments.data, arguments.out, cache, corpora, arguments.epochs, threads, arguments.seed))
    if (arguments.out / arguments.model).is_dir():  # an ablation prints its table and keeps nothing
        print(printable(f"Trained {arguments.model}. To serve it: textseam serve --weights {arguments.out}"))


def evaluate(arguments: Namespace) -> None:
    settings = load_settings(vars(arguments), only=["repository", "weights", "threads"])
    _require_data(arguments.data)
    report = _entry_point("evaluation", "report", arguments.task)
    repository = open_repository(settings)
    with closing(EmbeddedBackend(repository, settings.threads)) as backend:
        models = Models(repository, backend)
        run = EvaluationRun(models, arguments.data, arguments.split, tuple(arguments.corpora), arguments.limit)
        scored = False
        for table in report(run):
            if table.rows:
                print(printable(str(table)), flush=True)
                scored = True
    if not scored:
        raise SetupError(f"{arguments.data} has no {arguments.task} corpus with a {arguments.split} split")
    print(f"Model version {repository.version}")


def _require_data(folder: Path) -> None:
    if not folder.is_dir():
        raise SetupError(f"--data: {folder} is not a folder")


def _entry_point(package: str, function: str, name: str) -> Callable[[Any], Any]:
    """`textseam.<package>.<name>.<function>`. The names come from the sources, as importing each would load PyTorch."""
    defines_it = re.compile(rf"^def {function}\(run\b", re.MULTILINE)
    names = sorted(
        file.name.removesuffix(".py")
        for file in importlib.resources.files(f"textseam.{package}").iterdir()
        if file.name.endswith(".py") and defines_it.search(file.read_text(encoding="utf-8"))
    )
    if name not in names:
        raise SetupError(f"{name} is not one of {', '.join(names)}")
    try:
        found: Callable[[Any], Any] = getattr(importlib.import_module(f"textseam.{package}.{name}"), function)
    except ModuleNotFoundError as error:
        raise SetupError(f'{package} needs {error.name}: in the checkout, run pip install ".[train]"') from error
    return found
