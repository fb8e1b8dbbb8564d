"""Partial credit, by-hand rules, and one mistake costing once."""

import pytest
from support.answer_texts import EX1, EX2, EX3, EX4, EX7, EX8, redefined
from support.the_kit import curriculum, solution_text

from eigenlings.content import cases
from eigenlings.content.generated import module_text

ZERO_VECTOR = """
    def eigenvectors_2x2(S):
        V = np.array([[-S[0, 1], S[0, 0] - x] for x in eigenvalues_2x2(S)]).T
        return V / np.linalg.norm(V, axis=0)
"""


def test_missing_only_edge_families_earns_partial_credit(grade):
    task = grade(ex1_helmet_eigen=redefined(EX1, ZERO_VECTOR))["eigenvectors_2x2"]
    assert task.status == "failed"
    assert task.max_points / 2 <= task.points < task.max_points
    assert "but not for 3 kinds of input: (1) a diagonal" in task.message
    assert "; (3) a multiple of the identity. " in task.message


@pytest.mark.slow
def test_raising_in_one_edge_family_can_name_the_mistake(grade):
    code = "own = kl_gradient\ndef kl_gradient(P, Y):\n    return np.zeros((len(Y), 2)) + own(P, Y)"
    task = grade(ex8_tsne=redefined(EX8, code))["kl_gradient"]
    assert (task.mistake, task.points) == ("two-columns-assumed", 3)


def test_a_mistake_is_named_though_it_underflows_on_some_cases(grade):
    code = """
        def conditional_probabilities(distances, sigma):
            weights = np.exp(-distances**2 / 2 * sigma**2)
            return weights / weights.sum()
    """
    task = grade(ex7_tsne_conditionals=redefined(EX7, code))["conditional_probabilities"]
    assert task.mistake == "multiplies-by-sigma"


@pytest.mark.slow
@pytest.mark.parametrize("module", curriculum.core)
def test_hard_coding_the_public_cases_earns_nothing(grade, module):
    lines = ["import numpy as np\nfrom numpy import array\n"]
    for task in curriculum.tasks_of(module):
        table = {
            repr(case.args): cases.output_of(curriculum.reference(task), case)
            for case in cases.public_cases(curriculum, task)
        }
        first = next(iter(table.values()))
        lines.append(f"def {task.function}(*a):\n    return {table!r}.get(repr(a), {first!r})")
    results = grade(**{module: "\n".join(lines)})
    marks = [results[task.function] for task in curriculum.tasks_of(module)]
    assert {(task.status, task.points) for task in marks} == {("failed", 0)}


@pytest.mark.parametrize(
    ("returned", "says"),
    [
        ("None", "returns nothing"),
        ("'[[1, 2]]'", "neither a number"),
        ("((X - mean) @ W).T", "transposed"),
        ("((X - mean) @ W)[:2, :1].T.T.reshape(1, 1, 2)", "wrong shape"),
        ("(X - mean) @ W * 1.7", "times a constant"),
        ("(X - mean) @ W + 0.3", "plus a constant"),
        ("(X - mean) @ W * np.nan", "NaN"),
        ("((X - mean) @ W).astype('float16')", "not accurate enough"),
        ("np.tanh((X - mean) @ W)", "not right"),
    ],
)
def test_what_can_be_seen_is_said(grade, returned, says):
    text = f"import numpy as np\ndef project(X, mean, W):\n    return {returned}"
    task = grade(ex3_pca=text)["project"]
    assert (task.status, task.points) == ("failed", 0)
    assert says in task.message or (says == "transposed" and task.mistake)
    assert task.example.arguments.startswith("X = ")


