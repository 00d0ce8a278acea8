"""Where the lessons and the data that come with the package are."""

from pathlib import Path
from typing import Literal


def bundled(folder: Literal["lessons", "data"]) -> Path:
    """The bundled folder: inside the package in a wheel, beside it in a checkout.

    >>> (bundled("data") / "seeds.csv").is_file()
    True
    """
    package = Path(__file__).resolve().parent
    in_wheel = package / "_bundled"
    return (in_wheel if in_wheel.is_dir() else package.parent) / folder
