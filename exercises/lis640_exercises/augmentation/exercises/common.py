"""What the augmentations' declarations share."""

READY_MADE = ["torchvision"]
NOT_SQUARE = {"the image is not square": lambda case: case.images.shape[2] != case.images.shape[3]}
HEIGHT_AND_WIDTH = "Height and width are mixed up somewhere: images are (N, C, H, W)."
ONE_FOR_ALL = "Every image is treated like the first. Each has its own entry in the argument."