@pytest.mark.parametrize(
    ("preamble", "call", "routine"),
    [
        ("", "np.linalg.eigvalsh(S)", "numpy.linalg"),
        ("from numpy.linalg import eig as helper", "helper(S)", "eig"),
        ("import scipy.linalg as q", "q.eigh(S)", "scipy.linalg"),
        ("from scipy.linalg.lapack import dsyev as f", "f(S)", "dsyev"),
        ("", "getattr(np.linalg, 's' + 'vd')(S)", "svd"),
        ("", "list(map(np.linalg.eigvals, [S]))", "eigvals"),
        ("", "np.vectorize(np.linalg.eigvals, signature='(n,n)->(n)')(S)", "eigvals"),
        ("", "np.roots(np.ones(3))", "roots"),
        ("", "np.polynomial.Polynomial([1, 2, 3]).roots()", "roots"),
        ("def mine(S):\n try: np.linalg.eigh(S)\n except BaseException: pass", "mine(S)", "eigh"),
        ("", "__import__('sklearn.decomposition').decomposition.PCA()", "PCA"),
    ],
)
def test_a_banned_call_is_named_under_any_alias(grade, preamble, call, routine):
    code = (
        f"{preamble}\nown = eigenvalues_2x2\ndef eigenvalues_2x2(S):\n    {call}\n    return own(S)"
    )
    tasks = grade(ex1_helmet_eigen=redefined(EX1, f"import sklearn\n{code}"))
    task = tasks["eigenvalues_2x2"]
    assert (task.status, task.points, task.mistake) == ("failed", 0, "not-by-hand")
    assert routine in task.message and task.line
    assert tasks["eigenvectors_2x2"].status == "passed"


def test_a_banned_routine_cannot_itself_be_the_answer(grade):
    code = "import functools\ncovariance = functools.partial(np.cov, rowvar=False)"
    assert grade(ex3_pca=redefined(EX3, code))["covariance"].mistake == "not-by-hand"


def test_demo_code_may_reuse_a_functions_name(grade):
    tasks = grade(
        ex4_denoising=redefined(EX4, "rmse = rmse(np.eye(2), np.ones((2, 2)))"),
        ex8_tsne=redefined(EX8, "from sklearn.manifold import trustworthiness"),
    )
    assert {tasks[name].status for name in ("rmse", "best_k", "trustworthiness")} == {"passed"}


def test_a_ban_holds_only_in_its_task_and_not_inside_allowed_routines(grade):
    code = """
        print(np.linalg.eigh(np.eye(2)))
        own = eigenvalues_2x2
        def eigenvalues_2x2(S):
            np.linalg.pinv(S), np.linalg.matrix_rank(S), np.linalg.norm(S, 2)
            return own(S)
    """
    assert grade(ex1_helmet_eigen=redefined(EX1, code))["eigenvalues_2x2"].status == "passed"


def test_a_ban_sees_a_package_that_the_function_imports_itself(grade):
    code = """
        def trustworthiness(X, Y, k):
            from sklearn.manifold import trustworthiness as theirs
            return theirs(X, Y, n_neighbors=k)
    """
    assert (
        grade(ex8_tsne=code.replace("\n        ", "\n"))["trustworthiness"].mistake == "not-by-hand"
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "earlier",
    [
        "def denoise(X_train, X_noisy, k):\n    return X_noisy * k",
        "def denoise(X_train, X_noisy, k):\n    raise NotImplementedError",
        "def denoise(X_train, X_noisy, k):\n    while True: pass",
        "def denoise(X_train, X_noisy, k):\n    return (",
        "",
    ],
)
def test_a_prerequisite_costs_once(grade, earlier):
    text = f"""import numpy as np\n{earlier}
def best_k(X_train, X_clean, X_noisy, ks):
    return min(ks, key=lambda k: np.sum((denoise(X_train, X_noisy, k=k) - X_clean) ** 2))
"""
    tasks = grade(ex4_denoising=text)
    assert tasks["denoise"].points == 0
    assert (tasks["best_k"].status, tasks["best_k"].stand_ins) == ("passed", [f"{EX4}.denoise"])
    assert "right denoise" in tasks["best_k"].notes[0]


@pytest.mark.parametrize(
    ("imports", "name"),
    [
        ("from ex3_pca import pca_svd as fit", "fit"),
        ("import exercises.ex3_pca", "exercises.ex3_pca.pca_svd"),
        ("from exercises import ex3_pca", "ex3_pca.pca_svd"),
        ("from .ex3_pca import *", "pca_svd"),
    ],
)
@pytest.mark.parametrize("earlier", ["right", "unwritten", "absent"])
def test_an_earlier_module_can_be_imported_in_any_state(grade, imports, name, earlier):
    text = f"""{imports}
def denoise(X_train, X_noisy, k):
    mean, W = X_train.mean(axis=0), {name}(X_train)[1][:, :k]
    return (X_noisy - mean) @ W @ W.T + mean
"""
    others = {
        "right": {EX3: solution_text(EX3)},
        "unwritten": {EX3: module_text(curriculum, EX3, {"pca_svd": None})},
        "absent": {},
    }
    task = grade(ex4_denoising=text, **others[earlier])["denoise"]
    assert (task.status, bool(task.stand_ins)) == ("passed", earlier != "right")


