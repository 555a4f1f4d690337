"""Finds a lone expression or number that was typed with no delimiter and no relation sign."""

import re
from collections.abc import Iterator, Sequence

from checker.findings import FindingError
from checker.reading.chains import Chain, Row, tokens_of
from checker.reading.formulas import Formula, find_formulas, learn_vocabulary
from checker.reading.passage import Passage
from checker.reading.plain import _stretches


def bare_chains(passages: Sequence[Passage]) -> Iterator[Chain]:
    formulas, vocabulary = find_formulas(passages), learn_vocabulary(passages)
    for passage in passages:
        text = list(re.sub(r"(?s)<!--.*?-->", lambda found: re.sub(".", "\0", found[0]), passage.text))
        for formula in formulas:
            if formula.passage is passage:
                text[formula.start : formula.end] = "\0" * (formula.end - formula.start)
        prose = re.sub(r"\$|\\[\[\]()]", lambda found: "\0" * len(found[0]), "".join(text))
        for line in re.finditer(".{1,2000}", prose) if passage.kind == "markdown" else ():
            for start, end in _stretches(line[0]):
                start, end = start + line.start(), end + line.start()
                before = prose[:start].rpartition("\0")[2]
                formula = Formula(passage, start, end, "plain", 0, before, "", vocabulary)
                try:
                    yield Chain([Row(formula, None, tokens_of(formula))], before=before)
                except FindingError:
                    continue
