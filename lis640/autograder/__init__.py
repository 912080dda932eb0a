"""The entry points that bundles name. A released Otter bundle needs `otter.Confined` here."""
