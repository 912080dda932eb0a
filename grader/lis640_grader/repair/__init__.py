"""Trial repair: finds a faulty line by trying small edits, until one makes the answer right."""
