"""A Ray head, two workers and their client. test_workers.py runs it in a network namespace."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

PORT = 6379
ADDRESS = f"127.0.0.1:{PORT}"
ATTEMPTS = Path("attempts").resolve()
PATIENCE = 180  # seconds for everything


def kill(process):
    with suppress(ProcessLookupError):
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def start(stack, *words, **environment):
    """Returns once the node is up. Two that start at once would pick the same socket names."""
    command = [sys.executable, "-u", "-m", "ray.scripts.scripts", "start", "--block", *words]
    command += ["--node-ip-address=127.0.0.1", "--disable-usage-stats"]
    command += [f"--object-store-memory={10**8}"]
    process = subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.PIPE, start_new_session=True
    )
    stack.callback(kill, process)
    assert any(b"Ray runtime started" in line for line in process.stdout), "Ray did not start"
    return process


def work(workers):
    import evengraph as eg
    from evengraph.cli import main
    from evengraph.studies import compare

    class Stalling(compare.NodeTrial):
        """The first worker to get one of the runs holds it until that worker is killed."""

        def __call__(self, job):
            if (job[0].method, job[1]) == ("gcn", 0):
                first = not ATTEMPTS.exists()
                with ATTEMPTS.open("a") as attempts:
                    print(os.environ["WORKER"], file=attempts)
                time.sleep(PATIENCE * first)
            return super().__call__(job)

    def lose_a_worker():
        while not (ATTEMPTS.exists() and ATTEMPTS.read_text()):
            time.sleep(0.1)
        kill(workers[int(ATTEMPTS.read_text())])

    for place, ray in (("here", None), ("ray", ADDRESS)):
        with suppress(SystemExit):
            words = ["sample", sys.argv[1], "--samples", "3", "--out", f"samples-{place}"]
            main(words + (["--ray", ray] if ray else []))
        if ray:
            compare._TRIALS["node"] = Stalling
            threading.Thread(target=lose_a_worker, daemon=True).start()
        result = eg.compare(eg.demo_graph(400), "gcn", seeds=2, settings={"epochs": 10}, ray=ray)
        result.runs.to_csv(f"runs-{place}.csv")


if __name__ == "__main__":
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "not in a namespace of its own"
    assert Path("~/ray_bootstrap_config.yaml").expanduser().exists()
    for number in (signal.SIGALRM, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)  # so that the cluster is still stopped
    signal.alarm(PATIENCE)
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
        head = "--head", "--num-cpus=0", "--include-dashboard=false", f"--temp-dir={folder}"
        start(stack, *head, f"--port={PORT}", RAY_health_check_period_ms="500")
        joining = f"--address={ADDRESS}", "--num-cpus=1"
        work([start(stack, *joining, WORKER=str(number)) for number in range(2)])
