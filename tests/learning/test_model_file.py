import io
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from photojury.errors import BadInput
from photojury.learning import model_file
from photojury.learning.fitting import fit
from photojury.options import Learning
from tests.learning.simulation import SCALE, Site, paper_site


def fitted(site, rated):
    photos = site.photos(site.ballots(range(rated), each=3))
    return fit(photos, SCALE, Learning(high=4.5, cull_chance=0.05)), photos


MODEL, PHOTOS = fitted(Site(60, width=8), 60)
FILE = model_file.to_bytes(MODEL)


@pytest.mark.parametrize(
    ("site", "rated"),
    [(Site(80), 10), (Site(80), 70), (paper_site(80), 70)],
    ids=["vision, dual", "vision, primal", "paper"],
)
def test_a_loaded_model_gives_the_very_same_verdicts(site, rated, tmp_path):
    model, photos = fitted(site, rated)
    model_file.save(model, tmp_path / "taste.model")
    loaded = model_file.load(tmp_path / "taste.model")
    assert loaded.summary == model.summary
    assert loaded.judge(photos) == model.judge(photos)
    assert [path.name for path in tmp_path.iterdir()] == ["taste.model"]
    assert b"photo-" not in (tmp_path / "taste.model").read_bytes()


def test_a_small_sites_model_is_small():
    model, _ = fitted(Site(30, width=2304), 30)
    assert len(model_file.to_bytes(model)) < 500_000


@pytest.mark.parametrize("data", [b"", b"photo,mean\n", FILE[:-200], pickle.dumps({"a": 1})])
def test_other_bytes_are_refused(data):
    with pytest.raises(BadInput, match="damaged or is not a PhotoJury model"):
        model_file.from_bytes(data)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, len(FILE) - 1), st.integers(1, 255))
def test_a_changed_byte_is_refused_or_harmless(place, change):
    data = bytearray(FILE)
    data[place] ^= change
    try:
        loaded = model_file.from_bytes(bytes(data))
    except BadInput:
        return
    assert loaded.judge(PHOTOS) == MODEL.judge(PHOTOS)


def test_a_pickled_array_is_not_opened():
    archive = io.BytesIO()
    np.savez(archive, **dict(np.load(io.BytesIO(FILE))) | {"extra": np.array([{}], dtype=object)})
    with pytest.raises(BadInput, match="damaged"):
        model_file.from_bytes(archive.getvalue())


def test_a_newer_format_asks_for_an_upgrade(monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "FORMAT", 99)
        model_file.save(MODEL, tmp_path / "new.model")
    with pytest.raises(BadInput, match=r"new\.model has format 99.*Upgrade"):
        model_file.load(tmp_path / "new.model")


def test_paths_that_cannot_be_used_are_named(tmp_path):
    with pytest.raises(BadInput, match=r"absent\.model cannot be read: No such file"):
        model_file.load(tmp_path / "absent.model")
    (tmp_path / "folder").mkdir()
    with pytest.raises(BadInput, match="folder cannot be written"):
        model_file.save(MODEL, tmp_path / "folder")
    assert [path.name for path in tmp_path.iterdir()] == ["folder"]
