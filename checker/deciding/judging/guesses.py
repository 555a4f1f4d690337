"""Whether anything that was guessed, or that the text may have left unsaid, reaches what a step changes."""

import re
from collections import Counter
from itertools import pairwise

from checker.deciding.elaborating.symbols import AVERAGES, key_of
from checker.deciding.judging.circumstances import lead_in
from checker.deciding.judging.supposing import is_distribution, under_properties
from checker.deciding.meaning.opaque import HIDDEN
from checker.deciding.meaning.scope import Scope
from checker.deciding.meaning.survey import USUAL_INDICES
from checker.deciding.trying.claims import DERIVATIVES, SLOTS, Claim
from checker.deciding.trying.failures import varies
from checker.deciding.trying.outcome import Outcome
from checker.deciding.trying.trial import check
from checker.deciding.values.compare import Relation
from checker.findings import Finding
from checker.reading.chains import Chain
from checker.reading.cues import is_prose
from checker.reading.printing import latex
from checker.reading.references import as_reference, is_label
from checker.reading.tree import Node, free_names, ref
from checker.topics.general import GENERAL
from checker.topics.meanings import Topic

_FEW_LETTERS = 20
_ORDERS_OF_GROWTH = ("O", r"\mathcal{O}")


def changed(left: Node, right: Node) -> tuple[list[Node], list[Node]]:
    """The smallest parts in which two rows differ, whatever the order of their terms."""
    left, right = left.bare, right.bare
    if left == right:
        return [], []
    is_same_sign = left.text == right.text or (left.op == "mul" and "⊙" not in left.text + right.text)
    if left.op != right.op or not is_same_sign or left.op == "ref":
        return [left], [right]
    if left.op in ("add", "mul"):
        old, new = Counter(left.args), Counter(right.args)
        lost, gained = list((old - new).elements()), list((new - old).elements())
    elif len(left.args) == len(right.args):
        pairs = [(one, other) for one, other in zip(left.args, right.args, strict=True) if one != other]
        lost, gained = [one for one, _ in pairs], [other for _, other in pairs]
    else:
        return [left], [right]
    if len(lost) == len(gained) == 1 and lost[0].op != "list":
        return changed(lost[0], gained[0])
    return (lost, gained) if lost and gained and lost[0].op != "list" else ([left], [right])


def _changed_names(claim: Claim) -> set[str]:
    return {name for side in changed(claim.left[0], claim.right[0]) for part in side for name in part.names()}


def guess_about(scope: Scope, claim: Claim, failure: Outcome, chain: Chain) -> Finding | None:
    """Besides those that the reading itself noticed."""
    relation, reading, names = failure.relation, failure.reading, _changed_names(claim)
    tokens = [token for row in chain.rows for token in row.tokens]
    assert reading is not None
    if claim.stands_alone and claim.left[0].op not in DERIVATIVES and (old := _reused(claim, failure)):
        return Finding("may_be_reused", {"name": old[0]})
    if (not failure.conditional or chain.rows[2:]) and (
        swapped := _swapped_name(scope, claim, reading.topic, chain.cue)
    ):
        return Finding("names_equated", {"name": swapped})
    if guessed := [token.text for token in tokens if token.is_guess and token.text in names]:
        return Finding("meaning_guessed", {"name": guessed[0]})
    if unit := _imaginary_unit(claim):
        return Finding("meaning_guessed", {"name": unit})
    has_star = any(token.is_sign("*") and before.text not in "^_{" for before, token in pairwise(tokens))
    if has_star and (not relation or len(relation.ranges) > 1):
        return Finding("no_value", {"part": "*"})  # between matrices it may be a convolution
    if failure.code == "lengths_differ" and _holds_at_other_sizes(scope, claim):
        return Finding("sizes_conflict")
    if "an average" in reading.choices.values() or not names.isdisjoint(AVERAGES[1:]):
        return Finding("randomness_unknown")
    if failure.conditional and (entries := _entries_passed_over(scope, claim)):
        return Finding("symbol_new", {"name": entries[0]})
    if relation is None or failure.conditional:
        return None
    lost = {table.name for table in relation.left.tables - relation.right.tables} - scope.symbols.counts
    if lost and (
        picked := sorted(
            relation.right.free - relation.left.free - names.intersection(claim.left[0].names()) - set(SLOTS)
        )
    ):
        return Finding("symbol_unknown", {"name": picked[0]})  # a new index may say what a lost symbol did
    has_decimals = any(node.op == "num" and "." in node.text for node in claim.right[0].walk())
    is_number = not relation.right.tables and (claim.left[0].op not in DERIVATIVES or chain.cue == "where")
    is_filled_in = (
        not relation.left.tables <= relation.right.tables or reading.choices.get("values") == "used"
    )
    if (
        relation.sign == "="
        and is_filled_in
        and (has_decimals or is_number)
        and ((has_decimals and is_number and relation.left.tables) or varies(scope, relation))
    ):
        return Finding("holds_in_some")  # numbers put in for symbols may come from a table or the prose
    return None


