"""A fleet run against S3 and remote services, while each of them is killed."""

import random
import time

from support.processes import Processes, free_port
from support.product import DETECTION_SERVICES, RESULT_FILES, Subcool, url_of

ROUNDS = 20


class Run:
    """One run, with a store and servers of its own."""

    def __init__(self, processes, bucket, name):
        self._bucket, self._name = bucket, name
        subcool = Subcool(processes, **bucket.env).using(SUBCOOL_STORE=f"{bucket.url}/{name}/store")
        # Fixed ports, so that a server comes back where it was.
        self.servers = [subcool.serve(f"--role={role}", port=free_port()) for role in DETECTION_SERVICES]
        services = [f"--service={role}={url_of(it)}" for role, it in zip(DETECTION_SERVICES, self.servers, strict=True)]
        self.servers.append(subcool.serve("--role=gateway", *services, port=free_port()))
        options = ["--run-id=night", f"--out={bucket.url}/{name}/out", f"--endpoint={url_of(self.servers[-1])}"]
        self.job = subcool.start("fleet", "run", f"{bucket.url}/in/fleet.toml", *options)

    def results(self):
        self.job.finish()
        return {file: self._bucket.read(f"{self._name}/out/{file}") for file in RESULT_FILES}


def disturb(run, s3, dice, duration):
    """Kills and restarts the job, a server and S3, in any order. Says whether all three came before the run's end."""
    for victim in dice.sample([run.job, dice.choice(run.servers), s3.server], 3):
        time.sleep(dice.uniform(0, duration / 2))
        if not run.job.is_running():
            return False
        victim.kill()
        victim.start()
        s3.wait()
    return True


def test_kill_9_at_random_moments_leaves_the_undisturbed_result(s3, bucket, fleet, undisturbed, tmp_path_factory):
    bucket.upload(fleet.folder, "in")
    with Processes(tmp_path_factory.mktemp("calm")) as processes:
        run, started = Run(processes, bucket, "calm"), time.monotonic()
        assert run.results() == undisturbed
        duration = time.monotonic() - started

    dice, full_rounds = random.Random(7), 0
    for attempt in range(3 * ROUNDS):
        with Processes(tmp_path_factory.mktemp("round")) as processes:
            run = Run(processes, bucket, f"round-{attempt}")
            was_full = disturb(run, s3, dice, duration)
            assert run.results() == undisturbed, f"round {attempt}"
        full_rounds += was_full
        if full_rounds == ROUNDS:
            return
        if not was_full:
            duration *= 0.9
    raise AssertionError(f"only {full_rounds} runs lasted through all three kills")
