"""Guess which package of the standard library a docstring comes from, and race three optimisers.

The features, the loss and its gradient come from your functions in text_classifier.py.
The docstrings are read from the Python that runs this. They are under the PSF licence.
"""

import argparse
import ast
import math
import random
import re
import sys
import sysconfig
import warnings
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np

from reference_impl.sparse import SparseFeatures
from reference_impl.training import Fit, train

PACKAGES = ["asyncio", "email", "http", "importlib", "logging", "unittest"]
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


def cues_of(text: str) -> set[str]:
    """Three templates: the words, the first word, and a cue that every text has, for the bias."""
    words = re.findall(r"[a-z]{2,}", text.lower())
    return {*words, *(f"first word: {word}" for word in words[:1]), "every text"}


def read_corpus() -> tuple[np.ndarray, np.ndarray]:
    """Which cues each text has, (N, V), and the labels, (N,), in an order that is shuffled but fixed."""
    samples = [(text, y) for y, package in enumerate(PACKAGES) for text in sorted(docstrings(package))]
    random.Random(0).shuffle(samples)
    found = [cues_of(text) for text, _ in samples]
    column = {cue: v for v, cue in enumerate(sorted(set().union(*found)))}
    cues = np.zeros((len(samples), len(column)))
    for row, its_cues in enumerate(found):
        cues[row, [column[cue] for cue in its_cues]] = 1
    return cues, np.array([y for _, y in samples])


class Loss:
    """J(w) of 13b on some texts. The optimisers call `loss` and `gradient`; IIS reads F, joint and l2."""

    def __init__(self, yours: ModuleType, cues: np.ndarray, y: np.ndarray, chosen: np.ndarray, l2: float):
        cue_of, label_of = np.nonzero(chosen)
        texts, features = np.nonzero(cues[:, cue_of])
        self.entries = texts, label_of[features], features
        self.yours, self.y, self.l2, self.size = yours, y, l2, len(cue_of)
        self.joint = np.eye(len(PACKAGES))[y] / len(y)
        self.F = SparseFeatures((*self.joint.shape, self.size), *self.entries, np.ones(len(texts)))

    def scores(self, w: np.ndarray) -> np.ndarray:
        return np.asarray(self.yours.sparse_scores(w, *self.entries, *self.joint.shape))

    def loss(self, w: np.ndarray) -> float:
        return float(self.yours.mean_log_loss(self.scores(w), self.y) + self.l2 * w @ w / 2)

    def gradient(self, w: np.ndarray) -> np.ndarray:
        scores = self.scores(w)
        model = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)) / len(self.y)
        return self.yours.sparse_expectation(model - self.joint, *self.entries, self.size) + self.l2 * w


def race(yours: ModuleType, cutoff: int, l2: float, passes: int) -> dict[str, Fit]:
    cues, y = read_corpus()
    held = len(y) // 5
    chosen = np.asarray(yours.select_features(cues[held:], y[held:], len(PACKAGES), cutoff))
    if not chosen.any():
        sys.exit("No feature was selected. Lower --cutoff, or check 13d.")
    training = Loss(yours, cues[held:], y[held:], chosen, l2)
    validation = Loss(yours, cues[:held], y[:held], chosen, 0)
    print(f"{len(y) - held} docstrings to train on, {held} held out, {training.size} features")

    fits = {}
    for method in STYLES:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* stopped after")  # The status is printed instead.
            fit = train(training, method, tolerance=1e-5, max_passes=passes, validation=validation)
        accuracy = np.mean(validation.scores(fit.w).argmax(axis=1) == validation.y)
        print(
            f"{method:5} {fit.status:13} {fit.passes[-1]:3} passes  loss {fit.losses[-1]:.4f}"
            f"  validation loss {fit.validation_losses[-1]:.4f}  accuracy {accuracy:.1%}"
        )
        if len(fit.passes) < 2 or fit.status == "diverged":
            sys.exit("Training got nowhere. Lower --l2, or check 13e to 13g with pytest.")
        fits[method] = fit
    return fits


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
    here = Path(__file__).resolve().parent
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cutoff", type=int, default=3, help="the fewest texts that make a feature")
    parser.add_argument("--l2", type=float, default=1e-3, help="the strength of the penalty")
    parser.add_argument("--passes", type=int, default=300, help="the most passes over the data")
    parser.add_argument("--answers", type=Path, default=here, help="the folder of text_classifier.py")
    parser.add_argument("--plot", type=Path, default=Path("feedback", "text_classifier.svg"))
    options = parser.parse_args()
    if options.cutoff < 1 or options.passes < 2 or not options.l2 > 0:
        parser.error("--cutoff must be at least 1, --passes at least 2, and --l2 above 0")
    if not (options.answers / "text_classifier.py").is_file():
        parser.error(f"there is no text_classifier.py in {options.answers}")

    # As when they are marked, your functions may import those of your earlier exercises.
    folder = options.answers.resolve()
    sys.path[:0] = [str(folder)]
    sys.path += map(str, sorted(folder.parent.glob("[0-9]*")))
    try:
        fits = race(import_module("text_classifier"), options.cutoff, options.l2, options.passes)
    except NotImplementedError:
        sys.exit("Write 13d to 13g in text_classifier.py first. 请先完成 13d 至 13g。")
    options.plot.parent.mkdir(parents=True, exist_ok=True)
    options.plot.write_text(plot(fits), encoding="utf-8")
    print(f"The plot is in {options.plot}")


if __name__ == "__main__":
    main()
