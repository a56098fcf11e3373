"""Reports in a real browser. They skip without chromium on PATH."""

import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import evengraph as eg

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
PHONE = {"width": 360, "height": 740}
ODD = ["<script>alert(1)</script>", "</svg><img src=x>", "$5 to $9", "日本語", "W" * 300]

CUT_OFF = """() => [...document.querySelectorAll("svg text")].filter(text => {
    const own = text.getBoundingClientRect(), frame = text.ownerSVGElement.getBoundingClientRect();
    return own.left < frame.left - 2 || own.right > frame.right + 2
        || own.top < frame.top - 2 || own.bottom > frame.bottom + 2;
}).map(text => text.textContent)"""
STRAY_REFERENCES = """() => [...document.querySelectorAll("svg")].flatMap(svg =>
    [...svg.outerHTML.matchAll(/(?:url\\(|href=")#([\\w-]+)/g)]
        .filter(found => !svg.contains(document.getElementById(found[1])))
        .map(found => found[1]))"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def page(browser):
    """Fails the test if the page complains, opens a dialog or asks for anything but itself."""
    page, troubles = browser.new_page(viewport=PHONE, offline=True), []
    for event in ("console", "pageerror"):
        page.on(event, troubles.append)
    page.on("dialog", lambda dialog: (troubles.append(dialog), dialog.dismiss()))
    page.on("request", lambda asked: asked.url.endswith("/report.html") or troubles.append(asked))
    yield page
    page.close()
    assert not troubles


@pytest.fixture
def visit(page, tmp_path):
    def opened(result):
        result.save_report(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        assert page.evaluate(CUT_OFF) == []
        assert page.locator("h2").last.inner_text() == "How this was made"
        return page

    return opened


def audit_of(make, names, each):
    rng, size = np.random.default_rng(0), len(names) * each
    columns = {"g": names * each, "y": rng.integers(2, size=size), ODD[0]: rng.random(size)}
    graph = make(rng.integers(size, size=(2 * size, 2)), **columns)
    said = pd.DataFrame({"id": range(size), "decision": rng.integers(2, size=size)})
    return eg.audit(graph, said)


@pytest.mark.parametrize(
    ("job", "pictures"),
    [
        ("audit", {"Who gets 'yes'", "Who is linked to whom", "Where the bias comes from"}),
        ("train", {"What a smaller gap costs", "A sample of the network"}),
        ("evaluate", {"Links per node", "Column 'income'", "How fair that model is"}),
    ],
)
def test_a_report_reads_on_a_phone_and_on_paper(visit, request, loans, job, pictures):
    if job == "evaluate":
        result = eg.evaluate(request.getfixturevalue("generator").sample(), loans, brief=True)
    else:
        trained = request.getfixturevalue("trained")
        result = trained if job == "train" else eg.audit(loans, trained.predictions)
    page = visit(result)
    headline = page.locator(".headline")
    assert headline.inner_text() == result.document().headline != ""
    assert headline.bounding_box()["y"] < 150
    assert pictures <= set(page.locator("figcaption strong").all_inner_texts())
    assert page.get_by_role("img").count() == page.locator("figure").count()
    sizes = page.locator("svg text").evaluate_all("all => all.map(t => t.getScreenCTM().a || 1)")
    assert min(size for size in sizes if size > 0.01) > 0.9  # of the size it was drawn at

    page.set_viewport_size({"width": 670, "height": 1000})  # A4, less its margins
    page.emulate_media(media="print", color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") <= 670
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(27, 31, 36)"


def test_users_text_stays_text(visit, make):
    page = visit(audit_of(make, ODD, 20))
    assert page.locator("script, img").count() == 0
    assert set(ODD) <= set(page.locator("td").all_inner_texts())
    assert set(ODD[:4]) <= set(page.locator("svg text").all_text_contents())


def test_five_hundred_groups(visit, make):
    page = visit(audit_of(make, [f"group {number}" for number in range(500)], 4))
    assert max(svg.bounding_box()["height"] for svg in page.locator("svg").all()) < PHONE["height"]


def test_results_share_a_dark_notebook(page, make):
    result = eg.audit(make([(0, 1), (1, 2)], g=list("aabb"), x=[1, 2, 3, 5]))
    host = "<body style='color: rgb(250, 250, 250); background: black'><p id='host'>Notes</p>"
    look = "JSON.stringify([...getComputedStyle(host)].map(name => getComputedStyle(host)[name]))"
    page.set_content(host)
    before = page.evaluate(look)
    page.set_content(host + result._repr_html_() + result._repr_html_())
    assert page.evaluate(look) == before
    ids = page.locator("[id]").evaluate_all("all => all.map(one => one.id)")
    assert len(ids) == len(set(ids)) > 10
    assert page.evaluate(STRAY_REFERENCES) == []
    inks = page.locator("svg text").evaluate_all("all => all.map(t => getComputedStyle(t).fill)")
    assert set(inks) == {"rgb(250, 250, 250)"}
