"""A wrong row, with the symbols and expressions around it that an edit may draw on."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice, product

from checker.deciding.meaning.patterns import fit
from checker.deciding.meaning.scope import Scope
from checker.deciding.repair.source import Edit, Phrase, Site, Source
from checker.reading.printing import latex
from checker.reading.references import USUALLY_RAISED, as_reference
from checker.reading.tree import Node, bound_names, free_names, ref
from checker.topics.meanings import Meaning, Topic

Finder = Callable[["Draft", Site], Iterator[Edit]]

_MAX_DEFINITIONS = 6
_NO_EXPRESSION = ("list", "rel", "dots", "words", "set", "group", "neg")


class Draft:
    def __init__(
        self, scope: Scope, topic: Topic, source: Source, other: Node, other_source: Source | None
    ) -> None:
        self.scope, self.topic, self.source, self.other = scope, topic, source, other
        self._sources = [source, *([other_source] if other_source else [])]
        self._trees = [other, source.tree, *self._definitions(other)]
        self._nodes = {id(node): node for tree in self._trees for node in tree.walk()}

    def _definitions(self, tree: Node) -> list[Node]:
        """What the names in a tree are defined to be, and the names in those definitions."""
        trees = [tree]
        for defining in islice(trees, _MAX_DEFINITIONS):  # the list grows as it is walked
            names = dict.fromkeys(node for node in defining.walk() if node.op == "ref")
            bodies = (meaning.bodies[0] for name in names for meaning in self._meanings(name)[:1])
            trees += [body for body in dict.fromkeys(bodies) if body not in trees]
        return trees[1:_MAX_DEFINITIONS]

    def _meanings(self, name: Node) -> list[Meaning]:
        standard = (m for m in self.topic.meanings.get(name.text, []) if m.standing == "firm" and m.bodies)
        return self.scope.definitions(name) or [meaning for meaning in standard if fit(meaning, name)]

    def is_written(self, node: Node) -> bool:
        """Whether this very object is part of the text, and so no edit has been inside it."""
        return id(node) in self._nodes

    def spelt(self, node: Node) -> Phrase:
        source = next((source for source in self._sources if node in source), None)
        return source.spelt(node) if source else Phrase(node, latex(node))

    def indexed(self, symbol: Node, subs: tuple[Node, ...]) -> Phrase:
        """A symbol with other indices, in the writer's habit: x_i, or x^{(i)}_j."""
        name = as_reference(symbol, USUALLY_RAISED) or symbol
        tokens = ((source, source.token(symbol)) for source in self._sources if symbol in source)
        text = next((source.text[token.start : token.end] for source, token in tokens if token), name.text)
        below = list(subs)
        if subs and (name.text, subs[0]) in self._raised:
            text += f"^{{({latex(below.pop(0))})}}"
        letters = ",".join(map(latex, below))
        text += f"_{{{letters}}}" if letters[1:] else f"_{letters}" * bool(letters)
        return Phrase(name.with_slots(subs=subs), text + latex(ref("", (), name.inputs, name.given)))

    @cached_property
    def _raised(self) -> set[tuple[str, Node]]:
        names = (as_reference(node) for node in self._nodes.values() if node.op == "pow")
        return {(name.text, name.subs[0]) for name in names if name}

    @cached_property
    def indices(self) -> list[str]:
        """The letters that are summed over or written as indices."""
        letters = []
        for node in self._nodes.values():
            if node.op == "big" and node.text in ("sum", "prod"):
                letters += bound_names(node)
            elif name := as_reference(node, USUALLY_RAISED):
                letters += [sub.text for sub in name.subs if sub.is_letter and sub.text in "ijklmnt"]
                letters += [name.text] * (name.text in self.topic.variables)
        return list(dict.fromkeys(letters))

    @cached_property
    def counted(self) -> list[str]:
        """The letters that sums run up to."""
        sums = [node for node in self._nodes.values() if node.op == "big"]
        letters = [bound.text for node in sums for bound in node.args[1].args if bound.is_letter]
        letters += sorted(self.other.names() & self.scope.symbols.counts)
        return list(dict.fromkeys(letters or "N" * bool(sums)))

    @cached_property
    def symbols(self) -> list[Phrase]:
        """Each name that stands for a value, and each with a free index of the other side.

        ∂/∂w_j turns f_k into f_j, and x_i into x_{i,j}.
        """
        found: dict[Node, Phrase] = {}
        for node in (node for tree in self._trees for node in _expressions(tree)):
            name = as_reference(node, USUALLY_RAISED)
            if name and name not in found and not (name.is_letter and name.text in self.indices):
                found[name] = self.spelt(node)
        free = [letter for letter in self.indices if letter in free_names(self.other) - {"x", "y"}]
        for (name, symbol), letter in product(list(found.items()), map(ref, free)):
            if (
                letter not in name.subs
                and name.is_call <= len(name.subs) < 2
                and name.text not in self.counted
            ):
                for subs in [(letter,), *[(*name.subs, letter)] * (name.text == "x")]:
                    found.setdefault(name.with_slots(subs=subs), self.indexed(symbol.tree, subs))
        return sorted(found.values(), key=lambda symbol: len(symbol.text) > 12)

    @cached_property
    def donors(self) -> list[Phrase]:
        """Subexpressions to borrow: first the small ones that the row before has and this row has lost."""
        kept, near = set(self.source.tree.walk()), set(self.other.walk())
        lacking = free_names(self.other) - free_names(self.source.tree)

        def remoteness(tree: Node) -> int:
            return (
                size(tree)
                + 6 * (tree in kept)
                + 3 * (tree not in near)
                + 4 * lacking.isdisjoint(tree.names())
            )

        found = dict.fromkeys(node for tree in self._trees for node in _expressions(tree))
        donors = [
            *self.symbols,
            *(self.spelt(node) for node in found if not as_reference(node, USUALLY_RAISED)),
        ]
        return sorted(
            (donor for donor in donors if donor.tree != self.other and not _has_derivative(donor.tree)),
            key=lambda donor: remoteness(donor.tree),
        )


def _expressions(node: Node) -> Iterator[Node]:
    """The subtrees that have a value of their own, outermost first."""
    if node.op not in _NO_EXPRESSION:
        yield node
    inside: tuple[Node, ...]
    if node.op == "ref":
        inside = node.inputs if len(node.inputs) == 1 and not node.given else ()
    elif node.op == "big":
        inside = node.args[-1:]
    else:
        inside = () if node.op == "pow" and as_reference(node, USUALLY_RAISED) else node.args
    for arg in inside:
        yield from _expressions(arg)


def _has_derivative(node: Node) -> bool:
    return any(part.op in ("derivative", "nabla", "prime") for part in node.walk())


def size(node: Node) -> int:
    return sum(part.op not in ("list", "group") for part in node.walk())
