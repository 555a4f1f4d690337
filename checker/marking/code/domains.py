"""What an argument may hold: `real[N,d]`, `binary[N]`, `label[N] of K`.

A draw holds whole numbers only, so that it is stored exactly. Its domain turns them into the argument.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Domain:
    round_values: Sequence[int]  # for cases that can be redone by hand; the simplest first
    fine_values: Sequence[int]
    finish: Callable[[Array, int], Array]  # also takes the size after `of`
    least_axes: int = 0
    needs_of: bool = False


def _tenths(drawn: Array, _: int) -> Array:
    return drawn / 10


def _share(counts: Array, axis: int | None) -> Array:
    return np.asarray(counts / counts.sum(axis=axis, keepdims=True))


def _no_empty_row(counts: Array) -> Array:
    return np.asarray(counts + (counts.sum(axis=-1, keepdims=True) == 0))


def _definite(drawn: Array, _: int) -> Array:
    return np.asarray(drawn @ drawn.swapaxes(-1, -2) + np.eye(drawn.shape[-2]))


def _one_hot(drawn: Array, _: int) -> Array:
    return np.asarray(np.eye(drawn.shape[-1])[drawn.sum(axis=-1) % drawn.shape[-1]])


_SIGNED_TENTHS = [sign * tenths for tenths in range(1, 31) for sign in (1, -1)]

DOMAINS = {
    "real": Domain((10, -10, 20, -20, 0, 30, -30), _SIGNED_TENTHS, _tenths),
    "positive": Domain((10, 20, 30), range(1, 31), _tenths),
    "probability": Domain((5, 2, 8), range(1, 10), _tenths),
    "feature": Domain((10, 0), (10, 0, 5, 15, 20, 0), _tenths),
    "binary": Domain((10, 0), (10, 0), _tenths),
    "sign": Domain((10, -10), (10, -10), _tenths),
    "count": Domain((1, 2, 3), range(1, 6), lambda drawn, _: drawn),
    "label": Domain(range(12), range(60), lambda drawn, of: drawn % of, needs_of=True),
    "size": Domain((0,), (0,), lambda drawn, of: drawn + of, needs_of=True),
    "one_hot": Domain(range(12), range(60), _one_hot, least_axes=1),
    "distribution": Domain((1, 2, 3), range(1, 10), lambda drawn, _: _share(drawn, None), least_axes=1),
    "conditional": Domain((1, 2, 3), range(1, 10), lambda drawn, _: _share(drawn, -1), least_axes=1),
    "joint": Domain((1, 2, 0, 3), (*range(1, 10), 0), lambda drawn, _: _share(_no_empty_row(drawn), None), 1),
    "definite": Domain((1, 0, -1), (1, 0, -1, 2, -2), _definite, least_axes=2),
}

_AXIS = r"(?:[^\W\d]\w*|[1-9]\d?)"
_ARGUMENT = re.compile(rf"(\w+) *(?:\[ *({_AXIS}(?: *, *{_AXIS})*) *\])?(?: +of +({_AXIS}))?")


@dataclass(frozen=True)
class Argument:
    domain: Domain
    axes: tuple[str, ...]  # each the name of a size, or digits
    of: str | None

    def shape(self, sizes: dict[str, int]) -> tuple[int, ...]:
        return tuple(_length(axis, sizes) for axis in self.axes)

    def value(self, drawn: Array, sizes: dict[str, int]) -> Any:
        """An array or, without axes, a Python number."""
        value = self.domain.finish(drawn, _length(self.of, sizes) if self.of else 0)
        return value if self.axes else value.item()


def _length(axis: str, sizes: dict[str, int]) -> int:
    return int(axis) if axis.isdigit() else sizes[axis]


def parse_argument(text: str) -> Argument:
    found = _ARGUMENT.fullmatch(text.strip())
    if not found or found[1] not in DOMAINS:
        raise ValueError(f"{text!r} should read like 'real[N,d]', with one of {', '.join(DOMAINS)}")
    domain = DOMAINS[found[1]]
    axes = tuple(re.findall(r"\w+", found[2] or ""))
    if len(axes) < domain.least_axes:
        raise ValueError(f"{text!r} needs at least {domain.least_axes} sizes in brackets")
    if domain.needs_of != bool(found[3]):
        raise ValueError(f"{text!r}: label and size, and no others, take 'of', as in 'label[N] of K'")
    return Argument(domain, axes, found[3])
