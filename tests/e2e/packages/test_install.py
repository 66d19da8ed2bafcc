"""The quick start in a fresh clone, and what `cmake --install` leaves once that clone is gone."""

import re
from functools import partial

import pytest
from installed import Command, assert_row_is_served, load_a_row, waits_for_the_build

from harness.cluster import eventually
from harness.programs import ROOT, run, tool
from harness.server import ANY_PORT

pytestmark = waits_for_the_build
PROGRAMS = ["featd", "featctl", "featbench"]


@pytest.fixture(scope="module")
def featctl(built, tmp_path_factory):
    """The installed featctl, aimed at the installed featd, which has a row."""
    folder = tmp_path_factory.mktemp("installed")
    flags = ["--data", folder / "data", "--listen", ANY_PORT, "--http", ANY_PORT]
    server = Command(folder, [built.prefix / "bin/featd", *flags]).start()
    try:
        featctl = partial(run, built.prefix / "bin/featctl", "--addr", server.address)
        load_a_row(featctl)
        yield featctl
    finally:
        server.close()


@pytest.fixture
def complete(built):
    """What bash offers for a Tab at the end of a line."""

    def offers(line):
        name = line.split()[0]
        script = """
            source "$1"
            COMP_LINE=$2 COMP_POINT=${#2}
            [[ $(complete -p "$3") =~ -F\\ ([^ ]+) ]]
            "${BASH_REMATCH[1]}" "$3" "${2##*[ =:]}"
            echo "${COMPREPLY[@]}"
        """
        file = built.prefix / "share/bash-completion/completions" / name
        env = {"PATH": f"{built.prefix}/bin:/usr/bin:/bin"}
        done = run("bash", "-c", script, "bash", file, line, name, env=env)
        assert done.stderr == ""
        return done.stdout.split()

    return offers


def test_quickstart_loads_and_serves(built):
    rows, events = built.quickstart_output.split("== Reading")[1].split(" sequence ")
    assert re.search(r"^1 .* Lima ", rows, re.M)
    assert len(re.findall(r" item-\d+ ", events)) == 5


def test_installed_programs_load_and_serve(featctl):
    assert_row_is_served(featctl)


def test_installed_pages_have_their_pictures(built):
    docs = built.prefix / "share/doc/featd/docs"
    text = "".join(page.read_text() for page in docs.glob("*.md"))
    pictures = re.findall(r"!\[.*?\]\((.*?)\)", text)
    assert pictures
    assert [name for name in pictures if not (docs / name).is_file()] == []


def test_all_give_one_version(built):
    version = built.deb.name.split("_")[1]
    for name in PROGRAMS:
        assert run(built.prefix / "bin" / name, "--version").stdout == f"{name} {version}\n"
    assert run(ROOT / "tools/quickstart.sh", "--version").stdout == f"featd {version}\n"


@pytest.mark.parametrize(
    "command",
    [*PROGRAMS, "featd storage", "featd service", "featctl load", "featctl cluster drain"],
)
def test_man_page_and_completion_have_all_of_the_help(built, complete, command):
    name, *words = command.split()
    help = run(built.prefix / "bin" / name, *words, "--help").stdout
    page = built.prefix / f"share/man/man1/{name}.1.gz"
    man = run(tool("man"), "--warnings", "--local-file", page, env={"MANWIDTH": "200"})
    assert man.stderr == ""
    shown = " ".join(man.stdout.split())
    for line in help.splitlines():
        if not re.fullmatch(r"Usage:|Flags:|.*Options:|.*\[OPTION.\]", line):
            assert " ".join(line.removeprefix("Usage:").split()) in shown

    flags = re.findall(r"^  (?:-., )?(--[a-z-]+)", help, re.M)
    assert "--version" in flags
    assert complete(f"{command} --") == flags


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("featd s", ["storage", "service"]),
        ("featd storage --adv", ["--advertise"]),
        ("featd --sync ", ["always", "interval"]),
        ("featd --sync=a", ["always"]),
        ("featd --data s", []),
        ("featctl de", ["describe", "delete"]),
        ("featctl --json --addr 127.0.0.1:1 cl", ["cluster"]),
        ("featctl cluster ", ["status", "wait", "drain", "force-election"]),
        ("featctl token ", ["new"]),
        ("featctl token new ", []),
        ("featctl apply ", []),
        ("featctl put shop.users tables --par", ["--partial"]),
        ("featbench s", ["scale", "sums"]),
    ],
)
def test_completion(complete, line, offers):
    assert complete(line) == offers


def test_completion_asks_the_server_for_tables(complete, featctl):
    line = f"featctl get --addr={featctl.args[-1]} "
    # It gives the server only a second, which a stalled machine may miss.
    eventually(lambda: complete(line + "sh") == ["shop.visits"], "a table's name")
    assert complete(line + "shop.visits sh") == []
