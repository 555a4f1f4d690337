"""A tree → LaTeX that can be read in one way only."""

from checker.reading.tree import Node

RELATIONS = {
    **{"≠": r"\ne", "≤": r"\le", "≥": r"\ge", "≈": r"\approx", "≡": r"\equiv", "←": r"\leftarrow", "∈": r"\in"},
    **{"∉": r"\notin", "⊂": r"\subseteq", "∼": r"\sim", "∝": r"\propto", "≻": r"\succ", "⪰": r"\succeq"},
    **{"≺": r"\prec", "⪯": r"\preceq", "≪": r"\ll", "≫": r"\gg", "→": r"\to", "⇒": r"\Rightarrow"},
}
_GAPS = {" ": r"\,", "·": r" \cdot ", "⊙": r" \odot ", "⊗": r" \otimes "}
_COMMANDS = {"exp", "log", "lg", "sin", "cos", "tan", "tanh", "sinh", "cosh", "arctan", "det", "max", "min"}
_BIG = {"argmax": r"\operatorname*{argmax}", "argmin": r"\operatorname*{argmin}"}
_OPEN_ENDED = ("big", "integral", "nabla")


def relation_latex(sign: str) -> str:
    return RELATIONS.get(sign, sign)


def latex(node: Node) -> str:
    args = node.args
    match node.op:
        case "num":
            return node.text
        case "ref":
            subs = f"_{{{_items(node.subs, ',')}}}" if node.subs else ""
            given = rf" \mid {_items(node.given)}" if node.given else ""
            return node.text + subs + (f"({_items(node.inputs)}{given})" if node.inputs else "")
        case "group":
            return latex(args[0]) if node.text == "{" else _bracketed(args[0])
        case "add":
            terms = [_tight(term, "add") for term in args]
            return terms[0] + "".join(f" {term}" if arg.op == "neg" else f" + {term}" for term, arg in zip(terms[1:], args[1:], strict=True))
        case "neg":
            return (r"\pm " if node.text else "- ") + _tight(args[0], "add", "neg")
        case "mul":
            factors = [_tight(factor, "add", "neg", *_OPEN_ENDED) for factor in args[:-1]] + [_tight(args[-1], "add", "neg")]
            gaps = [r" \cdot " if text[0].isdigit() else _GAPS[gap] for gap, text in zip(node.text, factors[1:], strict=True)]
            return factors[0] + "".join(gap + factor for gap, factor in zip(gaps, factors[1:], strict=True))
        case "frac" | "binom":
            return rf"\{node.op}{{{latex(args[0].bare)}}}{{{latex(args[1].bare)}}}"
        case "pow":
            return f"{_base(args[0])}^{{{latex(args[1])}}}"
        case "index":
            return f"{_base(args[0])}_{{{_items(args[1:], ',')}}}"
        case "transpose" | "prime" | "factorial":
            if node.op == "prime" and args[0].is_call:
                return latex(args[0]).replace("(", "'(", 1)
            return _base(args[0]) + {"transpose": r"^{\top}", "prime": "'", "factorial": "!"}[node.op]
        case "abs":
            return rf"\left|{latex(args[0])}\right|"
        case "norm":
            return rf"\left\|{latex(args[0])}\right\|" + ("" if node.text == "2" else f"_{{{node.text}}}")
        case "fn" if node.text == "sqrt":
            return rf"\sqrt{{{latex(args[0].bare)}}}"
        case "fn":
            name = "\\" + node.text if node.text in _COMMANDS else rf"\operatorname{{{node.text}}}"
            base = f"_{{{latex(args[1])}}}" if args[1:] else ""
            return name + base + (latex(args[0]) if args[0].op == "tuple" else _bracketed(args[0]))
        case "big":
            scripts = "".join(f"{mark}{{{_items(part.args, ',')}}}" for mark, part in zip("_^", args, strict=False) if part.args)
            return _BIG.get(node.text, "\\" + node.text) + f"{scripts} {_tight(args[2], 'add', 'neg')}"
        case "integral":
            bounds = "".join(f"{mark}{{{latex(bound)}}}" for mark, bound in zip("_^", args[0].args, strict=False))
            return rf"\int{bounds} {_tight(args[1], 'add')}" + (rf"\,d{latex(args[2])}" if args[2].op == "ref" else "")
        case "derivative":
            order = f"^{len(args) - 1}" if args[2:] else ""
            below = r"\,".join(rf"\partial {latex(variable)}" for variable in args[1:])
            return rf"\frac{{\partial{order} {_tight(args[0], 'add', 'neg', 'mul')}}}{{{below}}}"
        case "nabla":
            scripts = (f"_{{{latex(args[1])}}}" if args[1:] else "") + ("" if node.text == "1" else f"^{{{node.text}}}")
            return rf"\nabla{scripts} {_tight(args[0], 'add', 'neg', 'mul')}"
        case "rel":
            return f"{latex(args[0])} {relation_latex(node.text)} {latex(args[1])}"
        case "indicator":
            return rf"\mathbb{{1}}\{{{latex(args[0])}\}}"
        case "tuple":
            return {"[": "["}.get(node.text[:1], "(") + _items(args) + {"[": "]"}.get(node.text[1:], ")")
        case "set":
            return rf"\{{{_items(args)}\}}" if node.text else _items(args)
        case "matrix" | "cases":
            name = "pmatrix" if node.op == "matrix" else "cases"
            rows = r" \\ ".join(_items(row.args, " & ") for row in args)
            return rf"\begin{{{name}}} {rows} \end{{{name}}}"
        case "words" if node.text.isalnum():
            return rf"\text{{{node.text}}}"
        case _:
            return r"\dots"


def _items(nodes: tuple[Node, ...], separator: str = ", ") -> str:
    return separator.join(map(latex, nodes))


def _bracketed(node: Node) -> str:
    inner = latex(node.bare)
    return rf"\left({inner}\right)" if r"\frac" in inner or r"\sum" in inner else f"({inner})"


def _unbraced(node: Node) -> Node:
    return _unbraced(node.args[0]) if node.op == "group" and node.text == "{" else node


def _tight(node: Node, *looser: str) -> str:
    """In brackets if its operator binds less tightly than its place needs."""
    return _bracketed(node) if _unbraced(node).op in looser else latex(node)


def _base(node: Node) -> str:
    return _tight(node, "add", "neg", "mul", "frac", "fn", "pow", "transpose", "derivative", *_OPEN_ENDED)
