"""One way to read a step: a topic, and an option for everything that is ambiguous in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from checker.deciding.meaning.scope import Scope
from checker.deciding.values.axes import Axes
from checker.deciding.values.tensors import Tensor
from checker.deciding.values.terms import Term
from checker.findings import Finding, FindingError
from checker.reading.tree import Node
from checker.topics.meanings import SHORTHAND, Meaning, Table, Topic

USUAL_INDICES = frozenset("ijklc")


@dataclass(slots=True)
class Deferred:
    """An argument, to be read where the definition uses it but with the names of the place it came from."""

    node: Node
    names: "Names"
    expanding: frozenset[Meaning]


Names = Mapping[str, Tensor | Deferred]


class Reading:
    def __init__(self, scope: Scope, topic: Topic, preset: Mapping[str, str], rows: Sequence[Node]) -> None:
        self.scope, self.topic, self.preset = scope, topic, preset
        self.choices: dict[str, str] = {}
        self.forks: list[tuple[str, Sequence[str]]] = []  # the choices that had other options, in order
        self.doubts: list[Finding] = []  # with any of these it may confirm a step, but not accuse one
        self.axes = Axes()
        self.axis_of: dict[str, str] = {}  # an index variable → the axis it runs along
        self.open_sums = 0  # how many enclose what is being read
        self.touched: set[Table] = set()
        self.own: dict[Table, str] = {}  # tables for the writer's own symbols, with their LaTeX
        self.valued: set[str] = set()  # the names whose stated numbers were used
        self.expanding: frozenset[Meaning] = frozenset()  # a definition cannot use itself
        self.spelt: dict[str, str] = {}  # a topic's letter → the writer's

        nodes = [node for row in rows for node in row.walk()]
        refs = [node for node in nodes if node.op == "ref"]
        self.mentioned = {node.text for node in refs}
        self.calls = {node for node in refs if node.inputs}
        if scope.frozen:
            self.mentioned |= scope.domains.keys()
        self.has_extended_vectors = not self.mentioned.isdisjoint(scope.extended)
        self.counts = {name for node in nodes if node.op == "big" for name in node.args[1].names()}
        below = {name for node in refs if node.subs for name in node.args[0].names()}
        self.indices = below & USUAL_INDICES - self.counts

    def choose(self, key: str, options: Sequence[str]) -> str:
        if key not in self.choices:
            still_open = [
                option for option in options if option in self.scope.allowed.get(key, options)
            ] or options
            self.choices[key] = self.preset.get(key, still_open[0])
            if len(still_open) > 1:
                self.forks.append((key, still_open))
        return self.choices[key]

    def is_bounded(self, name: str) -> bool:
        domain = self.scope.domains.get(name)
        return domain is not None and (domain.low, domain.high) != (None, None)

    def announces(self, key: str) -> bool:
        return key in self.scope.allowed

    def doubt(self, code: str, **values: str) -> None:
        self.doubts.append(Finding(code, values))

    @property
    def shorthand(self) -> list[str]:
        return [option for option in self.choices.values() if option in SHORTHAND]

    def doubted_names(self, code: str) -> set[str]:
        return {doubt.values["name"] for doubt in self.doubts if doubt.code == code}

    def alternatives(self) -> list[tuple[str, str]]:
        """The options not taken, of the choices met after the last preset one. So no reading comes twice."""
        settled = max((n + 1 for n, (key, _) in enumerate(self.forks) if key in self.preset), default=0)
        return [(key, option) for key, options in self.forks[settled:] for option in options[1:]]

    def canonical(self, name: str) -> str:
        """The topic's letter for a writer's: w for θ, unless the step has both."""
        for letters in self.topic.respelt.get(name, ()):
            if name in self.scope.extended:
                return letters[0]
            if self.mentioned.isdisjoint(letters[: letters.index(name)]):
                is_declared = (
                    name in self.scope.domains and not self.scope.domains[name].nonzero and len(letters) > 2
                )
                if not is_declared and self.choose(name, (letters[0], "its own")) == letters[0]:
                    self.spelt.setdefault(letters[0], name)
                    return letters[0]
        return name

    def runs_along(self, index: Term, axis: str) -> None:
        """Record that a term is used as an index on an axis."""
        self.axes.add(axis)
        if index.op == "num" and isinstance(index.data, int):
            self.axes.highest[axis] = max(index.data, self.axes.highest.get(axis, 0))
            if index.data == 0 and self.choose("index 0", ("inside", "apart")) == "inside":
                self.axes.from_zero.add(axis)
        for part in (index, *index.args) if index.op == "add" else (index,):
            if part.op == "var":
                earlier = self.axis_of.setdefault(part.data, axis)
                if earlier == axis:
                    continue
                roles = [{name for name in self.axes.add(one) if name[0] == "#"} for one in (earlier, axis)]
                if all(roles) and roles[0].isdisjoint(roles[1]):
                    raise FindingError("index_roles_clash")
                self.axes.join(earlier, axis)
            elif part.op == "cell" and part.data.domain.place_on:
                self.axes.join(part.data.domain.place_on, axis)
            elif part.op == "cell" and not part.args and part.data in self.own:
                self.axes.join(part.data.name, axis)
