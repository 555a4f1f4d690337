"""What the words before a chain say about how it is to be judged."""

import re

from checker.deciding.meaning.scope import Scope
from checker.deciding.trying.claims import DERIVATIVES, Claim
from checker.deciding.trying.outcome import Outcome
from checker.reading.chains import Chain
from checker.reading.cues import last_sentence

_END_OF_DISPLAY = re.compile(r"\$\$\s*\n|\\end\{\w+\*?\}|\\\]")
_CONSTRAINT = re.compile(r"subject to|s ?\. ?t\b|constraint|约束")
_AT_OPTIMUM = (
    r"at (?:the|an?) (?:optim|M[LA]|m(?:ax|in)im|solution|stationary)|feasible|at convergence|agree on"
    r"|最优(?:解|点|值)?(?:处|时)|收敛[时后]|驻点处|极值点处|可行"
)


def lead_in(chain: Chain) -> str:
    """The last words before a chain, back to the displayed formula before it."""
    formula = chain.formula
    text = formula.passage.text[max(formula.start - 200, 0) : formula.start].rstrip("$\\[( \n")
    return _END_OF_DISPLAY.split(text)[-1] + chain.before[-60:]


def speaks_of_constraints(prose: str) -> bool:
    return bool(_CONSTRAINT.search(prose))


def singles_out_a_case(scope: Scope, prose: str, claim: Claim, outcome: Outcome) -> bool:
    """Whether the words put a step at the optimum, or in some other case that no formula states."""
    if outcome.conditional or scope.frozen or claim.left[0].op in DERIVATIVES:
        return False
    special = scope.topics[0].special_cases if claim.stands_alone else ""
    return bool(
        re.search("|".join(filter(None, (_AT_OPTIMUM, special))), last_sentence(prose), re.IGNORECASE)
    )
