"""`stepcheck check`: proof-reads notes."""

import json
import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from checker.app.options import UNUSABLE, lang_option, refuse, write_page
from checker.findings import FindingError
from checker.reading.files import read_bytes, read_passages, read_stream
from reports import message, worded

NOTHING_WRONG, WRONG, NOTHING_CHECKED = 0, 1, 3
_DECIDED = {"right", "wrong", "loose"}


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write a page to FILE.")
@click.option("--topic", metavar="NAME", help="What the symbols mean.  [default: inferred]")
@click.option("--no-prove", is_flag=True, help="Skip the symbolic proofs. Faster, with the same verdicts.")
@lang_option
def check(
    paths: tuple[str, ...], as_json: bool, html: Path | None, topic: str | None, no_prove: bool, lang: str
) -> None:
    """Proof-read .md, .txt, .tex and .ipynb files, or - for standard input.

    Exits with 0 if nothing is wrong, 1 if a step is wrong, 2 if a file or the call is unusable,
    and 3 if nothing could be checked.
    """
    if html and html.suffix.lower() in {".md", ".txt", ".tex", ".ipynb", ".py"}:
        refuse(FindingError("output_is_input", file=html), lang)
    topic = topic and _known_topic(topic, lang)
    files = [_check_file(path, topic, not no_prove, lang) for path in paths]
    document = {"format": 1, "files": files}
    if as_json:
        in_utf8 = (sys.stdout.encoding or "").lower() == "utf-8"
        click.echo(json.dumps(worded(document, lang), ensure_ascii=not in_utf8, indent=1))
    else:
        from checker.app.console import show
        from reports.terminal import check_text

        show(check_text(document, lang))
    if html:
        _write_page(document, html, lang)
    sys.exit(exit_status(files))


def exit_status(files: list[dict[str, Any]]) -> int:
    verdicts = {step["verdict"] for file in files for step in file["steps"]}
    if any(file["error"] for file in files):
        return UNUSABLE
    if "wrong" in verdicts:
        return WRONG
    return NOTHING_WRONG if verdicts & _DECIDED else NOTHING_CHECKED


def _known_topic(topic: str, lang: str) -> str:
    from checker.topics import TOPIC_NAMES

    if topic.lower() not in TOPIC_NAMES:
        refuse(FindingError("unknown_topic", topic=topic, choices=", ".join(TOPIC_NAMES)), lang)
    return topic.lower()


def _check_file(path: str, topic: str | None, prove: bool, lang: str) -> dict[str, Any]:
    entry: dict[str, Any] = {"path": path, "error": None, "code": None, "values": {}, "steps": []}
    try:
        data = read_stream(sys.stdin.buffer) if path == "-" else read_bytes(Path(path))
        passages = read_passages(path, data)
        from checker.deciding.proofread import proofread

        return entry | {"steps": msgspec.to_builtins(proofread(passages, topic=topic, prove=prove))}
    except FindingError as error:
        finding = error.finding
    except Exception as error:  # a fault of ours costs one file, not the run
        finding = FindingError("file_check_failed", error=f"{type(error).__name__}: {error}"[:200]).finding
    return entry | {"error": message(finding.code, finding.values, lang), **msgspec.to_builtins(finding)}


def _write_page(document: dict[str, Any], path: Path, lang: str) -> None:
    from reports.pages import check_page

    try:
        write_page(path, check_page(document, lang))
    except FindingError as error:
        refuse(error, lang)
    click.echo(message("html_written", {"file": path}, lang), err=True)
