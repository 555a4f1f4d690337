"""Chains → the table of symbols for each. Declarations outrank usage, which outranks a default."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from checker.deciding.elaborating import usage
from checker.deciding.elaborating.kinds import Prior, Row, best_typing, is_capital, least_odd, oddity, row_of
from checker.deciding.elaborating.laws import moments_in_words
from checker.deciding.elaborating.properties import PROPERTIES, spoken_of
from checker.deciding.elaborating.statements import Statement, StatementReader
from checker.deciding.elaborating.symbols import RANKS, Key, Kind, Symbols, Typing, key_of
from checker.deciding.elaborating.words import described
from checker.reading.chains import Chain
from checker.reading.cursor import IsFunction
from checker.reading.formulas import Formula
from checker.reading.references import Raised, as_reference, stem
from checker.reading.tree import Node
from checker.topics.meanings import REAL, Domain

REALS = (r"\mathbb{R}", "R", r"\mathcal{R}")
_BY_RANK: tuple[Kind, ...] = ("number", "column", "matrix")
_IN_WORDS: dict[str, Kind] = {"matrix": "matrix", "vector": "column", "number": "number"}
# What it costs to go against each source of evidence. One odd row costs about 3.
_DECLARED, _WORDS, _COUNT, _BOLD, _EARLIER, _KIN, _HINT = 8, 4, 4, 2.5, 1.2, 0.4, 0.3
_ODD_CHAIN = 2.0
_BARE_LOG = re.compile(r"log(?!\W*_)", re.IGNORECASE)


def elaborate(section: Sequence[Chain], reader: StatementReader, earlier: Symbols) -> list[Symbols]:
    """The symbols of each chain of a section."""
    return _symbols(list(map(reader.read, section)), earlier, Symbols())


def elaborate_whole(chains: Sequence[Chain], is_function: IsFunction, given: Symbols) -> Symbols:
    """One table for an answer, under what its exercise has `given`."""
    tables = _symbols(list(map(StatementReader(is_function).read, chains)), given, given)
    return replace(tables[0], typings=tables[0].typings[:1]) if tables else given


def stated_symbols(formulas: Sequence[Node]) -> Symbols:
    """The table for the formulas of an exercise's statement."""
    section = [
        Statement(list(tree.args), [tree.text], [tree.args[0]]) if tree.op == "rel" else Statement([tree])
        for tree in formulas
    ]
    return _symbols(section or [Statement([])], Symbols(), Symbols())[0]


