"""A writer's first use fixes a convention, and later rows of the section are held to it."""

from collections.abc import Sequence

from checker.deciding.meaning.reading import Reading
from checker.deciding.meaning.scope import Scope
from checker.deciding.trying.claims import Claim
from checker.deciding.trying.outcome import Outcome
from checker.deciding.trying.trial import check_one
from checker.findings import Finding

_GUESSED = "the topic's"


def fix_conventions(scope: Scope, claim: Claim, outcome: Outcome) -> list[Finding]:
    """Narrow the scope to the conventions that a sound step needed, and name them."""
    reading = outcome.reading
    if outcome.kind != "holds" or outcome.rests_on_conditions or reading is None or scope.fixed:
        return []
    remarks = []
    for key, options in reading.forks:
        chosen = reading.choices[key]
        if (key.startswith("name ") and reading.preset.get(key) == _GUESSED) or (
            key == "layout of gradients" and _needs(scope, reading, claim, key, options)
        ):
            scope.allowed[key] = (chosen,)
        elif key.startswith("objective ") or (
            key == "labels" and _needs(scope, reading, claim, key, options)
        ):
            scope.allowed[key] = (chosen,)
            remarks.append(Finding(chosen, {"name": key.removeprefix("objective ")}))
    return remarks


def _needs(scope: Scope, reading: Reading, claim: Claim, key: str, options: Sequence[str]) -> bool:
    rivals = ({**reading.preset, key: option} for option in options if option != reading.choices[key])
    return all(check_one(scope, claim, reading.topic, preset).kind == "fails" for preset in rivals)
