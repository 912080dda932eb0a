"""What several of these modules use."""

ASCENT = "That climbs the loss. A step goes against the gradient."
