"""Running an exercise with `python`, and its experiments in a notebook's cell."""

import functools
import os
import re
import shutil
import signal
import subprocess
import sys
import warnings
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from support.answer_texts import EX1, EX2, EX3, EX4, EX7, EX8, line_of, redefined
from support.the_kit import ROOT, curriculum, solution_text
from threadpoolctl import threadpool_limits

from eigencheck.experiment import ExperimentRunner, show_after
from eigencheck.student_function import (
    StudentFunction,
    StudentFunctionError,
    written_function,
)
from eigencheck.tasks.handout_record import RECORD, HandoutRecord
from eigencheck.tasks.task import PUBLIC, short_name
from eigenlings import layout
from eigenlings.content import skeletons
from eigenlings.content.assignment import Assignment, Limits
from eigenlings.content.generated import module_text
from eigenlings.handout import write_files
from eigenlings.handout.lesson_pages import lesson_files

each_module = pytest.mark.parametrize("module", curriculum.modules)


@pytest.fixture(scope="module")
def kit_files():
    """The experiments and the record. The checks' recordings are slow to make, and not needed."""
    files = lesson_files(Assignment(curriculum, curriculum.modules))
    limits = asdict(Limits())
    record = HandoutRecord("hw", "", curriculum.modules, {}, limits, {}, curriculum.outline())
    code = {name: data for name, data in files.items() if name.endswith(".py")}
    return code | {RECORD: record.to_bytes()}


@pytest.fixture
def root(tmp_path, monkeypatch, kit_files):
    """The parts of a handout that a script needs, in a folder with an awkward name."""
    root = tmp_path / "cours d'été 课"
    for name, source in {"eigencheck": layout.EIGENCHECK, PUBLIC: ROOT / PUBLIC}.items():
        shutil.copytree(source, root / name, ignore=shutil.ignore_patterns("recorded"))
    write_files(root, kit_files)
    (root / "exercises").mkdir()
    monkeypatch.setattr(sys, "path", [str(root / "exercises"), *sys.path])
    yield root
    sys.modules.pop(EX7, None)


def run(root, name, text, *options, encoding="ascii"):
    path = root / "exercises" / f"{name}.py"
    path.write_text(text, encoding="utf-8")
    done = subprocess.run(
        [sys.executable, *options, path],
        cwd=root.parent,
        env=os.environ | {"PYTHONIOENCODING": encoding},
        capture_output=True,
        encoding=encoding,
        check=True,
    )
    assert "Traceback" not in done.stdout + done.stderr
    return done


def functions_in(text):
    namespace = {"__name__": "student"}
    exec(text, namespace)
    return namespace


def runner_for(root, module):
    return ExperimentRunner(root, module, functions_in(solution_text(module)))


@pytest.mark.slow
@pytest.mark.parametrize("module", [EX1, EX8])
def test_an_untouched_skeleton_names_every_part_and_imports_nothing_slow(root, module):
    done = run(root, module, skeletons.skeleton(curriculum, module), "-X", "importtime")
    assert re.findall(r"not started: (\w+)", done.stdout) == curriculum.outline()[module]
    assert not re.search(r"\b(sklearn|matplotlib|scipy|hypothesis|eigenlings)\b", done.stderr)


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_part_that_raises_hides_no_other(root, encoding):
    text = redefined(
        EX1,
        """
        def eigenvalues_2x2(S):
            print("λ = ?")
            raise ValueError("bad λ\\nsecond line")

        def eigenvectors_2x2(S):
            return np.eye(2)

        del trace_and_determinant
        """,
    )
    out = run(root, EX1, text + skeletons.FOOTER, encoding=encoding).stdout
    place = f"({EX1}.py, line {line_of(text, 'raise ValueError')})"
    assert f"eigenvalues_2x2 raised ValueError: bad \\u03bb second line {place}." in out
    assert re.findall(r"not started: (\w+)", out) == ["trace_and_determinant"]
    assert "Axis 1 is (1.000, 0.000), with variance 5" in out
    assert (root / "figures" / "ex1_helmet_axes.png").is_file()


@pytest.mark.parametrize("name", [f"{EX1} (1)", "homework"])
def test_a_renamed_file_is_known_by_its_functions(root, name):
    text = module_text(curriculum, EX1, {"eigenvectors_2x2": None}) + skeletons.FOOTER
    out = run(root, name, text).stdout
    assert re.findall(r"not started: (\w+)", out) == ["eigenvectors_2x2"]
    assert "keeps 85.71%" in out


