"""Which files are read, and what their results are called."""

import os
from pathlib import Path

import pytest

from fastsal.batch import job


def test_folders_are_mirrored(cli, make, contents):
    make("in/a.jpg", "in/B.JPG", "in/x/y/ü 1.webp", "in/3f9a", "in/._a.jpg", "in/.cache/c.jpg")
    Path("in/notes.txt").write_text("text")
    Path("in/LICENSE").write_text("text")
    Path("in/_SUCCESS").touch()
    summary = cli("detect in -o out").stderr
    assert list(contents("out")) == ["3f9a.png", "B.png", "a.png", "x/y/ü 1.png"]
    assert "4 images done" in summary
    assert "3 ignored" in summary


@pytest.mark.parametrize(
    ("inputs", "outputs"),
    [
        ("p/x/1.jpg", ["1.png"]),
        ("p/x p/y", ["x/1.png", "y/1.png"]),
        ("p/x/1.jpg p/y/1.jpg", ["x/1.png", "y/1.png"]),
        ("p p/x p/x/1.jpg ./p/y/../y/1.jpg", ["x/1.png", "y/1.png"]),
        ("p/x/1.jpg ./p/x/1.jpg", ["1.png"]),
    ],
)
def test_the_output_mirrors_the_folder_that_holds_all_inputs(cli, make, contents, inputs, outputs):
    make("p/x/1.jpg", "p/y/1.jpg")
    assert f"{len(outputs)} image" in cli(f"detect {inputs} -o out").stderr
    assert list(contents("out")) == outputs


def test_images_that_share_a_stem_keep_their_extension(cli, make, contents):
    make("in/a.jpg", "in/a.png", "in/b.jpg")
    Path("in/b.xmp").write_text("a sidecar is no image")
    cli("detect in -o out")
    assert list(contents("out")) == ["a.jpg.png", "a.png.png", "b.png"]
    for name in ("a.jpg", "a.png", "b.jpg"):  # as xargs would run it
        cli(f"detect in/{name} -o singly")
    assert contents("singly") == contents("out")


def test_a_list_as_people_save_it(cli, make, contents):
    make("in/x/a b.jpg", "in/y/c.jpg", "in/unlisted.jpg")
    listed = "\N{BYTE ORDER MARK}in/y/c.jpg\r\n\r\n/no/such.jpg\r\nin/x/a b.jpg"
    result = cli("detect --files-from - -o out", input=listed.encode(), code=1)
    assert "/no/such.jpg" in result.stderr
    assert list(contents("out")) == ["x/a b.png", "y/c.png"]
    assert "UTF-8" in cli("locate --files-from -", input=listed.encode("utf-16"), code=2).stderr


@pytest.mark.parametrize("end", ["\r", "  \n", "\t\r\n", "\n \n"])
def test_a_list_may_end_its_lines_as_editors_do(cli, make, contents, end):
    make("a b.jpg", "c.jpg")
    cli("detect --files-from - -o out", input=f"a b.jpg{end}c.jpg{end}".encode())
    assert list(contents("out")) == ["a b.png", "c.png"]


@pytest.mark.parametrize("jobs", [1, 3])
def test_bad_files_are_named_and_the_rest_finish(cli, make, contents, jobs):
    make("in/a.jpg", "in/cut.jpg", "in/z.jpg")
    Path("in/cut.jpg").write_bytes(Path("in/cut.jpg").read_bytes()[:-300])
    Path("in/empty.png").touch()
    Path("in/text\x1b[2J.jpg").write_text("no image")
    Path("in/dangling.jpg").symlink_to("nowhere")
    os.mkfifo("in/pipe.jpg")
    *failures, summary = cli(f"detect in -o out -j {jobs}", code=1).stderr.splitlines()[-5:]
    causes = ["cut.jpg: it is trunc", "dangling.jpg: No such", "empty.png: it is empty", r"\x1b[2J"]
    assert all(cause in line for cause, line in zip(causes, failures, strict=True))
    assert "4 failed" in summary
    assert list(contents("out")) == ["a.png", "z.png"]


def test_an_unforeseen_error_costs_one_image(cli, make, monkeypatch):
    make("in/a.jpg", "in/b.jpg")
    real = job.Saliency
    monkeypatch.setattr(job, "Saliency", lambda p, m: 1 / 0 if "a.jpg" in p.name else real(p, m))
    result = cli("locate in", code=1)
    assert "in/a.jpg: ZeroDivisionError" in result.stderr
    assert "in/b.jpg" in result.stdout


def test_a_missing_input_makes_no_output_folder(cli):
    assert "typo" in cli("detect typo -o out", code=1).stderr
    assert not Path("out").exists()


def test_links_are_followed_but_not_in_circles(cli, make, contents):
    make("in/a.jpg", "elsewhere/b.jpg")
    Path("in/more").symlink_to("../elsewhere")
    Path("elsewhere/back").symlink_to("../in")
    Path("in/up").symlink_to("..")
    cli("detect in -o out")
    assert list(contents("out")) == ["a.png", "more/b.png"]


def test_output_inside_the_input_is_not_read_back(cli, make, contents):
    make("in/a.jpg", "in/z/b.jpg")
    Path("alias").symlink_to("in")
    cli("detect in -o in/maps")
    cli("detect alias -o in/maps --overwrite")
    cli("detect in -o in/maps --overwrite")
    cli("detect --files-from - -o in/maps --resume", input="in/a.jpg\nin/maps/a.png")
    assert "is an output folder" in cli("mask in -o in/masks").stderr
    assert list(contents("in/maps")) == list(contents("in/masks")) == ["a.png", "z/b.png"]
    assert len(cli("locate in/maps").stdout.splitlines()) == 2


def test_results_may_lie_beside_named_files(cli, make, contents):
    make("a.jpg")
    cli("detect a.jpg -o .")
    assert "1 already done" in cli("detect a.jpg -o . --resume").stderr
    assert list(contents(".")) == ["a.jpg", "a.png"]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("detect in/a.png -o in/a.png", 2),
        ("detect in/a.png -o alias/a.png", 2),
        ("detect in/in/a.png -o in/a.png --fuse-with in/a.png", 2),
        ("detect in -o in", 2),
        ("detect in -o alias", 2),
        ("detect in/a.png -o in", 1),
        ("detect in -o .", 1),
        ("detect in/a.png in/in/a.png -o in/in", 1),
        ("detect links -o in", 1),
    ],
)
def test_an_input_is_never_replaced(cli, make, contents, line, code):
    make("in/a.png", "in/in/a.png")
    Path("alias").symlink_to("in")
    Path("links").mkdir()
    Path("links/a.png").symlink_to("../in/a.png")
    before = contents("in")
    assert "input" in cli(f"{line} --overwrite", code=code).stderr
    assert contents("in") == before


def test_urls_in_and_out(cli, make, contents, work):
    memory = pytest.importorskip("fsspec").filesystem("memory")
    make("in/a.jpg", "in/a.png", "in/x/b.jpg")
    cli("detect in -o local")
    memory.put("in", f"/{work.name}/in", recursive=True)
    line = f"detect memory://{work.name}/in -o memory://{work.name}/in/out"
    cli(line)
    cli(line, code=1)
    memory.rm(f"/{work.name}/in/out/a.jpg.png")
    memory.put("in/x/b.jpg", f"/{work.name}/in/x/b.jpg")
    assert "2 images done" in cli(f"{line} --resume").stderr
    memory.get(f"/{work.name}/in/out", "remote", recursive=True)
    assert contents("remote") == contents("local")
    assert "nonesuch" in cli("locate nonesuch://x", code=2).stderr
