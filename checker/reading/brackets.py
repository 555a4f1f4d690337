"""The grammar of what stands in brackets: lists, arguments, scripts, bars, matrices and cases."""

import re

from checker.reading.cursor import CLOSERS, END, Cursor, UnreadError
from checker.reading.tokens import RELATIONS
from checker.reading.tree import Node, Op, listed, ref

_RELATION = re.compile(f"[{RELATIONS}]")
_BEFORE_CONDITION = re.compile("if|when|for|where|and|若|当|如果|时|且|当且仅当", re.IGNORECASE)


class BracketParser(Cursor):
    def items(self, bars: str = "", commas: str = ",nt") -> list[Node]:
        """Expressions or relations with `commas` between them, up to a closing bracket or one of `bars`."""
        outer, self.bars = self.bars, bars
        items = [self._item()]
        while self.skip(commas):
            is_named_in_words = self.shape.startswith((",t)", ",t,", ",t|"), self.place - 1)
            if is_named_in_words or self.here not in CLOSERS + END + "t":
                items.append(self._item())
        self.bars = outer
        return items

    def _item(self) -> Node:
        first = self.place
        if self.sees("·)", "·,", "·|"):
            self.take()
            return self.node(first, "dots")
        item = self.expression()
        while self.here in RELATIONS or self.here == "⇒":
            sign, right = self.take().text, self.expression()
            item = self.node(first, "rel", sign, item, right)
        return item

    def argument(self) -> Node:
        """What a command takes: a group in braces, or one character."""
        kind, text, start, end = self.token
        if kind == "num" and text[1:2].isdigit():
            return self.take_digit()
        if kind == "name":
            self.place += 1
            return Node("ref", text, ref(text).args, start, end)
        return self.operand()

    def limits(self) -> tuple[list[Node], list[Node]]:
        """The scripts of an operator, in either order."""
        scripts: dict[str, list[Node]] = {}
        while self.here in "_^" and self.here not in scripts:
            position = self.take().text
            scripts[position] = self.script(position)
        return scripts.get("_", []), scripts.get("^", [])

    def script(self, position: str) -> list[Node]:
        """What follows a _ or a ^."""
        first = self.place
        if self.here == "{" or (self.here == "(" and position == "_"):
            self.take()
            items = self.items("|", ",nt:;|") if position == "_" else self.items()
            self.close()
            return items
        if self.skip("-"):
            operand = self.operand() if self.here == "1" else self.argument()
            return [self.node(first, "neg", "", operand)]
        is_whole_number = self.here == "1" and position == "^" and not self.loses_digit()
        return [self.operand() if is_whole_number else self.argument()]

    def loses_digit(self) -> bool:
        """x^10 is a tenth power, but in \\sum_{i=1}^32x the 2 is a factor."""
        digits = self.token.text
        return digits.isdigit() and digits[1:2] not in ("", "0") and self.sees("1a")

    def holds_relation(self, opening: int) -> bool:
        return bool(_RELATION.search(self.inside(opening)))

    def bracket(self) -> Node:
        first, bracket = self.place, self.take().text
        if bracket == "⦃" and self._describes_set(first):
            self.place = self.after(first)
            return self.node(first, "set", bracket, self.node(first, "words"))
        items = self.items(commas=",nt;")
        self.close()
        if bracket == "⟨" and len(items) == 2:
            return self.node(first, "group", "(", self.node(first, "mul", "·", *items))
        if len(items) > 1:
            brackets = bracket + self.tokens[self.place - 1].text
            return self.node(first, "set" if bracket in "⦃{" else "tuple", brackets, *items)
        if items[0].op == "rel":
            return self.node(first, "indicator", "", items[0])
        return self.node(first, "group", bracket, items[0])

    def _describes_set(self, opening: int) -> bool:
        """Whether it is a set such as {x | x > 0}, or one of words."""
        inside = self.inside(opening)
        return "t" in inside or (self.holds_relation(opening) and ("|" in inside or ":" in inside))

    def between_bars(self) -> Node:
        """|x|, or ‖x‖ typed in either way."""
        first, bar = self.place, self.take().text
        is_doubled = bar == "|" and self.shape.find("||", self.place + 1) > 0 and self.skip("|")
        (content,) = self.items(bar, commas="")
        if not self.skip(bar) or (is_doubled and not self.skip(bar)):
            raise self.unexpected()
        if bar == "|" and not is_doubled and not self.sees("_1", "_{1"):
            return self.node(first, "abs", "", content)
        is_power_first = self.here == "^" and self.shape[self.after(self.place + 1)] == "_"
        kind, power = self.limits() if is_power_first else (self.script("_") if self.skip("_") else [], [])
        norm = self.node(first, "norm", kind[0].bare.text if kind else "2", content)
        return self.node(first, "pow", "", norm, power[0]) if power else norm

    def table(self) -> Node:
        """A matrix, or cases. A cell that is prose becomes `words`."""
        first, kind = self.place, self.take().text
        closing = self.after(first) - 1
        rows: list[list[Node]] = [[]]
        while self.place < closing:
            if self.skip("n"):
                rows.append([])
            elif self.here == "t":
                place, words = self.place, self.take().text.strip(" ,")
                if not _BEFORE_CONDITION.fullmatch(words):
                    rows[-1].append(self.node(place, "words", words))
            elif not self.skip("&,qw.;:"):
                cell = self._cell(closing)
                is_condition = kind == "cases" and rows[-1] and cell.op == "indicator"
                rows[-1].append(cell.args[0] if is_condition else cell)
        self.close()
        op: Op = "cases" if kind == "cases" else "matrix"
        return self.node(first, op, "", *(listed(*row) for row in rows if row))

    def _cell(self, closing: int) -> Node:
        first, depth, bars = self.place, self.depth, self.bars
        try:
            return self.items(commas="")[0]
        except UnreadError as error:
            if error.finding.code == "too_deep":
                raise
        self.place, self.depth, self.bars = self.after(first), depth, bars
        while self.place < closing and self.here not in "&n":
            self.place = self.after(self.place)
        return self.node(first, "words")