def _imaginary_unit(claim: Claim) -> str | None:
    """An i or j that multiplies in the exponent of e, and that nothing binds or subscripts."""
    sides = (claim.left[0], claim.right[0])
    nodes = [node for side in sides for node in side.walk()]
    indices = {name for node in nodes if node.op == "ref" for name in node.args[0].names()}
    powers = (one for one in nodes if (one.op, one.text) == ("fn", "exp"))
    raised = {name for power in powers for name in power.names()} & set().union(*map(free_names, sides))
    return min(raised & {"i", "j"} - indices, default=None)


def _swapped_name(scope: Scope, claim: Claim, topic: Topic, cue: str) -> str | None:
    """A step that only puts another name or number for one of the writer's says that the two are equal."""
    lost, gained = changed(claim.left[0], claim.right[0])
    if len(lost) != 1 or len(gained) != 1:
        return None
    is_start = lost[0].op == "pow" and lost[0].args[1].bare.text == "0"  # of an iteration
    name = as_reference(lost[0].args[0] if is_start else lost[0], scope.symbols.raised)
    if name is None or name.text in {*scope.symbols.densities, *AVERAGES, *topic.letters}:
        return None
    is_number = scope.symbols.typings[0].get(key_of(name), "number") == "number"
    if (name.is_letter and name.text in USUAL_INDICES) or (is_number and lost[0] in claim.right[0].walk()):
        return None  # two vectors, though, may agree in one product
    is_stipulated = cue == "condition" and gained[0].op == "neg"  # let c = a = −b
    other = gained[0].args[0] if gained[0].op == "abs" or is_stipulated else gained[0]
    if other.op == "ref" and other.text == name.text and set(other.inputs) == set(name.inputs) != set():
        return None  # the same arguments in another order
    return latex(name) if other.op == "ref" or (other.op == "num" and not scope.definitions(name)) else None


def _reused(claim: Claim, failure: Outcome) -> list[str]:
    """The letters that a statement has only from a definition under an earlier heading."""
    assert failure.reading is not None
    letters = (one for side in (claim.left, claim.right) for one in side[0].walk() if one.is_letter)
    return [one.text for one in letters if failure.reading.choices.get(f"earlier {one.text}") == "kept"]


def _holds_at_other_sizes(scope: Scope, claim: Claim) -> bool:
    sizeless = scope.copy()
    sizeless.forget_sizes({name for name, _ in scope.shapes})
    sizeless.budget.refill()
    outcome = check(sizeless, claim, use_conditions=False, oddity=2)
    return outcome.kind != "fails" or bool(outcome.witness and under_properties(sizeless, claim, outcome))


def _entries_passed_over(scope: Scope, claim: Claim) -> list[str]:
    """Writers state the equation for p_3, and take those for p_4 and p_5 as read."""
    conditions = scope.contexts[0].conditions
    stated = _entries(*(side for one in conditions for side in (one.left, one.right)))
    new = _entries(claim.left[0], claim.right[0]) - stated
    numbered = [name for name, numbers in stated if numbers]
    return sorted(latex(ref(name, numbers)) for name, numbers in new if numbers and numbered.count(name) > 2)


