"""Softmax, and the losses for many classes and for two."""

# In teaching order.
# isort: off
from .multiclass import softmax_forward, cross_entropy_loss, svm_loss
from .binary import binary_cross_entropy_loss, binary_hinge_loss

__all__ = [
    "softmax_forward",
    "cross_entropy_loss",
    "svm_loss",
    "binary_cross_entropy_loss",
    "binary_hinge_loss",
]
