"""Questions on max and average pooling."""
