"""Questions on loss functions. Classes count from 0, and logarithms are natural."""
