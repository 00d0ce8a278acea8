"""No later file, sort or correction loses a mark, or gives it to somebody else."""

import shutil

import nbformat
import openpyxl
import pytest
from assignments.classroom import (
    QUIZ,
    RIGHT,
    edit,
    enter,
    filled,
    grade,
    records,
    rows,
    run,
    set_quiz,
)
from browser import chromium
from openpyxl.styles import PatternFill

RESULTS = "course/results/quiz"


def hand_in(folder, execute, name, student, answers):
    handout = folder / f"course/handouts/quiz/quiz-{student}.ipynb"
    nbformat.write(execute(filled(handout, answers)), folder / name)
    return folder / name


def sheet(folder):
    headings, *lines = openpyxl.load_workbook(folder / RESULTS / "written.xlsx").active.values
    return [dict(zip(headings, line, strict=True)) for line in lines]


def change_sheet(folder, change):
    book = openpyxl.load_workbook(path := folder / RESULTS / "written.xlsx")
    change(book.active)
    book.save(path)


def swap(columns):
    def change(page):
        for column in columns:
            top, below = page[f"{column}2"], page[f"{column}3"]
            top.value, below.value = below.value, top.value

    return change


@pytest.fixture
def marked(folder):
    grade(folder)
    enter(folder, "007", mark=3, comment="Good.")
    enter(folder, "008", mark=1)
    assert totals(grade(folder)) == ["8", "6", "5"]
    return folder


def totals(grades):
    return [row["total"] for row in grades.values()]


def test_a_late_file_changes_nobody_else_s_marks_or_page(folder):
    late = (folder / "in/009.ipynb").rename(folder / "late.ipynb")
    before = grade(folder)
    page = (folder / RESULTS / "feedback/quiz-007.html").read_bytes()
    shutil.rmtree(folder / "in")
    after = grade(folder, late)
    assert (before.pop("009")["status"], after.pop("009")["total"]) == ("missing", "5")
    assert before == after and page == (folder / RESULTS / "feedback/quiz-007.html").read_bytes()
    enter(folder, "007", mark=2)
    assert grade(folder, "--assignment", "quiz")["007"]["total"] == "7"  # with no files at all


def test_a_file_is_taken_back_only_on_purpose_and_then_stays_out(marked, capsys):
    assert run("grade", marked / "course", "--withdraw", "07.ipynb") == 1
    assert "Did you mean 'in/007.ipynb'" in capsys.readouterr().err
    assert totals(grade(marked, "--withdraw", "007.ipynb")) == ["", "6", "5"]
    archive = shutil.make_archive(marked / "again", "zip", marked / "in")
    assert grade(marked, archive)["007"]["status"] == "missing"
    assert rows(marked / RESULTS / "files.csv", "file")["in/007.ipynb"]["status"] == "withdrawn"
    assert totals(grade(marked, "--restore", "in/007.ipynb")) == ["8", "6", "5"]


def test_a_file_that_is_overwritten_or_spoilt_loses_nothing(marked, execute):
    (marked / "in/008.ipynb").write_text("{", encoding="utf-8")
    hand_in(marked, execute, "in/007.ipynb", "007", {"unit": 'unit = "kg"'})
    for _ in range(2):
        assert totals(grade(marked)) == ["8", "6", "5"]
    assert totals(grade(marked, "--withdraw", "in/007.ipynb")) == ["0", "6", "5"]


@pytest.mark.parametrize("answers", [{"unit": RIGHT["unit"]}, RIGHT, {"why": 'why = "Junk."'}])
def test_a_later_copy_of_a_classmate_s_handout_lowers_nothing(marked, execute, capsys, answers):
    copy = hand_in(marked, execute, "copy.ipynb", "007", answers)
    row = grade(marked, copy)["007"]
    assert (row["total"], row["status"]) == ("8", "conflict")
    assert "'in/007.ipynb' earns 8, 'copy.ipynb' earns" in row["notes"]
    assert "Needs your attention: differing notebooks for '007'" in capsys.readouterr().out
    assert grade(marked, "--withdraw", "copy.ipynb")["007"]["status"] == "graded"