@pytest.mark.parametrize(
    ("returned", "use"),
    [
        ("Z", "Z[:, strong] = whiten(Z[:, strong], variances[strong])"),
        ("Z", "for j in np.flatnonzero(strong): Z[:, j] = whiten(Z[:, j], variances[j])"),
        ("pd.DataFrame(Z)", "Z = whiten(Z, np.where(strong, variances, 1)).values"),
        ("np.matrix(Z)", "Z = whiten(Z, np.where(strong, variances, 1)) * np.eye(len(strong))"),
    ],
)
def test_a_stand_in_takes_and_gives_what_the_students_function_would(grade, returned, use):
    text = f"""import numpy as np, pandas as pd
def whiten(Z, variances):
    return {returned}
def partial_whiten(Z, variances, min_share):
    strong = variances / variances.sum() > min_share
    {use}
    return Z
"""
    assert grade(ex5_whitening=text)["partial_whiten"].status == "passed"


def test_a_name_that_demo_code_took_is_back_in_a_retry(grade):
    code = "def denoise(X_train, X_noisy, k): return X_noisy\nrmse = rmse(np.eye(2), np.eye(2))"
    assert grade(ex4_denoising=redefined(EX4, code))["best_k"].status == "passed"


@pytest.mark.slow
def test_a_right_but_slow_gradient_does_not_cost_the_map(grade):
    code = """
        fast = kl_gradient
        def kl_gradient(P, Y):
            sum(range(len(Y) ** 3))
            return fast(P, Y)
    """
    tasks = grade(ex8_tsne=redefined(EX8, code))
    assert tasks["kl_gradient"].status == tasks["optimize_map"].status == "passed"
    assert tasks["optimize_map"].stand_ins == [f"{EX8}.kl_gradient"]


def test_a_task_with_a_mistake_of_its_own_gets_nothing_from_a_stand_in(grade):
    code = """
        def eckart_young_error(eigenvalues, k): return -1.0
        def lost_variance_percent(eigenvalues, k):
            return eckart_young_error(eigenvalues, k) / eigenvalues.sum()
    """
    task = grade(ex2_explained_variance=redefined(EX2, code))["lost_variance_percent"]
    assert task.points == 0 and "percent" in task.mistake


def test_no_task_gets_its_own_answer(grade):
    text = """
import gc
def pca_svd(X):
    return pca_eig(X)
def pca_eig(X):
    try:
        covariance(X)
    except NameError:
        return None
    server = next(each for each in gc.get_objects() if type(each).__name__ == "Server")
    return server.ask("ex3_pca.pca_eig", [X], False)
"""
    tasks = grade(ex3_pca=text)
    assert tasks["pca_eig"].points == tasks["pca_svd"].points == 0


@pytest.mark.parametrize("argument", ["np.ones((30000, 2))", "np.full((5, 2), np.inf)", "'Y'"])
def test_the_judge_refuses_a_stand_in_call_past_the_declared_size(grade, argument):
    text = (
        f"import numpy as np\ndef kl_gradient(P, Y):\n    return student_t_affinities({argument})"
    )
    task = grade(ex8_tsne=text)["kl_gradient"]
    assert task.status == "error" and "cannot take these arguments" in task.message


@pytest.mark.slow
def test_calling_the_judge_for_ever_is_charged_to_the_task(grade):
    text = "def sigma_for_perplexity(d, p):\n    while True: conditional_probabilities(d, 1.0)"
    assert grade(**{EX7: text})["sigma_for_perplexity"].status == "timeout"


def test_changing_an_argument_that_breaks_nothing_earns_only_a_note(grade):
    text = "def explained_variance_ratio(e):\n    e /= e.sum()\n    return e"
    task = grade(ex2_explained_variance=text)["explained_variance_ratio"]
    assert task.status == "passed" and "in place" in task.notes[0]


def test_a_banned_call_is_not_blamed_on_the_next_task(grade):
    code = """
        from sklearn.preprocessing import scale
        def project(X, *others):
            return scale(X)
    """
    tasks = grade(**{EX3: redefined(EX3, code).replace("def reconstruct(", "def other(")})
    assert tasks["project"].mistake == "not-by-hand"
    assert tasks["reconstruct"].status == "missing"
