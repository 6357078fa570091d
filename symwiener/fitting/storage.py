"""A fit as versioned JSON. Reading one runs no code: the model passes through the text grammar."""

import json
import math
import re
from contextlib import suppress
from os import PathLike
from pathlib import Path
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from symwiener.criteria.methods import method_named
from symwiener.errors import SymwienerError
from symwiener.files.atomic import is_stream, write_text
from symwiener.fitting.checks.diagnosis import Agreement, Check, Diagnosis
from symwiener.fitting.coordinates.space import checked_bounds
from symwiener.fitting.intervals.uncertainty import Profile, Uncertainty
from symwiener.model.wiener import Wiener
from symwiener.system.arguments import checked_step
from symwiener.system.compiled import system_of
from symwiener.system.prediction import OperatingPoint

FORMAT = "symwiener-fit"
VERSION = 2
MAX_BYTES = 50_000_000
_LEVELS = (0.5, 0.68, 0.6827, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999, 0.9999)


class Candidate(NamedTuple):
    """A structure that a search tried. The lower its score, the better."""

    model: Wiener
    score: float


def json_ready(value: Any) -> Any:
    """Plain dicts, lists and numbers. JSON has no infinity or NaN, so they become null."""
    match value:
        case Wiener():
            return value.to_dict()
        case np.ndarray() | np.generic():
            return json_ready(value.tolist())
        case tuple() if hasattr(value, "_asdict"):
            return json_ready(value._asdict())
        case dict():
            return {key: json_ready(item) for key, item in value.items()}
        case list() | tuple():
            return [json_ready(item) for item in value]
        case float() if not math.isfinite(value):
            return None
    return value


def write(path: str | PathLike[str], text: str) -> None:
    check_replaceable(path)
    write_text(path, text)


def check_replaceable(path: str | PathLike[str]) -> None:
    """A slip of the shell can put a data file where the fit is to go."""
    if not (file := Path(path)).is_file() or is_stream(path):
        return
    with suppress(OSError), file.open("rb") as stream:  # if it cannot be read, writing will say so
        head = stream.read(MAX_BYTES)
        if head.strip() and not re.search(rb'"format":\s*"%b"' % FORMAT.encode(), head):
            raise SymwienerError(
                f"{file} exists and is not a saved fit, so it would be lost. Name another file, or "
                "delete that one first."
            )


def read_fields(path: str | PathLike[str]) -> dict[str, Any]:
    """The fields of the Fit saved at `path`."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES:,} bytes")
        return _fields(json.loads(content))
    except OSError as error:
        raise SymwienerError(f"Cannot read {path}: {error.strerror}.") from None
    except KeyError as error:
        raise SymwienerError(f"Cannot load {path} as a fit: it has no {error}.") from None
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise SymwienerError(f"Cannot load {path} as a fit: {error}") from None


def _fields(data: Any) -> dict[str, Any]:
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ValueError("it was not written by Fit.save or by `fit --output`.")
    if data["version"] == 1:
        data = _from_version_1(data)
    if data["version"] != VERSION:
        raise ValueError(
            f"it has format version {data['version']}, and this release reads up to {VERSION}. "
            "Upgrade symwiener."
        )
    model = Wiener.from_dict(data["model"])
    method_named(data["method"])
    system = system_of(model, dt := None if data["dt"] is None else checked_step(data["dt"]))
    theta = system.theta(data["params"])
    cov = np.array(data["cov"], dtype=float).reshape(len(theta), len(theta))
    if (cov.diagonal() < 0).any():
        raise ValueError("its covariance has a negative variance.")
    if converged := _typed(data["converged"], bool):
        np.fill_diagonal(cov, np.nan_to_num(cov.diagonal(), nan=np.inf, posinf=np.inf))
    diagnosis, profiles, names = data["diagnosis"], data["profiles"], model.parameters
    means = [_typed(one, float) for one in _typed(diagnosis["operating"]["input_means"], list)]
    level = _typed(diagnosis["operating"].get("signal_mean"), float)
    operating = OperatingPoint(means, _typed(diagnosis["operating"]["signal_std"], float), level)
    if len(means) != len(model.paths) or not np.isfinite([*means, operating.signal_std]).all():
        raise ValueError("its operating point is not finite, or lacks an input.")
    return {
        "model": model,
        "method": data["method"],
        "params": dict(zip(model.parameters, theta.tolist(), strict=True)),
        "spread": Uncertainty(cov, {names.index(k): _profile(one) for k, one in profiles.items()}),
        "initial": _typed(data["initial"], str),
        "dt": dt,
        "converged": converged,
        "n": _typed(data["n"], int),
        "missing": _typed(data["missing"], int),
        "bounds": checked_bounds(system, data["bounds"]),
        "faults": tuple(_typed(text, str) for text in _typed(data["faults"], list)),
        "notes": tuple(_typed(text, str) for text in _typed(data["notes"], list)),
        "evidence": Diagnosis(
            _record(Agreement, diagnosis["training"]),
            _typed(diagnosis["loglik"], float),
            _typed(diagnosis["aic"], float),
            _typed(diagnosis["bic"], float),
            tuple(_record(Check, check) for check in diagnosis["checks"]),
            operating,
        ),
        "held_out": None if data["held_out"] is None else _record(Agreement, data["held_out"]),
        "candidates": tuple(
            Candidate(Wiener.from_dict(one["model"]), _typed(one["score"], float))
            for one in data["candidates"]
        ),
    }


def _from_version_1(data: dict[str, Any]) -> dict[str, Any]:
    """Its intervals were symmetric, but for the lower end of a σ near zero, where σ² was normal."""
    system, profiles = system_of(Wiener.from_dict(data["model"])), {}
    deviates = [NormalDist().inv_cdf((1 + level) / 2) for level in reversed(_LEVELS)]
    for name in (system.names[index] for index in system.deviations):
        value, error = (_typed(data[key][name], float) for key in ("params", "stderr"))
        if value < 4 * deviates[0] * error:
            lows = [
                math.sqrt(max(value * (value - 2 * z * error), 0))
                if value < 4 * z * error
                else value - z * error
                for z in deviates
            ]
            profiles[name] = {
                "values": [*lows, value, value + error],
                "deviates": [*(-z for z in deviates), 0.0, 1.0],
            }
    for check in data["diagnosis"]["checks"]:
        check["applied"] = (
            check["rejects"] or check["name"] != "whiteness" or not system.has_coloured_noise
        )
    operating = data["diagnosis"]["operating"]
    operating["input_means"] = [operating["input_mean"]]
    return data | {"version": 2, "initial": "unknown", "dt": None, "profiles": profiles}


def _profile(data: dict[str, Any]) -> Profile:
    """A value of null is the open end on its side."""
    deviates = [_typed(one, float) for one in _typed(data["deviates"], list)]
    pairs = zip(_typed(data["values"], list), deviates, strict=True)
    values = [math.inf * z if one is None else _typed(one, float) for one, z in pairs]
    if len(values) < 2 or not (np.diff(deviates) >= 0).all():
        raise ValueError("a profile needs two or more deviates, in rising order.")
    return Profile(values, deviates)


def _record(kind: Any, data: dict[str, Any]) -> Any:
    return kind(*(_typed(data[name], field) for name, field in kind.__annotations__.items()))


def _typed(value: Any, kind: type) -> Any:
    if kind is float and (value is None or type(value) is int):
        return math.nan if value is None else float(value)
    if type(value) is not kind:
        raise TypeError(f"{value!r:.40} is not of type {kind.__name__}.")
    return value
