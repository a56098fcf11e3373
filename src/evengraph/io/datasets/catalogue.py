"""The published data sets: roles, credits and known traps. `files.json` pins their bytes."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from evengraph.errors import InputError, suggestion
from evengraph.graph.roles import Roles
from evengraph.io.datasets.formats import (
    Reader,
    read_amazon,
    read_nba,
    read_planetoid,
    read_pokec,
    read_text,
)


class PublishedFile(NamedTuple):
    file: str
    url: str
    sha256: str
    bytes: int


@dataclass(frozen=True)
class Dataset:
    name: str
    about: str
    reader: Reader
    roles: Roles
    credit: str
    traps: tuple[str, ...]

    @property
    def files(self) -> list[PublishedFile]:
        return [PublishedFile(**one) for one in _pinned()[self.name]]

    @property
    def notes(self) -> tuple[str, ...]:
        traps = (f"Known trap: {trap}" for trap in self.traps)
        return (f"Data set '{self.name}': {self.credit}", *traps)


@cache
def _pinned() -> dict[str, list[dict[str, Any]]]:
    return json.loads((files(__package__) / "files.json").read_bytes())


_NIFTY = "graph by Agarwal, Lakkaraju and Zitnik (2021); files from chirag126/nifty (MIT)"
_PLANETOID = (
    "by Sen et al. (2008); files by Yang, Cohen and Salakhutdinov (2016), from "
    "kimiyoung/planetoid (MIT)."
)
_AMAZON = (
    "by McAuley et al. (2015), through shchur/gnn-benchmark; files by Jintang Li, from "
    "EdisonLeeeee/GraphData (MIT)."
)
_POKEC = (
    "by Takac and Zabovsky (2012), sampled by Dai and Wang (2021); files by Binchi Zhang, from "
    "zhangbinchi/G-FairAttack (MIT)."
)
_COMPUTED = (
    "nobody observed these edges. They link similar rows, and the group was part of that likeness."
)
_TOPICS = "the groups are topics, not people, and there is no label."
_REPACKED = "the files are repackaged copies, not those of shchur/gnn-benchmark."
_SMALL = "this is the small sample without features, not the namesake with about 67,000 nodes."
_BY_TOPIC = Roles(sensitive=("topic",))
_BY_REGION = Roles(("region",), "label", 1)

_ALL = (
    Dataset(
        "german",
        "1,000 loan applicants",
        read_text,
        Roles(("Gender",), "GoodCustomer", 1, drop=("OtherLoansAtStore", "PurposeOfLoan")),
        f"records by Hofmann; {_NIFTY}.",
        (
            _COMPUTED,
            "'Single' reveals gender, since every single applicant is male.",
            "70% are good customers, so approving everybody is 70% accurate and has no gap.",
        ),
    ),
    Dataset(
        "bail",
        "18,876 people released from custody",
        read_text,
        Roles(("WHITE",), "RECID", 1),
        f"records apparently by Schmidt and Witte (1988); {_NIFTY}.",
        (
            _COMPUTED,
            "'TIME' leaks the label: whether it is above 0 gives 99.4% of them. Papers keep it. "
            "--drop TIME removes the column, but it also shaped the edges.",
            "the positive outcome, reoffending, is the unfavourable one.",
            "'PRIORS' is -9 in 1,347 rows.",
        ),
    ),
    Dataset(
        "credit",
        "30,000 credit card holders",
        read_text,
        Roles(("Age",), "NoDefaultNextMonth", 1, drop=("Single",)),
        "records by Yeh and Lien (2009); table by Agarwal, Lakkaraju and Zitnik (2021), from "
        "chirag126/nifty (MIT); edges from PyGDebias-Team/data (no licence stated).",
        (
            _COMPUTED,
            "another edge file is in circulation, so check a paper's edge count before comparing.",
            "the group with 'Age' 1 has only 2,685 nodes.",
        ),
    ),
    Dataset(
        "nba",
        "403 basketball players on Twitter",
        read_nba,
        Roles(("country",), "SALARY", 1),
        "by Dai and Wang (2021), from Twitter and a Kaggle table; files from EnyanDai/FairGNN "
        "(no licence stated).",
        (
            "'SALARY' is published as -1 for 90 players, who here have no label.",
            "ids reach 1.2e18, so a tool that reads them as floats changes some.",
        ),
    ),
    Dataset(
        "cora", "2,708 papers and citations", read_planetoid, _BY_TOPIC, _PLANETOID, (_TOPICS,)
    ),
    Dataset(
        "citeseer",
        "3,327 papers and citations",
        read_planetoid,
        _BY_TOPIC,
        _PLANETOID,
        (_TOPICS, "15 papers have no published words or topic. They get topic 0, as in PyG."),
    ),
    Dataset(
        "photo",
        "7,650 products bought together",
        read_amazon,
        _BY_TOPIC,
        _AMAZON,
        (_TOPICS, _REPACKED),
    ),
    Dataset(
        "computers",
        "13,752 products bought together",
        read_amazon,
        _BY_TOPIC,
        _AMAZON,
        (_TOPICS, _REPACKED),
    ),
    Dataset("pokec_z", "7,659 social network users", read_pokec, _BY_REGION, _POKEC, (_SMALL,)),
    Dataset("pokec_n", "6,185 social network users", read_pokec, _BY_REGION, _POKEC, (_SMALL,)),
)
DATASETS = {dataset.name: dataset for dataset in _ALL}


def dataset_named(name: str) -> Dataset:
    if name.lower() not in DATASETS:
        raise InputError(f"There is no data set '{name}'. {suggestion(name, DATASETS)}")
    return DATASETS[name.lower()]
