"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import fastsal
from fastsal.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_MORE = re.compile(r"--scheduler|s3://|\$FASTSAL_DATA|--maps")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.fixture
def folder(tmp_path, monkeypatch, photo, scene):
    """The files that the examples speak of."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS)  # commands lift it
    for name in ("photos", "dataset/images", "dataset/masks"):
        Path(name).mkdir(parents=True)
    Image.fromarray(photo).save("photo.jpg")
    for i in range(4):
        rgb, mask = (np.roll(part, 30 * i - 90, axis=1) for part in scene)
        Image.fromarray(rgb).save(f"photos/{i}.jpg")
        Image.fromarray(rgb).save(f"dataset/images/{i}.jpg")
        Image.fromarray(mask).save(f"dataset/masks/{i}.png")


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page, folder):
    names = {"__name__": __name__}
    for block in blocks(page, "python"):
        if "# needs the extra train" in block:
            pytest.importorskip("optax")
        exec(compile(block, page.name, "exec"), names)


@each_page
def test_commands_run(page, folder):
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        if line.startswith("fastsal ") and not NEEDS_MORE.search(line):
            if line.startswith("fastsal train"):
                pytest.importorskip("optax")
            words = shlex.split(line.partition(" > ")[0], comments=True)[1:]
            result = CliRunner().invoke(main, words, catch_exceptions=False)
            assert result.exit_code == 0, f"{line}\n{result.output}"


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_docstring_examples_run():
    runner = doctest.DocTestRunner()
    for name in fastsal.__all__:
        for example in doctest.DocTestFinder().find(getattr(fastsal, name), name):
            runner.run(example)
    assert runner.tries > 0
    assert runner.failures == 0