def test_finishing_a_draft_is_no_conflict(folder, execute):
    hand_in(folder, execute, "in/009.ipynb", "009", {"unit": RIGHT["unit"]})
    assert grade(folder)["009"]["total"] == "1"
    row = grade(folder, hand_in(folder, execute, "final.ipynb", "009", RIGHT))["009"]
    assert (row["total"], row["status"]) == ("5", "duplicate")


def test_new_words_await_their_own_mark_and_the_old_row_says_so(marked, execute):
    again = hand_in(marked, execute, "again.ipynb", "008", RIGHT | {"why": 'why = "Soil."'})
    assert grade(marked, again)["008"]["why"] == "pending"
    assert [row["state"] for row in sheet(marked)] == [None, "superseded", None]
    for mark, total, states in [(2, "7", ["superseded", None]), (0, "6", [None, "superseded"])]:
        enter(marked, "008", mark=mark)
        assert grade(marked)["008"]["total"] == total
        assert [row["state"] for row in sheet(marked)][1:] == states


def test_whole_rows_may_be_sorted_and_answers_annotated(marked):
    enter(marked, "008", answer="Light. [And what else?]", id=8)
    change_sheet(marked, swap("ABCDEFGHI"))
    assert totals(grade(marked)) == ["8", "6", "5"] and len(sheet(marked)) == 2


@pytest.mark.parametrize("columns", ["ABCDEFG", "ABCD", "ABC", "A", "CD", "H"])
def test_a_sort_that_tears_rows_apart_changes_no_mark(marked, capsys, columns):
    before = (marked / RESULTS / "grades.csv").read_bytes()
    change_sheet(marked, swap(columns))
    assert run("grade", marked / "course") == 1
    assert "row 2 and 3" in capsys.readouterr().err
    assert (marked / RESULTS / "grades.csv").read_bytes() == before


def test_deleting_the_codes_gives_each_mark_to_the_answer_beside_it(marked):
    codes = [row["code"] for row in sheet(marked)]
    change_sheet(marked, swap("ABCDEFG"))
    change_sheet(marked, lambda page: page.delete_cols(8))
    assert totals(grade(marked)) == ["8", "6", "5"]
    assert [row["code"] for row in sheet(marked)] == codes[::-1]


def test_a_mark_keeps_its_share_when_the_points_change(folder, capsys):
    grade(folder)
    enter(folder, "007", mark=3)
    set_quiz(folder, source=QUIZ.replace("points=3", "points=6"))
    assert grade(folder)["007"]["why"] == "6"
    assert "out of 3 were scaled to its 6 points" in capsys.readouterr().out
    assert [row["out_of"] for row in sheet(folder)] == [3, 6]
    enter(folder, "008", mark=5)
    enter(folder, "007", out_of=6)
    assert [row["why"] for row in grade(folder).values()] == ["3", "5", "0"]


def test_new_rows_follow_the_last_answer_and_not_the_last_formatted_row(folder):
    late = (folder / "in/008.ipynb").rename(folder / "late.ipynb")
    grade(folder)
    change_sheet(folder, lambda page: setattr(page["D90"], "fill", PatternFill("solid", "FFFF00")))
    grade(folder, late)
    assert [row["id"] for row in sheet(folder)[:3]] == ["007", "008", None]


