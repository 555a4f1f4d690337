"""What a written tree means under one reading, given all that the text has said."""
