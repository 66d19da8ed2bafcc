"""The command featd-sync. Its settings and exit statuses are featctl's."""

import argparse
import os
import re
import signal
import sys
from importlib.metadata import version

from featd._client import Client
from featd._errors import FeatdError, UnavailableError
from featd._session import DEFAULT_ADDRESS
from featd._sync import sync

_UNIT_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_TERM = r"([0-9]{1,9})(ms|[smhdw])"


def _span_seconds(text: str) -> float:
    seconds = sum(int(count) * _UNIT_SECONDS[unit] for count, unit in re.findall(_TERM, text))
    if not re.fullmatch(f"({_TERM})+", text) or seconds == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a length of time above 0, like 1m30s")
    return seconds


def _variable(name: str) -> str | None:
    """One that was read from a file may end with a line break."""
    return os.environ.get(name, "").strip() or None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="featd-sync",
        description="Replaces a BATCH table's rows with those of Parquet files, all or nothing.",
        epilog="The token is taken from FEATD_TOKEN. Exit status: 0 if published, 1 for bad input "
        "or a refusal, 2 for a wrong command line, 3 if featd was out of reach.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("table")
    add("source", nargs="+", help="a Parquet file, a folder of them, or a pattern")
    add("--key", metavar="COLUMN", help="creates the table from the schema, if there is none")
    add("--columns", metavar="A,B", type=lambda text: text.split(","), help="loads only these")
    add("--timezone", metavar="ZONE", help="of the times that have none, such as UTC")
    add("--truncate-times", action="store_true", help="cuts finer times to the millisecond")
    add("--allow-repeated-keys", action="store_true", help="keeps a key's newest or last row")
    add("--force", action="store_true", help="publishes even no rows, or under half as many")
    add(
        "--progress",
        action=argparse.BooleanOptionalAction,
        help="shows a bar (default: on a terminal)",
    )
    add(
        "--retry-for",
        metavar="SPAN",
        type=_span_seconds,
        default=60,
        help="in an outage (default: 1m)",
    )
    add(
        "--addr",
        metavar="HOST:PORT,...",
        default=_variable("FEATD_ADDR") or DEFAULT_ADDRESS,
        help=f"default: FEATD_ADDR, or {DEFAULT_ADDRESS}",
    )
    add(
        "--tls-ca",
        metavar="FILE",
        default=_variable("FEATD_TLS_CA"),
        help="default: FEATD_TLS_CA, or no TLS",
    )
    add("--version", action="version", version=f"featd-sync {version('featd')}")
    return parser


def _interrupt(number: int, _: object) -> None:
    raise KeyboardInterrupt(number)


def _complain(message: str, error: BaseException) -> None:
    as_flags = re.sub(r"the option (\w+)", lambda name: "--" + name[1].replace("_", "-"), message)
    print(f"featd-sync: {as_flags}", *getattr(error, "__notes__", ()), sep="\n", file=sys.stderr)


def main() -> int:
    options = vars(_parser().parse_args())
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, _interrupt)
    address, tls_ca = options.pop("addr"), options.pop("tls_ca")
    token = _variable("FEATD_TOKEN")
    try:
        with Client(address, tls_ca=tls_ca, token=token, offline=True) as client:
            published = sync(client, **options)
    except KeyboardInterrupt as error:
        _complain("interrupted", error)
        return 128 + int(error.args[0])
    except (FeatdError, OSError) as error:
        _complain(str(error), error)
        return 3 if isinstance(error, UnavailableError) else 1
    rows = f"{published.row_count:,} {'row' if published.row_count == 1 else 'rows'}"
    print(f"{options['table']}: version {published.number} is live, with {rows}")
    return 0
