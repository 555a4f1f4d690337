"""What the words around a chain say that no formula does."""

import re

from checker.deciding.judging import near_misses
from checker.deciding.meaning.scope import Scope
from checker.deciding.trying.claims import DERIVATIVES, Claim
from checker.deciding.trying.outcome import Outcome
from checker.deciding.trying.trial import check
from checker.findings import Finding
from checker.reading.chains import Chain
from checker.reading.cues import first_sentence, last_sentence
from checker.reading.tree import Node, number, ref

_END_OF_DISPLAY = re.compile(r"\$\$\s*\n|\\end\{\w+\*?\}|\\\]")
_ARITHMETIC = ("ref", "list", "num", "add", "neg", "mul", "frac", "pow")  # with no bracket
_CONSTRAINT = re.compile(r"subject to|s ?\. ?t\b|constraint|约束")

# Each kind of words is in English, then in Chinese.
_AT_OPTIMUM = (
    r"at (?:the|an?) (?:optim|M[LA]|m(?:ax|in)im|solution|stationary)|feasible|at convergence|agree on"
    r"|最优(?:解|点|值)?(?:处|时)|在最优[解点]|收敛[以之]?[时后]|驻点处|极值点处|可行"
    r"|on the (?:decision )?boundary|[分边]界[面线]?[上处]"
)
_A_SURFACE = r"\b(?:(?:hyper)?plane|line|boundary)(?: is)?\W*$|(?:平面|直线|边界)(?:方程)?[为是]?\W*$"
_AND_SO = r"[,，] ?(?:so|hence|giving|which gives|解?得|所以|故|∴) ?\$"
_AN_ACTIVATION = r"activation|non-?linearit|relu|(?<!\\)tanh|激活|激励"
_IN_A_MACHINE = r"\b(?:bf|fp|float)\d\d\b|floating.point|浮点"
_IS_ZERO_OR_ONE = (  # but not "is 0 or 1"
    r"(?:\b(?:to|be|is|are|of|equals?) (?:zero|one|[01])\b|[取为是于成] ?[-+]?[01零一](?![\d.个种些]))"
    r"(?! ?(?:or\b|and \d|[或和与、/]))"
)
_A_VALUE = _IS_ZERO_OR_ONE + r"|\b(?:unit|standard|special case|without)\b|特别地|标准|不加|不考虑|没有"
_SIGN_OR_LABEL = _IS_ZERO_OR_ONE + (
    r"|\b(?:negative(?! log| grad)|positive(?![- ](?:semi|def))|misclassified|correctly)"
    r"|[为取是][正负]|[正负][例类数样]|分类[正错]|误分"
)
_TWO_INDICES = r"\b(?:diagonal|same|equal|differ|different|off|otherwise)\b|对角|相[等同]|不[等同]|否则"
_ONE_SAMPLE = (
    r"\b(?:one|single|each|per)[- ](?:training )?(?:sample|example|point)|stochastic|SGD"
    r"|[一单每某]个?(?:训练)?样[本例]|随机梯度|[一单每]条(?:数据|样本|记录)"
)
_LEFT_OUT = (
    r"\b(?:omit|ignor|drop|discard|up to|not (?:matter|affect))|省[略去掉]|忽略|[略舍]去|[去丢扔]掉|不影响"
)
_HELD = (
    r"\bfix(?:ed|ing)\b|\b(?:as|held|hold\w*(?: \w+)?) constants?\b|\bM[- ]?(?:step|步)"
    r"|固定|[视看当][为作成]常"
)
_SET_TO_ZERO = r"\b(?:set|equat|put)\w* [\w ]{0,30}to (?:zero|0)\b|[令使][^，。$]{0,8}(?:为|等于) ?[0零]"
_ABSORBED = r"\b(?:absorb|fold)|[并合][到入进]|吸收"
_EXTENDED = _ABSORBED + r"|\b(?:augment|exten[ds]|append)|扩[充展]|增广|合并"
_ROUGHLY = r"\b(?:near|close to|approximat|roughly|tends? to)|附近|近似|约等|趋[于近向]|接近"
_VERY = r"(?:\b(?:is|for|very) |很|非常|足够|充分|特别|[较太])"
_SMALL = rf"{_ROUGHLY}|{_VERY}(?:small|小)|Taylor|(?:first|second)[- ]order|泰勒|[一二]阶展开"
_LARGE = rf"{_VERY}(?:large|大|小)|infinity|\\infty|无穷"
# A denial counts only if it touches the formula.
_DENIAL_BEFORE = (
    r"(?:(?:not true|false) that|(?:tempting|mistake is|error is|wrong) to \w+(?: that)?"
    r"|(?:误|想当然地?)[以认]为|[误错]写[成为作]|不能写[成为作]|不是说|错误的?写法是?)\W*$"
)
_DENIAL_AFTER = (
    r"[\s$，,]*(?:(?:which )?(?:is (?:wrong|false|not true)|does not hold)"
    r"|这?是[错不][误对]?的|并?不成立)"
)
_A_MULTIPLE = (  # after a number, in its formula or outside
    r"(?:[\s$~]|\\[ ,;]|\\(?:text\w*|mathrm)\{)*"
    r"(?:[kKMGT]i?B?\b|[万亿千%‰]|million|billion|thousand|per ?cent|(?:hour|day|minute)s?\b|小时|天|分钟)"
)
_ONLY_IF = r"[\s，,]*(?:(?:holds )?(?:(?:if and )?only (?:if|when|for|at)|iff)\b|(?:当且)?仅当|只[有在])"
# The sentence after a formula speaks of it only if it starts so.
_LOOKS_BACK = r"[\s，,(（]*(?:where|here|(?:in )?the last|上式|式中|其中|这里|此处|最后一)"

