"""Code for exercises 6 to 13 as students write it, beside the worked solutions."""

import pytest

from checker.marking.code import mark_code_parts
from checker.marking.course import load_course

EXERCISE_OF = {part_id: exercise for exercise in load_course().exercises for part_id in exercise.parts}
HEADER = """\
import numpy as np
from scipy import sparse, special, stats

def dfp(w, F, joint, l2, rate, steps, sign=1):
    def gradient(w):
        model = joint.sum(1)[:, None] * special.softmax(F @ w, axis=1)
        return np.einsum("xy,xyi->i", model - joint, F) + l2 * w
    G = np.eye(len(w))
    for step in range(steps):
        if step:
            s, y = (w - old)[:, None], (gradient(w) - gradient(old))[:, None]
            G = G + s @ s.T / (s.T @ y) - G @ y @ y.T @ G / (y.T @ G @ y)
        old, w = w, w - sign * rate * G @ gradient(w)
    return w

def by_matrices(g, deltas, ys, scale):
    I = np.eye(len(g))
    G = scale * I
    for s, y in zip(deltas, ys):
        V = I - np.outer(y, s) / (y @ s)
        G = V.T @ G @ V + np.outer(s, s) / (y @ s)
    return -G @ g

def bound(w, delta, F, joint, empty):
    P, total = special.softmax(F @ w, axis=1), 1 + np.sum(joint * (F @ delta))
    for x, y in np.ndindex(joint.shape):
        sharp = F[x, y].sum()
        total -= joint[x].sum() * P[x, y] * (F[x, y] @ np.exp(delta * sharp) / sharp if sharp else empty)
    return total

def steps_on(batches, w, l2, rate):
    for X, y in batches:
        w = (1 - rate * l2) * w + rate * np.dot(y - special.expit(np.dot(X, w)), X)
    return w

"""


@pytest.mark.parametrize(
    ("part_id", "expression", "status", "hint"),
    [
        ("6g", "stats.logistic.logpdf(x, mu, gamma)", "correct", None),
        ("6g", "np.log(stats.logistic.pdf(x, mu, gamma))", "partial", None),
        ("6g", "stats.logistic.logpdf((x - mu) / gamma)", "incorrect", "without_inner_derivative"),
        ("7f", "special.softmax(X @ W.T, axis=1)", "correct", None),
        ("7f", "(e := np.exp(X @ W.T - (X @ W.T).max())) / e.sum(1, keepdims=True)", "partial", None),
        ("7f", "special.softmax(X @ W.T)", "incorrect", "normalised_over_all"),
        ("7g", "(special.softmax(W @ X.T, axis=0) - (np.arange(len(W))[:, None] == y)) @ X", "correct", None),
        ("7g", "(np.eye(len(W))[y].T - special.softmax(W @ X.T, axis=0)) @ X", "incorrect", "code_negated"),
        ("8g", "special.rel_entr(joint, np.outer(joint.sum(1), joint.sum(0))).sum()", "correct", None),
        ("8g", "np.sum(joint * np.log(joint / np.outer(joint.sum(1), joint.sum(0))))", "incorrect", "empty"),
        ("9f", "np.kron(np.eye(K), X[:, None, :])", "correct", None),
        ("9f", "np.einsum('nd,kc->nkdc', X, np.eye(K)).reshape(len(X), K, -1)", "incorrect", "interleaved"),
        ("10g", "bound(w, delta, F, joint, 1)", "correct", None),
        ("10g", "bound(w, delta, F, joint, 0)", "incorrect", "empty_pairs_dropped"),
        ("11f", "steps_on([(X, y)] * steps, w, l2, rate)", "correct", None),
        ("11f", "steps_on([(X, y)] * steps, w, 0, rate)", "incorrect", "batch_without_penalty"),
        ("11g", "steps_on(zip(X, y), w, l2 / len(y), rate)", "correct", None),
        ("11g", "steps_on(zip(X, y), w, l2, rate)", "incorrect", "sgd_with_whole_penalty"),
        ("12f", "dfp(w, F, joint, l2, rate, steps)", "correct", None),
        ("12f", "dfp(w, F, joint, l2, rate, steps, sign=-1)", "incorrect", None),
        ("12g", "by_matrices(g, deltas, ys, ys[-1] @ deltas[-1] / (ys[-1] @ ys[-1]))", "correct", None),
        ("12g", "by_matrices(g, deltas, ys, 1)", "incorrect", "from_identity"),
        ("12g", "by_matrices(g, deltas, ys, ys[0] @ deltas[0] / (ys[0] @ ys[0]))", "incorrect", None),
        ("13d", "[[int(cue[y == k].sum() >= cutoff) for k in range(K)] for cue in cues.T]", "correct", None),
        ("13d", "cues.T @ np.eye(K)[y] > cutoff", "incorrect", "above_cutoff"),
        ("13e", "sparse.coo_array((w[features], (texts, labels)), (N, K)).toarray()", "correct", None),
        ("13f", "table[texts, labels] @ np.eye(n)[features]", "correct", None),
        ("13f", "np.bincount(features, table[texts, labels])", "incorrect", "expectation_cut_short"),
        ("13g", "-special.log_softmax(scores, 1)[range(len(y)), y].mean()", "correct", None),
        ("13g", "-np.log(special.softmax(scores, 1)[range(len(y)), y]).mean()", "partial", None),
    ],
)
def test_a_function(part_id, expression, status, hint):
    exercise = EXERCISE_OF[part_id]
    part = exercise.parts[part_id]
    source = f"{HEADER}def {part.function}({', '.join(part.arguments)}):\n    return {expression}\n"
    mark = mark_code_parts(exercise, {"answers.py": source.encode()}, [part_id])[part_id]
    assert mark.status == status, (mark.code, mark.run)
    if hint:
        assert any(hint in found.values.get("name", found.code) for found in mark.hints), mark.hints
