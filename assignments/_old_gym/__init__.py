"""The `gym` package, which Gymnasium has replaced, for files that still import it."""
