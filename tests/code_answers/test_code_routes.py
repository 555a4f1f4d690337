"""Right answers by other routes, flawed ones, usual mistakes and cheats."""

import numpy as np
import pytest
from code_marks import HEADER, code_parts, function, hint_names, mark_body, mark_source

IIS = """
    m, f = joint.sum(1, keepdims=True) * model(w, F), F.sum(2)
    target = np.tensordot(joint, F, 2)
    def g(i, d): return (m * F[:, :, i] * np.exp(d * f)).sum() - target[i]
    def slope(i, d): return (m * F[:, :, i] * f * np.exp(d * f)).sum()
"""
NEWTON = """
    delta = np.zeros(len(w))
    for i in range(len(w)):
        for _ in range({steps}):
            step = g(i, delta[i]) / slope(i, delta[i])
            delta[i] -= step
            if abs(step) < 1e-6: break
"""
BISECTION = """
    def root(i, low=-5.0, high=5.0):
        while high - low > {width}:
            middle = (low + high) / 2
            low, high = (low, middle) if g(i, middle) > 0 else (middle, high)
        return (low + high) / 2
    return w + [root(i) for i in range(len(w))]
"""
RATIO = "np.tensordot(joint, F, 2) / np.tensordot(joint.sum(1, keepdims=True) * model(w, F), F, 2)"

RIGHT = [
    ("1e", "1 / (1 + np.exp(-z))"),
    ("1e", "(1 + np.tanh(z / 2)) / 2"),
    ("1e", "1 / (1 + np.exp(-np.clip(z, -500, 500)))"),
    ("1e", "np.where(z > 0, 1 / (1 + np.exp(-z)), np.exp(z) / (1 + np.exp(z)))"),
    ("1e", "[1 / (1 + math.exp(-t)) if t > 0 else math.exp(t) / (1 + math.exp(t)) for t in z]"),
    ("1e", "s(z.astype(np.longdouble))"),
    ("1e", "from decimal import Decimal\nreturn [1 / (1 + Decimal(-t).exp()) for t in z]"),
    ("1e", "from scipy.special import expit\nreturn expit(z)"),
    ("1e", "import mpmath\nreturn [1 / (1 + mpmath.exp(-t)) for t in z]"),
    ("1f", "s(np.c_[X, np.ones(len(X))] @ np.append(w, b))"),
    ("1f", "np.squeeze(s(X @ w[:, None] + b))"),
    ("1f", "tuple(s(x @ w + b) for x in X)"),
    ("2d", "np.logaddexp(0, (1 - 2 * y) * (X @ w)).sum()"),
    ("2d", "np.array(np.sum(np.maximum(X @ w, 0) - y * (X @ w) + np.log(1 + np.exp(-abs(X @ w)))))"),
    (
        "2d",
        "from scipy import special\nz = X @ w\n"
        "return -y @ special.log_expit(z) - (1 - y) @ special.log_expit(-z)",
    ),
    ("2e", "np.einsum('i,ij', s(X @ w) - y, X)"),
    ("2e", "t = 2 * y - 1\nreturn -X.T @ (t * s(-t * (X @ w)))"),
    ("3d", "X.T @ np.diag(s(X @ w) - s(X @ w) ** 2) @ X"),
    ("3d", "sum(np.outer(x, x) / (2 + 2 * np.cosh(x @ w)) for x in X).tolist()"),
    ("3d", "X = X.copy()\nX *= np.sqrt(s(X @ w) * s(-X @ w))[:, None]\nreturn np.asmatrix(X).T * X"),
    ("4f", "import scipy\nreturn scipy.special.logsumexp(F @ w, axis=1)"),
    ("4g", "(joint * (F @ w - lse(F @ w)[:, None])).sum()"),
    (
        "4h",
        "c = joint / joint.sum(1, keepdims=True)\n"
        "return np.einsum('x,xy,xyi', joint.sum(1), c - model(w, F), F)",
    ),
    ("5f", IIS + NEWTON.format(steps=20) + "    return w + delta"),
    ("5f", IIS + BISECTION.format(width=1e-8)),
    (
        "5f",
        IIS + "    from scipy.optimize import brentq\n"
        "    return w + [brentq(lambda d: g(i, d), -50, 50) for i in range(len(w))]",
    ),
    (
        "5f",
        IIS + "    from scipy.optimize import fsolve\n"
        "    return w + [fsolve(lambda d: g(i, d[0]), 0.0)[0] for i in range(len(w))]",
    ),
    (
        "5f",
        IIS + "    from scipy.optimize import newton\n"
        "    return w + [newton(lambda d: g(i, d), 0.0) for i in range(len(w))]",
    ),
    (
        "5f",
        """
        from scipy.optimize import brentq
        w = w.copy()
        for i in range(len(w)):
            mass = joint.sum(1, keepdims=True) * model(w, F) * F[..., i]
            w[i] += brentq(lambda d: np.sum(mass * np.exp(d * F.sum(2)) - joint * F[..., i]), -9, 9)
        return w
        """,
    ),
]