def _symbols(section: Sequence[Statement], earlier: Symbols, given: Symbols) -> list[Symbols]:
    used = [tree for one in section if one.is_used for tree in one.trees]
    nodes = [node for tree in used for node in tree.walk()]
    chains = [statement.chain for statement in section if statement.chain]
    heads = [statement.trees[0].bare for statement in section if statement.signs[:1] == ["="]]
    raised = earlier.raised | usage.raised_indices(
        nodes, heads, {name for one in section for name, _ in one.bold}
    )
    said = _said(section, raised)
    declared = {key: kind for statement in section for key, kind in _declared(statement, raised)}
    in_words = {key: kind for key, words in said.items() if (kind := _kind_in(words))}
    counts = usage.counts(nodes) | {name for one in section for name in _dimensions(one)}

    compared = [[row_of(tree, raised) for tree in one.trees] for one in section]
    groups = [
        group
        for one, rows in zip(section, compared, strict=True)
        for group in ([rows] if set(one.signs) <= set("=≈≡≤≥<>←") | {":="} else [[row] for row in rows])
    ]
    bold = ((name, as_reference(node, raised)) for one in section if one.is_used for name, node in one.bold)
    in_bold = {key_of(one) for name, one in bold if one and one.text == name}
    hinted = {key for key in usage.shaped(nodes, raised) if key.name not in counts}
    evidence = _Evidence(
        [*(key for rows in groups for row in rows for key in row.keys), *declared, *in_words]
    )
    evidence.add(
        _DECLARED,
        {**{k: kind for k, kind in given.typings[0].items() if k.name in given.certain}, **declared},
    )
    evidence.add(_WORDS, in_words)
    counted: Typing = {Key(name): "number" for name in counts}
    evidence.add(_COUNT, counted)
    evidence.add_shaped(_BOLD, in_bold)
    evidence.add_shaped(_HINT, hinted)
    inherited = {key: kind for key, kind in earlier.typings[0].items() if "random" not in said.get(key, ())}
    evidence.add(_EARLIER, {key: kind for key, kind in inherited.items() if kind != "number"})
    evidence.add_kin()
    typing = best_typing(groups, evidence.prior, evidence.likeliest(hinted))

    called, bare = (
        {node.text for node in nodes if node.op == "ref" and node.is_call == b} for b in (True, False)
    )
    kept = {key.name for key, kind in earlier.typings[0].items() if typing.get(key, kind) == kind}
    densities = (
        usage.densities(nodes) | {key.name for key, words in said.items() if "density" in words} & called
    )
    # A Gaussian's variance may only now be seen to be a matrix.
    matrices = {key.name for key, kind in typing.items() if kind == "matrix"}
    variances = usage.variances(nodes)
    symbols = Symbols(
        typings=({**earlier.typings[0], **counted, **typing},),
        certain=earlier.certain & kept
        | {k.name for k, kind in (in_words | declared).items() if typing[k] == kind},
        domains=_domains(said, typing, variances | (earlier.variances & matrices)),
        variances=(earlier.variances | variances) - matrices,
        properties=earlier.properties & {"independent"}
        | {"independent" for one in section if "⊥" in one.signs and not one.chain}
        | spoken_of(
            " ".join(
                f"{chain.formula.before} {chain.before} {chain.formula.after[:200]} {_source(chain.formula)}"
                for chain in chains
            )
        ),
        shown=frozenset(hinted | in_bold | declared.keys()),
        raised=raised,
        called=frozenset(called) | (earlier.called - bare),
        functions=frozenset((earlier.functions | called) - bare),
        counts=earlier.counts | counts,
        indices=earlier.indices | usage.indices(nodes),
        densities=frozenset(densities),
        random=frozenset(usage.random(nodes) | _drawn(section) | _called("random", said)),
        constant=frozenset(_called("constant", said)),
        moments=tuple(moments_in_words(section)),
        crowded=frozenset(usage.crowded(nodes, densities)),
        has_bare_log=earlier.has_bare_log or any(_BARE_LOG.search(_source(one.formula)) for one in chains),
        shortened=usage.shortened(used, raised, earlier.shortened),
    )
    return [_for_chain(symbols, rows, evidence.prior) for rows in compared]


def _source(formula: Formula) -> str:
    return formula.passage.text[formula.start : formula.end]


def _for_chain(symbols: Symbols, rows: Sequence[Row], prior: Prior) -> Symbols:
    """Writers reuse a letter without a heading between. Only a whole chain may choose another typing."""
    usual = symbols.typings[0]
    if not rows[1:] or oddity(rows, usual) < _ODD_CHAIN:
        return symbols
    keys = {key for row in rows for key in row.keys}
    held = {key: {kind: prior[key][kind] + 0.5 * (kind != usual[key]) for kind in RANKS} for key in keys}
    starts = (usual, {**usual, **{key: min(RANKS, key=prior[key].__getitem__) for key in keys}})
    own = min((least_odd([rows], held, start) for start in starts), key=lambda typing: oddity(rows, typing))
    return replace(symbols, typings=(usual, own)) if oddity(rows, own) < oddity(rows, usual) - 1 else symbols


