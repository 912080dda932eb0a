"""Questions on batch normalisation. A batch's variance is divided by N."""
