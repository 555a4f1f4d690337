"""A definition that the prose calls the gradient, the Hessian or the Lagrangian is checked against that."""

import re
from dataclasses import replace

from checker.deciding.judging.statements import Statement, weights_letter
from checker.deciding.meaning.scope import Scope
from checker.deciding.trying.claims import DERIVATIVES, Claim
from checker.deciding.trying.outcome import Outcome
from checker.deciding.trying.trial import check
from checker.reading.tree import Node, ref
from checker.topics.meanings import RESCALINGS, filled

_OBJECTIVES = ("J", "L", "l", r"\ell", r"\mathcal{L}", "E", "f", "F", r"\Psi", r"\mathrm{NLL}")
_SLOPES = {"g": ("1", r"gradient|梯度"), "H": ("2", r"Hessian|海[森塞赛]|黑塞")}


def judge_description(scope: Scope, name: Node, statement: Statement) -> Outcome | None:
    """None if the prose says nothing that can be checked. The definition is then the writer's choice."""
    if any(node.op in DERIVATIVES for node in statement.right[0].walk()):
        return None
    return _slope(scope, name, statement) or _landmark(scope, name, statement)


def _slope(scope: Scope, name: Node, statement: Statement) -> Outcome | None:
    stem = name.text.rstrip("'")
    order, words = _SLOPES.get(stem, ("", ""))
    if not order or name.subs or not re.search(words, statement.prose, re.IGNORECASE):
        return None
    stated = [
        m
        for letter in _OBJECTIVES
        for m in scope.meanings.get(letter + name.text[len(stem) :], [])
        if m.pattern.inputs and not m.choice
    ]
    if not stated:
        return None
    objective = max(stated, key=lambda meaning: meaning.serial).pattern
    variable = objective.inputs[0]
    slope = Node("nabla", order, (objective, variable))
    if name.inputs and name.inputs[0] != variable:
        return None
    outcome = check(scope, Claim((slope,), "=", statement.right), use_conditions=False)
    if outcome.kind == "fails":
        rescaled = (
            Claim((Node("nabla", order, (filled(change, A=objective), variable)),), "=", statement.right)
            for change in RESCALINGS
        )
        if any(check(scope, claim, use_conditions=False, oddity=1).kind == "holds" for claim in rescaled):
            return None
    return None if outcome.kind == "unsure" else outcome


def _landmark(scope: Scope, name: Node, statement: Statement) -> Outcome | None:
    """One of the topic's own quantities, which is right in any of its conventions."""
    topic, names = scope.topics[0], statement.right[0].names()
    letter = weights_letter(scope, statement.right[0])
    for landmark in topic.landmarks:
        is_named = re.search(landmark.words, statement.prose, re.IGNORECASE) and names & landmark.symbols
        if not is_named or name.text in topic.ruled:
            continue
        pinned = replace(scope, allowed=scope.allowed | dict(landmark.pinned))
        outcomes = []
        for form in landmark.forms:
            spelt = filled(form).rewritten(lambda node: ref(letter, node.subs) if node.text == "w" else None)
            claim = Claim((spelt,), "=", statement.right)
            outcomes.append(check(pinned, claim, use_conditions=False, oddity=1))
            if outcomes[-1].kind != "fails":
                return None
        relation = outcomes[0].relation
        return outcomes[0] if relation and relation.left.tables <= relation.right.tables else None
    return None
