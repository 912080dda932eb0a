"""Everything that is handed out or handed back: notebooks, kits, papers, pages and uploads."""
