"""Questions on activation functions."""
