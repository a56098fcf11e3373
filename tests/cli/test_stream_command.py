import io
import json
import subprocess
import sys

import pytest

WORKED = "--sensitive", "g", "--max-gap", 0, "--step", 0.1


@pytest.fixture
def stream(run, monkeypatch):
    def command(text, *words):
        data = text if isinstance(text, bytes) else text.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return run("stream", *words)

    return command


def test_rows_come_back_with_decisions_and_a_summary(stream):
    rows = 'id,score,g,y\n007,0.9,a,yes\n"b, c",0.4,b,no\n3,0.6,a,\n4,0.4,b,yes\n5,0.8,,no\n'
    done = stream(rows, *WORKED, "--label", "y", "--json")
    answers = zip(rows.splitlines(), ["decision", *"10011"], strict=True)
    assert done.out.splitlines() == [f"{row},{answer}" for row, answer in answers]
    summary = json.loads(done.err)
    assert (summary["unknown_group"], summary["changed"]) == (1, 2)
    assert summary["decisions"]["expected_accuracy"] == pytest.approx(3.1 / 5)
    fair, plain = summary["decisions"], summary["plain"]
    assert (fair["parity_gap"], fair["accuracy"]) == (0, 0.75)
    assert (plain["parity_gap"], plain["accuracy"]) == (1, 0.5)
    assert "accuracy is 75.0% (plain: 50.0%)" in stream(rows, *WORKED, "--label", "y").err


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffsep=;\r\nThe score list;\r\n\r\nScore; G \r\n0,9;A\r\n0,4;b\r\n;\r\n0,6; a\r\n0,4;B",
        "g\tscore\n1\t90%\n2\t40%\n1.0\t60%\n2\t40%\n",
        "score  g\n .9 a\n.4   b\n.6 a \n.4 b\n",
    ],
)
def test_other_spellings_give_the_same_decisions(stream, text):
    assert [row[-1] for row in stream(text, *WORKED).out.splitlines()[1:]] == list("1001")


def test_ranges_and_intersections(stream):
    words = "--sensitive", "age", "--sensitive", "g", "--bins", "age=25", "--json"
    summary = json.loads(stream("age,g,score\n24.5,a,1\n25,a,0\n70,A,1\n,a,1\n", *words).err)
    assert summary["groups"] == {"under 25 & a": {"size": 1}, "25 and over & a": {"size": 2}}


@pytest.mark.parametrize(
    ("text", "message", "lines"),
    [
        ("", "is empty", 0),
        ("gg,score\n", "Did you mean 'gg'", 0),
        ("g,score,decision\n", "--decision", 0),
        ("g,score\n".encode("utf-16"), "not text in UTF-8", 0),
        ("g,score\na,0.5\n\nb,high\na,0.5\n", "row 4: 'high' in column 'score'", 2),
        ("g,score\na,1.5\n", "row 2: the score 1.5", 1),
        ("g,score\na,nan\n", "row 2: 'nan'", 1),
        ("g,score\na,0,5\n", "row 2: it has 3 cells", 1),
        ('g,score\na,1\n"b,1\na,1\n', "row 3: a quotation mark", 2),
        ("g,score\n31.5,1\n", "--bins", 1),
    ],
)
def test_bad_input_stops_it_after_the_good_rows(stream, text, message, lines):
    done = stream(text, "--sensitive", "g")
    assert (done.status, len(done.out.splitlines())) == (2, lines)
    assert message in done.err


def test_a_header_alone_has_no_gap(stream):
    done = stream("g,score\n", "--sensitive", "g")
    assert (done.status, done.out) == (0, "g,score,decision\n")
    assert "fewer than two groups" in done.err


def test_each_row_is_answered_before_the_next_and_a_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "evengraph", "stream", "--sensitive", "g"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, **pipes) as process:
        for row, answer in ((b"g,score", b"decision"), (b"caf\xe9,0.9", b"1"), (b"b,0.1", b"0")):
            process.stdin.write(row + b"\n")
            assert process.stdout.readline() == row + b"," + answer + b"\n"
        process.stdout.close()
        process.stdin.write(b"b,0.2\n")
        assert (process.stderr.read(), process.wait()) == (b"", 0)
