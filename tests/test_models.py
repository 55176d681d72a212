import pickle
from dataclasses import dataclass

import numpy as np
import pytest

from fastsal import ModelError
from fastsal.models import StoredModel


@dataclass(frozen=True, eq=False, repr=False)
class Toy(StoredModel):
    KIND = "toy"
    values: np.ndarray

    def __post_init__(self):
        self.require(self.values.ndim == 1, "values must be a list")


def test_a_saved_model_loads_equal(tmp_path):
    Toy(np.arange(5)).save(tmp_path / "no-extension")
    assert Toy.resolve(tmp_path / "no-extension") == Toy(np.arange(5)) != Toy(np.arange(6))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"kind": "other"}, "holds a other model"),
        ({"version": 2}, "newer fastsal"),
        ({"values": np.zeros((2, 2))}, "must be a list"),
        ({"values": np.array([print], object)}, "pickle"),
    ],
)
def test_a_foreign_file_is_refused_with_its_cause(tmp_path, changes, cause):
    np.savez(tmp_path / "toy.npz", **{"kind": "toy", "version": 1, "values": [1]} | changes)
    with pytest.raises(ModelError, match=f"toy.npz.*{cause}"):
        Toy.load(tmp_path / "toy.npz")


@pytest.mark.parametrize("content", [b"", b"PK\3\4", pickle.dumps([1])])
def test_a_file_of_another_format_is_refused(tmp_path, content):
    (tmp_path / "toy").write_bytes(content)
    with pytest.raises(ModelError, match="not a fastsal file"):
        Toy.load(tmp_path / "toy")


def test_no_damaged_byte_gives_another_model_or_another_error(tmp_path):
    path, model = tmp_path / "toy", Toy(np.arange(50))
    model.save(path)
    whole, refused = path.read_bytes(), 0
    for i in range(len(whole)):
        path.write_bytes(whole[:i] + bytes([whole[i] ^ 0x55]) + whole[i + 1 :])
        try:
            assert Toy.load(path) == model
        except ModelError:
            refused += 1
    assert refused > len(whole) / 2
