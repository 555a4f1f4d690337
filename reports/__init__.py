"""Result documents → HTML and terminal text, in English and Chinese."""

from reports.messages import LANGUAGES, message, worded

__all__ = ["LANGUAGES", "message", "worded"]
