"""A row as a tree beside its source, and edits that change both."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from checker.reading.chains import Row, tokens_of
from checker.reading.cursor import IsFunction
from checker.reading.nesting import depths
from checker.reading.passage import Passage
from checker.reading.printing import latex
from checker.reading.references import USUALLY_RAISED, as_reference
from checker.reading.rows import parse_row
from checker.reading.tokens import Token
from checker.reading.tree import Node, number
from checker.topics.meanings import filled

_SIZED = re.compile(r"\\(?:left|right|[bB]igg?[lr]?)\s*$")
_OPENING = re.compile(r"\\[a-z]+\s*$")  # such as \underbrace, whose brace is the row's first token
_CLOSES = re.compile(r"\s*(?:\\(?:right|[bB]igg?r?)\s*)?(?:[)\]}]|\\\})")
_SUMS = ("add", "neg")
_PRODUCTS = ("mul", "frac", "big", "nabla", "integral")
_SHORT = 20  # characters; a term this short is shown whole when something is put beside it


class Phrase(NamedTuple):
    """A piece of mathematics, both read and spelt."""

    tree: Node
    text: str


class Splice(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Edit:
    """One change, made to the tree to try it quickly and to the source to show it."""

    nodes: Mapping[int, Node] = field(default_factory=dict)  # by the `id` of the node replaced
    splices: tuple[Splice, ...] = ()
    sign: str = ""  # a new relation sign

    def __or__(self, other: "Edit") -> "Edit":
        splices = tuple(sorted(self.splices + other.splices))
        return Edit({**self.nodes, **other.nodes}, splices, self.sign or other.sign)

    @property
    def start(self) -> int:
        return self.splices[0].start

    @property
    def end(self) -> int:
        return self.splices[-1].end

    def overlaps(self, other: "Edit") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True, eq=False)
class Site:
    """A node in its place. An index stands in a subscript or under a Σ, and a value anywhere else."""

    node: Node
    parent: "Site | None"
    role: Literal["value", "index"]
    start: int
    end: int

    @property
    def under(self) -> str:
        return self.parent.node.op if self.parent else ""

    @property
    def ancestors(self) -> Iterator["Site"]:
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors

    @cached_property
    def symbol(self) -> Node | None:
        """The name that stands here, if it is one, with an upper index moved down."""
        return as_reference(self.node, USUALLY_RAISED) if self.node.op != "group" else None


def phrase(template: str, **parts: Phrase) -> Phrase:
    """A template with its capital letters filled in. A sum gets brackets, unless it has braces there."""

    def spelt(found: re.Match[str]) -> str:
        part = parts[found[1]]
        is_enclosed = template[: found.start()][-1:] in "({|" and template[found.end() :][:1] in ")}|"
        is_base = template[found.end() :].startswith("^") and part.tree.op not in ("ref", "num", "group")
        return f"({part.text})" if is_base or (part.tree.op in _SUMS and not is_enclosed) else part.text

    text = re.sub(rf"(?<![\\A-Za-z])([{''.join(parts)}])", spelt, template) if parts else template
    return Phrase(filled(template, **{letter: part.tree for letter, part in parts.items()}), text)


def widened(text: str, start: int, end: int) -> tuple[int, int]:
    """A span, grown over the decoration that belongs to it: a \\left before it, the braces around it."""
    if sized := _SIZED.search(text, max(start - 12, 0), start):
        start = sized.start()
    depth = lowest = 0
    for brace in re.findall(r"\\.|[{}]", text[start:end]):
        depth += (brace == "{") - (brace == "}")
        lowest = min(lowest, depth)
    for _ in range(-lowest):
        if opening := re.search(r"(?:\\[a-z]+\s*(?:\{\w+\})?)?\{\s*$", text[max(start - 30, 0) : start]):
            start -= len(opening[0])
    for _ in range(depth - lowest):
        if closing := re.match(r"\s*\}", text[end : end + 30]):
            end += len(closing[0])
    return start, end


def joined(*pieces: str) -> str:
    """The pieces as one text, with a space wherever a command would swallow a letter."""
    text = ""
    for piece in pieces:
        swallows = piece[:1].isalpha() and re.search(r"\\[A-Za-z]+$", text[-20:])
        text += " " * bool(swallows) + piece
    return text


class Source:
    """One side of a step, as its row has it."""

    def __init__(self, row: Row, tree: Node) -> None:
        self.row, self.tree, self.text = row, tree, row.formula.passage.text
        self.start, self.end = widened(self.text, row.tokens[0].start, row.tokens[-1].end)
        reach = max(self.start - 40, row.sign.end if row.sign else row.formula.start)
        if decoration := _OPENING.search(self.text, reach, self.start):
            self.start = decoration.start()
        self._starting = {token.start: place for place, token in reversed(list(enumerate(row.tokens)))}
        self._sites: dict[int, Site] = {}
        self._visit(tree, None, "value")
        # What can be edited: not the lists in a name, nor braces, nor what a macro has written.
        self.sites = [
            site
            for site in self._sites.values()
            if site.node.op != "list" and site.node.text != "{" and self.start <= site.start < site.end
        ]
        self.values = list(filter(_is_value, self.sites))

    def _visit(self, node: Node, parent: Site | None, role: Literal["value", "index"]) -> None:
        end = node.end
        if parent and parent.node.op == "pow" and parent.node.args[0] is node:
            # A name's span runs on over its power, unless a subscript or an argument comes last.
            power = parent.node.args[1]
            if end > power.start and all(part.start < power.start for part in list(node.walk())[1:]):
                raised = [t.start for t in self.row.tokens if t.is_sign("^") and t.start <= power.start]
                end = max(raised, default=end)
        site = self._sites[id(node)] = Site(node, parent, role, *widened(self.text, node.start, end))
        for place, arg in enumerate(node.args):
            is_index = (
                (node.op == "ref" and (place == 0 or bool(node.given) or len(node.inputs) > 1))
                or (node.op == "big" and place < 2)
                or (node.op in ("pow", "index") and place > 0 and (node.op == "index" or bool(site.symbol)))
            )
            self._visit(arg, site, "index" if is_index else role)

    def __contains__(self, node: Node) -> bool:
        return id(node) in self._sites

    def site(self, node: Node) -> Site:
        return self._sites[id(node)]

    def spelt(self, node: Node) -> Phrase:
        """A subtree in the writer's own spelling."""
        while node.op == "group" and node.text == "{":
            node = node.args[0]
        site = self.site(node)
        is_tangled = site.parent is not None and site.under == "pow" and site.end == site.parent.end
        is_placed = self.start <= site.start < site.end and not (
            is_tangled and node.op == "ref" and node.subs
        )
        return Phrase(node, self.text[site.start : site.end] if is_placed else latex(node))

    def token(self, node: Node, offset: int = 0) -> Token | None:
        """The token that a node starts with, or one before or after it."""
        place = self._starting.get(node.start, -len(self.row.tokens)) + offset
        return self.row.tokens[place] if 0 <= place < len(self.row.tokens) else None

    def operator(self, site: Site) -> tuple[int, int]:
        """The span of a Σ with its limits, or of a function's name."""
        operand = self.site(site.node.args[-1 if site.node.op == "big" else 0])
        return site.start, site.start + len(self.text[site.start : operand.start].rstrip())

    def indices_of(self, site: Site) -> list[Site]:
        """The subscripts and events of a name, or the limits of a sum, with their parts."""
        owners = ((inner, (outer for outer in inner.ancestors if _is_value(outer))) for inner in self.sites)
        return [inner for inner, outward in owners if inner.role == "index" and next(outward) is site]

    def habit(self, rare: str, usual: str) -> str:
        """Which of two spellings the formula uses."""
        return rare if rare in self.text[self.row.formula.start : self.end] else usual

    def put(self, site: Site, new: Phrase) -> Edit:
        """A phrase in place of a node, in the brackets or braces that the place needs."""
        text, before = new.text, self.text[self.start : site.start].rstrip()
        is_enclosed = before[-1:] in ("(", "[", "{") and _CLOSES.match(self.text, site.end)
        is_argument = site.parent is not None and site.under == "frac" and not site.parent.node.text
        if not is_enclosed and len(text) > 1 and (before.endswith(("^", "_")) or is_argument):
            text = f"{{{text}}}"
        elif not is_enclosed and _needs_brackets(site, new.tree):
            text = f"({text})"
        return Edit({id(site.node): new.tree}, (Splice(site.start, site.end, text),))

    def retyped(self, site: Site, tree: Node, start: int, end: int, text: str) -> Edit:
        """A tree in place of a node, made by changing only a part of its source."""
        return Edit({id(site.node): tree}, (Splice(start, end, text),))

    def times(self, site: Site, factor: Phrase, in_front: bool = True) -> Edit:
        """A term with one more factor."""
        node = site.node
        is_long_fraction = node.op == "frac" and not node.text and site.end - site.start > _SHORT
        if is_long_fraction and factor.tree.op != "frac" and node.args[0].bare.op not in (*_SUMS, "num"):
            return self.times(self.site(node.args[0].bare), factor, in_front)
        is_loose = factor.tree.op in _SUMS or (factor.tree.op == "big" and in_front)
        extra = f"({factor.text})" if is_loose else factor.text
        tree = Node("mul", " ", (factor.tree, node) if in_front else (node, factor.tree))
        start, end = self._edge(site, in_front)
        old = self.text[start:end]
        gap = r" \cdot " if (old if in_front else extra)[:1].isdigit() else "" if extra.isdigit() else " "
        if not self._is_roomy(site):
            old = self.text[site.start : site.end]
            return self.put(site, Phrase(tree, extra + gap + old if in_front else old + gap + extra))
        return self.retyped(site, tree, start, end, extra + gap + old if in_front else old + gap + extra)

    def negated(self, site: Site) -> Edit:
        """A term with the other sign."""
        node, sign = site.node, self.token(site.node, 0 if site.node.op == "neg" else -1)
        tree = node.args[0] if node.op == "neg" else Node("neg", "", (node,))
        if sign and node.op == "neg" and sign.is_sign("-"):
            before = self.token(node, -1)
            follows_term = (
                before and site.under == "add" and before.kind != "open" and not before.is_sign("+")
            )
            return self.retyped(site, tree, sign.start, sign.end, "+" if follows_term else "")
        if sign and sign.is_sign("+"):
            return self.retyped(site, tree, sign.start, sign.end, "-")
        return self.headed(site, tree, "-")

    def headed(self, site: Site, tree: Node, head: str) -> Edit:
        """A term with a minus or a Σ before it, which makes it the given tree."""
        if not self._is_roomy(site):
            return self.put(site, Phrase(tree, head + self.text[site.start : site.end]))
        start, end = self._edge(site, in_front=True)
        return self.retyped(site, tree, start, end, head + self.text[start:end])

    def plus(self, site: Site, term: Phrase) -> Edit:
        """A sum with one more term."""
        tree = Node("add", "", (site.node, term.tree))
        tail = f" - {term.text[1:]}" if term.tree.op == "neg" else f" + {term.text}"
        if site.under not in ("", "group"):
            return self.put(site, Phrase(tree, self.text[site.start : site.end] + tail))
        start, end = self._edge(site, in_front=False)
        return self.retyped(site, tree, start, end, self.text[start:end] + tail)

    def shown_within(self, site: Site, edit: Edit) -> Edit:
        """The same edit, as a replacement of the whole node that it is in."""
        return self.shown_over((site.node, site.node), edit)

    def shown_over(self, nodes: tuple[Node, Node], edit: Edit) -> Edit:
        """The same edit, as a replacement of everything from one node to another."""
        first, last = self.site(nodes[0]).start, self.site(nodes[1]).end
        start, end, text = self.merged(edit)
        return replace(
            edit, splices=(Splice(first, last, self.text[first:start] + text + self.text[end:last]),)
        )

    def dropped(self, site: Site) -> Edit:
        """A sum without one of its terms, or a product without one of its factors."""
        assert site.parent is not None
        is_first = site.parent.node.args[0] is site.node
        start, end, signs = site.start, site.end, ("+",) if site.under == "add" else ("·", "×", "*")
        if is_first:
            sign = self.token(site.parent.node.args[1], -1)
            end = sign.end if sign and sign.is_sign(*signs) else end
        elif (sign := self.token(site.node, -1)) and sign.is_sign(*signs):
            start = sign.start
        return self.retyped(site, number(int(site.under == "mul")), start, end, "")

    def _is_roomy(self, site: Site) -> bool:
        """Whether more can be written beside a node without brackets."""
        return (
            site.node.op != "add"
            and site.under in ("", "add", "neg", "group", "big", "mul")
            and not (site.under == "neg" and self.text[site.start - 2 : site.start] == "^-")
        )

    def _edge(self, site: Site, in_front: bool) -> tuple[int, int]:
        """The start or the end of a term: its first factor, say, or the Σ before its body."""
        node = site.node
        if site.end - site.start <= _SHORT:
            return site.start, site.end
        if in_front and node.op in ("big", "fn") and (token := self.token(node)) and token.text == node.text:
            return self.operator(site)
        if node.op not in ("add", "mul", "big"):
            return site.start, site.end
        outer = self.site(node.args[0 if in_front else -1])
        return self._edge(outer, in_front)

    def edited(self, edit: Edit, subtree: Node | None = None) -> Node:
        """The tree after an edit. Subtrees that it leaves alone stay the same objects."""
        changing = {id(above.node) for key in edit.nodes for above in self._sites[key].ancestors}

        def rebuilt(node: Node) -> Node:
            if id(node) in edit.nodes:
                return edit.nodes[id(node)]
            return Node(node.op, node.text, tuple(map(rebuilt, node.args))) if id(node) in changing else node

        return rebuilt(subtree or self.tree)

    def merged(self, edit: Edit) -> Splice:
        """An edit as one replacement, which is safe to paste between its neighbours."""
        pieces, position = [], edit.start
        for splice in edit.splices:
            pieces += [self.text[position : splice.start], splice.text]
            position = splice.end
        before, after = self.text[max(edit.start - 20, 0) : edit.start], self.text[edit.end : edit.end + 1]
        whole = joined(before, *pieces, after)
        return Splice(edit.start, edit.end, whole[len(before) : len(whole) - len(after)])

    def reread(self, splice: Splice, is_function: IsFunction) -> tuple[Node, ...]:
        """The trees of the row, read afresh from its source with a replacement made."""
        formula = self.row.formula
        margin = self.text[self.text.rfind("\n", 0, formula.start) + 1 : formula.start]  # a quote's marks
        text = margin + self.text[self.start : splice.start] + splice.text + self.text[splice.end : self.end]
        tokens = tokens_of(replace(formula, passage=Passage(text), start=len(margin), end=len(text)))
        levels = zip(tokens, depths(tokens), strict=True)
        kept = [token for token, depth in levels if depth or not token.is_sign("&", "gap", "row")]
        return parse_row(kept, is_function).trees


def _is_value(site: Site) -> bool:
    """An index is none, and nor is the x of x^{(i)}."""
    is_stem = site.parent is not None and site.under == "pow" and site.parent.symbol is not None
    return site.role == "value" and site.node.op != "list" and not is_stem


def _needs_brackets(site: Site, tree: Node) -> bool:
    if site.parent is None or site.under in ("group", "list", "abs", "norm", "rel"):
        return False
    if site.under == "add":
        return tree.op == "neg" and site.node.op != "neg" and site.parent.node.args[0] is not site.node
    if site.under in ("neg", "big", "mul"):
        runs_on = tree.op == "big" and site.under == "mul" and site.parent.node.args[-1] is not site.node
        return tree.op in _SUMS or (runs_on and site.node.op != "big")
    is_stacked = tree.op == "frac" and not tree.text
    if site.under in ("pow", "transpose"):
        return tree.op in (*_SUMS, *_PRODUCTS, "pow", "fn") and tree.op != site.node.op
    return tree.op in (*_SUMS, *_PRODUCTS) and not is_stacked and (tree.op, site.under) != ("big", "fn")
