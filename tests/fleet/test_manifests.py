"""A real kube-apiserver accepts config/kubernetes. It has no node, so no pod runs."""

import json
import secrets
import shutil
import unittest

from stage import CONFIG, Stage, free_ports

MANIFESTS = CONFIG / "kubernetes"


@unittest.skipUnless(shutil.which("kube-apiserver"), "kube-apiserver needs micromamba to install")
class Manifests(Stage):
    def start_cluster(self):
        store_port, peer_port, port = free_ports(3)
        store, peer = f"http://127.0.0.1:{store_port}", f"http://127.0.0.1:{peer_port}"
        self.start(
            "etcd",
            f"--data-dir={self.folder}/etcd",
            "--unsafe-no-fsync",
            f"--listen-client-urls={store}",
            f"--advertise-client-urls={store}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
        )
        key, users, token = self.folder / "key.pem", self.folder / "users", secrets.token_hex()
        self.output_of("openssl", "genrsa", "-out", key)
        users.write_text(f"{token},tester,1,system:masters\n")
        (self.folder / "kubeconfig").touch()
        server = self.start(
            "kube-apiserver",
            f"--etcd-servers={store}",
            f"--cert-dir={self.folder}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={port}",
            "--endpoint-reconciler-type=none",
            "--authorization-mode=Node",
            f"--token-auth-file={users}",
            "--service-account-issuer=collide-test",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-cluster-ip-range=10.96.0.0/24",
        )
        self.kubectl = [
            "kubectl",
            f"--kubeconfig={self.folder}/kubeconfig",
            f"--cache-dir={self.folder}/cache",
            f"--server=https://127.0.0.1:{port}",
            f"--certificate-authority={self.folder}/apiserver.crt",
            f"--token={token}",
            "--warnings-as-errors",
        ]
        ready = [*self.kubectl, "get", "--raw=/readyz"]
        self.wait_for("kube-apiserver", server, lambda: self.attempt(*ready).returncode == 0, 1)

    def test_they_are_accepted_without_a_warning(self):
        self.start_cluster()
        apply = [*self.kubectl, "apply", "--validate=strict"]
        self.output_of(*apply, "-f", MANIFESTS / "namespace.yaml")
        made = json.loads(self.output_of(*apply, "-k", MANIFESTS, "--output=json"))["items"]
        self.assertCountEqual(
            [item["kind"] for item in made],
            ["Namespace", "StatefulSet", "Deployment", "PodDisruptionBudget"]
            + 2 * ["Service", "ConfigMap"],
        )

        # The same server turns down a misspelt field, and a pod with privileges.
        rendered = self.output_of(*self.kubectl, "kustomize", MANIFESTS)
        for right, wrong, complaint in [
            ("minReadySeconds:", "minReadySecond:", "unknown field"),
            ("runAsNonRoot: true", "runAsNonRoot: false", "PodSecurity"),
        ]:
            refused = self.attempt(*apply, "-f", "-", input=rendered.replace(right, wrong))
            self.assertNotEqual(refused.returncode, 0)
            self.assertIn(complaint, refused.stderr)
