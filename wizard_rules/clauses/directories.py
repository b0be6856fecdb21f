"""Locate the data directories that are distributed with the package."""

from pathlib import Path

PACKAGE_DIRECTORY = Path(__file__).parent.parent


def locate_data_directory(name: str) -> Path:
    """Return the path of the directory `name`, which is `spec` or `conformance`.

    The directory is inside the package when installed, and next to the package in a checkout.
    """
    installed_path = PACKAGE_DIRECTORY / name
    return installed_path if installed_path.is_dir() else PACKAGE_DIRECTORY.parent / name
