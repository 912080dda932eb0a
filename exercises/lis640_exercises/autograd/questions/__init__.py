"""Questions on autograd, the manual training loop and numerical gradients."""