# Words alone excuse nothing: the step must also fail in the way that they would explain.
_EXCUSES = (
    (_SIGN_OR_LABEL, near_misses.holds_for_some_signs, Finding("case_in_words")),
    (_TWO_INDICES, near_misses.holds_on_or_off_the_diagonal, Finding("case_in_words")),
    (_LEFT_OUT, near_misses.differs_by_a_constant, Finding("constant_left_out")),
    (f"{_A_VALUE}|{_LEFT_OUT}", near_misses.holds_at_a_plain_value, Finding("case_in_words")),
    (_ONE_SAMPLE, near_misses.is_of_one_sample, Finding("case_in_words")),
    (f"{_ABSORBED}|{_LEFT_OUT}", near_misses.holds_with_a_symbol_rescaled, Finding("constant_left_out")),
    (_SMALL, near_misses.holds_near_zero, Finding("remainder_left_out")),
    (_LARGE, near_misses.holds_far_out, Finding("remainder_left_out")),
)


def _text_before(chain: Chain) -> str:
    formula = chain.formula
    return formula.passage.text[max(0, formula.start - 400) : formula.start]


def lead_in(chain: Chain) -> str:
    """The words since the last displayed formula or blank line, with the inline formulas among them."""
    earlier = _text_before(chain).rstrip("$\\[( \n")
    return _END_OF_DISPLAY.split(earlier)[-1].strip().split("\n\n")[-1] + " " + chain.before


def speaks_of_constraints(prose: str) -> bool:
    return bool(_CONSTRAINT.search(prose))


def _is_an_expansion(claim: Claim) -> bool:
    """f(a + h) = f(a) + f′(a) h + …, which many write with no remainder."""
    left = claim.left[0]
    slopes = (node for node in claim.right[0].walk() if node.op in DERIVATIVES)
    return left.is_call and claim.right[0].op == "add" and any(left.text in node.names() for node in slopes)


def is_solved_below(chain: Chain, left: Node, right: Node) -> bool:
    """Whether the paragraph goes on to give its one unknown or, in running text, the next words do any."""
    unknowns = {node for side in (left, right) for node in side.walk() if node.op == "ref"} - {ref("e")}
    if len(chain.rows) != 2 or left.op in ("ref", *DERIVATIVES):
        return False
    rest = chain.formula.passage.text[chain.rows[-1].tokens[-1].end :][:240].lstrip("$ \n")
    if len(unknowns) > 1 and not (chain.formula.style == "inline" and re.match(_AND_SO, rest)):
        return False
    letters = "|".join(re.escape(one.text) for one in unknowns if one.is_letter)
    lead = _AND_SO if len(unknowns) > 1 else r"(?s:(?:(?!\n\n).)*?)(?<![A-Za-z\d\\^_+*/(-])"
    return bool(letters and re.match(rf"{lead}(?:{letters})(?:\^\{{?\*\}}?)? *(?:=|≈|\\approx)", rest))


def is_in_a_system(chain: Chain, right: Node) -> bool:
    """One of several equations "… = 0" under a brace."""
    source = chain.formula.passage.text[chain.formula.start : chain.formula.end].lstrip()
    return len(chain.rows) == 2 and right == number(0) and source.startswith((r"\begin{cases}", r"\left\{"))


def _is_to_be_solved(chain: Chain, claim: Claim, failure: Outcome) -> bool:
    """In running text, λ² = λ + 2 is an equation for its one unknown. An identity would multiply out."""
    sides = (claim.left[0], claim.right[0])
    is_inline = (chain.formula.style != "display" or chain.is_beside) and len(chain.rows) == 2
    nodes = [node for side in sides for node in side.walk()]
    is_flat = not any(node.is_call or node.op not in _ARITHMETIC for node in nodes)
    has_one_unknown = len({node for node in nodes if node.op == "ref"}) == 1 and sides[0].op != "ref"
    return is_inline and is_flat and has_one_unknown and claim.sign == "=" and not failure.conditional


