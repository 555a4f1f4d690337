"""Marks formula, derivation and number parts. docs/written-parts.md gives the rules."""

from checker.marking.written.authoring import bare_jump, validate_written_parts
from checker.marking.written.parts import mark_written_parts

__all__ = ["bare_jump", "mark_written_parts", "validate_written_parts"]
