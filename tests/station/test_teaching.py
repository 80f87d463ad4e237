"""Unanswered questions, from the list into the shop's FAQ."""

import sqlite3
from contextlib import closing

import pytest
from openpyxl import Workbook, load_workbook

from engine.errors import AizuError
from engine.shop.shop import Faq, ShopError
from engine.station import questions
from engine.station.errors import ConflictError, UnknownQuestionError
from engine.station.faq import add_faq
from engine.station.questions import DAY_S, Questions
from tests.station.rig import on_a_loop, until

OLD = Faq("髙①は？", "9時～です。")
NEW = Faq('写真は "現像", できますか; 🙂', "はい、できます。")


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "shop").mkdir()
    (folder / "shop.toml").write_text('name = "Corner"\nlanguage = "en"\n')
    return folder


@on_a_loop
async def test_a_question_outlasts_a_restart_and_is_answered_once_for_good(rig, folder):
    async with rig.running(shop=folder) as station:
        for person, words in enumerate(["Do you develop photos?", "do you develop photos", "Is there a cafe?"]):
            await station.simulate_speech(person, words)
        assert [question.times for question in await station.questions()] == [2, 1]
    async with rig.running(shop=folder) as station:
        photos, cafe = await station.questions()
        await station.simulate_speech(1, "Hello")
        await station.answer_question(photos.id, "Yes, at the kiosk.")
        await station.dismiss_question(cafe.id)
        assert (await station.simulate_speech(1, "Do you develop photos?")).text == "Yes, at the kiosk."
        assert await station.questions() == []
        with pytest.raises(UnknownQuestionError):
            await station.answer_question(photos.id, "Twice?")
    async with rig.running(shop=folder) as station:
        assert station.shop.faq == (Faq("do you develop photos", "Yes, at the kiosk."),)


@on_a_loop
async def test_with_no_shop_a_question_stays_on_the_list(rig):
    async with rig.running() as station:
        await station.simulate_speech(1, "Do you develop photos?")
        [question] = await station.questions()
        with pytest.raises(ConflictError, match="--shop"):
            await station.answer_question(question.id, "Yes.")
        assert await station.questions() == [question]


def test_after_seven_days_the_words_are_in_no_file(data_dir):
    kept = Questions(data_dir, 7)
    kept.add("Where is the xylophone?", 0)
    kept.add("Is there a cafe?", DAY_S)
    assert len(kept.current(7 * DAY_S - 1)) == 2
    assert b"xylophone" in (data_dir / "questions.sqlite").read_bytes()
    assert [question.text for question in kept.current(7 * DAY_S)] == ["Is there a cafe?"]
    assert not any(b"xylophone" in path.read_bytes() for path in data_dir.iterdir())


@on_a_loop
async def test_old_words_are_erased_at_start_though_nobody_looks(rig, data_dir):
    Questions(data_dir, 7).add("Where is the xylophone?", 0)
    async with rig.running():
        await until(lambda: b"xylophone" not in (data_dir / "questions.sqlite").read_bytes())


def test_the_list_is_bounded(data_dir, monkeypatch):
    monkeypatch.setattr(questions, "MAX_QUESTIONS", 2)
    kept = Questions(data_dir, 7)
    for number in range(4):
        kept.add(f"Question {number}", number)
    assert [question.text for question in kept.current(5)] == ["Question 3", "Question 2"]


def test_a_later_format_is_refused(data_dir):
    Questions(data_dir, 7).add("Hello?", 0)
    with closing(sqlite3.connect(data_dir / "questions.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(AizuError, match="format 2"):
        Questions(data_dir, 7).current(0)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("question,answer\n{q},{a}", "utf-8"),
        ("質問,回答\r\n{q},{a}\r\n", "cp932"),
        ("Our FAQ;;\r\nAnswer;Checked;Question\r\n{a};yes;{q}\r\n;;\r\n", "utf-8-sig"),
        ("question\tanswer\r\n{q}\t{a}\r\n", "utf-16"),
    ],
)
def test_an_answer_is_added_to_a_csv_however_it_was_saved(folder, text, encoding):
    text = text.format(q=OLD.question, a=OLD.answer)
    (folder / "FAQ.csv").write_bytes(text.encode(encoding))
    assert add_faq(folder, NEW.question, NEW.answer).faq == (OLD, NEW)
    assert (folder / "FAQ.csv").read_bytes().startswith(text.encode("utf-16" if "16" in encoding else "utf-8-sig"))
    assert sorted(path.name for path in folder.iterdir()) == ["FAQ.csv", "shop.toml"]


def test_an_answer_is_added_to_a_workbook_whose_other_cells_stay(folder):
    workbook = Workbook()
    workbook.active.append(["Notes", "=1+1"])
    sheet = workbook.create_sheet()
    for row in (["Our FAQ"], [None, "Question", "Answer"], [None, OLD.question, OLD.answer]):
        sheet.append(row)
    workbook.save(folder / "faq.xlsx")
    saved = (folder / "faq.xlsx").read_bytes()
    add_faq(folder, NEW.question, NEW.answer)
    assert add_faq(folder, "=A1", "=B2").faq == (OLD, NEW, Faq("A1", "=B2"))
    assert load_workbook(folder / "faq.xlsx").active["B1"].value == "=1+1"
    assert (folder / "faq.xlsx.bak").read_bytes() == saved


@pytest.mark.parametrize(
    ("text", "answer"), [('question,answer\nHours?,"Nine\n', "Yes."), ("question,answer\n", "n/a")]
)
def test_a_file_that_cannot_take_the_answer_is_left_as_it_was(folder, text, answer):
    (folder / "faq.csv").write_text(text)
    with pytest.raises(ShopError, match=r"faq\.csv"):
        add_faq(folder, "Photos?", answer)
    assert (folder / "faq.csv").read_text() == text
