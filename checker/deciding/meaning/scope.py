"""Everything that a text has said so far, and that later steps may rest on."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field, replace

from checker.deciding.elaborating.symbols import Symbols
from checker.deciding.meaning.patterns import fit, remembered_fit
from checker.deciding.values.axes import Layout
from checker.deciding.values.compare import Relation
from checker.deciding.values.draws import Style
from checker.deciding.values.worlds import Budget, World
from checker.reading.tree import Node, number
from checker.topics.general import GENERAL
from checker.topics.meanings import Domain, Meaning, Topic

MAX_WORLDS = 400
_MOST_MEANINGS = 500  # of one letter
_MOST_FACTS = 30
_MOST_IN_A_SECTION = 10**6  # definitions; so one more in a section renumbers none in the next
_EXTREMES = (r"\mathrm{max}", r"\mathrm{min}")  # of the eigenvalues or singular values
_USUALLY_FUNCTIONS = ("f", "F", "g", "h", "O", "P", r"\Gamma", r"\Phi")


@dataclass(frozen=True)
class Condition:
    """An equation that is assumed, such as a gradient set to 0."""

    left: Node
    right: Node
    line: int


@dataclass(frozen=True)
class Fact:
    """An equation that the text states, and that later steps may substitute."""

    left: Node
    right: Node
    carried: bool = False  # it is a wrong step's result


@dataclass(frozen=True)
class Context:
    conditions: tuple[Condition, ...]
    carried: bool = False  # one of them is a wrong step's result


@dataclass
class Scope:
    topics: list[Topic]  # the likeliest first
    fixed: frozenset[str] = frozenset()  # the letters that an exercise's statement gives their meaning
    symbols: Symbols = field(default_factory=Symbols)
    section: int = 0
    meanings: dict[str, list[Meaning]] = field(default_factory=dict)  # the writer's own, oldest first
    domains: dict[str, Domain] = field(default_factory=dict)
    shapes: dict[tuple[str, int], tuple[str, ...]] = field(
        default_factory=dict
    )  # a name and its count of subscripts
    flows: dict[str, tuple[Node, Node]] = field(
        default_factory=dict
    )  # x → t and dx/dt, from a differential equation
    extended: frozenset[str] = frozenset()  # letters for w or x with the bias put in, as in β = (w; b)
    guards: list[Node] = field(
        default_factory=list
    )  # relations such as k < n or i ≠ j; worlds must obey them
    facts: tuple[Fact, ...] = ()  # the newest first
    contexts: list[Context] = field(default_factory=list)  # the newest first
    cases: dict[tuple[Node, Node], tuple[str, "Scope"]] = field(default_factory=dict)  # as each case found it
    met: frozenset[Node] = frozenset()  # the names in the steps so far
    allowed: dict[str, tuple[str, ...]] = field(default_factory=dict)  # a convention → the options still open
    definitions_made: int = 0
    budget: Budget = field(default_factory=Budget)
    _worlds: dict[tuple[Layout, int, Style], World] = field(default_factory=dict)

    def copy(self) -> "Scope":
        """A scope that can learn more without changing this one. The two share their worlds."""
        return replace(
            self,
            meanings={name: list(meanings) for name, meanings in self.meanings.items()},
            domains=dict(self.domains),
            shapes=dict(self.shapes),
            flows=dict(self.flows),
            guards=list(self.guards),
            contexts=list(self.contexts),
            allowed=dict(self.allowed),
            cases=dict(self.cases),
        )

    def snapshot(self) -> tuple[object, ...]:
        """Equal for two copies of a scope that have learnt the same."""
        meanings = (meaning for meanings in self.meanings.values() for meaning in meanings)
        said = tuple((m.pattern, m.bodies, m.choice, m.section, m.topic, m.serial) for m in meanings)
        tables = (tuple(table.items()) for table in (self.domains, self.shapes, self.flows, self.allowed))
        lists = tuple(self.topics), tuple(self.guards), tuple(self.contexts), self.facts
        cases = tuple((sides, sign, before.snapshot()) for sides, (sign, before) in self.cases.items())
        sets = self.fixed, self.extended, self.met
        return self.symbols.identity, self.section, said, cases, *sets, *tables, *lists

    def become(self, other: "Scope") -> None:
        """Know what another scope knows."""
        vars(self).update(vars(other.copy()), budget=self.budget, _worlds=self._worlds)

    def enter(self, section: int) -> None:
        """At a heading, conditions, stated values and sizes end. A definition lasts until it is replaced."""
        if section != self.section:
            self.section, self.guards, self.contexts, self.flows, self.allowed = section, [], [], {}, {}
            self.cases, self.definitions_made = {}, section * _MOST_IN_A_SECTION
            self.facts = tuple(fact for fact in self.facts if not fact.carried)
            self.forget_sizes({name for name, _ in self.shapes})
            for meanings in self.meanings.values():
                meanings[:] = [meaning for meaning in meanings if not meaning.choice]

    def forget_sizes(self, names: Set[str]) -> None:
        """A declaration that a step goes against may be the mistake, which is then reported once."""
        self.shapes = {
            key: axes for key, axes in self.shapes.items() if not axes or key[0] not in names - self.fixed
        }

    def define(self, pattern: Node, bodies: tuple[Node, ...], choice: str = "") -> None:
        """`choice` is "values" for a number given to a name, and "carried" for a wrong result."""
        if len(pattern.subs) == 2 and pattern.subs[0] == pattern.subs[1] and pattern.subs[0].text in "ink":
            # D_ii = … gives all of a diagonal matrix.
            pattern, bodies = (
                pattern.with_slots(subs=()),
                tuple(Node("fn", "diag", (body,)) for body in bodies),
            )
        meanings = self.meanings.setdefault(pattern.text, [])
        superseded = [
            meaning
            for meaning in meanings
            if (
                meaning.section != self.section
                and not choice
                and fit(Meaning(pattern, bodies), meaning.pattern)
            )
            or (meaning.pattern == pattern and meaning.choice == choice)
        ]
        meanings[:] = [meaning for meaning in meanings[-_MOST_MEANINGS:] if meaning not in superseded]
        self.definitions_made += 1
        meanings.append(
            Meaning(
                pattern,
                bodies,
                choice=choice,
                section=self.section,
                topic=self.topics[0].name,
                counts_named=self.symbols.counts - self.symbols.indices,
                serial=self.definitions_made,
            )
        )

    def definitions(self, reference: Node) -> list[Meaning]:
        """The writer's definitions that fit a name, newest first."""
        meanings = self.visible(reference, self.topics[0]) if reference.text in self.meanings else []
        return [meaning for meaning in meanings if not meaning.choice and remembered_fit(meaning, reference)]

    def visible(self, reference: Node, topic: Topic) -> list[Meaning]:
        """What the writer has said of a letter, newest first. A new topic takes its own letters back."""
        name, subs = reference.text, reference.subs
        meanings = self.meanings.get(name, [])[::-1]
        if subs:  # a long list is mostly of a_1, a_2 and so on
            numbers = ("", subs[0].bare.text)
            meanings = [meaning for meaning in meanings if meaning.number in numbers]
        if name in self.fixed or name not in topic.letters:
            return meanings
        return [
            meaning for meaning in meanings if meaning.section == self.section or meaning.topic == topic.name
        ]

    def beneath(self, meaning: Meaning) -> set[str]:
        """The free letters of a definition, and those of the definitions under it."""
        found, pending = set[str](), [meaning]
        while pending:
            new = pending.pop().free_letters - found
            found |= new
            pending += [one for name in new for one in self.meanings.get(name, [])[-2:]]
        return found

    def record(self, fact: Fact) -> None:
        if fact not in self.facts:
            rivals = [old for old in self.facts if old.left == fact.left][1:]
            self.facts = (fact, *(old for old in self.facts[:_MOST_FACTS] if old not in rivals))

    def is_only_possible(self, topic: Topic) -> bool:
        """A topic that ranks below general mathematics may confirm a step, but is no evidence against one."""
        return GENERAL in self.topics[: self.topics.index(topic)]

    def declares(self, name: str) -> bool:
        return name in self.domains or any(name == shaped for shaped, _ in self.shapes)

    def primes_are_names(self) -> bool:
        """After J′(w) := …, a prime marks a second function and no derivative."""
        primed = (
            meaning for name, meanings in self.meanings.items() if name[-1] == "'" for meaning in meanings
        )
        return any(meaning.pattern.inputs and meaning.section == self.section for meaning in primed)

    def guard(self, relation: Node) -> None:
        self.guards = [
            *(guard for guard in self.guards[-6:] if set(guard.args) != set(relation.args)),
            relation,
        ]

    def take_case(self, left: Node, sign: str, right: Node) -> None:
        """At "if θ < 0", what was said since "if θ > 0" ends."""
        earlier_sign, before = self.cases.get((left, right), (sign, self))
        if earlier_sign != sign:
            self.contexts, self.facts, self.meanings = before.contexts, before.facts, before.copy().meanings
        self.cases[left, right] = sign, replace(self.copy(), cases={})

    def only_assumes(self) -> bool:
        """Any row may use "suppose Ax = b". An equation that is being solved makes wrong rows true."""
        conditions = (condition for context in self.contexts for condition in context.conditions)
        return not self.topics[0].unknowns and all(condition.right != number(0) for condition in conditions)

    def assume(self, condition: Condition) -> None:
        self.contexts = [
            replace(c, conditions=(*c.conditions[-5:], condition)) for c in self.contexts or [Context(())]
        ]

    def hear(self, text: str) -> None:
        """Note the conventions that a stretch of text announces."""
        heard: dict[str, list[str]] = {}
        for topic in self.topics:
            for (choice, option), pattern in topic.conventions.items():
                if re.search(pattern, text):
                    heard.setdefault(choice, []).append(option)
        self.allowed |= {choice: tuple(options) for choice, options in heard.items()}

    def is_function(self, reference: Node) -> bool:
        """Whether a bracket after this name holds its arguments, whatever is in the bracket."""
        name = reference.text
        if own := self.definitions(reference) or (
            name in ("p", "q") and self.definitions(replace(reference, text=name.upper()))
        ):
            return bool(own[0].pattern.inputs) and (name not in ("p", "q") or not reference.subs)
        if self.declares(name) and name not in self.symbols.functions:
            return False
        if name in (r"\lambda", r"\sigma") and any(sub.text in _EXTREMES for sub in reference.subs):
            return True
        known = [
            m
            for topic in self.topics
            for m in topic.meanings.get(name, [])
            if m.standing != "exact" and remembered_fit(m, reference)
        ]
        exact = [meaning for meaning in known if len(meaning.pattern.subs) == len(reference.subs)] or known
        if not exact:
            return name in _USUALLY_FUNCTIONS or name in self.symbols.functions
        return any(meaning.pattern.inputs and meaning.bodies for meaning in exact)

    def worlds_for(self, relation: Relation) -> Iterator[World]:
        return (self.world(relation.layout, seed, style) for seed, style in relation.plan())

    def world(self, layout: Layout, seed: int, style: Style) -> World:
        """Worlds are kept, because rows have parts in common. An exercise keeps them for a whole class."""
        if len(self._worlds) > MAX_WORLDS:
            self._worlds.clear()
        key = (layout, seed, style)
        world = self._worlds.get(key)
        if world is None or not world.may_be_shared:
            world = self._worlds[key] = World(layout, seed, style, self.budget)
        return world
