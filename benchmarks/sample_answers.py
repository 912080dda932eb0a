"""Answers as students write them: each vectorised and loop-written, with its usual bugs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Answer:
    signature: str
    vectorised: str
    looped: str
    bugs: tuple[tuple[str, str], ...]  # edits that make either form wrong, where they apply

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]


def _elementwise(signature: str, vectorised: str, element: str, *bugs: tuple[str, str]) -> Answer:
    upstream = "g = grad_out.flatten()\n" * ("grad_out" in signature)
    looped = f"""
{upstream}flat = x.flatten()
out = torch.zeros_like(flat)
for i in range(len(flat)):
    z = flat[i].item()
    out[i] = {element}
return out.reshape(x.shape)"""
    return Answer(signature, vectorised, looped, bugs)


_CONV_SIZES = """
N, C, H, W = x.shape
K, _, KH, KW = w.shape
H_out = (H + 2 * padding - KH) // stride + 1
W_out = (W + 2 * padding - KW) // stride + 1
padded = F.pad(x, (padding,) * 4)"""
_POOL_SIZES = """
N, C, H, W = x.shape
KH, KW = kernel
H_out = (H + 2 * padding - KH) // stride + 1
W_out = (W + 2 * padding - KW) // stride + 1
padded = F.pad(x, (padding,) * 4, value=-math.inf)"""
_UNPAD = "dpadded[:, :, padding:padding + H, padding:padding + W]"
_SLICED = "dpadded[:, :, padding:-padding, padding:-padding]"
_EACH_WINDOW = """
for i in range(H_out):
    for j in range(W_out):
        rows, cols = slice(i * stride, i * stride + KH), slice(j * stride, j * stride + KW)"""
_EACH_OUTPUT = """
for n in range(N):
    for k in range({}):
        for i in range(H_out):
            for j in range(W_out):
                rows = slice(i * stride, i * stride + KH)
                cols = slice(j * stride, j * stride + KW)"""

# Ten pairs or steps. Each is one question for the other graders.
QUESTIONS = {
    "sigmoid": (
        _elementwise(
            "sigmoid_forward(x)",
            "return 1 / (1 + torch.exp(-x))",
            "1 / (1 + math.exp(-z))",
            ("exp(-", "exp("),
        ),
        _elementwise(
            "sigmoid_backward(grad_out, x)",
            "s = sigmoid_forward(x)\nreturn grad_out * s * (1 - s)",
            "g[i] * math.exp(-z) / (1 + math.exp(-z)) ** 2",
            ("grad_out * s", "s"),
            ("g[i] * ", ""),
        ),
    ),
    "tanh": (
        _elementwise(
            "tanh_forward(x)",
            "return (torch.exp(x) - torch.exp(-x)) / (torch.exp(x) + torch.exp(-x))",
            "2 / (1 + math.exp(-2 * z)) - 1",
            ("-2 * z", "-z"),
        ),
        _elementwise(
            "tanh_backward(grad_out, x)",
            "t = tanh_forward(x)\nreturn grad_out * (1 - t ** 2)",
            "g[i] * (1 - (2 / (1 + math.exp(-2 * z)) - 1) ** 2)",
            (" ** 2", ""),
        ),
    ),
    "relu": (
        _elementwise("relu_forward(x)", "return x * (x > 0)", "z if z > 0 else 0.0"),
        _elementwise(
            "relu_backward(grad_out, x)",
            "dx = grad_out.clone()\ndx[x <= 0] = 0\nreturn dx",
            "g[i] if z > 0 else 0.0",
            ("dx[x <= 0]", "dx[dx <= 0]"),
            ("g[i] if", "1.0 if"),
        ),
    ),
    "linear": (
        Answer(
            "linear_forward(x, w, b)",
            "return x.mm(w) + b",
            """
out = torch.zeros(x.shape[0], w.shape[1])
for i in range(x.shape[0]):
    for j in range(w.shape[1]):
        out[i, j] = (x[i] * w[:, j]).sum() + b[j]