class _Evidence:
    """The cost of each kind for each symbol, before its rows are weighed."""

    def __init__(self, keys: Sequence[Key]) -> None:
        self.prior: dict[Key, dict[Kind, float]] = {
            key: {"number": 0, "column": 0.7, "row": 4, "matrix": 0.3}
            if is_capital(key.name)
            else {"number": 0, "column": 0.3, "row": 4, "matrix": 2.2}
            for key in keys
        }

    def add(self, weight: float, kinds: Typing) -> None:
        for key in kinds.keys() & self.prior.keys():
            for other in RANKS:
                self.prior[key][other] += weight * (RANKS[other] != RANKS[kinds[key]])

    def add_shaped(self, weight: float, keys: set[Key]) -> None:
        for key in keys & self.prior.keys():
            self.prior[key]["number"] += weight / (1 + len(key.scripts) + key.is_call)

    def add_kin(self) -> None:
        """β̂, β* and β_0 are like β, unless something else speaks for them."""
        kinds = {key.name: kind for key, kind in self.likeliest(set()).items() if key == Key(key.name)}
        relatives = (key for key in self.prior if not key.is_call and key != Key(stem(key.name)))
        self.add(_KIN, {k: kinds[stem(k.name)] for k in relatives if not k.scripts and stem(k.name) in kinds})

    def likeliest(self, hinted: set[Key]) -> Typing:
        def cost(key: Key, kind: Kind) -> float:
            return self.prior[key][kind] + 2 * (kind == "number" and key in hinted)

        return {key: min(RANKS, key=lambda kind: cost(key, kind)) for key in self.prior}


def _declared(statement: Statement, raised: Raised) -> Iterator[tuple[Key, Kind]]:
    if (sizes := _sizes(statement)) is not None and len(sizes) < 3:
        kind = _BY_RANK[sum(size.text != "1" for size in sizes)]
        names = filter(None, (as_reference(subject, raised) for subject in statement.subjects))
        yield from (
            (key_of(name), "row" if kind == "column" and sizes[0].text == "1" else kind) for name in names
        )


def _sizes(statement: Statement) -> tuple[Node, ...] | None:
    """m and n, if it says that something is in R^{m×n}."""
    return sizes_of(statement.trees[1]) if statement.signs[:1] == ["∈"] else None


def sizes_of(space: Node) -> tuple[Node, ...] | None:
    space = space.bare
    base, size = (part.bare for part in space.args) if space.op == "pow" else (space, None)
    if base.op != "ref" or base.text.removesuffix("^{+}") not in REALS:
        return None
    is_product = size is not None and size.op == "mul" and " " not in size.text
    return () if size is None else tuple(part.bare for part in size.args) if is_product else (size,)


def _dimensions(statement: Statement) -> set[str]:
    return {size.text for size in _sizes(statement) or () if size.is_letter}


def _drawn(section: Sequence[Statement]) -> set[str]:
    return {one.trees[0].text for one in section if one.signs[:1] == ["∼"] and one.trees[0].op == "ref"}


def _said(section: Sequence[Statement], raised: Raised) -> dict[Key, set[str]]:
    """The words beside each symbol that stands alone in a sentence, or heads a short statement there."""
    inline = [
        (one, one.chain.formula) for one in section if one.chain and one.chain.formula.style != "display"
    ]
    formulas = list({id(formula): formula for _, formula in inline}.values())
    words, said = (
        dict(zip(map(id, formulas), described(formulas), strict=True)),
        defaultdict[Key, set[str]](set),
    )
    for one, formula in inline:
        for name in filter(None, (as_reference(subject, raised) for subject in one.subjects)):
            if words[id(formula)] and len(one.trees) < 3:
                said[key_of(name)] |= words[id(formula)]
    return said


def _called(word: str, said: dict[Key, set[str]]) -> set[str]:
    return {key.name for key, words in said.items() if word in words}


def _kind_in(words: set[str]) -> Kind | None:
    is_matrix = not words.isdisjoint(("symmetric", "idempotent", "diagonal"))
    return next((kind for word, kind in _IN_WORDS.items() if word in words), "matrix" if is_matrix else None)


def _domains(said: dict[Key, set[str]], typing: Typing, variances: set[str]) -> dict[str, Domain]:
    """Of the properties that suit a symbol's kind, the strongest."""
    roles = {key: {"positive", "definite"} for key in typing if key.name in variances}
    domains = {}
    for key, words in (roles | said).items():
        rank = RANKS[typing.get(key, "number")]
        rank = rank or min(len(key.scripts), 1)
        fitting = [one.domain for name, one in PROPERTIES.items() if name in words and rank in one.ranks]
        if not key.is_call and (fitting or words & {"real", "integer"}):
            domains[key.name] = replace([REAL, *fitting][-1], integer="integer" in words)
    return domains
