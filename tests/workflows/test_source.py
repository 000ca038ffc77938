import hashlib
from unittest.mock import Mock

import pytest

import evorisk
from evorisk.workflows.intake import preparation, source

QUICK = {"target": "Class", "method": "csgp", "settings": {"generations": 2}, "folds": 2}


@pytest.fixture
def path(exams, tmp_path):
    table = exams[:500]["Waistline", "TG", "GLU", "Class"].with_row_index("ID")
    table.write_csv(tmp_path / "exams.csv")
    return tmp_path / "exams.csv"


@pytest.fixture
def counts(monkeypatch):
    """Return how often a file has been read, and how often audited."""
    homes = {"read_sheet": source, "prepare": preparation}
    spies = {name: Mock(wraps=getattr(home, name)) for name, home in homes.items()}
    for name, spy in spies.items():
        monkeypatch.setattr(homes[name], name, spy)
    return lambda: tuple(spy.call_count for spy in spies.values())


def test_an_open_table_gives_the_paths_files_with_one_reading_and_audit(path, tmp_path, counts):
    exams = evorisk.open_table(path)
    evorisk.audit(exams, target="Class", id="ID", drop="TG")
    evorisk.fit(exams, id="ID", drop=["TG"], out=tmp_path / "a", **QUICK)
    assert counts() == (1, 1)
    evorisk.fit(path, id="ID", drop=["TG"], out=tmp_path / "b", **QUICK)
    for name in ("results.json", "model.evorisk"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_only_the_options_of_reading_read_again(path, counts):
    exams = evorisk.open_table(path)
    steps = [
        ({}, 0),
        ({"target": "Class"}, 0),
        ({"drop": "TG", "kinds": {"GLU": "ignored"}, "missing": {"Waistline": 80}}, 0),
        ({"id": "ID"}, 1),
        ({"id": "ID", "header": True}, 1),
    ]
    evorisk.audit(exams)
    for options, readings in steps:
        expected, (before, _) = evorisk.audit(path, **options), counts()
        assert evorisk.audit(exams, **options) == expected
        assert counts()[0] - before == readings


def test_the_checksum_is_of_the_file_as_it_was_read(path):
    exams, checksum = evorisk.open_table(path), hashlib.sha256(path.read_bytes()).hexdigest()
    evorisk.audit(exams, id="ID")
    path.write_text("edited")
    fitted = evorisk.fit(exams, id="ID", **QUICK)
    for study in (fitted.study, evorisk.evaluate(fitted.model, exams).study):
        assert (study.source, study.checksum) == ("exams.csv", checksum)


def test_no_output_replaces_an_open_table_even_from_another_folder(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    path.rename("comparison.csv")
    exams = evorisk.open_table("comparison.csv")
    monkeypatch.chdir(path.parent.parent)
    with pytest.raises(evorisk.InputError, match="would replace the table"):
        evorisk.compare(exams, target="Class", out=path.parent, force=True)
