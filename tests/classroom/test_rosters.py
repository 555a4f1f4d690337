import csv
import io

import openpyxl
import pytest
from tiny_class import HALF, RIGHT, flags, statuses, write

from checker.classroom.roster import Member, Roster
from checker.findings import FindingError

CLEAN = "Student ID,Name\n007,学生甲\n008,Student B\n"


@pytest.fixture
def roster(tmp_path):
    return lambda data, name="list.csv", **options: Roster(write(tmp_path, {name: data}) / name, **options)


def table(data, encoding="utf-8-sig", delimiter=","):
    return list(csv.reader(io.StringIO(data.decode(encoding)), delimiter=delimiter))


def xlsx(rows, id_format="General"):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
        book.active.cell(book.active.max_row, 1).number_format = id_format
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("gbk"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Class list, spring\n\n" + CLEAN + ",\n共 2 人\nTotal,2\n",
        CLEAN.replace(",", " , ").replace("Student ID", "STUDENT_ID") + CLEAN,
        'id,first name,last name\n="007",学生甲,\n\'008,Student,B\n',
        xlsx([["作业成绩"], [], ["学号", "姓名"], [7, "学生甲"], ["008", "Student B"]], id_format="000"),
    ],
    ids=range(9),
)
def test_a_roster_as_people_save_it(roster, saved):
    assert roster(saved).members == [Member("007", "学生甲"), Member("008", "Student B")]


@pytest.mark.parametrize(
    ("saved", "code", "line"),
    [
        ("007,a\n008,b\n", "roster_without_header", None),
        ("学号,姓名\n", "roster_empty", None),
        (CLEAN + "007,Other\n", "roster_id_twice", "4"),
        (CLEAN + "2.02301E+11,C\n", "sheet_id_rounded", "4"),
        ('id,name\n1,"A\n2,B\n', "sheet_quote", "2"),
        (b"PK\x03\x04 cut short", "sheet_format", None),
        (bytes.fromhex("d0cf11e0a1b11ae1"), "sheet_format", None),
    ],
)
def test_an_unusable_roster_is_refused_with_the_cause(roster, saved, code, line):
    with pytest.raises(FindingError) as refusal:
        roster(saved)
    assert (refusal.value.finding.code, refusal.value.finding.values.get("line")) == (code, line)


CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),Homework 6 (12),Final Score
    Points Possible,,,,,10.00,5.00,(read only)
