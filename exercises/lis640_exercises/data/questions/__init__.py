"""Questions on preparing data, splitting it, and reading training curves."""
