"""What the chart renders: the links between its objects, which the API server does not check."""

import json

import pytest
import yaml

from tests.deploy.tools import CHART, DEPLOY, RULES, VARIANTS, container, of_kind, pod, render, run, variables
from textseam import __version__


def selected(selector, objects):
    """The components whose pods a label selector picks."""
    labels = [each["spec"]["template"]["metadata"]["labels"] for each in of_kind(objects, "Deployment")]
    return [each["app.kubernetes.io/component"] for each in labels if selector.items() <= each.items()]


@pytest.mark.parametrize("variant", VARIANTS)
def test_lint(variant):
    assert "0 chart(s) failed" in run("helm", "lint", "--strict", CHART, f"--values={VARIANTS[variant]}")


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_selector_picks_its_own_pods_and_every_service_port_exists(variant):
    objects = render(variant)
    for (kind, _), each in objects.items():
        component = each["metadata"]["labels"]["app.kubernetes.io/component"]
        if kind == "Service":
            assert selected(each["spec"]["selector"], objects) == [component]
            ports = {port["name"]: port["containerPort"] for port in container(objects, component)["ports"]}
            assert all(ports[port["targetPort"]] == port["port"] for port in each["spec"]["ports"])
        elif kind in ("PodDisruptionBudget", "NetworkPolicy"):
            selector = each["spec"].get("selector") or each["spec"]["podSelector"]
            assert selected(selector["matchLabels"], objects) == [component]


def test_each_service_monitor_finds_one_metrics_port():
    objects = render("triton-cpu-secured")
    found = [
        (monitor["spec"]["endpoints"][0]["relabelings"][-1]["replacement"], port["port"])
        for monitor in of_kind(objects, "ServiceMonitor")
        for service in of_kind(objects, "Service")
        if monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
        for port in service["spec"]["ports"]
        if port["name"] == monitor["spec"]["endpoints"][0]["port"]
    ]
    assert sorted(found) == [("textseam", 9464), ("textseam-triton", 8002)]


@pytest.mark.parametrize(("variant", "suffix", "gpus"), [("triton-gpu", "-gpu", 1), ("triton-cpu-secured", "", None)])
def test_triton_gets_the_front_ends_own_repository(variant, suffix, gpus):
    objects = render(variant)
    server, (copier,) = container(objects, "server"), pod(objects, "triton")["spec"]["initContainers"]

    assert copier["image"] == server["image"] == f"textseam:{__version__}{suffix}"
    assert copier["command"][2] == variables(server)["TEXTSEAM_REPOSITORY"] + "/."
    assert f"--model-repository={copier['command'][3]}" in container(objects, "triton")["args"]
    assert container(objects, "triton")["resources"]["limits"].get("nvidia.com/gpu") == gpus


def test_during_an_upgrade_a_front_end_resolves_only_tritons_of_its_own_image():
    old, new = (render("triton-gpu", f'image.tag="{tag}"') for tag in ("old", "new"))
    for own, other in ((old, new), (new, old)):
        name = variables(container(own, "server"))["TEXTSEAM_TRITON"].removesuffix(".team.svc:8001")
        service = own["Service", name]["spec"]

        assert service["clusterIP"] == "None"
        assert ("Service", name) not in other
        assert (selected(service["selector"], own), selected(service["selector"], other)) == (["triton"], [])


def test_pods_are_given_time_to_drain():
    objects = render("triton-gpu", "server.drainSeconds=1200", "triton.connectionAgeSeconds=200")
    linger = int(container(objects, "triton")["lifecycle"]["preStop"]["exec"]["command"][1])

    assert pod(objects, "server")["spec"]["terminationGracePeriodSeconds"] > 1200 + 5
    assert "--grpc-max-connection-age=200000" in container(objects, "triton")["args"]
    assert 200 * 1.1 < linger < pod(objects, "triton")["spec"]["terminationGracePeriodSeconds"] - 30


def test_only_front_ends_reach_triton_and_an_empty_list_admits_nobody():
    objects = render("triton-gpu", "networkPolicy.callers=[]", "networkPolicy.scrapers=[]")
    server = objects["NetworkPolicy", "demo-textseam"]["spec"]
    (rule,) = objects["NetworkPolicy", "demo-textseam-triton"]["spec"]["ingress"]

    assert not server["ingress"]
    assert selected(server["egress"][1]["to"][0]["podSelector"]["matchLabels"], objects) == ["triton"]
    assert [selected(peer["podSelector"]["matchLabels"], objects) for peer in rule["from"]] == [["server"]]


def test_autoscalers_own_the_replica_count_and_read_recorded_series():
    objects = render("triton-cpu-secured")
    adapter = yaml.safe_load((DEPLOY / "prometheus/adapter-values.yaml").read_text())["rules"]["custom"]
    offered = {rule["name"]["as"]: rule["seriesQuery"].partition("{")[0] for rule in adapter}
    recorded = [rule["record"] for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]]
    autoscalers = [each["spec"] for each in of_kind(objects, "HorizontalPodAutoscaler")]

    assert [offered[each["metrics"][0]["pods"]["metric"]["name"]] for each in autoscalers] == recorded
    assert all("replicas" not in objects["Deployment", each["scaleTargetRef"]["name"]]["spec"] for each in autoscalers)


def test_rules_and_dashboard_are_shipped_unchanged():
    objects = render("triton-cpu-secured")
    dashboard = objects["ConfigMap", "demo-textseam-dashboard"]["data"]["textseam.json"]

    assert objects["PrometheusRule", "demo-textseam"]["spec"] == yaml.safe_load(RULES.read_text())
    assert json.loads(dashboard) == json.loads((CHART / "monitoring/dashboard.json").read_text())


@pytest.mark.parametrize("path", ["", "/", "/v1/traces"])
def test_triton_sends_traces_where_the_front_end_does(path):
    objects = render("embedded-tuned", "triton.enabled=true", f'server.settings.otlp_endpoint="http://otel:4318{path}"')

    assert "--trace-config=opentelemetry,url=http://otel:4318/v1/traces" in container(objects, "triton")["args"]


def test_settings_keep_their_spelling():
    found = variables(container(render("embedded-tuned"), "server"))

    assert found["TEXTSEAM_MAX_DOCUMENT_CHARS"] == "3000000"
    assert found["TEXTSEAM_MAX_WAIT_SECONDS"] == "2.5"
    assert found["TEXTSEAM_LOG_LEVEL"] == "warning"


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ('server.tls.secretname="a"', "secretname"),
        ("server.settings.max_stream=3", "max_stream"),
        ("server.settings.port=80", "port"),
        ('triton.device="tpu"', "device"),
        ('server.tls.clientCaSecretName="a"', "needs server.tls.secretName"),
        ('triton.tls.clientSecretName="a"', "needs triton.tls.secretName"),
        ('server.settings.otlp_endpoint="http://collector:4318"', "networkPolicy.extraEgress"),
    ],
)
def test_values_that_cannot_work_are_refused(override, cause):
    with pytest.raises(RuntimeError, match=cause):
        render("triton-gpu", override)
