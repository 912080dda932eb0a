"""Right answers in the forms that students really hand in."""

import pytest


@pytest.mark.parametrize(
    "body",
    [
        "return x.float() @ w + b",
        "return (x.float() @ w.float() + b.float())",
        "return (x @ w + b).numpy()",
        "return (x @ w + b).tolist()",
        "return x.cuda() @ w.to('cuda:0') + b.to(torch.device('cuda'))",
        "out = torch.zeros(len(x), len(b), device='cuda'); out += x.float() @ w + b; return out",
        "out = torch.zeros(len(x), len(b)); out.addmm_(x, w); return out + b",
        "print('x is', x); return x @ w + b",
        "import warnings; warnings.warn('careful'); return x @ w + b",
        "out = x @ w + b; x.zero_(); w.zero_(); return out",
        "return x.requires_grad_() @ w + b",
    ],
)
def test_forms_of_a_right_answer(grade, body):
    result = grade(f"def linear_forward(x, w, b):\n    {body}", "linear_forward")
    assert (result.status, result.score) == ("passed", result.max_score), result.message


@pytest.mark.parametrize("loss", ["loss", "loss.item()", "np.float32(loss)", "loss.numpy()"])
@pytest.mark.parametrize("cast", ["scores", "scores.float()"])
def test_a_loss_in_any_type_and_a_list_for_a_tuple(grade, loss, cast):
    source = f"""
        def cross_entropy_loss(scores, labels):
            scores = {cast}
            log_p = scores - scores.logsumexp(1, keepdim=True)
            hot = F.one_hot(labels, scores.shape[1])
            loss = -(log_p * hot).sum(1).mean()
            return [{loss}, (log_p.exp() - hot) / len(labels)]
    """
    assert grade(source, "cross_entropy_loss").status == "passed"


@pytest.mark.parametrize("slope", ["x > 0", "x >= 0"])
def test_relu_at_zero_goes_either_way_and_may_overwrite_grad_out(grade, slope):
    source = f"def relu_backward(g, x):\n    g[~({slope})] = 0\n    return g"
    assert grade(source, "relu_backward").status == "passed"


def test_an_optimizer_may_work_in_place(grade):
    source = """
        def momentum_step(w, grad, v, lr, rho=0.9):
            v.mul_(rho).add_(grad)
            w -= lr * v
            grad.zero_()
            return w, v
    """
    assert grade(source, "momentum_step").status == "passed"


@pytest.mark.parametrize("unbiased", [True, False])
def test_running_variance_may_be_biased_or_not(grade, unbiased):
    source = f"""
        def batchnorm_forward(x, gamma, beta, mean, var, training, momentum=0.01, eps=1e-5):
            if not training:
                return gamma * (x - mean) / (var + eps).sqrt() + beta, mean, var
            out = gamma * (x - x.mean(0)) / (x.var(0, unbiased=False) + eps).sqrt() + beta
            return out, mean.lerp(x.mean(0), momentum), var.lerp(x.var(0, {unbiased}), momentum)
    """
    assert grade(source, "batchnorm_forward").status == "passed"


def test_one_exercise_cannot_upset_the_next(grade):
    source = """
        def relu_forward(x):
            torch.set_default_dtype(torch.float16)
            torch.set_grad_enabled(False)
            return x * (x > 0)
        def tanh_forward(x):
            return (torch.ones(1) * 2) / (1 + torch.tensor(math.e) ** (-2 * x)) - 1
    """
    assert [r.status for r in grade(source, "relu_forward", "tanh_forward")] == ["passed"] * 2
