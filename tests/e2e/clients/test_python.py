"""The Python client. Its own tests run in other processes, as it has its own copy of the API."""

import functools
import re
from contextlib import closing
from pathlib import Path

import pytest
from drivers.python import SOURCE, build_wheel, copy_source, make_environment, pip
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from harness.api import pb
from harness.programs import program, run, tool
from harness.secrets import Authority, Tokens
from harness.server import Server

VECTORS = Path(__file__).with_name("vectors.json")

pytestmark = pytest.mark.timeout(1800)  # The first run downloads the packages.


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Gives the Python of an environment with the wheel in it, by the name of its pins."""
    wheel = build_wheel(tmp_path_factory.mktemp("wheel"))

    @functools.cache
    def install(pins):
        python = make_environment(pins, tmp_path_factory.mktemp(pins))
        pip(python, "install", f"{wheel}[{'feast' if pins == 'feast' else 'pandas,training'}]")
        return python

    return install


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """The variables that tell the library's tests of a plain server, and of one with TLS."""
    folder = tmp_path_factory.mktemp("secure")
    authority, tokens = Authority(folder), Tokens(folder, tester="admin *")
    flags = authority.issue(folder / "own") | {"tokens": tokens.path}
    with (
        closing(Server(tmp_path_factory.mktemp("plain")).start()) as plain,
        closing(Server(folder, **flags).start()) as secure,
    ):
        yield {
            "FEATD_TEST_ADDRESS": plain.address,
            "FEATD_TEST_TLS_ADDRESS": secure.address,
            "FEATD_TEST_TLS_CA": str(authority.path),
            "FEATD_TEST_TLS_OTHER_CA": str(Authority(folder, "other").path),
            "FEATD_TEST_TLS_TOKEN": tokens["tester"],
            "FEATD_TEST_FEATCTL": str(program("featctl")),
            "FEATD_TEST_VECTORS": str(VECTORS),
        }


def run_own_tests(python, servers, *words):
    command = python, "-m", "pytest", "--quiet", *words
    done = run(*command, cwd=SOURCE, env=servers, check=False, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr


def readme_blocks(heading, language):
    section = (SOURCE / "README.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)


@pytest.mark.parametrize("pins", ["newest", "oldest"])
def test_the_library(installed, servers, pins):
    ignored = ["feast"] if pins == "newest" else ["feast", "training_live"]  # It is slow.
    flags = [f"--ignore=tests/test_{name}.py" for name in ignored]
    run_own_tests(installed(pins), servers, "tests", *flags)


def test_the_feast_store(installed, servers):
    run_own_tests(installed("feast"), servers, "tests/test_feast.py")


def test_the_stubs_are_those_of_the_api(installed):
    script = "from featd.v1.featd_pb2 import DESCRIPTOR; print(DESCRIPTOR.serialized_pb.hex())"
    theirs = bytes.fromhex(run(installed("newest"), "-c", script).stdout)
    files = [FileDescriptorProto.FromString(each) for each in (theirs, pb.DESCRIPTOR.serialized_pb)]
    for file in files:
        file.ClearField("name")
    assert files[0] == files[1], "run clients/python/generate.sh"


@pytest.mark.parametrize("origin", ["path", "git"])
def test_it_installs_from_source_and_needs_no_extra(origin, servers, tmp_path):
    source = copy_source(tmp_path / "clone")
    if origin == "git":
        git = [tool("git"), "-C", tmp_path / "clone", "-c", "commit.gpgsign=false"]
        run(*git, "init")
        run(*git, "add", ".")
        run(*git, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "-")
        source = f"featd @ git+file://localhost{tmp_path}/clone#subdirectory=clients/python"
    python = make_environment("newest", tmp_path / "venv")
    pip(python, "install", source)
    for action in "write", "check":
        run(
            python,
            SOURCE / "tests/driver.py",
            action,
            servers["FEATD_TEST_ADDRESS"],
            origin,
            VECTORS,
        )
    loaded = run(
        python, "-c", "import featd, sys; print(featd.__file__, *sys.modules)"
    ).stdout.split()
    assert (
        Path(loaded[0]).is_relative_to(tmp_path) and Path(loaded[0]).with_name("py.typed").exists()
    )
    assert not {"pyarrow", "pandas", "duckdb", "feast"} & set(loaded)


def test_the_readme_shows_what_happens(installed, server, tmp_path):
    server.start()
    for heading in "Example", "Watching a table", "The offline sync":
        code = "\n".join(readme_blocks(heading, "python")).replace("127.0.0.1:7460", server.address)
        printed = run(installed("newest"), "-c", code, cwd=tmp_path).stdout
        assert printed == "".join(readme_blocks(heading, "text"))

    [command, output] = readme_blocks("The offline sync", "console")[0].splitlines()
    program, *words = command.removeprefix("$ ").split()
    env = {"FEATD_ADDR": server.address}
    done = run(installed("newest").with_name(program), *words, cwd=tmp_path, env=env)
    assert (done.stdout, done.stderr) == (output + "\n", "")


@pytest.mark.parametrize(
    ("pins", "program"), [("newest", "against_redis.py"), ("feast", "feast_against_redis.py")]
)
def test_the_benchmarks_run(installed, servers, redis_address, pins, program):
    stores = "--featd", servers["FEATD_TEST_ADDRESS"], "--redis", redis_address
    size = "--rows", 200, "--seconds", 0.05, "--rounds", 1
    done = run(installed(pins), SOURCE / "benchmarks" / program, *stores, *size, timeout=300)
    assert re.search(r"^featd: [\d,]+ us a call, ratio [\d.]+x$", done.stdout, re.MULTILINE)
