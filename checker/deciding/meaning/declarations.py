"""What a text says about its symbols: their ranges, and whether they are numbers, vectors or matrices."""

from dataclasses import replace
from fractions import Fraction

from checker.deciding.meaning.patterns import as_reference
from checker.deciding.meaning.scope import Scope
from checker.reading.tree import Node
from checker.topics.meanings import REAL, Domain

_REALS = (r"\mathbb{R}", "R", r"\mathcal{R}")
_INTEGERS = (r"\mathbb{N}", r"\mathbb{Z}")
_FLIPPED = {"<": ">", ">": "<", "≤": "≥", "≥": "≤", "≠": "≠", "≺": "≻", "⪯": "⪰"}


def constant(node: Node) -> Fraction | None:
    node = node.bare
    if node.op == "num":
        return Fraction(node.text)
    parts = [constant(arg) for arg in node.args] if node.op in ("neg", "frac") else [None]
    match parts:
        case [Fraction() as value]:
            return -value
        case [Fraction() as above, Fraction() as below] if below:
            return above / below
    return None


def bounded_symbol(left: Node, sign: str, right: Node) -> tuple[Node, str, Fraction] | None:
    """The symbol, sign and number of a relation such as 0 < p, with the symbol put first."""
    for symbol, toward, other in ((left, sign, right), (right, _FLIPPED.get(sign, ""), left)):
        reference, bound = as_reference(symbol), constant(other)
        if reference and bound is not None and toward:
            return reference, toward, bound
    return None


def declare_bound(scope: Scope, symbol: Node, sign: str, bound: Fraction) -> None:
    domain = scope.domains.get(symbol.text, REAL)
    if sign in "≻⪰" or (sign in ">≥" and len(scope.shapes.get((symbol.text, len(symbol.subs)), ())) == 2):
        domain = Domain(matrix="definite")
    elif sign == "≠":
        domain = replace(domain, nonzero=True)
    elif sign in ">≥":
        domain = replace(
            domain,
            low=bound,
            closed=sign == "≥",
            high=domain.high if (domain.high or bound + 1) > bound else None,
        )
    elif sign in "<≤":
        domain = replace(
            domain,
            high=bound,
            closed=sign == "≤",
            low=domain.low if domain.low is None or domain.low < bound else None,
        )
    scope.domains[symbol.text] = domain


def declare_member(scope: Scope, symbol: Node, space: Node) -> None:
    """symbol ∈ space."""
    space, name = space.bare, symbol.text
    base = space.args[0].bare if space.op == "pow" else space
    values = [constant(item) for item in space.args] if space.op in ("set", "tuple") else []
    if base.op == "ref" and base.text.removesuffix("^{+}") in _REALS:
        scope.domains[name] = (
            replace(REAL, low=Fraction(0)) if base.text.endswith("+}") else scope.domains.get(name, REAL)
        )
        scope.shapes[name, len(symbol.subs)] = _axes(space.args[1].bare) if space.op == "pow" else ()
    elif base.op == "ref" and base.text.removesuffix("^{+}") in _INTEGERS:
        scope.domains[name] = Domain(integer=True)
    elif space.op == "tuple" and len(values) == 2:
        scope.domains[name] = Domain(
            low=values[0], high=values[1], closed=space.text == "[[", stated=values != [None, None]
        )
    elif (
        space.op == "set" and values and all(value is not None and value.denominator == 1 for value in values)
    ):
        scope.domains[name] = Domain(among=tuple(int(value or 0) for value in values))


def _axes(size: Node) -> tuple[str, ...]:
    sizes = size.args if size.op == "mul" and size.text == "·" else (size,)
    return tuple(
        f"={part.text}"
        if part.op == "num" and part.text.isdigit()
        else part.text
        if part.is_letter
        else "?" + "".join(sorted(part.names()))
        for part in (part.bare for part in sizes)
    )


def declare_qualities(scope: Scope, symbol: Node, qualities: set[str]) -> None:
    """What the prose beside a symbol calls it."""
    name, key = symbol.text, (symbol.text, len(symbol.subs))
    domain = scope.domains.get(name, REAL)
    if qualities & {"definite", "semidefinite", "symmetric"}:
        scope.domains[name] = Domain(
            matrix="symmetric" if qualities <= {"symmetric", "matrix", "real"} else "definite"
        )
        scope.shapes.setdefault(key, (f"?{name}", f"?{name}"))
    elif qualities & {"positive", "nonnegative"} and domain.low is None:
        scope.domains[name] = replace(
            domain, low=Fraction(0), closed="positive" not in qualities, integer="integer" in qualities
        )
    elif qualities & {"nonzero", "real", "integer"}:
        scope.domains[name] = replace(
            domain, nonzero=domain.nonzero or "nonzero" in qualities, integer="integer" in qualities
        )
    if qualities & {"vector", "matrix"} and not symbol.inputs:
        scope.shapes.setdefault(key, _guessed(name, "matrix" in qualities))


def _guessed(name: str, is_matrix: bool) -> tuple[str, ...]:
    return (f"?{name} rows", f"?{name} columns") if is_matrix else (f"?{name}",)


def _is_capital(name: str) -> bool:
    return name.lstrip("\\")[0].isupper() and name != "I"


def guess_shapes(scope: Scope, tree: Node) -> None:
    """Whatever is transposed, has a norm, or is multiplied by a transpose, is a vector or matrix."""
    for node in tree.walk():
        if node.op in ("transpose", "norm") or (node.op == "fn" and node.text in ("trace", "det")):
            _note_shaped(scope, node.args[0])
        elif node.op == "mul":
            expects_more = False
            for factor in node.args:
                if factor.op == "transpose":
                    expects_more = True
                elif expects_more and factor.bare.op in ("ref", "add", "pow"):
                    inverted = factor.op == "pow" and constant(factor.args[1]) == -1
                    symbol = factor.args[0] if inverted else factor
                    _note_shaped(scope, symbol)
                    expects_more = inverted or (symbol.op == "ref" and _is_capital(symbol.text))


def _note_shaped(scope: Scope, node: Node) -> None:
    node = node.bare
    if node.op in ("add", "neg", "mul"):
        for arg in node.args:
            if node.op != "mul" or arg is node.args[-1] or _is_capital(arg.text or "x"):
                _note_shaped(scope, arg)
    elif (symbol := as_reference(node)) and not symbol.inputs and symbol.text != "I":
        shapes = (shape for (name, _), shape in scope.shapes.items() if name == symbol.text)
        if not any(shape and shape[0][0] != "?" for shape in shapes):
            guess = _guessed(symbol.text, _is_capital(symbol.text))
            scope.shapes.setdefault((symbol.text, len(symbol.subs)), guess)
