"""Downloads. A file enters the cache only whole, and its hash is checked at every use."""

import os
from pathlib import Path

import pandas as pd

from evengraph.errors import InputError
from evengraph.graph.table import Table
from evengraph.io.datasets.catalogue import Dataset, PublishedFile
from evengraph.io.output import staged_file
from evengraph.progress import say


def cache_folder() -> Path:
    import pooch

    return Path(os.environ.get("EVENGRAPH_CACHE") or pooch.os_cache("evengraph")).expanduser()


def cached_paths(dataset: Dataset) -> list[Path]:
    return [cache_folder() / dataset.name / one.file for one in dataset.files]


def fetch(dataset: Dataset) -> list[Path]:
    """The data set's files, downloaded where they are missing or have changed."""
    import pooch

    paths = cached_paths(dataset)
    for one, path in zip(dataset.files, paths, strict=True):
        if not (path.is_file() and pooch.file_hash(str(path)) == one.sha256):
            _download(dataset, one, path)
    return paths


def dataset_tables(dataset: Dataset) -> tuple[Table, Table]:
    nodes, pairs = dataset.reader(fetch(dataset))
    edges = pd.DataFrame(pairs, columns=["source", "target"])
    name = f"Data set '{dataset.name}'"
    return Table.of(nodes, name), Table.of(edges, name)


def _download(dataset: Dataset, one: PublishedFile, path: Path) -> None:
    import pooch

    mirror = os.environ.get("EVENGRAPH_DATA_URL")
    url = f"{mirror.rstrip('/')}/{dataset.name}/{one.file}" if mirror else one.url
    say(f"Downloading {one.file} ({one.bytes / 1e6:.2f} MB) to {path.parent}")
    logger, downloader = pooch.get_logger(), pooch.HTTPDownloader(chunk_size=2**16)
    level = logger.level
    logger.setLevel("WARNING")  # it would name the temporary folder
    # Staged, so that what a killed download leaves is cleared by the next.
    with staged_file(path, force=True) as staged:
        try:
            pooch.retrieve(url, one.sha256, staged.name, staged.parent, downloader=downloader)
        except OSError as error:  # as are all errors of requests
            if error.errno:
                raise  # of the disk, not the network
            raise InputError(
                f"Downloading {one.file} failed ({error}), and nothing of it was kept. Try again, "
                f"set EVENGRAPH_DATA_URL to a mirror, or put the file in {path.parent}."
            ) from error
        except ValueError as error:
            raise InputError(
                f"The download of {one.file} is not the published file: its SHA-256 differs, so "
                "it was discarded. Try again, or set EVENGRAPH_DATA_URL to another mirror."
            ) from error
        finally:
            logger.setLevel(level)
