"""One way to read a step: a topic, and an option for everything that is still open in it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from checker.deciding.elaborating.symbols import Typing
from checker.deciding.meaning.scope import Fact, Scope
from checker.deciding.meaning.survey import USUAL_INDICES, Survey, survey_of
from checker.deciding.values.axes import Axes
from checker.deciding.values.tensors import Tensor
from checker.deciding.values.terms import Term
from checker.findings import Finding, FindingError
from checker.reading.references import USUALLY_RAISED, Raised
from checker.reading.tree import Node
from checker.topics.meanings import SHORTHAND, Meaning, Table, Topic


@dataclass(slots=True)
class Deferred:
    """An argument, to be read where the definition uses it but with the names of the place it came from."""

    node: Node
    names: "Names"
    expanding: frozenset[object]


# What is bound where a node stands. Under "@x" is the index of the point at which x is being taken.
Names = Mapping[str, Tensor | Deferred]


@dataclass
class Reading:
    """The options taken, and what was noticed on the way."""

    topic: Topic
    preset: Mapping[str, str]  # the options asked for; any other is the usual one
    choices: dict[str, str] = field(default_factory=dict)
    forks: list[tuple[str, Sequence[str]]] = field(default_factory=list)  # choices with options, in order
    doubts: list[Finding] = field(default_factory=list)  # the guesses that it rests on
    own: dict[Table, str] = field(default_factory=dict)  # tables for the writer's own symbols, in LaTeX
    valued: set[str] = field(default_factory=set)  # the names whose stated numbers were used
    spelt: dict[str, str] = field(default_factory=dict)  # a topic's letter → the writer's
    axis_of: dict[str, str] = field(default_factory=dict)  # an index variable → the axis it runs along

    @property
    def shorthand(self) -> list[str]:
        return [option for option in self.choices.values() if option in SHORTHAND]

    def doubted_names(self, code: str) -> set[str]:
        return {doubt.values["name"] for doubt in self.doubts if doubt.code == code}

    def alternatives(self) -> list[tuple[str, str]]:
        """The options not taken, of the choices met after the last preset one. So no reading comes twice."""
        settled = max((n + 1 for n, (key, _) in enumerate(self.forks) if key in self.preset), default=0)
        return [(key, option) for key, options in self.forks[settled:] for option in options[1:]]


class Interpreting(ABC):
    """What the rule for each operator may ask of the interpreter."""

    rounding = False  # whether decimals stand for every value that rounds to them
    is_result = False  # whether the side is a vector or matrix of bare numbers, each of which may be rounded
    bases: tuple[str, ...] = ()  # those that a bare log may have, beside e
    is_reading_index = False

    def __init__(self, scope: Scope, topic: Topic, preset: Mapping[str, str], rows: Sequence[Node]) -> None:
        self.scope, self.topic, self.symbols = scope, topic, scope.symbols
        self.reading = Reading(topic, preset)
        self.axes = Axes()
        self.axis_of, self.own = self.reading.axis_of, self.reading.own
        self.open_sums = 0  # how many enclose what is being read
        self.touched: set[Table] = set()
        self.letters_read: set[str] = set()
        self.expanding: frozenset[object] = frozenset()  # a definition cannot use itself

        self.step: Survey = survey_of(tuple(rows), scope.symbols)
        self.mentioned = self.step.names | (scope.fixed & scope.domains.keys())
        self.has_extended_vectors = not self.mentioned.isdisjoint(scope.extended)
        self.counts, self.indices = set(self.step.counts), set(self.step.indices)
        self.any_index = USUAL_INDICES | scope.symbols.indices
        self.facts: dict[str, list[Fact]] = {}  # by the operator of the left side
        for fact in scope.facts:
            self.facts.setdefault(fact.left.op, []).append(fact)

    @abstractmethod
    def value(self, node: Node, names: Names) -> Tensor: ...

    @abstractmethod
    def reference(self, node: Node) -> Node | None: ...

    @abstractmethod
    def index(self, node: Node, names: Names, axis: str = "") -> Term: ...

    @abstractmethod
    def force(self, binding: Tensor | Deferred, axis: str | None = None) -> Tensor: ...

    @abstractmethod
    def component(self, tensor: Tensor, subs: Sequence[Node], names: Names) -> Tensor: ...

    @abstractmethod
    def stack(self, entry: Node, letter: str, names: Names) -> Tensor: ...

    @abstractmethod
    def test(self, relation: Node, names: Names) -> Term: ...

    @cached_property
    def typing(self) -> Typing:
        typings = self.symbols.typings
        return (
            typings[int(self.choose("typing", [str(n) for n in range(len(typings))]))]
            if typings[1:]
            else typings[0]
        )

    @cached_property
    def raised(self) -> Raised:
        return self.symbols.raised | USUALLY_RAISED if self.topic.raises_indices else self.symbols.raised

    def choose(self, key: str, options: Sequence[str]) -> str:
        reading = self.reading
        if key not in reading.choices:
            allowed = self.scope.allowed.get(key, options)
            still_open = [option for option in options if option in allowed] or options
            reading.choices[key] = reading.preset.get(key, still_open[0])
            if len(still_open) > 1:
                reading.forks.append((key, still_open))
        return reading.choices[key]

    def prefers(self, key: str, option: str, other: str, usually: bool = True) -> bool:
        """A choice of two, which is `option` in the usual reading if `usually`."""
        return self.choose(key, (option, other) if usually else (other, option)) == option

    def variant(self, key: str, trees: Sequence[Node]) -> Node:
        """One of the trees that a row can mean."""
        return trees[int(self.choose(key, [str(n) for n in range(len(trees))]))] if trees[1:] else trees[0]

    def defer(self, node: Node, names: Names) -> Deferred:
        return Deferred(node, names, self.expanding)

    def is_bounded(self, name: str) -> bool:
        domain = self.scope.domains.get(name)
        return domain is not None and (domain.low, domain.high) != (None, None)

    def announces(self, key: str) -> bool:
        return key in self.scope.allowed

    def doubt(self, code: str, **values: str) -> None:
        self.reading.doubts.append(Finding(code, values))

    def is_in_topic(self) -> bool:
        """Whether a topic's own formula is being read, and no writer's."""
        return any(isinstance(outer, Meaning) and outer.section is None for outer in self.expanding)

    def canonical(self, name: str) -> str:
        """The topic's letter for a writer's: w for θ, unless the step has both."""
        for letters in self.topic.respelt.get(name, ()):
            if name in self.scope.extended:
                return letters[0]
            if self.mentioned.isdisjoint(letters[: letters.index(name)]):
                domain = self.scope.domains.get(name)
                is_declared = domain is not None and not domain.nonzero and len(letters) > 2
                if not is_declared and self.prefers(name, letters[0], "its own"):
                    self.reading.spelt.setdefault(letters[0], name)
                    return letters[0]
        return name

    def runs_along(self, index: Term, axis: str) -> None:
        """Record that a term is used as an index on an axis."""
        self.axes.add(axis)
        if index.op == "num" and isinstance(index.data, int) and (index.data < 10 or axis[0] != "?"):
            self.axes.highest[axis] = max(index.data, self.axes.highest.get(axis, 0))
            if index.data == 0 and self.reading.preset.get("index 0") != "apart":
                self.axes.with_zero.add(axis)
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
                self.axes.join(part.data.name, axis if index is part else part.data.name)
