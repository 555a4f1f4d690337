"""Result documents → HTML and terminal text, in English and Chinese."""
