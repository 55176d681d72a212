import csv
import io
import json
import os
import shutil
from html.parser import HTMLParser
from pathlib import Path

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from fastsal import detect, evaluate
from fastsal.cli import main
from fastsal.images import to_uint8

NAMES = ("0001", "0002", "0003")


@pytest.fixture(autouse=True)
def _dataset(scene, tmp_path, monkeypatch):
    """`set/` and the maps `blurred/`, in the working folder."""
    monkeypatch.chdir(tmp_path)
    for folder in ("set/images", "set/masks", "blurred"):
        Path(folder).mkdir(parents=True)
    for index, name in enumerate(NAMES):
        rgb, mask = (np.roll(array[::3, ::3], -15 * index, axis=1) for array in scene)
        Image.fromarray(rgb).save(f"set/images/{name}.jpg")
        Image.fromarray(mask).save(f"set/masks/{name}.png")
        blurred = cv2.GaussianBlur(mask * np.uint8(200), (0, 0), 3 + 4 * index)
        Image.fromarray(blurred).save(f"blurred/{name}_BL.png")


def run(*arguments, exit_code=0):
    result = CliRunner().invoke(main, ["eval", *arguments], catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


def rows(*arguments, exit_code=0):
    return json.loads(run(*arguments, "--json", exit_code=exit_code).stdout)["methods"]


def masks(names=NAMES):
    return [f"set/masks/{name}.png" for name in names]


def blurred_scores(names=NAMES, **options):
    return evaluate([f"blurred/{name}_BL.png" for name in names], masks(names), **options)


@pytest.mark.parametrize("jobs", ["1", "3"])
def test_methods_and_maps_score_as_in_the_library(jobs):
    method, saved = rows("set", "--method", "rank", "--maps", "blurred", "--jobs", jobs)
    maps = [to_uint8(detect(f"set/images/{name}.jpg", method="rank").map) for name in NAMES]
    assert method.items() >= {"method": "rank", **evaluate(maps, masks()).to_dict()}.items()
    assert saved.items() >= {"method": "blurred", **blurred_scores().to_dict()}.items()
    assert saved["curves"]["recall"] == blurred_scores().curves.recall.tolist()
    assert method["milliseconds"] > 0
    assert saved["milliseconds"] is None


def test_scoring_options_and_masks_alone():
    options = ["--no-normalize", "--beta2", "1", "--weighted-beta2", "2"]
    (row,) = rows("--masks", "set/masks", "--maps", "blurred", *options)
    expected = blurred_scores(normalize=False, beta2=1, weighted_beta2=2)
    assert row.items() >= expected.to_dict().items()


def test_every_output_has_the_same_figures():
    files = ["--csv", "out.csv", "--markdown", "out.md", "--json", "out.json"]
    table = run("set", "--maps", "blurred", *files).stdout
    expected = blurred_scores()
    figures = ["blurred", "-", f"{expected.mae:.3f}", f"{expected.max_f:.3f}"]
    assert table.splitlines()[1].split()[:4] == figures
    assert Path("out.md").read_text().splitlines()[2].replace("|", " ").split()[:4] == figures
    (row,) = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert float(row["mae"]) == expected.mae
    assert json.loads(Path("out.json").read_text())["methods"][0]["mae"] == expected.mae


def test_per_image_rows():
    text = run("set", "--maps", "blurred", "--csv", "--per-image").stdout
    found = {row["image"]: float(row["mae"]) for row in csv.DictReader(io.StringIO(text))}
    assert found == {f"{name}.png": blurred_scores([name]).mae for name in NAMES}


def test_odd_masks_and_resized_maps_are_counted():
    Image.new("L", (50, 40), 0).save("set/masks/0001.png")
    Image.new("L", (50, 40), 1).save("set/masks/0002.png")
    table = run("set", "--maps", "blurred").stdout
    assert "Images scored: 3. Empty masks: 1. Full masks: 1." in table
    assert "resized to their masks: 2 of blurred" in table


def test_an_unpaired_or_damaged_file_is_named_and_left_out_of_every_row():
    Path("blurred/0002_BL.png").rename("blurred/0009_BL.png")
    Path("set/images/0003.jpg").write_text("not a photo")
    result = run("set", "-m", "rank", "--maps", "blurred", "--json", exit_code=1)
    found = json.loads(result.stdout)
    assert [row["count"] for row in found["methods"]] == [1, 1]
    assert found["methods"][1]["mae"] == blurred_scores(["0001"]).mae
    for name in ("0009_BL.png has no mask", "0002.png has no map", "0003.jpg"):
        assert name in result.stderr
        assert sum(name in line for line in found["left_out"]) == 1


def test_labels_tell_rows_apart():
    for folder in ("a/rank", "a/set", "b/set", "both"):
        shutil.copytree("blurred", folder)
    for name in NAMES:
        shutil.copy(f"set/masks/{name}.png", f"both/{name}_GT.png")
    found = rows("set", "-mrank", "--maps=a/rank", "--maps=a/set", "--maps=b/set", "--maps=both")
    labels = ["rank", "a/rank", "a/set", "b/set", "BL", "GT"]
    assert [row["method"] for row in found] == labels
    assert found[-1]["mae"] == 0


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        ("", 2, "give the folder"),
        ("set --json --csv", 2, "one at most prints"),
        ("set --per-image", 2, "needs --json or --csv"),
        ("set --maps blurred --beta2 nan", 2, "beta2 must be"),
        ("set -m rank --model set/masks/0001.png", 2, "takes a model"),
        ("set --csv set/masks/0001.png", 1, "--overwrite"),
        ("blurred", 1, "found no masks"),
        ("--masks set/masks -m rank", 1, "no photos"),
        ("--masks blurred --maps set/masks", 1, "0001.png matches no mask"),
    ],
)
def test_errors(arguments, exit_code, message):
    assert message in run(*arguments.split(), exit_code=exit_code).stderr


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.skipif(os.name == "nt", reason="Windows forbids these names")
def test_the_report_is_self_contained_and_names_stay_text():
    pytest.importorskip("matplotlib")
    name, label = '=<script>"&amp;', r"@_<b>$\x$|"
    for path in list(Path().glob("**/0003*")):
        path.rename(path.with_name(path.name.replace("0003", name)))
    Path("blurred").rename(label)
    Path("set/images/0002.jpg").unlink()
    arguments = ["set", "--maps", label, "--report", "out"]
    markdown = run(*arguments, "--csv", "out.csv", "--per-image", "--markdown").stdout

    page = Page("out/index.html")
    assert not {"script", "b"} & set(page.tags)
    assert all(link.startswith("data:") for link in page.links)
    plots = list(Path("out").glob("*.svg"))
    assert len(plots) == len(list(Path("out").glob("*.png"))) == 6
    assert page.tags.count("img") == len(plots) + 3 * 3 - 1
    order = ["Best cases, by mean S-measure", "0001", "Worst cases, by mean S-measure", name]
    assert [text for text in page.texts if text in order] == order
    assert label in page.texts

    last = list(csv.reader(Path("out.csv").read_text().splitlines()))[-1]
    assert last[:2] == [f"'{label}", f"'{name}.png"]
    assert r"| @\_\<b\>\$\\x\$\| |" in markdown
    assert "--overwrite" in run(*arguments, exit_code=1).stderr