def is_plain(scope: Scope, claim: Claim, failure: Outcome, chain: Chain) -> bool:
    """Whether a step speaks only of symbols whose nature is known, and that the text ties in no other way."""
    relation, reading, names = failure.relation, failure.reading, _changed_names(claim)
    assert reading is not None
    usual = next(one for one in failure.rivals if one.reading and one.reading.topic is reading.topic)
    is_far_fetched = failure.witness and usual.kind == "fails" and not usual.witness
    if _is_schematic(scope, claim, failure) or (is_far_fetched and not reading.topic.spellings):
        return False
    if relation is not None and not relation.tables:
        return True
    if claim.sign != "=" and reading.doubted_names("function_unknown"):
        return False
    if claim.stands_alone and not _is_self_contained(scope, claim, failure):
        return False
    head = claim.left[0]
    is_name = head.op == "ref" and all(one.op == "ref" for one in head.inputs)
    is_of_topic = is_name and head.subs and head.inputs and head.text in reading.topic.letters
    if claim.stands_alone and is_name and not is_of_topic and failure.witness and not failure.conditional:
        is_rewritten = chain.cue == "consequence" or not scope.definitions(claim.left[0])
        is_rewritten |= head.text in reading.topic.letters
        if not (is_rewritten and relation and relation.left.tables == relation.right.tables):
            return False  # the name may be getting a new meaning
    own = {table.name for table in reading.own if not relation or table in relation.tables} & names
    symbols = scope.symbols
    shaped = {key for key, kind in symbols.typings[0].items() if kind != "number" and key.name in own}
    is_balanced = relation is not None and relation.left.tables == relation.right.tables
    if not all(key.name in symbols.certain or (is_balanced and key in symbols.shown) for key in shaped):
        return False
    if shaped and _sums(claim.right[0]) < _sums(claim.left[0]):
        return False  # the vectors may be orthogonal, so that one term is left
    if _only_drops(claim) or _trades_symbols(scope, claim, failure) or _trades_entries(claim, own):
        return False
    if not failure.conditional and _without_indices(claim.left[0]) == _without_indices(claim.right[0]):
        return False  # one wrong index has a repair, and several may be a symmetry
    if claim.sign != "=" and own & (symbols.counts | USUAL_INDICES | set("nN")):
        return False  # it may be meant for whole numbers from 2 on
    if _has_a_total(claim, own, {key.name for key in shaped}) or _has_defined_kin(scope, claim, failure):
        return False
    if failure.conditional:  # words between an equation and its consequence may bring in more
        words = re.findall(r"\w", re.sub(r"\$[^$]*\$", "", lead_in(chain) * is_prose(chain.formula.before)))
        return claim.sign == "=" and (bool(reading.topic.unknowns) or len(words) < _FEW_LETTERS)
    present = _entries(claim.left[0], claim.right[0])
    stated = [
        *((fact.left, fact.right) for fact in scope.facts if not fact.carried),
        *((one.left, one.right) for context in scope.contexts for one in context.conditions),
    ]
    counting = symbols.indices | symbols.counts | USUAL_INDICES | set("IO")
    ties = [{entry for entry in _entries(*sides) if entry[0] not in counting} for sides in stated]
    ties += [_entries(guard) & present for guard in scope.guards if not _entries(guard) <= present]
    tied = own | {key.name for key, kind in symbols.typings[0].items() if kind == "matrix"} & names
    return not any(tie <= present and any(name in tied - counting for name, _ in tie) for tie in ties)


def only_rearranges(scope: Scope, claim: Claim, failure: Outcome) -> bool:
    """Whether a plain step leaves no room for something unsaid, so that its counterexample is enough.

    A lone equation may be one to solve, and a symbol that comes or goes may have been given a value.
    """
    relation, reading = failure.relation, failure.reading
    assert reading is not None
    if relation is None or not relation.tables or reading.topic is not GENERAL:
        return True
    if failure.conditional:
        is_simple = len(relation.tables) == 1 or len(scope.contexts[0].conditions) == 1
        return is_simple and not any(table.axes for table in relation.tables)
    if claim.left[0].op in DERIVATIVES:
        return "opaque" not in reading.choices.values()  # such a name hides what it depends on
    one_sided = (relation.left.tables ^ relation.right.tables) & reading.own.keys()
    is_balanced = {table.name for table in one_sided} <= scope.symbols.counts
    on_one_side = _letters(claim.left[0]) ^ _letters(claim.right[0])
    is_balanced &= not any(scope.definitions(name) for name in on_one_side)  # it may mean another by now
    return is_balanced and (not claim.stands_alone or _looks_like_an_identity(claim, relation))