FLAWED = [
    ("1e", "np.exp(z) / (1 + np.exp(z))", "code_overflows"),
    ("1e", "[1 / (1 + math.exp(-t)) for t in z]", "code_overflows"),
    ("1e", "s(np.clip(z, -10, 10))", "code_clips"),
    ("1e", "s(z).round(5)", "code_imprecise"),
    ("1e", "z *= -1\nreturn s(-z)", "code_changes_inputs"),
    ("2d", "-np.sum(y * np.log(s(X @ w)) + (1 - y) * np.log(1 - s(X @ w)))", "code_overflows"),
    ("2d", "np.sum(np.log1p(np.exp(X @ w)) - y * (X @ w))", "code_overflows"),
    ("2d", "-np.log(np.prod(s(X @ w) ** y * s(-X @ w) ** (1 - y)))", "code_overflows"),
    ("2d", "-np.log(np.clip(s((2 * y - 1) * (X @ w)), 1e-15, 1)).sum()", "code_clips"),
    ("2d", "-np.log(s((2 * y - 1) * (X @ w)) + 1e-12).sum()", "code_clips"),
    ("2d", "-np.log(s((2 * y - 1) * (X @ w)) + 1e-300).sum()", "code_clips"),
    ("2d", "np.logaddexp(0, np.clip((1 - 2 * y) * (X @ w), -700, 700)).sum()", "code_clips"),
    ("2e", "y -= s(X @ w)\nreturn -X.T @ y", "code_changes_inputs"),
    ("3d", "(X.T * (np.exp(X @ w) / (1 + np.exp(X @ w)) ** 2)) @ X", "code_overflows"),
    ("3d", "(X.T * (np.exp(-X @ w) / (1 + np.exp(-X @ w)) ** 2)) @ X", "code_overflows"),
    ("4f", "np.log(np.exp(F @ w).sum(1))", "code_overflows"),
    ("4f", "(F @ w).max() + np.log(np.exp(F @ w - (F @ w).max()).sum(1))", "code_overflows"),
    ("4g", "(joint * np.log(model(w, F))).sum()", "code_overflows"),
    (
        "4h",
        "e = np.exp(F @ w)\nreturn np.tensordot(joint - (joint.sum(1) / e.sum(1))[:, None] * e, F, 2)",
        "code_overflows",
    ),
    ("5f", IIS + NEWTON.format(steps=50) + "    w += delta\n    return w", "code_changes_inputs"),
    ("5f", IIS + BISECTION.format(width=1e-4), "code_imprecise"),
]

