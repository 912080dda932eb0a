"""Sample answers for the topic data, with slips."""

import torch


def split_indices(n, train_fraction=0.7, val_fraction=0.15):
    order = torch.randperm(n)
    # slip: order = torch.arange(n)
    num_train = round(n * train_fraction)
    # slip: num_train = int(n * train_fraction)
    num_val = round(n * val_fraction)
    train = order[:num_train]
    val = order[num_train : num_train + num_val]
    # slip: val = order[num_train:num_val]
    test = order[num_train + num_val :]
    # slip: test = order[num_train + num_val + 1 :]
    return train, val, test


def channel_statistics(images):
    means = []
    stds = []
    for c in range(images.shape[1]):
        # slip: for c in range(3):
        pixels = images[:, c]
        # slip: pixels = images[c]
        mu = pixels.mean()
        variance = ((pixels - mu) ** 2).mean()
        means.append(mu)
        stds.append(torch.sqrt(variance))
        # slip: stds.append(variance)
    return torch.stack(means), torch.stack(stds)


def normalize_images(images, mean, std):
    m = mean.reshape(1, -1, 1, 1)
    # slip: m = images.mean(dim=(0, 2, 3), keepdim=True)
    s = std.reshape(1, -1, 1, 1)
    # slip: s = std
    return (images - m) / s
    # slip: return images - m / s


def classification_accuracy(scores, y):
    guesses = torch.argmax(scores, dim=1)
    # slip: guesses = torch.argmax(scores)
    num_right = (guesses == y).sum().item()
    return num_right / len(y)
    # slip: return 100 * num_right / len(y)
