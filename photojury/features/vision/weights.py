"""Where the backbone's weights come from, and what names them."""

import contextlib
import functools
import hashlib
from dataclasses import dataclass
from pathlib import Path

from photojury.errors import EngineUnavailable
from photojury.features.vision.backbone import Backbone
from photojury.options import cache_folder

REPOSITORY = "google/siglip-base-patch16-224"
REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
CONFIG, TENSORS = "config.json", "model.safetensors"


@dataclass(frozen=True)
class Identity:
    """Equal for equal weights, wherever they are kept."""

    backbone: Backbone
    sha256: str


PINNED = Identity(Backbone(), "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8")


def identify(weights: str | None) -> Identity:
    """The identity of the weights in this folder, or of the hub's. It needs no network."""
    if weights is None:
        return PINNED
    folder = Path(weights).expanduser().absolute()
    try:
        (folder / CONFIG).stat()
        stat = (folder / TENSORS).stat()
        state = (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        return Identity(Backbone.read(folder / CONFIG), _sha256(folder / TENSORS, state))
    except OSError as error:
        raise EngineUnavailable(
            f"Cannot read {error.filename}: {error.strerror}. The weights folder must hold "
            f"{CONFIG} and {TENSORS}, as https://huggingface.co/{REPOSITORY} does."
        ) from error


def fetch(weights: str | None) -> Path:
    """The folder that holds the weights: the one named, or a download from the hub."""
    if weights is not None:
        return Path(weights).expanduser()
    from huggingface_hub import hf_hub_download

    try:
        files = [hf_hub_download(REPOSITORY, name, revision=REVISION) for name in (CONFIG, TENSORS)]
    except Exception as error:  # the client's errors, its transport's and the disk's share no base
        raise EngineUnavailable(
            f"Cannot download the vision engine's weights, {REPOSITORY} (813 MB), from the Hugging "
            "Face hub. Check the network and the free space under HF_HOME, and try again. Or copy "
            f"its {CONFIG} and {TENSORS} into a folder and name that with --weights. Or use "
            f"--engine paper, which needs no weights. Cause: {error}"
        ) from error
    folder = Path(files[0]).parent
    if identify(str(folder)) != PINNED:
        raise EngineUnavailable(
            f"The download in {folder} is not revision {REVISION[:12]} of {REPOSITORY}. "
            f"Delete {folder.parents[1]} and try again."
        )
    return folder


@functools.cache
def _sha256(file: Path, state: tuple[int, ...]) -> str:
    """Hashing takes a second or more, so the result is noted for as long as the file stays."""
    key = hashlib.sha256(repr((file, state)).encode()).hexdigest()[:16]
    note = cache_folder() / "backbone" / f"{key}.sha256"
    with contextlib.suppress(OSError):
        if len(noted := note.read_text()) == len(PINNED.sha256):
            return noted
    with file.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    with contextlib.suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(digest)
    return digest
