"""Marks a piece of source as the answer to one part of the built-in course."""

import json
from dataclasses import replace
from functools import cache
from textwrap import dedent

from checker.marking.code import CodePart, mark_code_parts
from checker.marking.course import Limits, load_course

HEADER = """\
import math
import numpy as np

def s(z):
    return np.exp(-np.logaddexp(0, -z))

def lse(a):
    return np.logaddexp.reduce(a, axis=-1)

def model(w, F):
    return np.exp(F @ w - lse(F @ w)[:, None])

"""
SIGMOID = "def sigmoid(z):\n    return np.exp(-np.logaddexp(0, -z))\n"
PROBA = "def predict_proba(w, b, X):\n    return sigmoid(X @ w + b)\n"
NUMPY = "import numpy as np\n"


@cache
def code_parts():
    parts = (
        (i, exercise, part) for exercise in load_course().exercises for i, part in exercise.parts.items()
    )
    return {i: (exercise, part) for i, exercise, part in parts if isinstance(part, CodePart)}


def mark_files(part_id, files, shrink=False, **limits):
    exercise = replace(code_parts()[part_id][0], limits=Limits(**limits))
    data = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    return mark_code_parts(exercise, data, [part_id], shrink=shrink)[part_id]


def mark_source(part_id, source, **options):
    return mark_files(part_id, {"answers.py": source}, **options)


def function(part_id, body):
    """A one-line body is the expression to return."""
    part = code_parts()[part_id][1]
    lines = dedent(body).strip().split("\n") if "\n" in body else [f"return {body}"]
    return f"def {part.function}({', '.join(part.arguments)}):\n" + "".join(f"    {line}\n" for line in lines)


def mark_body(part_id, body, **options):
    return mark_source(part_id, HEADER + function(part_id, body), **options)


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]})


def hint_names(mark):
    return [hint.values.get("name", hint.code) for hint in mark.hints]
