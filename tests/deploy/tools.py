"""The programs that `make test-deploy` installs, and the chart as they see it."""

import json
import os
import subprocess
import tempfile
import urllib.error
import urllib.request
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import yaml

from tests.servers import wait_until

ROOT = Path(__file__).resolve().parents[2]
DEPLOY = ROOT / "deploy"
CHART = DEPLOY / "helm/textseam"
RULES = CHART / "monitoring/rules.yml"
VARIANTS = {path.stem: path for path in sorted(Path(__file__).with_name("values").glob("*.yaml"))}


def program(name):
    path = ROOT / ".tools/bin" / name
    assert path.exists(), f"{name} is not installed; run these tests with `make test-deploy`"
    return path


def run(name, *arguments, stdin=None):
    """With an empty home and environment, so that nothing can find the user's own cluster or Docker engine."""
    with tempfile.TemporaryDirectory() as home:
        environment = {"HOME": home, "KUBECONFIG": os.devnull}
        done = subprocess.run(
            [program(name), *arguments], input=stdin, env=environment, capture_output=True, text=True, timeout=300
        )
    if done.returncode:
        raise RuntimeError(done.stdout + done.stderr)
    return done.stdout


@contextmanager
def running(name, *arguments, folder, ready):
    log = folder / f"{name}.log"
    with log.open("wb") as output:
        process = subprocess.Popen([program(name), *arguments], stdout=output, stderr=output, cwd=folder, env={})

    def started():
        assert process.poll() is None, log.read_text()[-3000:]
        try:
            return ready()
        except OSError:
            return False

    try:
        wait_until(started, timeout=300)
        yield
    finally:
        process.kill()
        process.wait()


def fetch(url, body=None, headers=None, tls=None):
    """The status and the text. A body is posted as JSON."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json", **(headers or {})})
    try:
        response = opener.open(request, timeout=60)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode()


@cache
def render(variant="embedded", *overrides, release="demo"):
    """The chart's objects by kind and name. Overrides are in the form of `--set-json`."""
    options = [f"--set-json={override}" for override in overrides]
    text = run("helm", "template", release, CHART, "--namespace=team", f"--values={VARIANTS[variant]}", *options)
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(text) if each}


def of_kind(objects, kind):
    return [each for each in objects.values() if each["kind"] == kind]


def pod(objects, component):
    """The pod template of the server or of Triton."""
    return next(
        deployment["spec"]["template"]
        for deployment in of_kind(objects, "Deployment")
        if deployment["metadata"]["labels"]["app.kubernetes.io/component"] == component
    )


def container(objects, component):
    return pod(objects, component)["spec"]["containers"][0]


def variables(container):
    return {each["name"]: each["value"] for each in container["env"]}


def compose(*files):
    files = [f"--file={DEPLOY / name}" for name in ("compose.yaml", *files)]
    return json.loads(run("docker-compose", *files, "config", "--format=json"))["services"]