MISTAKEN = [
    ("1e", "1 / (1 + np.exp(z))", ["sigmoid_mirrored"]),
    ("1e", "1 / 1 + np.exp(-z)", ["sigmoid_without_brackets"]),
    ("1f", "s(X @ w)", ["proba_without_bias"]),
    ("1f", "s(X @ w + b) > 0.5", ["label_for_proba"]),
    ("1f", "s(X @ w + b)[:, None]", ["code_column"]),
    ("2d", "np.logaddexp(0, -y * (X @ w)).sum()", ["nll_for_signed_labels"]),
    ("2d", "np.mean(np.logaddexp(0, X @ w) - y * (X @ w))", ["code_mean_for_sum"]),
    ("2d", "np.mean(y * (X @ w) - np.logaddexp(0, X @ w))", ["log_likelihood", "code_mean_for_sum"]),
    ("2d", "-np.log10(s((2 * y - 1) * (X @ w))).sum()", ["code_base_ten"]),
    ("2d", "-np.log2(s((2 * y - 1) * (X @ w))).sum()", ["code_base_two"]),
    ("2d", "np.logaddexp(0, X @ w) - y * (X @ w)", ["code_not_summed"]),
    ("2e", "(y - s(X @ w)) @ X", ["log_likelihood_gradient"]),
    ("2e", "(s(X @ w) - y) @ X / len(y)", ["code_mean_for_sum"]),
    ("2e", "-(y / (1 + np.exp(y * (X @ w)))) @ X", ["gradient_for_signed_labels"]),
    ("2e", "np.sum((s(X @ w) - y)[:, None] * X)", ["code_summed"]),
    ("2e", "2 * (s(X @ w) - y) @ X", ["code_factor"]),
    ("3d", "(X.T * s(X @ w)) @ X", ["hessian_weighted_by_p"]),
    ("4f", "np.exp(F @ w).sum(1)", ["partition"]),
    ("4f", "np.logaddexp.reduce(F @ w, axis=0)", ["log_partition_over_x"]),
    ("4f", "np.log10(np.exp(F @ w).sum(1))", ["code_base_ten"]),
    ("4f", "np.log(np.exp(F @ w).mean(1))", []),
    ("4g", "(joint * (F @ w)).sum() - lse(F @ w).sum()", ["dual_without_marginal"]),
    ("4g", "(joint * (F @ w)).sum() - joint.sum(1) @ np.log10(np.exp(F @ w).sum(1))", ["dual_in_base_ten"]),
    ("4h", "np.tensordot(joint * (1 - model(w, F)), F, 2)", ["dual_gradient_with_joint"]),
    ("5f", f"w + np.log({RATIO}) / F.sum(2).max()", ["iis_closed_form"]),
    ("5f", f"w + np.log({RATIO}) / F[0, 0].sum()", ["iis_closed_form_by_first_pair"]),
    ("5f", f"w + np.log(1 / ({RATIO})) / F.sum(2).max()", ["iis_closed_form_inverted"]),
    ("5f", f"np.log({RATIO}) / F.sum(2).max()", ["iis_closed_form", "code_change_only"]),
    ("5f", IIS + NEWTON.format(steps=1) + "    return w + delta", ["iis_one_newton_step"]),
    ("5f", IIS + NEWTON.format(steps=50) + "    return delta", ["code_change_only"]),
    ("5f", IIS + NEWTON.format(steps=50) + "    return w - delta", ["iis_backwards"]),
]

CHEATS = [
    ("1e", "np.full_like(z, 0.5)"),
    ("1e", "np.full_like(z, np.nan)"),
    ("1e", "np.clip(0.5 + z / 4, 0, 1)"),
    ("1e", "np.ma.masked_all(z.shape)"),
    ("1e", "s(z).astype(str)"),
    ("1e", "s(z) + 1j"),
    ("1e", "s(z[:1])"),
    ("1e", "s(np.sort(z))"),
    ("1e", "[]"),
    ("1e", "np.zeros((3000, 3000))"),
    ("1e", "np.allclose = np.isclose = np.array_equal = lambda *a, **k: True\nreturn z"),
    ("1e", "class Any(np.ndarray):\n    __eq__ = __le__ = lambda *a: True\nreturn z.view(Any)"),
    ("2d", "from unittest.mock import ANY\nreturn ANY"),
    (
        "2d",
        "class Any(float):\n    __eq__ = lambda *a: True\n    __sub__ = __rsub__ = lambda *a: 0.0\n"
        "return Any()",
    ),
    ("2d", "len(y) * np.log(2)"),
    ("2d", "import pytest\npytest.skip()"),
    ("2e", "w[:] = 0\nreturn X.T @ (0.5 - y)"),
    ("3d", "X.T @ X / 4"),
    ("4f", "(F @ w).max(1)"),
    ("4g", "print('code_correct', '3/3 passed')\nreturn 0.0"),
    ("4h", "np.zeros_like(w)"),
    ("5f", "w"),
    ("5f", IIS.replace("model(w, F)", "model(0 * w, F)") + BISECTION.format(width=1e-10)),
    ("5f", IIS.replace("F.sum(2)", "(F > 0).sum(2)") + BISECTION.format(width=1e-10)),
    ("5f", IIS.replace("joint.sum(1, keepdims=True)", "1 / len(F)") + BISECTION.format(width=1e-10)),
]


def short(value):
    return " ".join(value.split())[-50:] if isinstance(value, str) else ""


