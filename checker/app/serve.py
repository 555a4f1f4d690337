"""`stepcheck serve`: the live page."""

from contextlib import suppress
from pathlib import Path

import click

from checker.app.options import lang_option, refuse
from checker.findings import FindingError
from reports import message


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="[default: 8606, or else any free one]"
)
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
@lang_option
def serve(port: int | None, no_open: bool, lang: str) -> None:
    """Show the workspace here in a browser, with verdicts as you type. Ctrl-C stops it."""
    import threading
    import webbrowser

    from checker.app.live.server import listen, run
    from checker.app.workspace import find_workspace

    try:
        workspace = find_workspace(Path.cwd())
        listener = listen(port)
    except FindingError as error:
        refuse(error, lang)
    url = "http://{}:{}/".format(*listener.getsockname())
    with listener, suppress(KeyboardInterrupt):
        click.echo(message("live_serving", {"url": url}, lang))
        if not no_open:  # some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        run(workspace, listener, lang)
