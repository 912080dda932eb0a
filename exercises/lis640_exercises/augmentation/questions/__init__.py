"""Questions on data augmentation."""
