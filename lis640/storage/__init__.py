"""Where lis640 keeps things, and how it reads and writes them."""
