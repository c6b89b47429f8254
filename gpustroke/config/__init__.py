"""Settings. Their values and meanings stand in `configs/default.toml`; this module loads and checks them."""

import difflib
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from gpustroke.config.hands import HandSettings
from gpustroke.config.initials import InitialSettings
from gpustroke.config.limits import between
from gpustroke.config.marks import MarkSettings
from gpustroke.config.strokes import EndingSettings, InkSettings, SkeletonSettings, SnakeSettings
from gpustroke.config.tools import ToolSettings
from gpustroke.errors import UsageError
from gpustroke.resources import resource_folder


@dataclass(frozen=True)
class StoreSettings:
    keep_image: bool


@dataclass(frozen=True)
class RunSettings:
    largest_task: float = between(0.01, 10_000)
    time_limit: float = between(0.1, 1_000_000)
    requests_a_second: float = between(0.01, 1000)


@dataclass(frozen=True)
class Settings:
    ink: InkSettings
    snake: SnakeSettings
    skeleton: SkeletonSettings
    endings: EndingSettings
    tools: ToolSettings
    hands: HandSettings
    marks: MarkSettings
    initials: InitialSettings
    store: StoreSettings
    run: RunSettings

    def flat(self) -> dict[str, Any]:
        """Every value under its dotted key."""
        return _flatten(asdict(self))


Config: TypeAlias = str | PathLike[str] | Settings


def load_settings(config: Config = "default", overrides: Mapping[str, Any] | None = None) -> Settings:
    """Lay a preset or a file, and then single values, over the defaults.

    Parameters
    ----------
    config : str, path or Settings
        "default", "thesis", "crops", or a TOML file.
    overrides : dict, optional
        Values by dotted key, such as `snake.mu`. configs/default.toml gives their meanings and units.

    Returns
    -------
    Settings
    """
    values = _read("default")
    changes = (config.flat() if isinstance(config, Settings) else _read(config)) | dict(overrides or {})
    for key in changes.keys() - values.keys():
        near = difflib.get_close_matches(key, values, n=1, cutoff=0.4)
        raise UsageError(f"There is no setting {key!r}." + (f" Did you mean {near[0]}?" if near else ""))
    values |= changes
    sections: dict[str, Any] = {part.name: _section(part.name, part.type, values) for part in fields(Settings)}
    return Settings(**sections)


def parse_override(text: str) -> tuple[str, Any]:
    """`KEY=VALUE`, where the value is TOML or a bare word."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise UsageError(f"A setting is written KEY=VALUE, as in snake.iterations=10; got {text!r}.")
    try:
        return key, tomllib.loads(f"value = {value.lower()}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value


def _read(config: str | PathLike[str]) -> dict[str, Any]:
    presets = {path.stem: path for path in resource_folder("configs").glob("*.toml")}
    path = presets.get(str(config), Path(config))
    try:
        return _flatten(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError:
        raise UsageError(f"{config} is neither a file nor a preset ({', '.join(sorted(presets))}).") from None
    except ValueError as error:
        raise UsageError(f"{config} is not TOML in UTF-8: {error}") from None


def _flatten(tables: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, table in tables.items():
        flat |= {f"{name}.{k}": v for k, v in table.items()} if isinstance(table, dict) else {name: table}
    return flat


def _section(name: str, kind: Any, values: Mapping[str, Any]) -> Any:
    checked = {}
    for item in fields(kind):
        key = f"{name}.{item.name}"
        value = float(values[key]) if item.type is float and type(values[key]) is int else values[key]
        if choices := item.metadata.get("choices"):
            is_valid, wanted = value in choices, " or ".join(choices)
        elif limits := item.metadata.get("range"):
            is_valid = type(value) is item.type and limits[0] <= value <= limits[1]
            wanted = f"a {'whole ' * (item.type is int)}number from {limits[0]} to {limits[1]}"
        else:
            is_valid, wanted = isinstance(value, bool), "true or false"
        if not is_valid:
            raise UsageError(f"The setting {key} must be {wanted}, not {value!r}.")
        checked[item.name] = value
    return kind(**checked)
