"""A real Kubernetes control plane, and a stand-in for its kubelet that runs pods as local processes."""

import base64
import json
import re
import uuid
from pathlib import Path

from support.processes import free_port, program, until
from support.product import BINARY, url_of

TOKEN = "dummy-admin-token"


class Cluster:
    def __init__(self, processes):
        self._processes, folder = processes, processes.folder
        clients, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        port = free_port()
        processes.run(program("openssl"), "genrsa", "-out", "accounts.key", "2048")
        (folder / "tokens.csv").write_text(f'{TOKEN},admin,1,"system:masters"\n')
        self._config = folder / "kubeconfig"
        server = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(folder / "certs/apiserver.crt")}
        config = {
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "admin", "user": {"token": TOKEN}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "current-context": "test",
        }
        self._config.touch(0o600)
        self._config.write_text(json.dumps(config))

        processes.start(
            program("etcd"),
            *(f"--{kind}-client-urls={clients}" for kind in ["listen", "advertise"]),
            *(f"--{kind}-peer-urls={peers}" for kind in ["listen", "initial-advertise"]),
            f"--initial-cluster=default={peers}",
        )
        api = processes.start(
            program("kube-apiserver"),
            f"--etcd-servers={clients}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={port}",
            "--endpoint-reconciler-type=none",
            "--cert-dir=certs",
            "--service-cluster-ip-range=10.96.0.0/24",
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
            f"--service-account-issuer={server['server']}",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
        )
        api.wait_until(lambda: self._start("kubectl", "get", "--raw=/readyz").child.wait() == 0)
        processes.start(
            program("kube-controller-manager"),
            f"--kubeconfig={self._config}",
            "--bind-address=127.0.0.1",
            "--secure-port=0",
            "--leader-elect=false",
            "--controllers=job,cronjob,deployment,replicaset,serviceaccount",
        )

    def _start(self, tool, *words):
        return self._processes.start(program(tool), f"--kubeconfig={self._config}", *words)

    def run(self, tool, *words, exit_code=0):
        return self._start(tool, *words).finish(exit_code)


class Namespace:
    """A namespace that enforces the restricted pod security level."""

    def __init__(self, cluster, name, processes):
        self._cluster, self._name, self._processes = cluster, name, processes
        # The local address of each Service's name, in place of the cluster's DNS.
        self._addresses = {}
        self.kubectl("create", "namespace", name)
        self.kubectl("label", "namespace", name, "pod-security.kubernetes.io/enforce=restricted")

    def kubectl(self, *words, exit_code=0):
        return self._cluster.run("kubectl", f"--namespace={self._name}", *words, exit_code=exit_code)

    def helm(self, *words):
        return self._cluster.run("helm", f"--namespace={self._name}", *words)

    def get(self, *words):
        return json.loads(self.kubectl("get", *words, "--output=json"))

    def add_secret(self, name, texts):
        self.kubectl("create", "secret", "generic", name, *(f"--from-literal={k}={v}" for k, v in texts.items()))

    def pending_pods(self, selector, count):
        """Waits until the controllers have had `count` pods admitted."""

        def found():
            pods = self.get("pods", f"--selector={selector}", "--field-selector=status.phase=Pending")["items"]
            return pods if len(pods) >= count else None

        return until(found, f"{count} pods with {selector}")

    def start(self, pod):
        """Runs a pod's arguments, variables and secrets. Only its addresses and mount paths are made local."""
        (container,) = pod["spec"]["containers"]
        env = {}
        for source in container.get("envFrom", []):
            env |= self._secret(source["secretRef"]["name"])
        for variable in container["env"]:
            source = variable.get("valueFrom")
            if source and (key := source.get("secretKeyRef")):
                env[variable["name"]] = self._secret(key["name"])[key["key"]]
            else:
                env[variable["name"]] = _field(pod, source["fieldRef"]) if source else _expand(variable["value"], env)
        local = {**self._addresses, **self._mount_secrets(pod, container)}
        words = [re.sub(r"\[::\]:\d+", "127.0.0.1:0", _expand(word, env)) for word in container["args"]]
        for there, here in local.items():
            words = [word.replace(there, here) for word in words]
        assert not any(".svc" in word for word in words), f"no Service leads to a name in {words}"
        return self._processes.start(BINARY, *words, env=env)

    def serve(self, pod):
        """Starts a server's pod, and points the Services that select it at the process."""
        server, (container,) = self.start(pod), pod["spec"]["containers"]
        ports = {port["name"]: port["containerPort"] for port in container["ports"]}
        for service in self.get("services")["items"]:
            if service["spec"]["selector"].items() <= pod["metadata"]["labels"].items():
                (port,) = service["spec"]["ports"]
                option, what = {"grpc": ("listen", "listening"), "console": ("http", "console")}[port["targetPort"]]
                assert f"--{option}=[::]:{ports[port['targetPort']]}" in container["args"]
                name = f"{service['metadata']['name']}.{self._name}.svc:{port['port']}"
                self._addresses[name] = url_of(server, what).split("/")[2]
        return server

    def renew_secret(self, name, texts):
        """Changes a Secret, and its mounted files as a kubelet does: by swapping one link above them."""
        self.kubectl("patch", "secret", name, "--patch", json.dumps({"stringData": texts}))
        self._project(name)

    def report_exit(self, pod, exit_code):
        (container,) = pod["spec"]["containers"]
        ended = {"name": container["name"], "state": {"terminated": {"exitCode": exit_code}}}
        ended |= {"image": container["image"], "imageID": "", "ready": False, "restartCount": 0}
        status = {"phase": "Failed" if exit_code else "Succeeded", "containerStatuses": [ended]}
        patch = json.dumps({"status": status})
        self.kubectl("patch", "pod", pod["metadata"]["name"], "--subresource=status", "--type=merge", "--patch", patch)

    def _secret(self, name):
        return {key: base64.b64decode(value).decode() for key, value in self.get("secret", name)["data"].items()}

    def _mount_secrets(self, pod, container):
        secrets = {it["name"]: it["secret"]["secretName"] for it in pod["spec"]["volumes"] if "secret" in it}
        paths = {}
        for mount in (mount for mount in container["volumeMounts"] if mount["name"] in secrets):
            folder = Path(self._processes.folder, "secrets", secrets[mount["name"]])
            if not folder.exists():
                self._project(folder.name)
            paths[mount["mountPath"]] = str(folder)
        return paths

    def _project(self, name):
        folder = Path(self._processes.folder, "secrets", name)
        (version := folder / f"..{uuid.uuid4().hex}").mkdir(parents=True)
        for key, text in self._secret(name).items():
            (version / key).write_text(text)
            if not (folder / key).is_symlink():
                (folder / key).symlink_to(f"..data/{key}")
        (folder / "..new").symlink_to(version.name)
        (folder / "..new").replace(folder / "..data")


def _expand(text, env):
    return re.sub(r"\$\((\w+)\)", lambda reference: env[reference[1]], text)


def _field(pod, reference):
    field, key = re.fullmatch(r"metadata\.(\w+)(?:\['(.+)'\])?", reference["fieldPath"]).groups()
    return pod["metadata"][field][key] if key else pod["metadata"][field]
