"""What the two rows of a step show together, whichever way they are read."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain, pairwise

from checker.deciding.elaborating.symbols import AVERAGES, Symbols
from checker.deciding.elaborating.usage import variable_of
from checker.reading.references import as_reference, counter, shift_of, stem
from checker.reading.tree import Node, bound_names, free_names, ref

_COUNTS = frozenset("mnMN")
USUAL_INDICES = frozenset("ijklc")
_D = ref("d")
Quantity = tuple[str, Node | None]  # a name, with the index above it that tells one layer from the next


def quantity_of(reference: Node) -> Quantity:
    return reference.text, reference.subs[0] if reference.args[0].text == "^" else None


def region_of(node: Node) -> Node | None:
    """What a sum, an integral or a maximum is confined to. None for the whole of something."""
    if node.op == "integral":
        bounds = node.args[0].args
        is_whole = not bounds[1:] or (
            bounds[0].bare.op == "neg" and all(r"\infty" in bound.names() for bound in bounds)
        )
        return (
            None
            if is_whole and not (len(bounds) == 1 and bounds[0].bare.op in ("rel", "add"))
            else node.args[0]
        )
    sets = [one.args[1] for one in node.args[0].args if one.op == "rel" and one.text in "∈∉⊂"]
    return sets[0] if sets else None


def _has_a_pair(node: Node) -> bool:
    return node.op == "big" and any(one.op == "rel" and one.text in "<>≤≥≠" for one in node.args[0].args)


class Survey:
    def __init__(self, rows: tuple[Node, ...], symbols: Symbols) -> None:
        self.rows, self.symbols = rows, symbols
        self.nodes = [node for row in rows for node in row.walk()]
        self.references = list(
            dict.fromkeys(filter(None, (as_reference(n, symbols.raised) for n in self.nodes)))
        )
        self.names = frozenset(node.text for node in self.references)
        self.calls = [node for node in self.references if node.inputs]
        self.shared = rows[0].names() & rows[-1].names() if rows[1:] else frozenset()
        self.counts = {name for node in self.nodes if node.op == "big" for name in node.args[1].names()}
        below = {name for node in self.references if node.subs for name in node.args[0].names()}
        small = {name for name in symbols.indices if name.islower()}  # the K of w_K is a last index
        self.indices = below & (USUAL_INDICES | small) - self.counts

    @cached_property
    def summed(self) -> set[str]:
        """The letters that no row leaves free."""
        others = (row for row in self.rows if not any(_has_a_pair(node) for node in row.walk()))
        return set(self.names).difference(*map(free_names, others))

    @cached_property
    def divisors(self) -> dict[str, Node]:
        """For the i of 1/m Σ_i, that m."""
        products = (pairwise(node.args) for node in self.nodes if node.op == "mul")
        return {
            index: share.args[1].bare
            for share, total in chain.from_iterable(products)
            if share.op == "frac" and total.op == "big" and not total.args[1].args
            if share.args[1].bare.is_letter and share.args[1].bare.text in _COUNTS
            for index in bound_names(total)
        }

    @cached_property
    def probabilities(self) -> list[Node]:
        return [node for node in self.nodes if node.is_call and node.text in self.symbols.densities]

    @cached_property
    def shifts(self) -> dict[str, set[int]]:
        """For each letter that counts the steps of an iteration, what is added to it: t − 1 adds −1."""
        found = defaultdict[str, set[int]](set)
        for sub in (sub for name in self.references for sub in name.subs[:1]):
            if (head := counter(sub)) and head.is_letter and (shift := shift_of(sub)) is not None:
                found[head.text].add(shift)
        return found

    @cached_property
    def gaps(self) -> set[str]:
        """The signs between factors."""
        return {gap for node in self.nodes if node.op == "mul" for gap in node.text}

    @cached_property
    def has_ones(self) -> bool:
        return any(node.op == "transpose" and node.args[0].text == "1" for node in self.nodes)

    @cached_property
    def has_rival_parameters(self) -> bool:
        return len({node.parameters for node in self.calls if node.parameters}) > 1

    @cached_property
    def held_fixed(self) -> set[str]:
        """The variables that both rows condition on, and that neither gives a probability of."""

        def letters(row: Node, are_given: bool) -> set[str]:
            calls = (node for node in row.walk() if node.is_call and node.text in self.symbols.densities)
            events = (e for n in calls for e in (n.given + n.parameters + n.subs if are_given else n.inputs))
            return {variable_name(event) for event in events}

        given = set.intersection(*(letters(row, True) for row in self.rows))
        return given.difference(*(letters(row, False) for row in self.rows))

    @cached_property
    def outside_averages(self) -> set[str]:
        """What stands outside every expectation is not random."""

        def names(node: Node) -> Iterator[str]:
            if node.op == "ref" and node.text in AVERAGES:
                return
            yield from [node.text] * (node.op == "ref")
            cut = next((n for n, arg in enumerate(node.args) if arg.text == "E" and not arg.is_call), None)
            for arg in node.args[:cut] if node.op == "mul" else node.args:
                yield from names(arg)

        return {name for row in self.rows for name in names(row)}

    @cached_property
    def differentiated_by(self) -> set[str]:
        slopes = (node for node in self.nodes if node.op in ("derivative", "nabla"))
        return {name for node in slopes for one in node.args[1:] for name in one.names()}

    @cached_property
    def under_bare_logs(self) -> list[Node]:
        """The argument of each logarithm that shows no base."""
        logs = (node for node in self.nodes if node.op == "fn" and node.text == "log")
        return [node.args[0].bare for node in logs if not node.args[1:]]

    @cached_property
    def varied(self) -> set[str] | None:
        """The letters that it differentiates by or binds. None if a bare ∇ or a prime may vary any."""
        if any(node.op == "prime" or (node.op == "nabla" and not node.args[1:]) for node in self.nodes):
            return None
        return self.differentiated_by | self.regions.keys()

    @cached_property
    def differentials(self) -> list[Node]:
        """What stands after each d that may be a differential."""
        found = [node.inputs[0] for node in self.nodes if node.is_call and node.text == "d" and not node.subs]
        for node in (node for node in self.nodes if node.op == "mul"):
            found += [
                b
                for gap, a, b in zip(node.text, node.args, node.args[1:], strict=False)
                if a == _D and gap == " "
            ]
        return found if found[1:] else []

    @cached_property
    def regions(self) -> dict[str, set[Node | None]]:
        """For each bound letter, all that it is confined to."""
        found = defaultdict[str, set[Node | None]](set)
        for node in self.nodes:
            if node.op in ("big", "integral"):
                for name in bound_names(node) if node.op == "big" else [node.args[2].text]:
                    found[name].add(region_of(node))
        return found

    @cached_property
    def parents(self) -> dict[Quantity, list[tuple[Node, Node]]]:
        """∂y/∂x says that y depends on x. Each y as written there, with the x that it depends on directly."""
        edges = defaultdict[Quantity, dict[Quantity, tuple[Node, Node]]](dict)
        for node in (node for node in self.nodes if node.op in ("derivative", "nabla") and node.args[1:]):
            for variable in node.args[1:]:
                inner = variable.bare.args[0] if variable.bare.op == "transpose" else variable
                if parent := as_reference(inner, self.symbols.raised):
                    for child in self._dependants(node.args[0], parent):
                        edges[quantity_of(child)].setdefault(quantity_of(parent), (child, parent))

        def reaches(start: Quantity, goal: Quantity, depth: int = 8) -> bool:
            return depth > 0 and any(
                one == goal or reaches(one, goal, depth - 1) for one in edges.get(start, ())
            )

        return {
            child: [
                pair for one, pair in direct.items() if not any(reaches(o, one) for o in direct if o != one)
            ]
            for child, direct in edges.items()
        }

    def _dependants(self, function: Node, variable: Node) -> list[Node]:
        if child := as_reference(function, self.symbols.raised):
            inside = {name for node in child.inputs + child.given + child.subs for name in node.names()}
            return [child] * (quantity_of(child) != quantity_of(variable) and variable.text not in inside)
        if function.bare.op == "fn" and variable.text not in function.names():
            return self._dependants(function.bare.args[0], variable)
        return []


def variable_name(event: Node) -> str:
    """X, x, x_i and X = 1 all speak of x."""
    variable = variable_of(event) or next((node for node in event.walk() if node.op == "ref"), event)
    return stem(variable.text).lower() or variable.op


survey_of = lru_cache(maxsize=256)(Survey)
