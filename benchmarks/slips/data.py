"""Sample answers for the topic data, with slips."""

import torch


def split_indices(n, train_fraction=0.7, val_fraction=0.15):
    shuffled = torch.randperm(n)
    num_train = round(n * train_fraction)
    num_val = round(n * val_fraction)
    train = shuffled[:num_train]
    val = shuffled[num_train : num_train + num_val]
    # slip: val = shuffled[num_train:num_val]
    test = shuffled[num_train + num_val :]
    # slip: test = shuffled[num_val:]
    return train, val, test


def channel_statistics(images):
    means = []
    stds = []
    for c in range(images.shape[1]):
        pixels = images[:, c]
        mu = pixels.mean()
        variance = ((pixels - mu) ** 2).mean()
        # slip: variance = (pixels - mu).mean() ** 2
        means.append(mu)
        stds.append(variance.sqrt())
        # slip: stds.append(variance)
    return torch.stack(means), torch.stack(stds)


def normalize_images(images, mean, std):
    m = mean.reshape(1, -1, 1, 1)
    # slip 1: m = mean
    # slip: m = images.mean(dim=(0, 2, 3), keepdim=True)
    s = std.reshape(1, -1, 1, 1)
    # slip 1: s = std
    return (images - m) / s


def classification_accuracy(scores, y):
    guesses = torch.argmax(scores, dim=1)
    # slip: guesses = torch.argmax(scores, dim=0)
    # slip: guesses = torch.max(scores, dim=1)[0]
    num_right = (guesses == y).sum().item()
    return num_right / len(y)
    # slip: return 100 * num_right / len(y)
