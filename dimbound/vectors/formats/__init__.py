"""Vector file formats. `reader` detects the format from the content, and `writer` from the suffix."""
