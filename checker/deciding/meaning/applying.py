"""What the parser left open in a product: whether a name multiplies what follows it, or acts on it."""

from dataclasses import replace

from checker.deciding.elaborating.symbols import Key
from checker.deciding.meaning.lookup import has_meaning
from checker.deciding.meaning.reading import Interpreting, Names
from checker.reading.cursor import product
from checker.reading.printing import latex
from checker.reading.tree import Node

_POSTFIX = ("pow", "transpose")


def applied(it: Interpreting, node: Node, names: Names) -> Node | None:
    """The node as it is meant, if that is not as it was parsed."""
    if node.op == "mul":
        return _with_operators(it, node)
    call = node.args[0] if node.op in _POSTFIX else node
    if not call.is_call or call.inputs[1:] or call.given:
        return None
    if call.text == "E":
        may_be_inside = node.op == "pow" and call.inputs[0].bare.op != "ref"  # E(y − f)² is seldom (E …)²
        if not (may_be_inside and it.prefers(f"power at {node.start}", "inside E", "outside")):
            return None
        return call.with_slots(inputs=(node.with_args(Node("group", "(", call.inputs), node.args[1]),))
    if not _is_product(it, call, names, node.op == "transpose"):
        return None
    bracket = Node("group", "(", call.inputs, call.inputs[0].start, call.end)
    return product(
        [call.with_slots(inputs=()), bracket if call is node else node.with_args(bracket, *node.args[1:])],
        " ",
    )


def _is_product(it: Interpreting, call: Node, names: Names, is_transposed: bool) -> bool:
    name = call.text
    if (
        name in it.symbols.densities
        or name in it.scope.flows
        or name.startswith(r"\mathrm")
        or it.is_in_topic()
    ):
        return False
    is_symbol = any(Key(name, scripts) in it.typing for scripts in ("", "i", "#", "^")) or name in names
    is_beside = call.with_slots(inputs=()) in it.step.references and name == r"\sigma"
    if has_meaning(it, call) and not (is_beside and not it.scope.definitions(call)):
        return False
    if name in it.symbols.functions and call.inputs[0].bare.op in ("ref", "num"):
        return False
    needs_bracket = call.inputs[0].bare.op == "add" or (is_transposed and call.inputs[0].op == "pow")
    is_likely = is_symbol and needs_bracket and name != r"\sigma"
    return it.prefers(f"{name}(…)", "product", "call", is_likely)


def _with_operators(it: Interpreting, node: Node) -> Node | None:
    """A function whose name is a word takes the next factor, as in logit p, and E the rest of its term."""
    for place, (word, argument) in enumerate(zip(node.args, node.args[1:], strict=False)):
        if word.op == "pow" and word.args[0].text.startswith(r"\mathrm") and argument.op == "group":
            it.doubt("function_unknown", name=latex(word.args[0]))  # erf²(x) is likely no product
        if word.op != "ref" or word.inputs or node.text[place] != " ":
            continue
        if (
            word.text == "E"
            and not it.scope.definitions(word)
            and it.typing.get(Key("E"), "number") == "number"
        ):
            if it.prefers("E before a factor", "an average", "a factor"):
                average = word.with_slots(
                    inputs=(product(list(node.args[place + 1 :]), node.text[place + 1 :]),)
                )
                return product([*node.args[:place], average], node.text[:place])
        elif word.is_letter and word.text.startswith(r"\mathrm") and it.scope.is_function(word):
            args = (*node.args[:place], word.with_slots(inputs=(argument.bare,)), *node.args[place + 2 :])
            return replace(product(list(args), node.text[:place] + node.text[place + 1 :]), end=node.end)
    return None
