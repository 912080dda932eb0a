"""Questions on training a CNN in practice: the GPU, validation and tuning."""
