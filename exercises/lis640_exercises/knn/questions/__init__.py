"""Questions on nearest neighbours."""
