"""Remakes docs/images/audit.png: the top of an audit of the demo graph. It needs chromium."""

import shutil
import sys
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

import evengraph as eg

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "audit.png"
WIDTH, PLOTS = 1000, 6
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("Install chromium, and put it on PATH.")
    graph = eg.demo_graph()
    by_income = graph.nodes[["id"]].assign(decision=graph.nodes["income"] > 31_000)
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        eg.audit(graph, by_income).save_report(report := Path(folder) / "audit.html")
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.goto(report.as_uri())
        last = page.locator("figure").nth(PLOTS - 1).bounding_box()
        top = {"x": 0, "y": 0, "width": WIDTH, "height": last["y"] + last["height"]}
        shot = page.screenshot(full_page=True, clip=top)
    PICTURE.parent.mkdir(exist_ok=True)
    Image.open(BytesIO(shot)).convert("RGB").quantize().save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
