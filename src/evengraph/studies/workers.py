"""Independent jobs, run here, in several processes, or on a Ray cluster."""

import logging
import pickle
import socket
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

from joblib import Parallel, delayed

from evengraph.errors import InputError
from evengraph.progress import track

_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    """A number of local processes, or the address of a running Ray cluster."""

    count: int = 1
    ray: str | None = None
    device: str | None = None  # Ray reserves a GPU for each job if this names one

    def __post_init__(self) -> None:
        if self.count < 1:
            raise InputError(f"--workers {self.count} must be 1 or more.")
        if self.ray is not None:
            if self.count > 1:
                raise InputError("--workers uses this machine and --ray a cluster. Give only one.")
            _ray_module()
            _check_address(self.ray)

    def run[J, R](
        self, work: Callable[[J], R], jobs: Sequence[J], description: str
    ) -> Iterator[tuple[J, R]]:
        """Each job with its result, as they finish. Bind what jobs share into `work`."""
        if self.ray is not None and jobs:
            done = self._on_ray(work, jobs)
        elif min(self.count, len(jobs)) > 1:
            done = self._in_processes(work, jobs)
        else:
            done = (_numbered(work, at, job) for at, job in enumerate(jobs))
        with closing(done):  # type: ignore[type-var]
            for _, (at, result) in zip(track(jobs, description), done, strict=True):
                yield jobs[at], result

    def _in_processes(self, work: Callable[[Any], Any], jobs: Sequence[Any]) -> Iterator[Any]:
        # Without `max_nbytes=None`, large arrays would arrive read-only.
        parallel = Parallel(
            min(self.count, len(jobs)),
            return_as="generator_unordered",
            batch_size=1,
            max_nbytes=None,
        )
        try:
            yield from parallel(delayed(_numbered)(work, at, job) for at, job in enumerate(jobs))
        except BrokenExecutor as error:
            raise InputError(
                "A worker was killed, perhaps for lack of memory. Run again with fewer --workers."
            ) from error

    def _on_ray(self, work: Callable[[Any], Any], jobs: Sequence[Any]) -> Iterator[Any]:
        """Ray itself runs a job again elsewhere if its worker is lost."""
        ray, waiting = _ray_module(), []
        joined = not ray.is_initialized()
        try:
            if joined:
                ray.init(self.ray, logging_level=logging.ERROR, log_to_driver=False)
            shared = ray.put(ray.cloudpickle.dumps(work))
            gpus = int((self.device or "").lower().startswith("cuda"))
            task = ray.remote(num_gpus=gpus)(_from_bytes)
            waiting = [task.remote(shared, at, job) for at, job in enumerate(jobs)]
            while waiting:
                (ready,), waiting = ray.wait(waiting)
                yield ray.get(ready)
        except (ConnectionError, ray.exceptions.RayError) as error:
            cause = getattr(error, "cause", None)
            if isinstance(cause, InputError):
                raise cause from None
            raise InputError(
                f"Ray at {self.ray} could not do the work. Every machine of the cluster needs the "
                f"same Python, Ray, evengraph and token. It says: {cause or error}"
            ) from error
        finally:
            for unfinished in waiting:
                ray.cancel(unfinished)
            if joined:
                ray.shutdown()


def _numbered(work: Callable[[Any], Any], at: int, job: Any) -> tuple[int, Any]:
    return at, work(job)


def _from_bytes(work: bytes, at: int, job: Any) -> tuple[int, Any]:
    """`work` travels as bytes, since arrays from Ray's own store are read-only."""
    return _numbered(pickle.loads(work), at, job)


def _ray_module() -> ModuleType:
    try:
        return import_module("ray")
    except ModuleNotFoundError as error:
        lag = "It has no build for Python 3.15 yet, so use 3.14. " * (sys.version_info >= (3, 15))
        raise InputError(
            f"--ray needs Ray. {lag}In evengraph's folder, install the extra: "
            "pip install '.[ray]'. On one machine, --workers N needs nothing more."
        ) from error


def _check_address(address: str) -> None:
    """Given a wrong address, Ray would try for many minutes, or start a cluster of its own."""
    if address == "auto":
        return
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16):
        raise InputError(
            f"--ray '{address}' is not an address. Give HOST:PORT, as `ray start --head` prints "
            "it, or auto. On one machine, use --workers N."
        )
    try:
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    except OSError as error:
        raise InputError(
            f"Nothing answers at {address}. Start a cluster with `ray start --head`, and give the "
            "address that it prints."
        ) from error
