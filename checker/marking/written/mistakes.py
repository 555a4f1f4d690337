"""Names a wrong result by the list in exercise.toml."""

from checker.deciding.exercise import Probe, either_sign
from checker.findings import Finding
from checker.marking.written.work import Work
from checker.marking.written_parts import Explanation, SymbolicPart, each


def explained(mistake: Explanation) -> Finding:
    return Finding("written_mistake", {"en": mistake.en, "zh": mistake.zh or mistake.en})


def named_mistakes(work: Work, part: SymbolicPart, result: Probe | None) -> list[Finding]:
    for mistake in part.mistakes if result and result.key else ():
        trees = [tree for latex in each(mistake.result) for tree in either_sign(work.setting.read(latex))]
        if result and any(work.setting.probe(tree).key == result.key for tree in trees):
            return [explained(mistake)]
    return []