def _is_a_slope_with_names_held(scope: Scope, chain: Chain, claim: Claim) -> bool:
    """An M-step differentiates with the responsibilities held at their old values."""
    formula = chain.formula
    words = formula.passage.text[max(0, formula.start - 1200) : formula.start]
    if claim.left[0].op not in DERIVATIVES or not re.search(_HELD, words, re.IGNORECASE):
        return False
    for name in sorted(claim.right[0].names() & scope.meanings.keys())[:3]:
        held = scope.copy()
        del held.meanings[name]
        held.budget.refill()
        if check(held, claim, use_conditions=False, oddity=1).kind == "holds":
            return True
    return False


def _may_be_a_determinant(scope: Scope, claim: Claim, failure: Outcome) -> bool:
    """Bars around a formula in a capital that was taken for a number, for want of a declaration."""
    tables = failure.relation.tables if failure.relation else ()
    capitals = {one.name for one in tables if one.name.isupper() and not one.axes} - scope.symbols.certain
    insides = (node.args[0].bare for node in claim.left[0].walk() if node.op == "abs")
    return not scope.fixed and any(one.op != "ref" and capitals & one.names() for one in insides)


def _is_in_other_units(chain: Chain, claim: Claim) -> bool:
    """As in 3 × 10⁶ = 3 million, and ¾ × 100 = 75%."""
    last, hundred = chain.rows[-1], (number(100),)
    left, right = claim.left[0], claim.right[0]
    is_percentage = (left.op, right.op) == ("mul", "frac") and left.args[-1:] == right.args[1:] == hundred
    rest = last.formula.passage.text[last.tokens[-1].end :][:40] if last.tokens else ""
    return is_percentage or bool(re.match(_A_MULTIPLE, rest))


def _may_be_another_activation(scope: Scope, chain: Chain, claim: Claim) -> bool:
    """An undefined σ(z) is the sigmoid, unless the words before it speak only of other activations."""
    is_called = any(node.is_call and node.text == r"\sigma" for node in claim.left[0].walk())
    if not is_called or scope.fixed or r"\sigma" in scope.meanings:
        return False
    words = _text_before(chain).lower()
    return bool(re.search(_AN_ACTIVATION, words)) and not re.search("sigmoid|logistic", words)


def sets_to_zero(chain: Chain) -> bool:
    """Whether the words before a chain say that what was just worked out is set to 0."""
    return bool(re.search(_SET_TO_ZERO, last_sentence(chain.formula.before), re.IGNORECASE))


def circumstance(scope: Scope, chain: Chain, claim: Claim, outcome: Outcome) -> Finding | None:
    """Why a failing step may be meant all the same, if the words beside it give a reason."""
    after = first_sentence(chain.rows[-1].formula.after.lstrip("$] \n"))
    sentence = last_sentence(lead_in(chain))
    comment = after if re.match(_LOOKS_BACK, after, re.IGNORECASE) else ""

    def says(words: str) -> bool:
        return bool(words and re.search(words, f"{comment} {sentence}", re.IGNORECASE))

    if says(_DENIAL_BEFORE) or re.match(_DENIAL_AFTER, first_sentence(chain.rows[-1].formula.after)):
        return Finding("denied")
    if not claim.right[0].names() and (_is_in_other_units(chain, claim) or says(_IN_A_MACHINE)):
        return Finding("case_in_words")
    if claim.stands_alone and claim.sign == "=" and re.match(_ONLY_IF, after):
        return Finding("holds_in_some")
    is_surface = claim.stands_alone and claim.right[0] == number(0) and says(_A_SURFACE)
    is_solved = not outcome.conditional and is_solved_below(chain, claim.left[0], claim.right[0])
    if is_surface or (is_solved and claim.sign == "=") or _is_to_be_solved(chain, claim, outcome):
        return Finding("holds_in_some")
    if _is_an_expansion(claim) and near_misses.fits(near_misses.holds_near_zero, scope, outcome):
        return Finding("remainder_left_out")
    if _is_a_slope_with_names_held(scope, chain, claim) or _may_be_another_activation(scope, chain, claim):
        return Finding("case_in_words")
    if _may_be_a_determinant(scope, claim, outcome):
        return Finding("holds_in_some")
    relation = outcome.relation
    is_filled_in = claim.stands_alone or bool(relation and relation.left.tables - relation.right.tables)
    is_special = says(_AT_OPTIMUM) or (is_filled_in and says(scope.topics[0].special_cases))
    if is_special and not outcome.conditional and claim.left[0].op not in DERIVATIVES:
        return Finding("case_in_words")
    # Extending the vectors takes a sentence or two, often with displays among them.
    is_extended = re.search(_EXTENDED, _text_before(chain), re.IGNORECASE)
    if is_extended and near_misses.fits(near_misses.holds_without_the_bias, scope, outcome):
        return Finding("constant_left_out")
    explained = (
        why for words, test, why in _EXCUSES if says(words) and near_misses.fits(test, scope, outcome)
    )
    return next(explained, None)