def test_a_notebook_saved_by_colab_is_marked(tmp_path, execute, capsys):
    """Colab's editor is closed, so this drops all that it might: metadata, IDs, unknown kinds."""

    def as_colab_saves(notebook):
        notebook.update(metadata={"colab": {"provenance": []}}, nbformat_minor=0)
        for cell in notebook["cells"]:
            cell["metadata"] = {"id": cell.pop("id")[::-1]}
            for output in cell.get("outputs", []):
                output["data"] = {k: v for k, v in output["data"].items() if k.startswith("text/")}

    set_quiz(tmp_path, ["007"])
    setting = ["assign", "quiz", "--roster", tmp_path / "roster.csv", "-o", tmp_path / "course"]
    assert run(*setting, "--colab", "wheel.whl") == 1 and "https://" in capsys.readouterr().err
    assert run(*setting, "--colab", "https://example.org/bayeslab.whl") == 0
    set_quiz(tmp_path)  # late students get the same kind of handout
    (tmp_path / "in").mkdir()
    blank = shutil.copy(tmp_path / "course/handouts/quiz/quiz-009.ipynb", tmp_path / "in/b.ipynb")
    first = next(x for x in nbformat.read(blank, 4).cells if x.cell_type == "code")
    assert first.source.startswith("# @title") and "example.org/bayeslab.whl" in first.source
    words = 'A "quoted" <b>é</b> &amp;\nmore.'
    done = hand_in(tmp_path, execute, "in/a.ipynb", "007", RIGHT | {"why": f"why = {words!r}"})
    edit(done, as_colab_saves), edit(blank, as_colab_saves)
    grades = grade(tmp_path)
    assert (grades["007"]["automatic"], grades["009"]["status"]) == ("5", "output-cleared")
    assert sheet(tmp_path)[0]["answer"] == words


def test_the_feedback_page_stands_alone(folder, execute):
    set_quiz(
        folder, source=QUIZ.replace("the mean height?", "the **mean** height, $h_1 < \\\\sqrt 2$?")
    )
    answers = RIGHT | {"extremes": "extremes = hieghts", "why": 'why = "Soil."'}
    work = hand_in(folder, execute, "work.ipynb", "007", answers)
    grade(folder, work)
    enter(folder, "007", mark=2, comment="True.\nBut `light` <too>.")
    notes = grade(folder, work)["007"]["notes"]
    assert notes == "An error stopped the cell for 'extremes'."
    with chromium() as browser:  # closed at once: its event loop would stall the kernel's
        page = browser.new_page()
        page.goto((folder / RESULTS / "feedback/quiz-007.html").as_uri())
        average, extremes, _, unit, why = page.locator("section").all()
        assert (
            average.locator("strong").inner_text() == "mean"
            and average.locator("math msub").count()
        )
        assert page.evaluate("document.fonts.ready.then(x => [...x][0].status)") == "loaded"
        assert "NameError: name 'hieghts' is not defined" in extremes.inner_text()
        assert "Which is a length?" in unit.inner_text() and "cm, kg" in unit.inner_text()
        assert "Teacher’s comment\nTrue.\nBut `light` <too>." in why.inner_text()


def test_a_notebook_that_never_started_names_its_error(folder, execute):
    notebook = filled(folder / "course/handouts/quiz/quiz-007.ipynb", RIGHT)
    notebook.cells[1].source = "import bayeslub"
    nbformat.write(execute(notebook), folder / "in/007.ipynb")
    row = grade(folder)["007"]
    assert row["status"] == "error" and "No module named 'bayeslub'" in row["notes"]


def test_a_deleted_draft_s_marks_are_not_carried_into_the_real_thing(marked):
    for part in ("private", "handouts"):
        shutil.rmtree(marked / "course" / part / "quiz")
    set_quiz(marked, source=QUIZ.replace("20,", "30,"))
    assert totals(grade(marked)) == ["", "", ""]


def test_the_teacher_hears_of_marks_lost_under_another_release(folder, execute):
    work = hand_in(folder, execute, "in/009.ipynb", "009", RIGHT | {"average": "average = 1"})
    for path in (work, folder / "in/008.ipynb"):
        edit(path, lambda notebook: records(notebook)[-1].update(release="9.0"))
    grades = grade(folder)
    assert "answered with bayeslab 9.0" in grades["009"]["notes"] and not grades["008"]["notes"]
