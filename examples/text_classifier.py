"""Guess which package of the standard library a docstring comes from, and race three optimisers.

The docstrings are read from the Python that runs this. They are under the PSF licence.
"""

import argparse
import ast
import math
import random
import re
import sysconfig
import warnings
from pathlib import Path

from reference_impl.features import FeatureSet
from reference_impl.maxent import conditional
from reference_impl.training import Fit, train

PACKAGES = ["asyncio", "email", "http", "importlib", "logging", "unittest"]
CUTOFF = 3
L2 = 1e-3
PASSES = 300
# Each method's name, colour and dashes.
STYLES = {
    "iis": ("IIS", "#d55e00", "2 4"),
    "bfgs": ("BFGS", "#0072b2", "8 4"),
    "lbfgs": ("L-BFGS", "#009e73", "none"),
}
WIDTH, HEIGHT = 340, 250


def docstrings(package: str) -> set[str]:
    documented = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
    return {
        text
        for path in Path(sysconfig.get_path("stdlib"), package).glob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, documented) and (text := ast.get_docstring(node))
    }


def words(text: str) -> list[str]:
    return re.findall(r"[a-z]{2,}", text.lower())


TEMPLATES = {"word": words, "first word": lambda text: words(text)[:1], "bias": lambda text: ["always"]}


def panel(title: str, curves: dict[str, list[tuple[int, float]]], left: int) -> str:
    """Loss against passes, on a logarithmic axis since the methods differ by orders of magnitude."""
    last = max(passes for curve in curves.values() for passes, _ in curve)
    halves = math.ceil(2 * max(loss for curve in curves.values() for _, loss in curve))

    def x(passes: int) -> float:
        return round(WIDTH * math.log(passes) / math.log(last), 1)

    def y(loss: float) -> float:
        return round(HEIGHT * (1 - 2 * loss / halves), 1)

    shapes = [
        f'<text y="-14" font-weight="bold">{title}</text>',
        f'<text x="{WIDTH / 2}" y="{HEIGHT + 42}" text-anchor="middle">passes over the data</text>',
    ]
    for loss in (half / 2 for half in range(halves + 1)):
        shapes.append(f'<path d="M0 {y(loss)}H{WIDTH}" stroke="#ddd"/>')
        shapes.append(f'<text x="-8" y="{y(loss) + 4}" text-anchor="end">{loss}</text>')
    for passes in (tick for tick in (1, 3, 10, 30, 100, 300) if tick <= last):
        shapes.append(f'<path d="M{x(passes)} 0V{HEIGHT}" stroke="#eee"/>')
        shapes.append(f'<text x="{x(passes)}" y="{HEIGHT + 20}" text-anchor="middle">{passes}</text>')
    for row, (method, curve) in enumerate(curves.items(), 1):
        name, colour, dashes = STYLES[method]
        pen = f'fill="none" stroke="{colour}" stroke-width="2.2" stroke-dasharray="{dashes}"'
        points = " ".join(f"{x(passes)},{y(loss)}" for passes, loss in curve)
        shapes.append(f'<polyline points="{points}" {pen}/>')
        shapes.append(f'<path d="M{WIDTH - 95} {18 * row}h30" {pen}/>')
        shapes.append(f'<text x="{WIDTH - 58}" y="{18 * row + 4}">{name}</text>')
    return f'<g transform="translate({left} 40)">{"".join(shapes)}</g>'


def plot(fits: dict[str, Fit]) -> str:
    # Pass 0, the common start, has no place on a logarithmic axis.
    training = {m: list(zip(fit.passes, fit.losses, strict=True))[1:] for m, fit in fits.items()}
    validation = {m: list(zip(fit.passes, fit.validation_losses, strict=True))[1:] for m, fit in fits.items()}
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {2 * WIDTH + 150} {HEIGHT + 100}" role="img"'
        ' font-family="sans-serif" font-size="13"><title>Loss against passes</title>'
        '<rect width="100%" height="100%" fill="white"/>'
        f"{panel('Training loss, with the penalty', training, 50)}"
        f"{panel('Validation loss', validation, WIDTH + 120)}</svg>\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("svg", nargs="?", type=Path, default=Path("feedback/text_classifier.svg"))
    svg = parser.parse_args().svg

    samples = [(text, package) for package in PACKAGES for text in sorted(docstrings(package))]
    random.Random(0).shuffle(samples)
    held_out, training = samples[: len(samples) // 5], samples[len(samples) // 5 :]
    features = FeatureSet(training, TEMPLATES, CUTOFF)
    objective, validation = features.objective(training, L2), features.objective(held_out)
    print(f"{len(training)} docstrings to train on, {len(held_out)} held out, {objective.size} features")

    fits = {}
    for method in STYLES:
        fit = fits[method] = train(
            objective, method, tolerance=1e-5, max_passes=PASSES, validation=validation
        )
        guesses = conditional(fit.w, features.encode([text for text, _ in held_out])).argmax(axis=1)
        right = sum(features.labels[y] == label for y, (_, label) in zip(guesses, held_out, strict=True))
        print(
            f"{method:5} {fit.status:13} {fit.passes[-1]:3} passes  loss {fit.losses[-1]:.4f}"
            f"  validation loss {fit.validation_losses[-1]:.4f}  accuracy {right / len(held_out):.1%}"
        )

    svg.parent.mkdir(parents=True, exist_ok=True)
    svg.write_text(plot(fits), encoding="utf-8")
    print(f"The plot is in {svg}")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", ".* stopped after")  # Each method's status is printed instead.
    main()
