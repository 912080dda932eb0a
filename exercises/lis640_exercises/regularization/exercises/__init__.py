"""Weight penalties, dropout and DropBlock."""

# In teaching order.
# isort: off
from .penalties import l1_penalty, l2_penalty
from .dropout import dropout_forward
from .dropblock import dropblock_forward

__all__ = ["l1_penalty", "l2_penalty", "dropout_forward", "dropblock_forward"]
