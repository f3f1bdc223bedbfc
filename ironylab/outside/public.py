"""Public data sets, which the project does not ship: read from a folder, or downloaded once."""

import os
from pathlib import Path
from urllib.parse import quote

import pandas as pd
import pooch

from ironylab.errors import Skipped
from ironylab.files.project import ROOT

GITHUB = "https://raw.githubusercontent.com"


def public_files(data_set: str) -> dict[str, Path]:
    """Give the files of a `data_set` of ``data/public_sources.csv``, by their names.

    They are in the folder that ``IRONYLAB_DATA`` names, or else are downloaded once. If they cannot
    be had, `Skipped` is raised, and says how to get them.

    Examples
    --------
    >>> from ironylab import outside
    >>> list(outside.public_files("kao2015"))  # doctest: +SKIP
    ['long_askIrony.csv']
    >>> outside.public_files("unlisted")
    Traceback (most recent call last):
    ironylab.errors.Skipped: data/public_sources.csv lists no file of unlisted.
    """
    listed = pd.read_csv(ROOT / "data" / "public_sources.csv")
    listed = listed[listed["file"].str.startswith(f"{data_set}/")]
    if listed.empty:
        raise Skipped(f"data/public_sources.csv lists no file of {data_set}.")
    folder = os.environ.get("IRONYLAB_DATA")
    files = {}
    for row in listed.itertuples():
        place = f"{row.repository}/{row.commit}/{row.path}"
        path = Path(folder, row.file) if folder else _download(row.file, place, row.upstream_sha256)
        if not path.is_file():
            raise Skipped(
                f"The folder in IRONYLAB_DATA has no {row.file}; add it, or unset the variable to "
                "download it."
            )
        files[path.name] = path
    return files


def _download(name: str, place: str, sha256: str) -> Path:
    pooch.get_logger().setLevel("WARNING")
    target = pooch.os_cache("ironylab") / name
    url = f"{GITHUB}/{quote(place)}"
    downloader = pooch.HTTPDownloader(timeout=20)
    try:
        pooch.retrieve(url, f"sha256:{sha256}", target.name, target.parent, downloader=downloader)
    except ValueError:
        raise Skipped(f"The download of {name} does not match its checksum.") from None
    except OSError:
        raise Skipped(
            f"{name} could not be downloaded; run again with a network, or set IRONYLAB_DATA to a "
            "folder that holds the files of data/public_sources.csv."
        ) from None
    return target
