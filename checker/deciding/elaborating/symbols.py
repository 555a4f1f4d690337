"""The table of symbols that the rest of the engine reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Literal, NamedTuple

from checker.reading.references import NOT_RAISED, Raised, is_label
from checker.reading.tree import Node, kept
from checker.topics.meanings import Domain

Kind = Literal["number", "column", "row", "matrix"]
RANKS: dict[Kind, int] = {"number": 0, "column": 1, "row": 1, "matrix": 2}
AVERAGES = ("E", r"\mathrm{Var}", r"\mathrm{Cov}")
DENSITIES = frozenset(("P", "Q", r"\tilde{P}"))


class Key(NamedTuple):
    """One use of a letter. x, x_i, x_0, x^{(i)} and x(t) may each be of another kind."""

    name: str
    scripts: str = ""  # for each: ^ if raised, # for a number or a label, i for any other
    is_call: bool = False


Typing = Mapping[Key, Kind]


@kept
def key_of(reference: Node) -> Key:
    scripts = "".join("#" if sub.op == "num" or is_label(sub) else "i" for sub in reference.subs)
    is_raised = reference.args[0].text == "^"
    return Key(reference.text, "^" + scripts[1:] if is_raised else scripts, bool(reference.inputs))


@dataclass(frozen=True, eq=False)
class Symbols:
    typings: tuple[Typing, ...] = field(default=({},))  # the section's, then any that suits one chain better
    certain: frozenset[str] = frozenset()  # names whose kind is declared, in symbols or in words
    shown: frozenset[Key] = frozenset()  # those that are declared, bold or transposed, and not just inferred
    domains: Mapping[str, Domain] = field(default_factory=dict)  # what words, or its role, say of a name
    properties: frozenset[str] = frozenset()  # those that the prose speaks of, with or without a symbol
    raised: Raised = NOT_RAISED
    called: frozenset[str] = frozenset()  # names that have arguments somewhere
    functions: frozenset[str] = frozenset()  # names that always have arguments
    variances: frozenset[str] = frozenset()  # of Gaussians, as long as they are taken for numbers
    counts: frozenset[str] = frozenset()  # letters that sums run up to, or that give a dimension
    indices: frozenset[str] = frozenset()  # letters that sums run over as subscripts
    densities: frozenset[str] = DENSITIES
    random: frozenset[str] = frozenset()
    constant: frozenset[str] = frozenset()
    moments: tuple[Node, ...] = ()  # E(x) = … and Var(x) = …, where words say so
    crowded: frozenset[str] = frozenset()  # letters of which one probability has two, as in p(x_2|x_1)
    has_bare_log: bool = False  # whether "log" has been typed with no base, since "ln" is read as it too
    shortened: frozenset[Node] = frozenset()  # K_k, if a bare K may stand for it

    @cached_property
    def uses(self) -> dict[str, list[Key]]:
        found: dict[str, list[Key]] = {}
        for key in self.typings[0]:
            found.setdefault(key.name, []).append(key)
        return found

    @cached_property
    def in_full(self) -> dict[str, Node]:
        return {name.text: name for name in self.shortened}

    @cached_property
    def identity(self) -> tuple[object, ...]:
        """Equal for two tables that say the same."""
        typings = tuple(frozenset(typing.items()) for typing in self.typings)
        sets = (getattr(self, one.name) for one in fields(self) if one.name not in ("typings", "domains"))
        return typings, frozenset(self.domains.items()), *sets
