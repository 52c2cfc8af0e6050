"""The chart's two containers as real processes on loopback, with mutual TLS on both links, scraped by Prometheus.

They get the chart's variables, flags and Secret mounts. Only addresses and the roots of paths are changed.
"""

import json
import re
import shutil
import socket
from urllib.parse import urlencode

import pytest
import trustme
import yaml

from tests.deploy.tools import CHART, DEPLOY, ROOT, RULES, container, fetch, pod, render, run, running, variables
from tests.servers import WatchedServer, wait_until
from tests.triton.launcher import LocalTriton, free_port, why_unsupported
from textseam.settings import SETTINGS
from textseam_client import Client, ServiceError, Tls

pytestmark = pytest.mark.skipif(bool(why_unsupported()), reason=str(why_unsupported()))

VARIANT = "triton-cpu-secured"
TOKEN = "let-me-in"
METRIC = r"\b(?:pod:|textseam_|nv_|process_)[\w:]+"


def rule_queries():
    return [rule["expr"] for group in yaml.safe_load(RULES.read_text())["groups"] for rule in group["rules"]]


def dashboard():
    text = (CHART / "monitoring/dashboard.json").read_text()
    return json.loads(re.sub(r"\$(namespace|job)", ".*", text).replace("$__rate_interval", "1m"))


def panel_queries():
    return [target["expr"] for panel in dashboard()["panels"] for target in panel.get("targets", [])]


@pytest.fixture(scope="module")
def secrets(tmp_path_factory):
    """A folder for each Secret. The two links have different authorities, so a swapped file cannot pass."""
    root, callers, tritons = tmp_path_factory.mktemp("secrets"), trustme.CA(), trustme.CA()
    authorities = {"server-tls": callers, "callers-ca": callers, "triton-tls": tritons, "front-end-tls": tritons}
    for name, authority in authorities.items():
        (root / name).mkdir()
        leaf = authority.issue_cert("127.0.0.1")
        authority.cert_pem.write_to_path(root / name / "ca.crt")
        leaf.cert_chain_pems[0].write_to_path(root / name / "tls.crt")
        leaf.private_key_pem.write_to_path(root / name / "tls.key")
    (root / "tokens").mkdir()
    (root / "tokens/tokens").write_text(TOKEN + "\n")
    return root


def mount_secrets(component, secrets, root):
    """Lay the pod's Secret volumes out under `root`, and give a function that points a path there."""
    volumes = {each["name"]: each.get("secret") for each in pod(render(VARIANT), component)["spec"]["volumes"]}
    for mount in container(render(VARIANT), component)["volumeMounts"]:
        if secret := volumes[mount["name"]]:
            source, target = secrets / secret["secretName"], root / mount["mountPath"].lstrip("/")
            target.mkdir(parents=True)
            for item in secret.get("items") or [{"key": path.name, "path": path.name} for path in source.iterdir()]:
                shutil.copy(source / item["key"], target / item["path"])
    return lambda text: text.replace("/etc/", f"{root}/etc/")


@pytest.fixture(scope="module")
def triton(repository, secrets, tmp_path_factory):
    rooted, metrics_port = mount_secrets("triton", secrets, tmp_path_factory.mktemp("triton")), free_port()
    flags = [rooted(flag) for flag in container(render(VARIANT), "triton")["args"]]
    flags = [flag for flag in flags if not flag.startswith(("--model-repository=", "--grpc-port=", "--metrics-port="))]
    flags += ["--allow-metrics=true", "--metrics-address=127.0.0.1", f"--metrics-port={metrics_port}"]
    files = {"root_certificates": "ca.crt", "certificate_chain": "tls.crt", "private_key": "tls.key"}
    options = {option: secrets / "front-end-tls" / name for option, name in files.items()}
    with LocalTriton(repository.root, instances=1, flags=flags, client_options=options | {"ssl": True}) as triton:
        triton.metrics_port = metrics_port
        yield triton


@pytest.fixture(scope="module")
def front_end(repository, triton, secrets, tmp_path_factory):
    rooted = mount_secrets("server", secrets, tmp_path_factory.mktemp("server"))
    names = {setting.variable: setting.name for setting in SETTINGS}
    settings = {names[name]: rooted(value) for name, value in variables(container(render(VARIANT), "server")).items()}
    settings |= {"host": "127.0.0.1", "port": 0, "metrics_port": 0}
    with WatchedServer(**settings | {"repository": repository.root, "triton": triton.address}) as server:
        wait_until(server.ready)
        yield server


def connect(front_end, secrets, *, token=TOKEN, certificate=True):
    files = [secrets / "callers-ca" / name for name in ("ca.crt", "tls.crt", "tls.key")]
    return Client(front_end.address, tls=Tls(*files[: 3 if certificate else 1]), token=token, retry_seconds=0)