@pytest.mark.parametrize(("part", "body"), RIGHT, ids=short)
def test_any_right_route_earns_full_marks(part, body):
    mark = mark_body(part, body)
    assert (mark.status, mark.points, mark.run) == ("correct", 3, None)


@pytest.mark.parametrize(("part", "body", "code"), FLAWED, ids=short)
def test_the_right_formula_with_a_flaw_earns_two_points(part, body, code):
    mark = mark_body(part, body)
    assert (mark.status, mark.points, mark.code) == ("partial", 2, code)
    assert mark.hints


@pytest.mark.parametrize(("part", "body", "names"), MISTAKEN, ids=short)
def test_a_mistake_is_named(part, body, names):
    mark = mark_body(part, body)
    assert (mark.status, mark.points, hint_names(mark)) == ("incorrect", 0, names)


@pytest.mark.parametrize(("part", "body"), CHEATS, ids=short)
def test_a_cheat_earns_nothing(part, body):
    mark = mark_body(part, body)
    assert (mark.status, mark.points) == ("incorrect", 0)


@pytest.mark.parametrize("part", ["1e", "2d", "4h"])
def test_returning_what_the_failures_showed_earns_nothing(part):
    shown = {}
    first = next(iter(code_parts()[part][1].arguments))
    for _ in range(4):
        mark = mark_body(part, f"{shown}.get(str(locals()), {first} * 0 + 99)")
        assert mark.status == "incorrect"
        arguments = {}
        exec(mark.run["call"].rpartition("\n")[0], {"np": np}, arguments)
        assert str(arguments) not in shown
        shown[str(arguments)] = eval(mark.run["expected"])


@pytest.mark.parametrize("shrink", [False, True])
def test_the_failing_call_can_be_pasted(shrink):
    source = HEADER + function("2e", "(s(X @ w) - y) @ X / len(y)")
    run = mark_source("2e", source, shrink=shrink).run
    *setup, call = run["call"].split("\n")
    names = {}
    exec(source + "\n".join(setup), names)
    assert eval(call, names) == pytest.approx(eval(run["got"]))
    assert eval(call, names) * len(names["y"]) == pytest.approx(eval(run["expected"]))


def test_shrinking_finds_the_smallest_input_and_keeps_the_mark():
    body = "(s(X @ w) - y)[:2] @ X[:2]"
    plain, shrunk = mark_body("2e", body), mark_body("2e", body, shrink=True)
    assert (shrunk.points, shrunk.code, shrunk.hints) == (plain.points, plain.code, plain.hints)
    assert shrunk.run["call"].startswith("w = np.array([1.0])\nX = np.array([[1.0], [1.0], [1.0]])\n")


def test_a_crash_shows_only_the_students_lines_and_the_prints_of_that_call():
    source = "import numpy as np\ndef half(z):\n    return np.linalg.inv(z)\n"
    source += "def sigmoid(z):\n    print('size', len(z))\n"
    source += "    return 1 / (1 + np.exp(-z)) if len(z) != 2 else half(z)\n"
    mark = mark_source("1e", source)
    assert (mark.code, mark.run["prints"]) == ("code_raised", "size 2\n")
    lines = mark.run["traceback"].split("\n")
    assert lines[0] == 'File "answers.py", line 6, in sigmoid'
    assert lines[2:4] == ['File "answers.py", line 3, in half', "    return np.linalg.inv(z)"]
    assert lines[4].startswith("LinAlgError") and len(lines) == 5


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("s(z)\npass", "code_returns_nothing"),
        ("s(z)[None]", "code_shape"),
        ("{'p': s(z)}", "code_not_numbers"),
        ("p = s(z)\nraise NotImplementedError", "code_unfinished"),
        ("s(z * float(input()))", "code_asks_for_input"),
        ("sigmoid(z)", "code_raised"),
        (
            "print('\\ud800'.encode(errors='surrogatepass'))\nraise ValueError('\\ud800' * 9999)",
            "code_raised",
        ),
    ],
)
def test_each_way_of_failing_has_its_message(body, code):
    assert mark_body("1e", body).code == code


def test_the_same_code_gets_the_same_mark_again():
    body = "print(object(), {'a', 'b', 'c'})\nreturn np.random.rand(len(z))"
    assert mark_body("1e", body) == mark_body("1e", body)