"A, Student",101,0023001,sa,One,9.00,{},90
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 101,Student A,a@example.org,Submitted,{},5.00,Yes,Monday,-,
"""
MOODLE_IN_CHINESE = """\
标识符,全名,状态,成绩,最高成绩,可以修改成绩,最后修改（提交）,最后修改（成绩）,反馈评语
参与人101,学生甲,已提交,{},5.00,是,星期一,-,
"""
BLACKBOARD = """\
Last Name,First Name,Username,Student ID,Total [Total Pts: up to 5 Score] |7,HW [Total Pts: 5 Score] |8
A,Student,101,0023001,,{}
"""


@pytest.mark.parametrize(
    "sheet", [CANVAS, MOODLE, MOODLE_IN_CHINESE, BLACKBOARD, "学号,成绩,姓名\n101,{},甲\n"], ids=range(5)
)
def test_a_platforms_sheet_comes_back_with_only_the_mark_added(roster, sheet):
    filled, notices = roster(sheet.format("")).filled({"101": 4.5}, 5)
    assert (table(filled), notices) == (table(sheet.format("4.5").encode()), [])


@pytest.mark.parametrize(
    "sheet",
    [
        CANVAS.replace(" (12)", "（12）"),
        "Section,Student,ID,SIS Login ID,HW (12)\n,Points Possible,,,5\nOne,A,101,sa,{}\n",
        BLACKBOARD.replace("[Total Pts: 5 Score]", "［总分：5 分数］"),
        MOODLE + "Total,,,,,,,,,\n",
        "学号,姓名,成绩（满分5分）\n101,甲,{}\n",
        "id,name,Score /5\n101,A,{}\n",
    ],
    ids=range(6),
)
def test_a_column_and_its_maximum_are_found_in_an_edited_sheet(roster, sheet):
    filled, _ = roster(sheet.format(""), scale=True).filled({"101": 8}, 10)
    assert table(filled) == table(sheet.format("4").encode())


def test_a_weight_in_a_heading_is_not_a_maximum(roster):
    filled, _ = roster("id,Score (20%)\n101,\n", column="score", scale=True).filled({"101": 8}, 10)
    assert table(filled)[1] == ["101", "8"]


def test_blackboards_utf16_stays_utf16(roster):
    sheet = BLACKBOARD.replace(",", "\t")
    filled, _ = roster(sheet.format("Needs Grading").encode("utf-16"), "gc.xls").filled({"101": 4}, 5)
    assert table(filled, "utf-16", "\t")[1] == ["A", "Student", "101", "0023001", "", "4"]


def test_other_marks_are_replaced_only_when_the_column_is_named(roster):
    sheet = CANVAS.format("1.00")
    added = table(roster(sheet).filled({"101": 4}, 5)[0])
    assert [row[-3:] for row in added[1:]] == [["5.00", "(read only)", "5"], ["1.00", "90", "4"]]
    assert table(roster(sheet, column="homework 6").filled({"101": 4}, 5)[0])[2][-3:] == ["9.00", "4", "90"]


@pytest.mark.parametrize(
    ("scale", "mark", "code"), [(False, "8", "roster_other_maximum"), (True, "4", "roster_scaled")]
)
def test_another_maximum_is_pointed_out_and_scaled_on_request(roster, scale, mark, code):
    filled, notices = roster(MOODLE.format(""), scale=scale).filled({"101": 8}, 10)
    assert (table(filled)[1][4], [each.code for each in notices]) == (mark, [code])


def test_absent_unlisted_and_unsettled_students(grade, roster):
    members = roster(
        xlsx([["名单"], ["学号", "姓名"], ["001", "甲"], ["002", "乙"], ["003", "丙"]]), "名单.xlsx"
    )
    found = grade({"1/x.py": HALF, "003/scan.pdf": "%PDF", "009/x.py": RIGHT}, roster=members)
    assert list(found) == ["001", "002", "003", "009"]
    assert (flags(found["002"]), statuses(found["002"])) == (["student_absent"], ["missing", "missing"])
    assert (flags(found["009"]), found["009"]["points"]) == (["student_not_on_roster"], 5)
    rows = list(openpyxl.load_workbook(grade.out / "名单-graded.xlsx").active.values)
    assert rows[1:] == [
        ("学号", "姓名", "stepcheck"),
        ("001", "甲", 3),
        ("002", "乙", 0),
        ("003", "丙", None),
    ]


@pytest.mark.parametrize("name", ["list.csv", "list.xlsx"])
def test_no_cell_becomes_a_formula(grade, roster, name):
    rows = [["id", "name"], ["007", "=1+1"], ["008", "@SUM(A1)"], ["009", "-2+3"]]
    members = roster(xlsx(rows) if name.endswith("xlsx") else "\n".join(map(",".join, rows)), name)
    grade({"007/x.py": RIGHT, "+cmd/x.py": RIGHT}, roster=members)
    for path in grade.out.glob("*.csv"):
        assert not [
            cell for row in table(path.read_bytes()) for cell in row if cell.startswith(tuple("=+-@"))
        ]
    for path in grade.out.glob("*.xlsx"):
        assert not [
            cell for row in openpyxl.load_workbook(path).active.rows for cell in row if cell.data_type == "f"
        ]
    assert (
        (grade.out / "grades.csv")
        .read_bytes()
        .startswith("\ufeffid,name,points,max,1a,2a,review,flags\r\n007,'=1+1,5,5,3,2,,\r\n".encode())
    )
    assert list(openpyxl.load_workbook(grade.out / "grades.xlsx").active.values)[1][:3] == ("007", "=1+1", 5)


def test_the_instructors_own_formulas_stay(roster):
    filled, _ = roster(xlsx([["id", "score", "twice"], ["1", None, "=B2*2"]]), "list.xlsx").filled(
        {"1": 4}, 5
    )
    assert list(openpyxl.load_workbook(io.BytesIO(filled)).active.values)[1] == ("1", 4, "=B2*2")