def _letters(tree: Node) -> set[Node]:
    return {node for node in tree.walk() if node.is_letter}


def _looks_like_an_identity(claim: Claim, relation: Relation) -> bool:
    """It copies a term, reorders a product, goes entry by entry, or opens a power or function of a sum."""
    left, right = claim.left[0].bare, claim.right[0].bare
    old, new = (
        {(term.tables, term.size) for term in side.args if side.op == "add" and term.tables}
        for side in (relation.left, relation.right)
    )
    if old & new:
        return True
    if right.op == "mul" and ("⊙" in right.text or Counter(left.args) == Counter(right.args)):
        return True
    outer = (node for node in left.walk() if node.op in ("pow", "fn") or node.is_call)
    inner = (one.bare for node in outer for one in (node.inputs if node.is_call else node.args[:1]))
    return any(one.op in ("add", "big") for one in inner)


def _is_schematic(scope: Scope, claim: Claim, failure: Outcome) -> bool:
    """Tables, sets and dots say more than they show, and a model's probabilities obey more than the rules."""
    parts = [node for side in changed(claim.left[0], claim.right[0]) for part in side for node in part.walk()]
    head = claim.left[0]
    if head.op == "mul" and [one.bare.op for one in head.args] == ["ref", "num"] and claim.stands_alone:
        return True  # r(0) = 2, where r was a number and is now a function
    has_numbers_only = not any(node.op == "ref" for node in parts) and claim.left[0].op != "num"
    if any(node.op in ("dots", "set") or (node.op == "matrix" and not has_numbers_only) for node in parts):
        return True
    is_modelled = failure.relation is not None and any(map(is_distribution, failure.relation.tables))
    calls = {node.text for node in parts if node.is_call}
    is_split = any(one.is_call for node in parts if node.op == "big" for one in node.args[0].walk())
    if is_split or not calls.isdisjoint(_ORDERS_OF_GROWTH):
        return True  # a sum over y = h(x) takes h to have few values
    slopes = (node for node in parts if node.op == "nabla" and not node.args[1:])
    if (
        any(len(slope.args[0].names()) > 2 for slope in slopes)
        and failure.reading
        and failure.reading.topic is GENERAL
    ):
        return True  # which symbol ∇ differentiates by is a guess
    is_averaged = "E" in calls and failure.reading is not None and "E" not in failure.reading.topic.letters
    return is_averaged or (is_modelled and not calls.isdisjoint(scope.symbols.densities))


def _trades_symbols(scope: Scope, claim: Claim, failure: Outcome) -> bool:
    """A row that drops one of the writer's symbols and brings in another says how the two are tied."""
    assert failure.reading is not None
    if claim.stands_alone and (claim.left[0].op in ("ref", *DERIVATIVES) or failure.conditional):
        return False
    known = {
        name for name, meanings in scope.meanings.items() if any(m.section == scope.section for m in meanings)
    }
    old, new = (
        {
            (name.lower(), numbers)
            for name, numbers in _entries(side[0])
            if name not in known and (numbers or name in _values(side[0]))
        }
        for side in (claim.left, claim.right)
    )
    gained = {name for name, _ in new - old} - failure.reading.topic.letters
    return bool(gained) and bool(old - new or failure.conditional)


def _only_drops(claim: Claim) -> bool:
    """A row that is written only to leave out some terms or factors says that they are 0 or 1."""
    lost, gained = changed(claim.left[0], claim.right[0])
    if len(lost) != 1 or len(gained) != 1 or lost[0].op not in ("add", "mul") or claim.sign != "=":
        return False
    kept = Counter(gained[0].args if gained[0].op == lost[0].op else gained)
    dropped = Counter(lost[0].args) - kept
    return kept <= Counter(lost[0].args) and any(node.op == "big" for one in dropped for node in one.walk())


