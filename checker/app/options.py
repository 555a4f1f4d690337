"""What the commands and the pytest plugin share."""

import locale
import os
import sys
from pathlib import Path
from typing import NoReturn

import click

from checker.findings import FindingError
from reports import LANGUAGES, message

UNUSABLE = 2


def default_language() -> str:
    variables = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, variables), None) or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


lang_option = click.option(
    "--lang",
    type=click.Choice(LANGUAGES, case_sensitive=False),
    default=default_language,
    help="Language of the messages.  [default: from the locale]",
)


def refuse(error: FindingError, lang: str) -> NoReturn:
    click.echo(message(error.finding.code, error.finding.values, lang), err=True)
    sys.exit(UNUSABLE)


def write_page(path: Path, page: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, "utf-8", errors="replace")
    except OSError as error:
        raise FindingError("output_unwritten", file=path, reason=error.strerror) from None