return out""",
            ((" + b[j]", ""),),
        ),
        Answer(
            "linear_backward(grad_out, x, w)",
            "dx = grad_out.mm(w.t())\ndw = x.t().mm(grad_out)\nreturn dx, dw, grad_out.sum(dim=0)",
            """
dx, dw = torch.zeros_like(x), torch.zeros_like(w)
for i in range(x.shape[0]):
    dx[i] = w.mv(grad_out[i])
    dw += torch.outer(x[i], grad_out[i])
return dx, dw, grad_out.sum(dim=0)""",
            (("sum(dim=0)", "mean(dim=0)"),),
        ),
    ),
    "cross_entropy": (
        Answer(
            "cross_entropy_loss(scores, y)",
            """
N = scores.shape[0]
e = torch.exp(scores - scores.max(dim=1, keepdim=True).values)
dscores = e / e.sum(dim=1, keepdim=True)
loss = -torch.log(dscores[range(N), y]).sum()
dscores[range(N), y] -= 1
return loss / N, dscores / N""",
            """
N = scores.shape[0]
loss, dscores = 0.0, torch.zeros_like(scores)
for i in range(N):
    e = torch.exp(scores[i] - scores[i].max())
    dscores[i] = e / e.sum()
    loss -= torch.log(dscores[i, y[i]])
    dscores[i, y[i]] -= 1
return loss / N, dscores / N""",
            (
                ("dscores / N", "dscores"),
                (" - scores[i].max()", ""),
                (" - scores.max(dim=1, keepdim=True).values", ""),
            ),
        ),
    ),
    "conv": (
        Answer(
            "conv2d_forward(x, w, b, stride=1, padding=0)",
            f"""{_CONV_SIZES}
out = torch.zeros(N, K, H_out, W_out){_EACH_WINDOW}
        out[:, :, i, j] = (padded[:, None, :, rows, cols] * w).sum(dim=(2, 3, 4)) + b
return out""",
            f"""{_CONV_SIZES}
out = torch.zeros(N, K, H_out, W_out){_EACH_OUTPUT.format("K")}
                out[n, k, i, j] = (padded[n, :, rows, cols] * w[k]).sum() + b[k]
return out""",
            (("W_out = (W", "W_out = (H"), (" + b[k]", "")),
        ),
        Answer(
            "conv2d_backward(grad_out, x, w, stride=1, padding=0)",
            f"""{_CONV_SIZES}
dpadded, dw = torch.zeros_like(padded), torch.zeros_like(w){_EACH_WINDOW}
        g = grad_out[:, :, i, j, None, None, None]
        dpadded[:, :, rows, cols] += (g * w).sum(dim=1)
        dw += (g * padded[:, None, :, rows, cols]).sum(dim=0)
return {_UNPAD}, dw, grad_out.sum(dim=(0, 2, 3))""",
            f"""{_CONV_SIZES}
dpadded, dw = torch.zeros_like(padded), torch.zeros_like(w){_EACH_OUTPUT.format("K")}
                dpadded[n, :, rows, cols] += grad_out[n, k, i, j] * w[k]
                dw[k] += grad_out[n, k, i, j] * padded[n, :, rows, cols]
return {_UNPAD}, dw, grad_out.sum(dim=(0, 2, 3))""",
            ((_UNPAD, _SLICED), ("cols] +=", "cols] =")),
        ),
    ),
    "max_pool": (
        Answer(
            "max_pool_forward(x, kernel, stride, padding=0)",
            f"""{_POOL_SIZES}
out = torch.zeros(N, C, H_out, W_out){_EACH_WINDOW}
        out[:, :, i, j] = padded[:, :, rows, cols].amax(dim=(2, 3))
return out""",
            f"""{_POOL_SIZES}
out = torch.zeros(N, C, H_out, W_out){_EACH_OUTPUT.format("C")}
                out[n, k, i, j] = padded[n, k, rows, cols].max()
return out""",
            ((", value=-math.inf", ""),),
        ),
        Answer(
            "max_pool_backward(grad_out, x, kernel, stride, padding=0)",
            f"""{_POOL_SIZES}
dpadded = torch.zeros_like(padded){_EACH_WINDOW}
        window = padded[:, :, rows, cols]
        mask = window == window.amax(dim=(2, 3), keepdim=True)
        dpadded[:, :, rows, cols] += mask * grad_out[:, :, i, j, None, None]
