"""What the words before a chain say about how it is to be judged."""

import re

from checker.deciding.meaning.scope import Scope
from checker.deciding.trying.claims import DERIVATIVES, SLOTS, Claim
from checker.deciding.trying.outcome import Outcome
from checker.findings import Finding
from checker.reading.chains import Chain
from checker.reading.cues import first_sentence, last_sentence

_END_OF_DISPLAY = re.compile(r"\$\$\s*\n|\\end\{\w+\*?\}|\\\]")
_CONSTRAINT = re.compile(r"subject to|s ?\. ?t\b|constraint|约束")
_AT_OPTIMUM = (
    r"at (?:the|an?) (?:optim|M[LA]|m(?:ax|in)im|solution|stationary)|feasible|at convergence|agree on"
    r"|最优(?:解|点|值)?(?:处|时)|在最优|收敛[以之]?[时后]|驻点处|极值点处|可行"
)
# A case that words alone single out: "y取1时", "for negative inputs". A formula would be a condition.
_CASE = (
    r"(?:[正负零]数?|[取为是于] ?[-+]?[\d.]+|相[等同]|不[等同]|[很够较][大小]"
    r"|正确|错误|[正负][例类]|样本)的?(?:时|情[况形])"
    r"|对于?[正负](?:[例类数]|样本)|特别地"
    r"|\b(?:for|when|if|on)\b[^$,.]{0,25}\b(?:negative(?! log)|positive(?![- ](?:semi|def))|misclassified"
    r"|correctly|(?:is|are|equals?) (?:zero|one|[01]\b))|special case"
)
_TWO_INDICES = r"diagonal|对角|\b(?:same|differ|different|off|otherwise)\b|相[等同]|不[等同](?!式)|否则"
_ONE_SAMPLE = (
    r"[一单每某]个?(?:训练)?样[本例]|随机梯度"
    r"|\b(?:one|single|each|per)[- ](?:training )?(?:sample|example|point)|stochastic|SGD"
)
_VALUE_IN_WORDS = (
    r"[取为是于成] ?[01零一](?![\d.个种些样组类条维般])|标准"
    r"|\b(?:unit|standard)\b|\b(?:to|be|is|of) (?:[01]|zero|one)\b"
)
_CONSTANT = r"常数|常量|系数|无关|constant|factor|not depend"
_LEFT_OUT = (
    r"省[略去掉]|忽略|[略舍]去|[去丢]掉|[并合][到入进]|吸收|不影响|\b(?:omit|ignor|drop|absorb|up to|discard)"
)
_DENIAL = (
    r"\b(?:not true|false that|tempting|wrongly|mistakenly|common (?:mistake|error))\b"
    r"|误[以认]为|[误错]写|常见的?错误|不能写成|并?不是说|错误的?写法"
)
_DENIAL_AFTER = (
    r"[\s$，,]*(?:(?:which )?(?:is (?:wrong|false|not true)|does not hold)|这?是[错不][误对]?的|并?不成立)"
)


def lead_in(chain: Chain) -> str:
    """The last words before a chain, back to the displayed formula before it."""
    formula = chain.formula
    text = formula.passage.text[max(formula.start - 200, 0) : formula.start].rstrip("$\\[( \n")
    return _END_OF_DISPLAY.split(text)[-1] + chain.before[-60:]


def speaks_of_constraints(prose: str) -> bool:
    return bool(_CONSTRAINT.search(prose))


def excuse(scope: Scope, chain: Chain, claim: Claim, outcome: Outcome) -> Finding | None:
    """What the words around a failing step say that no formula does, if the step may rest on that."""
    if scope.frozen:
        return None
    sentence, relation = last_sentence(lead_in(chain)), outcome.relation

    def says(pattern: str) -> bool:
        return bool(pattern and re.search(pattern, sentence, re.IGNORECASE))

    if says(_DENIAL) or re.match(_DENIAL_AFTER, first_sentence(chain.rows[-1].formula.after)):
        return Finding("denied")
    if says(_CONSTANT) and says(_LEFT_OUT):
        return Finding("constant_left_out")
    if outcome.conditional:
        return None
    # Each kind of words excuses only the steps that it could bear on.
    cases = [(claim.stands_alone, _CASE), (claim.stands_alone, scope.topics[0].special_cases)]
    cases.append((claim.left[0].op not in DERIVATIVES, _AT_OPTIMUM))
    if relation:
        left, right = relation.left, relation.right
        cases += [
            (len((left.free | right.free) - {*SLOTS, "x", "y"}) > 1, _TWO_INDICES),
            (right.tables < left.tables, _VALUE_IN_WORDS),
            (claim.stands_alone and bool(right.free - left.free or right.tables - left.tables), _ONE_SAMPLE),
        ]
    return Finding("case_in_words") if any(applies and says(words) for applies, words in cases) else None
