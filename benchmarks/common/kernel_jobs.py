"""Jobs that time a public kernel or its NumPy baseline."""

from functools import partial

import telm_owa
from benchmarks.common import numpy_baselines
from benchmarks.common.harness import Job
from benchmarks.common.workloads import Shape, make_problem

KERNELS = ("hidden_output", "gram", "cholesky_solve")


def make_kernel_job(kernel: str, dtype: type, shape: Shape, *, is_baseline: bool) -> Job:
    problem, dual = make_problem(shape, dtype), shape.n_source < shape.n_hidden
    layer_arguments = problem.X_source, problem.W, problem.b
    if kernel == "hidden_output":
        function = numpy_baselines.compute_hidden if is_baseline else telm_owa.kernels.hidden_output
        return Job(partial(function, *layer_arguments))
    H = numpy_baselines.compute_hidden(*layer_arguments)
    if is_baseline:
        compute_gram = partial(numpy_baselines.compute_gram, H, dual)
    else:
        compute_gram = partial(telm_owa.kernels.gram, H, "dual" if dual else "primal")
    if kernel == "gram":
        return Job(compute_gram)
    G = compute_gram()
    R = problem.encode_labels(problem.y_source)[: len(G)]
    if is_baseline:  # it copies G, because the library's kernel also preserves its input
        return Job(lambda: numpy_baselines.solve_cholesky(G.copy("F"), R, 1.0))
    return Job(partial(telm_owa.kernels.cholesky_solve, G, R, 1.0))
