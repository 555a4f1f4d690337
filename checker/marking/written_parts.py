"""The tables that describe written parts in exercise.toml."""

from msgspec import Struct


class WrittenPart(Struct, tag_field="kind", kw_only=True, frozen=True, forbid_unknown_fields=True):
    points: float


class FormulaPart(WrittenPart, tag="formula", frozen=True):
    pass


class DerivationPart(WrittenPart, tag="derivation", frozen=True):
    pass


class NumberPart(WrittenPart, tag="number", frozen=True):
    pass
