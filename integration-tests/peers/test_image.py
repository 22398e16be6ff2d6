"""The image and the Compose file, as far as they can be run with no container runtime and no base image."""

import json
import os
import re
from pathlib import PurePath

import pytest
import yaml
from support.processes import ROOT, program
from support.product import BINARY, url_of


@pytest.mark.skipif(os.geteuid() != 0, reason="entering the image's file system needs root")
def test_the_final_stage_builds_and_its_binary_runs_as_its_user(processes, tmp_path):
    dockerfile = (ROOT / "deploy/Dockerfile").read_text()
    # The build stage's result is made here by the same script, from the binary under test.
    assert "deploy/assemble-root target/release/subcool /image" in dockerfile
    processes.run(ROOT / "deploy/assemble-root", BINARY, tmp_path / "build/image")
    (tmp_path / "final").mkdir()
    (tmp_path / "final/Dockerfile").write_text(dockerfile[dockerfile.index("FROM scratch") :])

    buildah = [program("buildah"), f"--root={tmp_path}/images", f"--runroot={tmp_path}/run", "--storage-driver=vfs"]
    context = f"--build-context=build={tmp_path}/build"
    processes.run(*buildah, "build", "--pull-never", "--isolation=chroot", context, "--tag=subcool", "final")
    config = json.loads(processes.run(*buildah, "inspect", "--type=image", "subcool"))["OCIv1"]["config"]
    container = processes.run(*buildah, "from", "--pull-never", "subcool").strip()
    root = processes.run(*buildah, "mount", container).strip()

    assert config["User"] == "65532:65532"
    assert not os.path.exists(f"{root}/bin/sh")
    inside = [program("chroot"), f"--userspec={config['User']}", root, *config["Entrypoint"]]
    env = dict(variable.split("=", 1) for variable in config["Env"])
    processes.run(*inside, "simulate", "--out=/tmp/fleet", "--units=3", "--days=14", "--interval=2m", env=env)
    assert "faulty" in processes.run(*inside, "fleet", "run", "/tmp/fleet/fleet.toml", "--out=/tmp/out", env=env)


def test_the_compose_files_command_keeps_its_models_on_its_volume(subcool, fleet, tmp_path):
    (service,) = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"].values()
    assert all(port.startswith("127.0.0.1:") for port in service["ports"])
    token = "dummy-token-0123456789"
    (tmp_path / "token").write_text(token)
    words = [re.sub(r"\[::\]:\d+", "127.0.0.1:0", word) for word in service["command"]]
    words = [word.replace("/run/secrets", str(tmp_path)) for word in words]
    (mount,) = [volume.split(":")[1] for volume in service["volumes"]]
    store = tmp_path / "volume" / PurePath(service["environment"]["SUBCOOL_STORE"]).relative_to(mount)
    server = subcool.using(SUBCOOL_STORE=str(store)).start(*words)

    client = subcool.using(SUBCOOL_ENDPOINT=url_of(server))
    assert "needs a token" in client.run("models", "list", exit_code=1)
    client.using(SUBCOOL_TOKEN=token).run("baseline", fleet.healthy_file, "--model=unit")
    assert (store / "models/unit").is_dir()
