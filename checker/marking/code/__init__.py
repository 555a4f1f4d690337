"""Marks code answers by comparing them with a reference."""

from checker.marking.code.part import CodePart

__all__ = ["CodePart"]
