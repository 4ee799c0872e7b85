"""`convert` with NumPy's values, and on files that are links or protected."""

import os
import stat

import numpy as np
import pytest

import halfshaft
from halfshaft.model.base.errors import InputError


def test_arrays_are_written_as_lists(tmp_path):
    overrides = {
        "gearbox.gears": np.array([3.0, 1.5]),
        "engine.torqueCurve": np.array([[2000, 9], [9000, 20]]),
    }
    parts = halfshaft.load(halfshaft.convert("kart", tmp_path / "kart.toml", overrides=overrides)).parts
    assert parts["gearbox"].values["gears"] == [3, 1.5]
    assert parts["engine"].values["torqueCurve"] == [[2000, 9], [9000, 20]]


@pytest.mark.parametrize("exists", [True, False])
def test_a_link_stays_and_its_target_is_written(tmp_path, exists):
    link, target = tmp_path / "link.toml", tmp_path / "kept" / "target.toml"
    target.parent.mkdir()
    if exists:
        target.write_text("old")
    link.symlink_to(target)
    halfshaft.convert("traffic", link)
    assert link.is_symlink()
    assert halfshaft.load(target).name == "traffic"


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    (path := tmp_path / "private.toml").touch(0o600)
    halfshaft.convert("traffic", path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.touch(0o444), "is read-only"),
        (lambda path: path.symlink_to(path), "leads back to itself"),
        (os.mkfifo, "is a device or a pipe"),
    ],
)
def test_what_must_not_be_replaced_is_left_as_it_is(tmp_path, make, cause):
    make(path := tmp_path / "car.toml")
    before = path.lstat()
    with pytest.raises(InputError, match=cause):
        halfshaft.convert("traffic", path)
    assert (path.lstat(), list(tmp_path.iterdir())) == (before, [path])
