"""What a running notebook calls: `check`, `answer`, `show` and `start`."""
