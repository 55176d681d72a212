import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fastsal.batch.naming import Namer
from fastsal.batch.record import seen_from
from fastsal.batch.storage import absolute

PARTS = st.lists(st.sampled_from([".jpg", ".png", ".JPG"]), max_size=3).map("".join)
NAMES = st.builds(str.__add__, st.sampled_from("aAb"), PARTS)


@settings(max_examples=300)
@given(st.lists(NAMES, unique_by=str.casefold))
@example(["a.jpg", "a.png", "a.jpg.png", "a.jpg.png.png", "a"])
def test_no_two_images_get_one_name(names):
    namer = Namer(names)
    assert len({namer.base(name).casefold() for name in names}) == len(names)


@pytest.mark.parametrize(
    ("output", "path", "seen"),
    [
        ("/data/out/", "/data/in/", "../in"),
        ("file:///data/in/out/", "/data/in/", ".."),
        ("s3://bucket/out/", "s3://bucket/in/", "../in"),
        ("/data/out/", "s3://bucket/in/", "s3://bucket/in/"),
        ("s3://bucket/out/", "sftp://me:secret@host/in/", "sftp://host/in/"),
    ],
)
def test_the_record_names_the_input_without_a_password(output, path, seen):
    assert seen_from(output, path) == seen


def test_dots_are_resolved_as_the_system_does(tmp_path):
    (tmp_path / "far/away").mkdir(parents=True)
    (tmp_path / "link").symlink_to("far/away")
    assert absolute(f"{tmp_path}/link/../a.jpg") == (tmp_path / "far/a.jpg").resolve().as_posix()
    assert absolute("s3://bucket/x/../a.jpg") == "s3://bucket/a.jpg"
