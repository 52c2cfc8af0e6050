"""The chart against a real kube-apiserver and etcd on loopback. There is no node, so no pod ever runs."""

import json
import secrets
import ssl

import pytest
import trustme

from tests.deploy.tools import CHART, VARIANTS, fetch, run, running
from tests.triton.launcher import free_port


class Cluster:
    def __init__(self, folder):
        self.port = free_port()
        self._url = f"https://127.0.0.1:{self.port}"
        self._token = secrets.token_hex()
        self._kubeconfig = folder / "kubeconfig"
        authority = trustme.CA()
        self._tls = ssl.create_default_context()
        authority.configure_trust(self._tls)
        authority.cert_pem.write_to_path(folder / "ca.pem")
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        (folder / "tokens.csv").write_text(f"{self._token},test,test,system:masters\n")
        kubeconfig = {
            "clusters": [{"name": "test", "cluster": {"server": self._url, "certificate-authority": "ca.pem"}}],
            "users": [{"name": "test", "user": {"token": self._token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        self._kubeconfig.write_text(json.dumps(kubeconfig))

    def request(self, path, body=None):
        return fetch(self._url + path, body, {"Authorization": f"Bearer {self._token}"}, self._tls)

    def create(self, path, body):
        status, text = self.request(path, body)
        assert status == 201, text

    def items(self, group, namespace, kind):
        return json.loads(self.request(f"/{group}/namespaces/{namespace}/{kind}")[1])["items"]

    def add_namespace(self, name):
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.create("/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})

    def add_operator_kind(self, kind):
        """A stand-in for the Prometheus Operator's definition. It checks the metadata, and takes any spec."""
        plural, group = f"{kind.lower()}s", "monitoring.coreos.com"
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        versions = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
        spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": versions}
        definition = {"metadata": {"name": f"{plural}.{group}"}, "spec": spec}
        self.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)

    def deploy(self, namespace, variant, *options, release="demo"):
        where = (f"--kubeconfig={self._kubeconfig}", f"--kube-apiserver={self._url}", f"--namespace={namespace}")
        run("helm", "upgrade", "--install", release, CHART, f"--values={VARIANTS[variant]}", *where, *options)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    cluster, etcd = Cluster(folder), f"http://127.0.0.1:{free_port()}"
    with (
        running(
            "etcd",
            *(f"--{kind}-client-urls={etcd}" for kind in ("listen", "advertise")),
            f"--listen-peer-urls=http://127.0.0.1:{free_port()}",
            folder=folder,
            ready=lambda: fetch(f"{etcd}/health")[0] == 200,
        ),
        running(
            "kube-apiserver",
            f"--etcd-servers={etcd}",
            f"--secure-port={cluster.port}",
            *(f"--{kind}-address=127.0.0.1" for kind in ("bind", "advertise")),
            "--endpoint-reconciler-type=none",  # the usual one refuses a loopback address
            "--disable-admission-plugins=ServiceAccount",  # no controller runs to make the default account
            "--service-cluster-ip-range=10.96.0.0/24",
            "--service-account-issuer=test",
            *(f"--{kind}-file=server.pem" for kind in ("service-account-key", "service-account-signing-key")),
            *(f"--{kind}-file=server.pem" for kind in ("tls-cert", "tls-private-key")),
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            folder=folder,
            ready=lambda: cluster.request("/readyz")[0] == 200,
        ),
    ):
        cluster.add_operator_kind("ServiceMonitor")
        cluster.add_operator_kind("PrometheusRule")
        yield cluster


@pytest.mark.parametrize("variant", VARIANTS)
def test_installs_and_its_pods_meet_the_restricted_standard(cluster, variant):
    cluster.add_namespace(variant)
    cluster.deploy(variant, variant)

    deployments = cluster.items("apis/apps/v1", variant, "deployments")
    assert len(deployments) == (2 if variant.startswith("triton") else 1)
    for deployment in deployments:
        template = deployment["spec"]["template"]
        template["metadata"]["name"] = deployment["metadata"]["name"]
        cluster.create(f"/api/v1/namespaces/{variant}/pods", template)


def test_this_cluster_refuses_a_misspelt_field_and_an_unrestricted_pod(cluster):
    cluster.add_namespace("refusals")
    with pytest.raises(RuntimeError, match="maxSurg"):
        cluster.deploy("refusals", "bare", "--set=server.strategy.rollingUpdate.maxSurg=1")

    pod = {"metadata": {"name": "root"}, "spec": {"containers": [{"name": "root", "image": "any"}]}}
    status, text = cluster.request("/api/v1/namespaces/refusals/pods", pod)
    assert status == 403 and "PodSecurity" in text


def test_upgrades_across_backends_and_images_under_the_longest_release_name(cluster):
    cluster.add_namespace("upgrades")
    for variant, tag in (("embedded", "one"), ("triton-gpu", "one"), ("triton-cpu-secured", "two")):
        cluster.deploy("upgrades", variant, f"--set=image.tag={tag}", release="r" * 53)

    front_end, _triton = cluster.items("apis/apps/v1", "upgrades", "deployments")
    environment = {
        each["name"]: each["value"] for each in front_end["spec"]["template"]["spec"]["containers"][0]["env"]
    }
    services = [each["metadata"]["name"] for each in cluster.items("api/v1", "upgrades", "services")]
    assert [f"{name}.upgrades.svc:8001" for name in services if "triton" in name] == [environment["TEXTSEAM_TRITON"]]
