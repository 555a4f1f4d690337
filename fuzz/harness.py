"""What both fuzzers share: the spellings that seed them, and what must hold of anything that is read."""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["checker"]):
    from checker.reading import spellings
    from checker.reading.chains import bare_chains, read_chains
    from checker.reading.cursor import UnreadError
    from checker.reading.letters import KNOWN
    from checker.reading.passage import Passage
    from checker.reading.printing import latex
    from checker.reading.rows import parse_row

SOLUTIONS = Path(__file__).parent.parent / "solutions"
HANG_SECONDS = 10

SPELLINGS = [
    *KNOWN,
    *spellings.ACCENTS,
    *spellings.STRETCHED,
    *sorted(spellings.SIZES | spellings.PROSE_WORDS | spellings.PROSE_FONTS | spellings.UPRIGHT_FONTS),
    *sorted(spellings.BOLD_FONTS | spellings.DECORATIONS_WITH_ARGUMENT),
    *(r"\overset", r"\underset", r"\underbrace", r"\substack", r"\intertext", r"\newcommand{\a}[1]{#1}"),
    *(rf"\{end}{{{name}}}" for end in ("begin", "end") for name in ("align", "array", "cases", "vmatrix")),
]


def read_everything(passage: Passage) -> None:
    """Any exception is a finding, except the one that tells a writer where reading stopped."""
    for chain in (*read_chains([passage]), *bare_chains([passage])):
        for row in chain.rows:
            for token in (*row.tokens, *([row.sign] if row.sign else [])):
                assert 0 <= token.start <= token.end <= len(passage.text), token
            try:
                trees = parse_row(row.tokens, lambda name: name.text in "fgP").trees
            except UnreadError:
                continue
            for tree in trees:
                assert latex(tree)


def fuzz(read: Callable[[str], None], seeds: list[str], words: list[str]) -> None:
    """Arguments on the command line go to libFuzzer."""
    with TemporaryDirectory() as folder:
        corpus, dictionary = Path(folder, "corpus"), Path(folder, "words")
        corpus.mkdir()
        for number, seed in enumerate(seeds):
            (corpus / str(number)).write_text(seed, "utf-8")
        escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
        dictionary.write_text("".join(f'"{word}"\n' for word in escaped), "ascii")
        options = [f"-dict={dictionary}", f"-timeout={HANG_SECONDS}", "-max_len=600"]
        arguments = [sys.argv[0], *options, *sys.argv[1:], str(corpus)]
        atheris.Setup(arguments, lambda data: read(data.decode(errors="ignore")))
        atheris.Fuzz()
