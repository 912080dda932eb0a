"""Max and average pooling."""

# In teaching order.
# isort: off
from .sizes import pool_output_shape
from .maximum import max_pool_forward, max_pool_backward
from .average import avg_pool_forward, avg_pool_backward

__all__ = [
    "pool_output_shape",
    "max_pool_forward",
    "max_pool_backward",
    "avg_pool_forward",
    "avg_pool_backward",
]
