"""A file or a frame becomes a polars frame: layout and decoding, but no meaning."""
