import pytest
from tiny_class import COURSE, Grader, write

from checker.classroom.assignment import Assignment, course_files


@pytest.fixture(scope="session")
def tiny_course(tmp_path_factory):
    """With its drawn cases stored, so that a copy need not draw them again."""
    folder = write(tmp_path_factory.mktemp("course"), COURSE)
    course_files(Assignment.load(folder).exercises)
    return folder


@pytest.fixture
def grade(tiny_course, tmp_path):
    return Grader(tiny_course, tmp_path)
