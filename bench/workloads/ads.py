"""Ads as dictionaries from names to the text of expressions."""
from collections.abc import Iterable
from pathlib import Path

NOW = 1783286400
Ad = dict[str, object]


def put(ad: Ad, **values: object) -> None:
    """Sets attributes, keeping the spelling of a name that the ad already has."""
    names = {name.lower(): name for name in ad}
    ad.update({names.get(name.lower(), name): value for name, value in values.items()})


def text(value: object) -> str:
    return f'"{value}"'


def write(path: Path, ads: Iterable[Ad]) -> None:
    with path.open("w") as out:
        out.writelines("".join(f"{name} = {value}\n" for name, value in ad.items()) + "\n" for ad in ads)
