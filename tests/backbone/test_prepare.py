"""The graph is built once, named by its weights, and every failure says what to do."""

import errno
import hashlib
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from safetensors.numpy import save_file

from photojury.errors import EngineUnavailable
from photojury.features import vision
from photojury.features.vision import build, weights
from photojury.options import Engine
from tests.support.backbone import TINY, real_backbone, tiny_backbone, tiny_tensors


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PHOTOJURY_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "my weights"


@pytest.fixture
def engine(folder):
    return tiny_backbone(folder)


def go_offline(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))


def test_workers_that_start_together_share_one_build(engine, capfd):
    with ThreadPoolExecutor(3) as pool:
        (file,) = set(pool.map(vision.prepare, [engine] * 3))
    printed = capfd.readouterr()
    assert printed.err.count("Preparing the vision engine") == 1
    assert printed.out == ""
    assert vision.prepare(engine) == file
    assert capfd.readouterr().err == ""


def test_with_no_network_and_no_cache_it_says_what_to_do(monkeypatch, tmp_path):
    go_offline(monkeypatch, tmp_path)
    with pytest.raises(EngineUnavailable, match=r"Cannot download.*--weights.*--engine paper"):
        vision.VisionExtractor(Engine())


def test_a_cached_graph_needs_neither_the_hub_nor_the_builder(monkeypatch, tmp_path):
    real_backbone()
    go_offline(monkeypatch, tmp_path)
    script = (
        "import sys; from photojury.features import vision; from photojury.options import Engine;"
        "vision.recipe(Engine()); assert 'numpy' not in sys.modules;"
        "vision.VisionExtractor(Engine());"
        "assert not {'torch', 'onnx', 'huggingface_hub', 'safetensors'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_folder_with_the_pinned_weights_has_the_recipe_of_the_hub():
    real_backbone()
    assert vision.recipe(Engine(weights=str(weights.fetch(None)))) == vision.recipe(Engine())


def test_a_download_with_other_content_is_refused(engine, folder, monkeypatch):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, name, revision: folder / name)
    with pytest.raises(EngineUnavailable, match="is not revision"):
        weights.fetch(None)


def test_the_recipe_follows_the_content_and_not_the_place(engine, folder, tmp_path):
    before = vision.recipe(engine)
    assert vision.recipe(Engine(weights=str(shutil.copytree(folder, tmp_path / "copy")))) == before
    assert vision.recipe(tiny_backbone(folder, seed=1)) != before


def test_unchanged_weights_are_hashed_once_across_processes(engine, monkeypatch):
    before = vision.recipe(engine)
    weights._sha256.cache_clear()
    monkeypatch.delattr(hashlib, "file_digest")
    assert vision.recipe(engine) == before


def test_the_image_tower_saved_alone_gives_the_same_graph(engine, folder):
    whole = vision.prepare(engine)
    (folder / "config.json").write_text(json.dumps({"model_type": "siglip_vision_model", **TINY}))
    save_file(tiny_tensors(), folder / "model.safetensors")
    alone = vision.prepare(engine)
    assert alone != whole
    assert alone.read_bytes() == whole.read_bytes()


def config(**changes):
    return json.dumps({"model_type": "siglip", "vision_config": TINY | changes})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("config.json", None, "config.json: No such file"),
        ("model.safetensors", None, "model.safetensors: No such file"),
        ("config.json", "<html>", "does not describe a SigLIP model"),
        ("config.json", "[]", "does not describe a SigLIP model"),
        ("config.json", '{"model_type": "clip"}', "model_type is 'clip'"),
        ("config.json", config(hidden_act="relu"), "hidden_act is 'relu'"),
        ("config.json", config(patch_size=0), "patch_size is 0"),
        ("config.json", config(num_hidden_layers=5), "Copy both files again"),
        ("config.json", config(hidden_size=64), "Copy both files again"),
        ("model.safetensors", "version https://git-lfs.github.com/spec/v1", "Copy both files"),
    ],
)
def test_a_bad_folder_is_named_with_its_flaw(engine, folder, name, content, message):
    (folder / name).unlink()
    if content:
        (folder / name).write_text(content)
    with pytest.raises(EngineUnavailable, match=message) as caught:
        vision.prepare(engine)
    assert str(folder) in str(caught.value)


def test_a_full_disk_leaves_no_half_graph(engine, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    file = vision.graph_file(engine)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(EngineUnavailable, match=r"No space left.*PHOTOJURY_CACHE"):
            build.build_once(file, engine.weights)
    assert {left.suffix for left in file.parent.iterdir()} <= {".lock", ".sha256"}
    assert vision.prepare(engine).exists()


def test_a_cache_that_cannot_be_made_is_named(engine, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(EngineUnavailable, match=r"Cannot write.*PHOTOJURY_CACHE"):
        vision.prepare(engine)


def test_a_damaged_graph_says_what_to_delete(engine):
    file = vision.graph_file(engine)
    file.write_bytes(b"not a graph")
    with pytest.raises(EngineUnavailable, match=rf"{file.name}\. Delete that file"):
        vision.VisionExtractor(engine)
