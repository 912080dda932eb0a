"""The course. Each topic's folder holds its `exercises`, its `questions` and its `showcase`."""

TOPICS = (
    "data",
    "knn",
    "linear",
    "activations",
    "losses",
    "conv",
    "pooling",
    "batchnorm",
    "architectures",
    "optimizers",
    "regularization",
    "augmentation",
    "autograd",
    "training",
)
