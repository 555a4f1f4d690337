"""What `verify-course` asks about a code part."""

from pathlib import Path
from typing import TYPE_CHECKING

from checker.findings import FindingError
from checker.marking.code.compare import NEAR, agrees
from checker.marking.code.part import CodePart
from checker.marking.code.parts import reference_for

if TYPE_CHECKING:
    from checker.marking.course import Exercise


def validate_code_part(exercise: "Exercise", part: CodePart, file: Path, key: str) -> None:
    """Stores the part's draws. Raises FindingError, with the file and the key, for its first fault."""
    try:
        reference = reference_for(exercise, part)
        right = list(zip(reference.cases, reference.expected[0], strict=True))
        mild = [(case, value) for case, value in right if case.is_mild]
        for mistake in part.mistakes:
            matches = [agrees(reference.value(mistake, case), value, NEAR) for case, value in mild]
            if all(matches):
                raise FindingError("code_mistake_right", reference=mistake.reference)
        if all(agrees(right[0][1], value, NEAR) for _, value in right):
            raise FindingError("code_reference_constant", reference=part.reference)
    except FindingError as error:
        code, values = error.finding.code, error.finding.values
        place = _key_of(part, values.get("reference"), code)
        raise FindingError(f"course_{code}", **values, file=file, key=f"{key}.{place}") from None


def _key_of(part: CodePart, address: str | None, code: str) -> str:
    if address is None:
        return "requires" if code == "code_too_few_cases" else "scores"
    if code == "code_mistake_right":
        return "mistakes"
    addresses = {
        "reference": [part.reference],
        "requires": [part.requires or ""],
        "alternatives": [version.reference for version in part.alternatives],
    }
    return next((key for key, named in addresses.items() if address in named), "mistakes")