@pytest.fixture(scope="module")
def query(front_end, triton, secrets, tmp_path_factory):
    """Asks a Prometheus that runs Compose's configuration and has seen the servers both before and after work."""
    folder, address = tmp_path_factory.mktemp("prometheus"), f"127.0.0.1:{free_port()}"
    config = (DEPLOY / "prometheus/prometheus.yml").read_text().replace("15s", "1s")
    config = config.replace("textseam:9464", f"127.0.0.1:{front_end.metrics_port}")
    (folder / "prometheus.yml").write_text(config.replace("triton:8002", f"127.0.0.1:{triton.metrics_port}"))
    shutil.copy(RULES, folder)

    def query(expression):
        status, text = fetch(f"http://{address}/api/v1/query?{urlencode({'query': expression})}")
        assert status == 200, text
        return json.loads(text)["data"]["result"]

    def work():
        article = (ROOT / "clients/examples/samples/article.txt").read_text()
        with connect(front_end, secrets) as client:
            client.analyze(article)
            list(client.segment_stream(article.split(". ")))

    def ready():
        return fetch(f"http://{address}/-/ready")[0] == 200

    flags = ("--config.file=prometheus.yml", "--storage.tsdb.path=data", f"--web.listen-address={address}")
    with running("prometheus", *flags, folder=folder, ready=ready):
        for rounds in (1, 2):
            work()
            wait_until(lambda: query(f'textseam_calls_total{{rpc="SegmentStream",code="OK"}} >= {rounds}'))  # noqa: B023
        wait_until(lambda: len(query('{__name__=~"pod:.*"} > 0')) == 2)
        yield query


@pytest.mark.parametrize("probe", ["startupProbe", "livenessProbe", "readinessProbe"])
@pytest.mark.parametrize("component", ["server", "triton"])
def test_probes_pass_with_tls_on(component, probe, front_end, triton):
    process = front_end if component == "server" else triton
    ports = {"grpc": process.port, "metrics": process.metrics_port}
    probe = container(render(VARIANT), component)[probe]

    if "httpGet" in probe:
        assert fetch(f"http://127.0.0.1:{ports[probe['httpGet']['port']]}{probe['httpGet']['path']}")[0] == 200
    else:
        with socket.socket() as connection:
            assert connection.connect_ex(("127.0.0.1", ports[probe["tcpSocket"]["port"]])) == 0


def test_the_charts_settings_take_effect(front_end, secrets):
    with connect(front_end, secrets) as client:
        info = client.get_service_info()
    assert (info.backend, info.limits.max_document_chars) == ("triton", 3_000_000)

    for missing, code in (({"token": ""}, "UNAUTHENTICATED"), ({"certificate": False}, "UNAVAILABLE")):
        with connect(front_end, secrets, **missing) as client, pytest.raises(ServiceError) as refusal:
            client.get_service_info()
        assert refusal.value.code.name == code


def test_every_metric_and_label_in_the_rules_and_the_dashboard_exists(query):
    variable_queries = [each["query"] for each in dashboard()["templating"]["list"]]
    for expression in rule_queries() + panel_queries() + variable_queries:
        # Kubernetes adds the namespace.
        labels = {"namespace"}
        for name in re.findall(METRIC, expression) + re.findall(r"\b(up)\{", expression):
            series = query(name)
            assert series, f"no metric {name}, which is in {expression}"
            labels.update(*(each["metric"] for each in series))
        grouped = re.findall(r"\w+", " ".join(re.findall(r"(?:by|without) \((.*?)\)", expression)))
        assert {*grouped, *re.findall(r'(\w+)=~?"', expression)} <= labels, expression


def test_every_label_value_in_a_selector_exists(query):
    selectors = re.findall(rf"({METRIC})\{{(.*?)\}}", " ".join(rule_queries() + panel_queries()))
    wanted = {
        f'{name}{{{label}="{value}"}}'
        for name, matchers in selectors
        for label, values in re.findall(r'(\w+)=~?"([\w|-]+)"', matchers)
        for value in values.split("|")
    }
    assert wanted and not [selector for selector in wanted if not query(selector)]


def test_every_panel_has_data(query):
    assert not [expression for expression in panel_queries() if not query(expression)]


def test_a_healthy_service_raises_no_alert(query):
    assert [each["value"][1] for each in query("up")] == ["1", "1"]
    # The first evaluation may come before the first scrape.
    wait_until(lambda: not query('ALERTS{alertname!~".*SlowQueue"}'))


def test_metrics_follow_prometheus_conventions(front_end, query):
    assert run("promtool", "check", "metrics", stdin=front_end.http("/metrics")[1]) == ""