def _without_indices(tree: Node) -> Node:
    return tree.rewritten(
        lambda node: node.with_slots(subs=()) if node.op == "ref" and not node.inputs else None
    )


def _has_defined_kin(scope: Scope, claim: Claim, failure: Outcome) -> bool:
    """S_{xx} is defined, unsaid, as S_{xy} is; and m_2 as m_3 is."""
    if failure.conditional or not (failure.reading and failure.relation):
        return False
    free = {
        table.name.partition("_{")[0] for table in failure.relation.tables if table in failure.reading.own
    }
    parts = (node for side in changed(claim.left[0], claim.right[0]) for part in side for node in part.walk())
    entries = [one for one in parts if one.op == "ref" and one.subs and one.text in free]
    return any(
        meaning.section == scope.section and len(meaning.pattern.subs) == len(entry.subs)
        for entry in entries
        for meaning in scope.meanings.get(entry.text, ())
        if entry.args[0].names() <= meaning.families
    )


def _has_a_total(claim: Claim, own: set[str], shaped: set[str]) -> bool:
    """n beside n_1 and n_2 may be their sum."""
    entries = _entries(claim.left[0], claim.right[0])
    nodes = [*claim.left[0].walk(), *claim.right[0].walk()]
    bare = {node.text for node in nodes if node.is_letter} - {
        one.text for n in nodes if n.is_call for one in n.inputs
    }
    return any(
        sum(name == one and bool(numbers) for one, numbers in entries) > 1 for name in own & bare - shaped
    )


def _trades_entries(claim: Claim, own: set[str]) -> bool:
    """Where a_t and a_{t−1} are both met and one comes or goes, a recurrence may tie them."""

    def entries(tree: Node) -> set[Node]:
        free = free_names(tree)
        names = (node for node in tree.walk() if node.op == "ref" and node.text in own and not node.inputs)
        return {name for name in names if name.args[0].names() <= free and not any(map(is_label, name.subs))}

    old, new = entries(claim.left[0]), entries(claim.right[0])
    kept = {name.text for name in old} & {name.text for name in new}
    kept &= {name.text for name in old | new if not all(sub.is_letter for sub in name.subs)}
    return any(name.args[0].names() and name.text in kept for name in old ^ new)


def _values(tree: Node) -> set[str]:
    """Its free symbols, but for functions and the upper bounds of sums."""
    bounds = (name for node in tree.walk() if node.op == "big" for name in node.args[1].names())
    return set(free_names(tree)) - USUAL_INDICES - {*bounds, *(n.text for n in tree.walk() if n.is_call)}


def _is_self_contained(scope: Scope, claim: Claim, failure: Outcome) -> bool:
    """A statement about unknown functions, probabilities or a few numbers is as likely an assumption."""
    relation, reading = failure.relation, failure.reading
    if reading is None or (
        claim.left[0].op == "group" and not _values(claim.left[0]) <= scope.domains.keys()
    ):
        return False
    if relation is None or failure.conditional:
        return True
    own = [table for table in relation.tables if table in reading.own]
    if any(table.name[0] == HIDDEN or table.domain.place_on[:1] == "?" for table in relation.tables):
        return False
    if claim.left[0].op in DERIVATIVES and claim.sign == "=":
        return True
    shaped = {key.name for key, kind in scope.symbols.typings[0].items() if kind != "number"}
    return (
        len(own) < 2 if claim.sign != "=" else shaped & {table.name for table in own} <= scope.symbols.certain
    )


def _sums(tree: Node) -> int:
    return sum(node.op in ("big", "norm") for node in tree.walk())


def _entries(*trees: Node) -> set[tuple[str, tuple[Node, ...]]]:
    """Each symbol with the numbers among its subscripts, since x_0 and x_1 are two."""
    refs = (node for tree in trees for node in tree.walk() if node.op == "ref")
    return {(node.text, tuple(sub for sub in node.subs if sub.op == "num")) for node in refs}
