"""The Dockerfile and the Compose files, read without a Docker engine, and every setting that deploy/ names."""

import json
import re
import shlex

import pytest
import yaml

from tests.deploy.tools import CHART, DEPLOY, ROOT, VARIANTS, compose, container, render, variables
from textseam.cli.arguments import build_parser
from textseam.settings import SETTINGS

DOCKERFILE = (DEPLOY / "Dockerfile").read_text().replace("\\\n", " ")
SERVING_STAGE = DOCKERFILE[DOCKERFILE.rindex("\nFROM ") :]


def test_every_variable_is_a_setting():
    texts = [path.read_text() for path in DEPLOY.rglob("*") if path.is_file()]
    texts += [json.dumps(list(render(variant).values())) for variant in VARIANTS]
    used = set(re.findall(r"TEXTSEAM_[A-Z_]+", "\n".join(texts)))

    assert "TEXTSEAM_TRITON" in used
    assert used <= {setting.variable for setting in SETTINGS}


def test_the_chart_offers_real_settings_and_none_that_it_sets_itself():
    schema = json.loads((CHART / "values.schema.json").read_text())
    offered = schema["properties"]["server"]["properties"]["settings"]["propertyNames"]["enum"]
    managed = variables(container(render("triton-cpu-secured", "server.settings={}"), "server"))

    assert set(offered) <= {setting.name for setting in SETTINGS if setting.variable not in managed}


def test_every_textseam_command_parses():
    (build,) = re.findall(r"bin/textseam (.*)", DOCKERFILE)
    (default,) = re.findall(r"^CMD (\[.*)", SERVING_STAGE, re.MULTILINE)
    parser = build_parser()

    for device in ("cpu", "gpu"):
        assert parser.parse_args(shlex.split(build.replace("${DEVICE}", device))).device == device
    assert parser.parse_args(json.loads(default)) == parser.parse_args(container(render(), "server")["args"])


def test_the_build_context_holds_what_the_dockerfile_copies():
    copied = {source for line in re.findall(r"^COPY (?!--)(.*)", DOCKERFILE, re.M) for source in line.split()[:-1]}
    admitted = set(re.findall(r"^!(.*)", (DEPLOY / "Dockerfile.dockerignore").read_text(), re.M))

    assert copied == admitted
    assert all((ROOT / source).exists() for source in copied)


@pytest.mark.parametrize(("variant", "device"), [("embedded", "cpu"), ("triton-gpu", "gpu")])
def test_the_image_has_the_charts_repository_and_user(variant, device):
    objects = render(variant)
    stage = SERVING_STAGE.replace("${DEVICE}", device)
    folder = variables(container(objects, "server"))["TEXTSEAM_REPOSITORY"]
    user = objects["Deployment", "demo-textseam"]["spec"]["template"]["spec"]["securityContext"]["runAsUser"]

    assert f"COPY --from=repository {folder} {folder}\n" in stage
    assert f"\nUSER {user}:" in stage and user != 0


def test_compose_links_its_services_and_publishes_on_loopback_only():
    services = compose()
    jobs = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())["scrape_configs"]
    addresses = [job["static_configs"][0]["targets"][0] for job in jobs]
    addresses.append(services["textseam"]["environment"]["TEXTSEAM_TRITON"])
    mounted = [volume["source"] for volume in services["prometheus"]["volumes"] if volume["type"] == "bind"]

    assert {address.partition(":")[0] for address in addresses} == {"textseam", "triton"}
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}
    assert mounted and all((ROOT / path).is_file() for path in mounted)
    assert all(f" AS {services[name]['build']['target']}\n" in DOCKERFILE for name in ("textseam", "triton"))


def test_compose_runs_the_charts_triton():
    """The chart's flags are run for real in test_running.py."""
    triton = container(render("triton-gpu"), "triton")

    assert set(compose()["triton"]["command"]) <= set(triton["args"])
    assert f"ARG TRITON_IMAGE={triton['image']}\n" in DOCKERFILE


def test_compose_for_a_gpu_builds_both_images_for_it():
    services = compose("compose.gpu.yaml")

    assert [services[name]["build"]["args"] for name in ("textseam", "triton")] == [{"DEVICE": "gpu"}] * 2
    assert services["triton"]["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
