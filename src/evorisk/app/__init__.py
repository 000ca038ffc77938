"""`evorisk app`: the workflows behind pages in a browser."""
