"""File access: atomic writes, compression, text decoding and downloads."""