@pytest.mark.parametrize("earlier", [EX1, f"exercises.{EX1}"])
def test_an_earlier_module_can_be_imported_and_is_named_while_unwritten(root, earlier):
    unwritten = skeletons.skeleton(curriculum, EX1)
    (root / "exercises" / f"{EX1}.py").write_text(unwritten, encoding="utf-8")
    text = (
        skeletons.skeleton(curriculum, EX2)
        .replace("import numpy as np", f"from {earlier} import eigenvalues_2x2\nimport numpy as np")
        .replace('raise NotImplementedError("eckart_young_error")', "return eigenvalues_2x2(0)")
    )
    line = line_of(unwritten, 'Error("eigenvalues_2x2')
    place = f"({EX1}.py, line {line})"
    assert f"eigenvalues_2x2 is not written yet {place}" in run(root, EX2, text).stdout


def test_a_long_loop_is_pointed_out_and_ctrl_c_says_where_it_was(root):
    text = "from eigencheck import student_function\nstudent_function.PATIENCE = 0.3\n"
    text += "def eigenvalues_2x2(S):\n    for _ in range(10**7): abs(S)\n"
    path = root / "exercises" / f"{EX1}.py"
    path.write_text(text + skeletons.FOOTER, encoding="utf-8")
    with subprocess.Popen(
        [sys.executable, path],
        stdout=subprocess.PIPE,
        text=True,
        # A job in the background inherits an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as script:
        assert any("eigenvalues_2x2 is still running" in line for line in script.stdout)
        script.send_signal(signal.SIGINT)
        assert f"It was in eigenvalues_2x2 ({EX1}.py, line 4)" in script.stdout.read()
    assert script.returncode == 130


@pytest.mark.slow
@each_module
def test_the_solutions_draw_every_picture_with_labelled_axes(root, module, capsys, monkeypatch):
    from matplotlib.figure import Figure
    from sklearn import manifold

    # Neither the quality of the maps nor that of the pictures is looked at.
    text = solution_text(module).replace("range(500)", "range(120)")
    monkeypatch.setattr(manifold, "TSNE", functools.partial(manifold.TSNE, max_iter=260))
    figures, save = [], Figure.savefig
    monkeypatch.setattr(
        Figure, "savefig", lambda f, *a, **k: (figures.append(f), save(f, *a, **k, dpi=20))
    )
    (root / "exercises" / f"{EX7}.py").write_text(solution_text(EX7), encoding="utf-8")
    runner, short = ExperimentRunner(root, module, functions_in(text)), short_name(module)
    with threadpool_limits(1):
        for experiment in runner.experiments():
            runner.run(experiment)
    out = capsys.readouterr().out.replace(str(root), "")
    assert out.isascii()
    assert not re.search("Stopped|waits for|stands in", out)
    pictures = [path.name for path in (root / "figures").iterdir()]
    assert len(pictures) == len(figures) > 0
    assert all(name.startswith(f"{short}_") for name in pictures)
    assert all(name in out for name in pictures)
    for figure in figures:
        plots = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
        assert all(axes.get_xlabel() and axes.get_title() for axes in plots)
        assert plots[0].get_ylabel() or not plots[0].get_frame_on()


@each_module
def test_each_function_has_an_experiment_that_needs_no_other(root, module):
    runner = ExperimentRunner(root, module, {})
    needs = [experiment.needs for experiment in runner.experiments()]
    assert {names[0] for names in needs if len(names) == 1} == set(runner.functions())
    assert set().union(*needs) == set(runner.functions())


@pytest.mark.parametrize(
    ("ex7", "reason"),
    [
        (skeletons.skeleton(curriculum, EX7), "No finished joint_probabilities"),
        ("def broken(:", "No finished joint_probabilities"),
        ("def joint_probabilities(X, perplexity): return 1 / 0", "raised ZeroDivisionError"),
        ("def joint_probabilities(X, perplexity): return X @ X.T", "not symmetric with a sum of 1"),
    ],
    ids=["unwritten", "broken", "raises", "wrong"],
)
def test_a_map_is_drawn_without_a_working_ex7(root, capsys, ex7, reason):
    (root / "exercises" / f"{EX7}.py").write_text(ex7, encoding="utf-8")
    runner = runner_for(root, EX8)
    runner.run(next(one for one in runner.experiments() if one.body.__name__ == "sizes_and_gaps"))
    out = capsys.readouterr().out
    assert reason in out
    assert "A rough P stands in" in out
    assert (root / "figures" / "ex8_sizes_and_gaps.png").is_file()


def test_a_picture_that_cannot_be_saved_is_one_line(root, capsys):
    (root / "figures").touch()
    runner = runner_for(root, EX1)
    runner.run(runner.experiments()[-1])
    assert "could not be saved" in capsys.readouterr().out


@pytest.mark.parametrize(
    "container", [np.ndarray.tolist, np.matrix, pd.DataFrame, lambda array: array + 0j]
)
@pytest.mark.parametrize("shape", [(3,), (3, 2), (2000, 64)])
@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_any_accepted_container_and_a_change_in_place_will_do(container, shape):
    def doubled(array):
        array *= 2
        return container(array)

    given = np.ones(shape)
    result = StudentFunction("doubled", doubled).array(given, shape=shape)
    assert (type(result), result.dtype, result.shape) == (np.ndarray, float, shape)
    assert np.all(result == 2) and np.all(given == 1)


@pytest.mark.parametrize(
    ("junk", "told"),
    [
        (None, "returned None, where an array of shape (2,) is needed"),
        ("6, 1", "returned an object of type str"),
        ([6, 1, 0], "returned an array of shape (3,)"),
        ([6, np.nan], "returned NaN"),
        ([6, 1j], "returned complex numbers"),
    ],
)
def test_junk_is_named_with_the_functions_line(junk, told):
    def answer():
        return junk

    with pytest.raises(StudentFunctionError, match=re.escape(told)) as caught:
        StudentFunction("answer", answer).array(shape=(2,))
    assert f"(test_experiments.py, line {answer.__code__.co_firstlineno})" in str(caught.value)


def test_a_fault_inside_a_library_is_placed_at_the_students_line():
    def answer():
        return np.linalg.inv(np.zeros((2, 2)))

    line = answer.__code__.co_firstlineno + 1
    with pytest.raises(
        StudentFunctionError, match=rf"LinAlgError.*\(test_experiments.py, line {line}\)"
    ):
        StudentFunction("answer", answer).number()


@pytest.mark.parametrize(
    ("body", "written"),
    [
        ("print(x); raise NotImplementedError", False),
        ("return x; raise NotImplementedError('f')", True),
        ("\n if x: return x\n raise NotImplementedError", True),
        ("raise ValueError", True),
        ("pass", True),
    ],
)
def test_a_function_is_unwritten_only_if_all_it_can_do_is_say_so(body, written):
    assert bool(written_function("f", functions_in(f"def f(x): {body}"))) == written


def test_a_cell_shows_its_parts_experiments_inline_and_nothing_on_stderr(root, monkeypatch, capsys):
    def eigenvectors_2x2(S):
        print(warnings.formatwarning("careful", UserWarning, "cell", 1), file=sys.stderr)
        return np.eye(2)

    shown = []
    monkeypatch.chdir(root)
    monkeypatch.setattr("IPython.display.display", shown.append)
    namespace = functions_in(solution_text(EX1)) | {"eigenvectors_2x2": eigenvectors_2x2}
    show_after(EX1, "eigenvectors_2x2", namespace)
    out, err = capsys.readouterr()
    assert (out.count("== "), err) == (1, "")
    assert "careful" in out
    assert [picture.data[:4] for picture in shown] == [b"\x89PNG"]


@pytest.mark.parametrize(
    ("module", "function", "namespace", "told"),
    [
        (EX3, "covariance", {}, "waits for standardize, covariance"),
        (EX4, "rmse", {"rmse": lambda A, B: sys.exit(1)}, "rmse raised SystemExit"),
        (EX1, "eigenvalues_2x2", {"eigenvalues_2x2": 5}, "waits for eigenvalues_2x2"),
        ("ex99_absent", "f", {}, "could not be loaded"),
    ],
)
def test_a_cell_never_raises(root, monkeypatch, capsys, module, function, namespace, told):
    monkeypatch.chdir(root)
    show_after(module, function, namespace)
    out, err = capsys.readouterr()
    assert told in out
    assert err == ""


def printed_by(root, capsys, module, name, **changed):
    runner = runner_for(root, module)
    runner.namespace.update(
        {function: wrap(runner.namespace[function]) for function, wrap in changed.items()}
    )
    runner.run(next(one for one in runner.experiments() if one.body.__name__ == name))
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("spoil", "told"),
    [(np.float32, "They agree"), (lambda g: g / 4, "0.25 times"), (np.fliplr, "They disagree")],
)
def test_finite_differences_tell_a_right_gradient_from_a_wrong_one(root, capsys, spoil, told):
    def spoilt(gradient):
        return lambda P, Y: spoil(gradient(P, Y))

    assert told in printed_by(root, capsys, EX8, "gradient_check", kl_gradient=spoilt)


def test_a_search_with_a_fixed_range_is_shown_to_miss_on_a_raw_table(root, capsys):
    def capped(search):
        return lambda distances, perplexity: min(search(distances, perplexity), 100)

    assert "widen its range" in printed_by(
        root, capsys, EX7, "raw_table", sigma_for_perplexity=capped
    )