return {_UNPAD}""",
            f"""{_POOL_SIZES}
dpadded = torch.zeros_like(padded){_EACH_OUTPUT.format("C")}
                window = padded[n, k, rows, cols]
                dpadded[n, k, rows, cols] += (window == window.max()) * grad_out[n, k, i, j]
return {_UNPAD}""",
            (("cols] +=", "cols] ="),),
        ),
    ),
    "batchnorm": (
        Answer(
            "batchnorm_forward(x, gamma, beta, running_mean, running_var, training, "
            "momentum=0.01, eps=1e-5)",
            """
mean, var = running_mean, running_var
if training:
    mean = x.mean(dim=0)
    var = ((x - mean) ** 2).mean(dim=0)
    running_mean = (1 - momentum) * running_mean + momentum * mean
    running_var = (1 - momentum) * running_var + momentum * var
return gamma * (x - mean) / torch.sqrt(var + eps) + beta, running_mean, running_var""",
            """
out = torch.zeros_like(x)
for d in range(x.shape[1]):
    mean, var = running_mean[d], running_var[d]
    if training:
        mean = x[:, d].mean()
        var = ((x[:, d] - mean) ** 2).mean()
        running_mean[d] = (1 - momentum) * running_mean[d] + momentum * mean
        running_var[d] = (1 - momentum) * running_var[d] + momentum * var
    out[:, d] = gamma[d] * (x[:, d] - mean) / torch.sqrt(var + eps) + beta[d]
return out, running_mean, running_var""",
            (("var + eps", "var"),),
        ),
        Answer(
            "batchnorm_backward(grad_out, x, gamma, eps=1e-5)",
            """
std = torch.sqrt(((x - x.mean(dim=0)) ** 2).mean(dim=0) + eps)
x_hat = (x - x.mean(dim=0)) / std
g = grad_out * gamma
dx = (g - g.mean(dim=0) - x_hat * (g * x_hat).mean(dim=0)) / std
return dx, (grad_out * x_hat).sum(dim=0), grad_out.sum(dim=0)""",
            """
dx, dgamma = torch.zeros_like(x), torch.zeros_like(gamma)
for d in range(x.shape[1]):
    centred = x[:, d] - x[:, d].mean()
    std = torch.sqrt((centred ** 2).mean() + eps)
    x_hat, g = centred / std, grad_out[:, d] * gamma[d]
    dx[:, d] = (g - g.mean(dim=0) - x_hat * (g * x_hat).mean(dim=0)) / std
    dgamma[d] = (grad_out[:, d] * x_hat).sum()
return dx, dgamma, grad_out.sum(dim=0)""",
            ((" - x_hat * (g * x_hat).mean(dim=0)", ""),),
        ),
    ),
    "momentum": (
        Answer(
            "momentum_step(w, grad, v, lr, rho=0.9)",
            "v = rho * v + grad\nreturn w - lr * v, v",
            "v *= rho\nv += grad\nw -= lr * v\nreturn w, v",
            (("lr * v", "lr * grad"),),
        ),
    ),
    "adam": (
        Answer(
            "adam_step(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-7)",
            """
m = beta1 * m + (1 - beta1) * grad
v = beta2 * v + (1 - beta2) * grad ** 2
m_hat, v_hat = m / (1 - beta1 ** t), v / (1 - beta2 ** t)
return w - lr * m_hat / (torch.sqrt(v_hat) + eps), m, v""",
            """
m.mul_(beta1).add_((1 - beta1) * grad)
v.mul_(beta2).add_((1 - beta2) * grad * grad)
m_hat, v_hat = m / (1 - beta1 ** t), v / (1 - beta2 ** t)
w -= lr * m_hat / (v_hat.sqrt() + eps)
return w, m, v""",
            (("m / (1 - beta1 ** t), v / (1 - beta2 ** t)", "m, v"), ("beta2 ** t", "beta2")),
        ),
    ),
}
ANSWERS = [answer for answers in QUESTIONS.values() for answer in answers]
