"""Python idiom for the GGML namespace. Programs import `gi.repository.GGML`, not this."""
