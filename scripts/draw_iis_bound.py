"""Draws the gain in likelihood above its two IIS bounds, for the statements that show it."""

from pathlib import Path

import numpy as np

from reference_impl.maxent import conditional, dual
from reports.pages import environment
from reports.plots import plot

EXERCISES = Path(__file__).parents[1] / "exercises"
FILES = [EXERCISES / name / "bound.svg" for name in ("05_iis_step", "10_iis_bound")]

# Not the table of exercise 5, or the picture would show its answers.
JOINT = np.array([[1, 8], [2, 9]]) / 20
F = np.array([[[0, 1], [1, 1]], [[0, 1], [1, 0]]])
START, STOP = -0.5, 3

# A picture of its own has no page to take its colours from, so it brings its background.
TEMPLATE = """\
{% import "charts.html" as charts %}
{% call charts.curves(plot, ["ΔL", "A(δ|w)", "B(δ|w)"], "ΔL ≥ A ≥ B") %}
<style>
svg { --card: #fff; --ink: #1d2126; --quiet: #5c646e; --rule: #dedcd6; --one: #1a56b0; --two: #b3201b; }
@media (prefers-color-scheme: dark) {
  svg { --card: #1e2125; --ink: #e7e8ea; --quiet: #a2a9b2; --rule: #363a41; --one: #8db8ff; --two: #ff9289; }
}
path { fill: none; stroke-width: 2; }
text { fill: var(--quiet); font: 11px system-ui, sans-serif; }
.key { fill: var(--ink); }
.grid { stroke: var(--rule); stroke-width: 1; }
.axis { stroke: var(--quiet); stroke-width: 1; }
.curve-1 { stroke: var(--one); }
.curve-2 { stroke: var(--ink); stroke-dasharray: 2 3; }
.curve-3 { stroke: var(--two); stroke-dasharray: 7 4; }
</style>
<rect width="350" height="200" rx="6" fill="var(--card)"/>
<text class="key" x="344" y="{{ zero - 5 }}" text-anchor="end">δ₁</text>
{% endcall %}
"""


def gain_and_bounds(delta: np.ndarray) -> tuple[float, float, float]:
    """L(w + δ) − L(w), A(δ|w) and B(δ|w) at w = 0."""
    w = np.zeros_like(delta)
    model = JOINT.sum(axis=1, keepdims=True) * conditional(w, F)
    total = F.sum(axis=2, keepdims=True)
    linear = np.sum(JOINT * (F @ delta)) + 1
    return (
        dual(w + delta, F, JOINT) - dual(w, F, JOINT),
        linear - np.sum(model * np.exp(F @ delta)),
        linear - np.sum(model * np.sum(F / total * np.exp(delta * total), axis=2)),
    )


def picture() -> str:
    samples = np.array([gain_and_bounds(np.array([step, 0])) for step in np.linspace(START, STOP, 71)])
    drawn = plot(START, STOP, samples.T.tolist(), heights=(-0.12, 0.32))
    zero = next(y for y, text in drawn.y_ticks if text == "0")
    return environment("en").from_string(TEMPLATE).render(plot=drawn, zero=zero)


if __name__ == "__main__":
    for file in FILES:
        file.write_text(picture(), "utf-8")
