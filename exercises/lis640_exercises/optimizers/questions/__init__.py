"""Questions on optimizers. Each takes eps as 0, so that it does not matter where eps goes."""
