"""Formulas, rows and sentences → markup that is safe to put in a page."""

from collections.abc import Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup, escape

from reports import mathml
from reports.messages import Document, pieces
from reports.steps import cut_at_span, visible

_BREAK_BEFORE = set("=≠<>≤≥⩽⩾≈≡≔⇒⟹+−")
_LONG = 24  # elements in a bracket, from which a narrow page may break inside it
_TALL = ("mfrac", "munder", "munderover", "mtable")


def formula(latex: str, *, display: bool = True) -> Markup:
    return _typeset(latex, "", "", display) or Markup("<code>{}</code>").format(visible(latex))


def row(step: Document) -> Markup:
    """The writer's own row with its faulty term marked.

    Where the mark cannot be set inside the formula, the source follows and carries it.
    """
    before, term, after = cut_at_span(step)
    if marked := _typeset(before, term, after, True):
        return marked
    unmarked = _typeset(before + term + after, "", "", True) or _typeset(
        step.get("reading", ""), "", "", True
    )
    return unmarked if unmarked and not term else unmarked + source(step)


def source(step: Document) -> Markup:
    before, term, after = (escape(visible(text)) for text in cut_at_span(step))
    marked = Markup("<mark>{}</mark>").format(term) if term else ""
    return Markup('<code class="source">{}{}{}</code>').format(before, marked, after)


def fix(latex: str) -> Markup:
    """An edit, typeset and as it should be typed."""
    return _typeset(latex, "", "", False) + Markup(' <code class="fix">{}</code>').format(visible(latex))


def sentence(finding: Document, lang: str) -> Markup:
    return Markup().join(
        formula(text, display=False)
        if kind == "math"
        else Markup("<code>{}</code>" if kind == "code" else "{}").format(visible(text))
        for kind, text in pieces(finding["code"], finding.get("values", {}), lang)
    )


@lru_cache(maxsize=2048)
def _typeset(before: str, term: str, after: str, display: bool) -> Markup:
    """Browsers do not break a formula across lines, so each summand is a formula of its own."""
    tree = mathml.parse(before, term, after)
    if tree is None:
        return Markup()
    chunks: list[Element] = []
    for element in _opened(tree):
        is_sign = element.tag == "mo" and element.text in _BREAK_BEFORE and element.get("rspace") != "0"
        if is_sign:
            element.set("form", "infix")
        if is_sign or not chunks:
            chunks.append(Element("math", displaystyle=str(display).lower()))
        chunks[-1].append(element)
    markup = (tostring(chunk, encoding="unicode", short_empty_elements=False) for chunk in chunks)
    return Markup("<wbr>".join(markup))


def _opened(parent: Element) -> Iterator[Element]:
    """The children, with long brackets opened up and given a fixed size."""
    for child in parent:
        ends = [child[0], child[-1]] if child.tag == "mrow" and len(child) > 2 and not child.attrib else []
        inside = [element.tag for element in child.iter()]
        if len(inside) < _LONG or "mtable" in inside or not _are_brackets(ends):
            yield child
            continue
        is_tall = any(tag in _TALL for tag in inside)
        for end in ends:
            size = "2.2em" if is_tall else "1.2em"
            end.attrib |= {"minsize": size, "maxsize": size}
        yield ends[0]
        for body in child[1:-1]:
            yield from _opened(body) if body.tag == "mrow" and not body.attrib else [body]
        yield ends[1]


def _are_brackets(ends: list[Element]) -> bool:
    return [end.text for end in ends] in (["(", ")"], ["[", "]"], ["{", "}"])
