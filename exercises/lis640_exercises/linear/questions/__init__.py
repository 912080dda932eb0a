"""Questions on linear classifiers and two-layer networks. Samples are rows: scores are xW + b."""
