"""Questions on penalties, dropout and DropBlock."""
