"""Python idiom for the GGML namespace.

Programs import `gi.repository.GGML`. Everything in this package is private and may change.
"""
