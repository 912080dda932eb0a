"""What several of these modules use."""

FLIPPED = "You flipped the filter. In deep learning it is applied as it stands."
