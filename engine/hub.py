"""Models from the Hugging Face hub: downloaded once, then loaded with no request."""

from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from engine.errors import ModelError


def model_folder(name: str, files: Sequence[str]) -> Path:
    """The folder that holds these files of a model. `name` is a hub name, or a folder of the user's."""
    if Path(name).is_dir():
        return Path(name)
    paths = [_cached(name, file) or _download(name, file) for file in files]
    return Path(paths[0]).parents[len(Path(files[0]).parts) - 1]


def _cached(name: str, file: str) -> str | None:
    path = try_to_load_from_cache(name, file)
    return path if isinstance(path, str) else None


def _download(name: str, file: str) -> str:
    try:
        return hf_hub_download(name, file)
    except Exception as error:  # the hub client passes on its transport's, the disk's and its own exceptions
        raise ModelError(
            f"Could not download {file} of the model {name} from huggingface.co ({type(error).__name__}). "
            "Check the name, the network and the free disk space, then start again. "
            "For a machine with no network, copy the Hugging Face cache from one where Aizu has run."
        ) from error
