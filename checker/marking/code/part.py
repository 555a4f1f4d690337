"""The table that describes a code part in exercise.toml. docs/code-parts.md explains each key."""

from typing import Annotated, Any

from msgspec import Meta, Struct

Address = Annotated[str, Meta(pattern=r"^\w+(\.\w+)*:\w+$")]  # module:function
Size = Annotated[int, Meta(ge=1, le=50)]


class Version(Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    reference: Address
    options: dict[str, Any] = {}  # keyword arguments


class Mistake(Version, kw_only=True, frozen=True):
    """A wrong version of the function, and the idea behind it."""

    en: str
    zh: str = ""


class CodePart(Struct, tag_field="kind", tag="code", kw_only=True, frozen=True, forbid_unknown_fields=True):
    points: float
    function: Annotated[str, Meta(pattern=r"^\w+$")]
    reference: Address
    arguments: dict[str, str]
    sizes: dict[str, tuple[Size, Size]] = {}
    scores: str = ""
    ordinary_score: Annotated[float, Meta(gt=0)] = 15
    extreme_score: Annotated[float, Meta(ge=0)] = 800
    requires: Address | None = None
    seed: int = 0
    alternatives: list[Version] = []
    mistakes: list[Mistake] = []
