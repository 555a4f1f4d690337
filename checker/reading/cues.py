"""What the prose around a formula says about it, in English or Chinese."""

import re
from typing import Literal

Cue = Literal["", "condition", "consequence", "definition", "where"]

_CUES: dict[Cue, str] = {
    "where": r"\bwhere\b|\bin which\b|其中|式中|这里|此处",
    "definition": r"\b(?:defin\w+|denot\w+|write|put|call|introduc\w+|abbreviat\w+)\b|记|定义|引入|引进",
    "condition": r"\b(?:let|set|setting|suppose|assum\w+|if|when|whenever|unless|until|solv\w+|requir\w+|impos\w+"
    r"|subject to|such that|satisf\w+|constraints?|conditions?|equat(?:e|ing)|equation(?! \(?\d)|provided|want|independent)\b"
    r"|s ?\. ?t\b|令|设|若|如果|当(?!前|然)|假定|满足|约束|条件(?!概率|熵|分布)|方程|使得?|已知|要求|独立",
    "consequence": r"\b(?:so|hence|thus|therefore|then|gives?|yields?|get|obtain|implies|follows|becomes?|find"
    r"|solving|rearrang\w+|leads? to|i\.e|that is|equivalently)\b|⇒|→|(?<!使)得|则|所以|因此|因而|从而|故|即|于是|那么|解出|可知|推出",
}
_ANY_CUE = re.compile("|".join(f"(?P<{cue}>{pattern})" for cue, pattern in _CUES.items()), re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?](?<!s\.t\.)(?<!i\.e\.)\s|[。！？]")
_CHANGE = re.compile(
    r"penal|regulari[sz]|redefin|instead|\bnow\b|\bnew\b|replac|modif|absorb|averag|\bmean\b|negative|another|alternativ"
    r"|正则|惩罚|重新|改为|改写|改成|换成|新的|平均|取负|加上|加入|扩充|另一|变为",
    re.IGNORECASE,
)
_QUALITIES = {
    "definite": r"positive[- ]definite|正定|\bSPD\b",
    "semidefinite": r"semi-?definite|半正定|\bPSD\b",
    "symmetric": r"symmetric|对称",
    "nonnegative": r"non-?negative|非负",
    "positive": r"positive(?![- ](?:semi|definite|inner|class|example|label|sample))|为正|正数|正的|正实数|大于零",
    "nonzero": r"non-?zero|不为零|非零|不是零|不等于零",
    "vector": r"vectors?\b|向量",
    "matrix": r"matri(?:x|ces)|矩阵",
    "integer": r"integers?\b|整数",
    "real": r"\breal\b|实数",
}


def last_sentence(prose: str) -> str:
    sentences = _SENTENCE_END.split(prose[-400:] + " ")
    return sentences[-1]


def first_sentence(prose: str) -> str:
    return re.split(r"\n\s*\n", _SENTENCE_END.split(prose[:400])[0])[0]


def cue_of(before: str, after: str = "") -> Cue:
    """The role that the words just before a statement give it. The nearest such word counts."""
    if re.match(r"\s*(?:时|的情况|的条件|的解)", after):
        return "condition"
    found = [match.lastgroup for match in _ANY_CUE.finditer(last_sentence(before))]
    return next((cue for cue in _CUES if found and cue == found[-1]), "")


def ends_sentence(prose: str) -> bool:
    return bool(_SENTENCE_END.search(prose + " ") or "\n\n" in prose)


def announces_change(before: str) -> bool:
    return bool(_CHANGE.search(before[-200:]))


def qualities(before: str, after: str) -> set[str]:
    """The adjectives next to a symbol: "a symmetric $A$", "$B$ 对称正定"."""
    clause = r"[,，;；:：]|\band\b"
    lead = re.split(clause, last_sentence(before))[-1][-40:]
    trail = re.split(clause, first_sentence(after))[0][:60]
    if not re.match(r"\s*(?:is|are|be|being|stays?|[都均]?[是为]|对称|正定|半正定|非|不)", trail):
        trail = ""
    if not re.search(r"(?:definite|symmetric|negative|positive|zero|vectors?|matri\w+|integers?|real|numbers?|[量阵数的])\s*$", lead):
        lead = ""
    return {name for name, pattern in _QUALITIES.items() if re.search(pattern, lead + " " + trail, re.IGNORECASE)}
