"""Geometric and photometric distortion, and cutout."""

# In teaching order.
# isort: off
from .geometric import horizontal_flip, translate, rotate
from .photometric import adjust_brightness, adjust_contrast
from .masking import cutout

__all__ = [
    "horizontal_flip",
    "translate",
    "rotate",
    "adjust_brightness",
    "adjust_contrast",
    "cutout",
]
