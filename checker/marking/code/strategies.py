"""Draws inputs with hypothesis. A program of its own: parts as JSON in, their draws as JSON out.

hypothesis mixes literals from imported modules into what it draws, and follows the settings of the test
run around it. In a fresh process neither can reach it.
"""

import math
import sys

import hypothesis
import msgspec
from hypothesis import strategies as st

from checker.marking.code.draws import Draw
from checker.marking.code.part import CodePart

_SURPLUS = 3  # hypothesis favours small and near-equal examples, so most of them are left out


def draw_inputs(part: CodePart) -> list[Draw]:
    found: dict[bytes, Draw] = {}

    @hypothesis.seed(part.seed)
    @hypothesis.settings(
        max_examples=_SURPLUS * part.draws,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(_inputs(part))
    def collect(draw: Draw) -> None:
        found[msgspec.json.encode(draw)] = draw

    collect()
    ranked = sorted(found.values(), key=Draw.complexity)
    count = min(part.draws, len(ranked))
    return [ranked[place * (len(ranked) - 1) // max(count - 1, 1)] for place in range(count)]


@st.composite
def _inputs(choose: st.DrawFn, part: CodePart) -> Draw:
    # Left to itself, hypothesis repeats one value through an array, and X = [[1, 1], [1, 1]] hides mistakes.
    random = choose(st.randoms(use_true_random=True))
    sizes = {name: choose(st.integers(*bounds)) for name, bounds in part.size_ranges().items()}
    is_round = choose(st.booleans())
    numbers = {}
    for name, argument in part.signature().items():
        values = argument.domain.round_values if is_round else argument.domain.fine_values
        numbers[name] = random.choices(values, k=math.prod(argument.shape(sizes)))
    return Draw(sizes, numbers)


if __name__ == "__main__":
    parts = msgspec.json.decode(sys.stdin.buffer.read(), type=list[CodePart])
    sys.stdout.buffer.write(msgspec.json.encode([draw_inputs(part) for part in parts]))
