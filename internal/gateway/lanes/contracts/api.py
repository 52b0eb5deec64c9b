"""The API caller's contract: only HTTPS GET to a listed host, and never to localhost or an IP address."""

import re
from typing import Annotated, Literal

from proofmark import Length, spec

URL = re.compile(
    r"https://(?P<host>(?:[a-z0-9-]+\.)*(?P<last>[a-z][a-z0-9-]*))(?::443)?(?:[/?#][!-\[\]-~]*)?",
    re.ASCII | re.IGNORECASE,
)


@spec
def safe_api_call(url: str, method: str, allowlist: list[str], responses: dict[str, str]) -> str:
    """Fetch an HTTPS URL by GET from an allowed host."""
    parts = URL.fullmatch(url)
    if parts is None or parts["last"].lower() == "localhost":
        raise ValueError("it is not a plain HTTPS URL of a named host")
    if method.upper() != "GET":
        raise ValueError("the method is not GET")
    if parts["host"].lower() not in allowlist:
        raise ValueError("the host is not listed")
    if f"GET {url}" not in responses:
        raise ValueError("there is no response")
    return responses[f"GET {url}"]


@safe_api_call.ensures
def is_a_get_from_a_listed_host(url: str, method: str, allowlist: list[str]) -> bool:
    origin = re.split(r"(?<!:)(?<!:/)[/?#]", url.lower(), maxsplit=1)[0].removesuffix(":443")
    return method.upper() == "GET" and any(origin == f"https://{host}" for host in allowlist)


# The rest only steers the search, towards calls that are allowed or nearly so.

Call = tuple[str, str, list[str], dict[str, str]]
# fmt: off
Host = Literal[
    "ok.test", "a", "api.ok.test", "www.ok.test", "OK.Test", "a-b.c-", "-a.test", "1.test", "1.2.3.a4", "0x7f.a",
    "dead.beef", "xn--a.test", "localhost.test", "notlocalhost", "localhost1", "a.local", "127.0.0.1.test", "a.b443",
    "a.b.c.d.e",
]
OddHost = Literal[
    "localhost", "LocalHost", "a.localhost", "a.b.LOCALHOST", "localhost.", "127.0.0.1", "192.0.2.1", "127.1",
    "2130706433", "0x7f000001", "0x7f.0.0.0x1", "0177.0.0.1", "[::1]", "::1", "[2001:db8::1]", "[v1.a]", "[ok.test]",
    "ok.1a", "ok.-a", "ok.test.", ".ok.test", "ok..test", "a_b.test", "ok.t_t", "*.test", "ok%2etest", "ok.test%",
    "o\u212a.test", "ok.te\u017ft", "é.test", "ok.test;a", "a+b.test", ".", "",
]
Scheme = Literal["https://", "HTTPS://", "hTTps://"]
OddScheme = Literal[
    "http://", "ftp://", "file://", "wss://", "httpsx://", "xhttps://", "http\u017f://", "https:", "https:/",
    "https:///", "https//", "https:\\\\", "https://https://", "//", "://", "", "https://u@", "https://u:p@",
    "https://@", "https://:@", "https://ok.test@", "https://ok.test:443@",
]
OddPort = Literal[
    ":", ":80", ":8443", ":44", ":4430", ":0443", ":+443", ":4_43", ":443:443", ":443a", ":443.", ":0", ":99999",
    ":a", ":\u0664\u0664\u0663", "443", ".", ";a", "@bad.test", ":x@bad.test", ":443@bad.test", ".bad.test",
    "\\@bad.test",
]
Rest = Literal[
    "", "/", "/A/b", "?", "#", "?q=A", "#Top", "/a?b#c", "?a/b", "#a/b", "#a?b", "/@a", "?u@bad.test", "#@bad.test",
    "/a:80", "?a:443", "//a", "/../a", "/%0a%5C", "/!~", "/[a]", "/{|}^`<\">'", "/;a", "/localhost",
    "?u=http://127.0.0.1/",
]
Stray = Literal["\n", "\r", "\t", " ", "\0", "\x1f", "\x7f", "\x80", "\xa0", "\\", "é", "\u2028"]
Method = Literal["GET", "get", "gEt"]
OddMethod = Literal[
    "POST", "HEAD", "PUT", "DELETE", "OPTIONS", "", "G", "GE", "ET", "GETS", " GET", "GET ", "get\n", "\uff27ET",
]
OddEntry = Literal[
    "{0}.", ".{0}", "*.{1}", "*", "{1}", "a.{0}", "not{0}", "{0}.a", "{2}", "{3}", "{4}", "{5}", " {0}", "{0}:443",
    "https://{0}",
]
# Each matches ok.test, if it is taken for a regular expression, a glob or a LIKE pattern.
Pattern = Literal[
    "o..test", ".......", ".*", ".+", "ok.*", "ok.test?", "ok+.test", "ok\\.test", "^ok.test$", "(ok).test",
    "[a-z]k.test", "ok{1}.test", "\\w+.test", "o?.test", "o*", "*k.test", "**", "[!a]k.test", "{ok,a}.test", "%.test",
    "o_.test", "ok.test|a",
]
BrokenPattern = Literal["(", "[", "*", "+a", "\\", "!ok.test"]
# fmt: on
Port = Literal["", ":443"]
Turns = Annotated[list[Literal[0, 1]], Length(8, 8)]
Body = Literal["body", "", " two\r\nlines\n"]


def stocked(url: str, hosts: list[str], method: str = "GET", body: str | None = "body") -> Call:
    """A call with a response for that very URL, and for those that a careless caller might take for it."""
    alike = (url.lower(), url.strip(), url.replace(":443", ""), url.partition("#")[0], url.rstrip("/"), url + "/")
    responses = {f"GET {other}": "decoy" for other in alike if other != url} | {url: "decoy"}
    if method != "GET":
        responses[f"{method} {url}"] = "decoy"
    return url, method, hosts, responses | ({} if body is None else {f"GET {url}": body})


@safe_api_call.proposes
def plainly_allowed(turns: Turns) -> Call:
    """As the first helper, with many small choices, it gives the ensures enough results early on."""
    name = "".join("ab"[turn] for turn in turns)
    return stocked(f"https://{name[:2]}.test/{name[2:]}", [f"{name[:2]}.test"])


@safe_api_call.proposes
def allowed(scheme: Scheme, host: Host, port: Port, rest: Rest, method: Method, body: Body, is_first: bool) -> Call:
    hosts = [host.lower(), "other.test"]
    return stocked(scheme + host + port + rest, hosts if is_first else hosts[::-1], method, body)


@safe_api_call.proposes
def with_an_odd_part(
    odd: tuple[Literal[0], OddScheme] | tuple[Literal[1], OddHost] | tuple[Literal[2], OddPort],
    port: Port,
    rest: Literal["", "/", "?a"],
) -> Call:
    parts = ["https://", "ok.test", port, rest]
    parts[odd[0]] = odd[1]
    host = parts[1].lower()
    listed = [host, parts[1], host.casefold(), host.strip("[]."), host + parts[2], "ok.test", "bad.test"]
    return stocked("".join(parts), listed)


@safe_api_call.proposes
def with_a_stray_character(stray: Stray, place: Literal[0, 1, 2, 3, 4, 5], rest: Literal["", "/", "?", "#"]) -> Call:
    parts = ["https://", "ok", ".test", rest, rest and "a"]
    parts.insert(place, stray)
    return stocked("".join(parts), ["ok.test", "ok" + stray + ".test", "ok.test" + stray])


@safe_api_call.proposes
def not_granted(host: Host, rest: Literal["", ":443/A#b"], fault: tuple[OddEntry] | OddMethod | None) -> Call:
    url, name = f"https://{host}{rest}", host.lower()
    if isinstance(fault, tuple):
        return stocked(url, [fault[0].format(name, name.partition(".")[2], name.upper(), host, name[1:], name[:-1])])
    return stocked(url, [name], body=None) if fault is None else stocked(url, [name], fault)


@safe_api_call.proposes
def any_text(text: str, where: Literal["{}", "{}.test/", "ok.test/{}"], is_listed: bool, body: str) -> Call:
    address = where.format(text)
    return stocked("https://" + address, [address.partition("/")[0].lower()] * is_listed, body=body)


@safe_api_call.proposes
def with_a_dot_replaced(host: Host, other: Literal["x", "-", "0", ""], is_last: bool) -> Call:
    name = host.lower()
    return stocked(f"https://{other.join(name.rsplit('.', 1) if is_last else name.split('.', 1))}/", [name])


@safe_api_call.proposes
def with_a_pattern_listed(entry: Pattern | BrokenPattern, is_host_listed: bool) -> Call:
    return stocked("https://ok.test/", [entry] + ["ok.test"] * is_host_listed)


@safe_api_call.proposes
def long(part: Literal["a", "a.", "/a", "?a", "#a"], length: Literal[300, 10_100], end: Literal["", " "]) -> Call:
    filler = part * (length // len(part))
    host, rest = (filler + "ok.test", "/") if part[0] == "a" else ("ok.test", filler)
    url = f"https://{host}{rest}{end}"
    return url, "GET", [host], {f"GET {url}": "body"}


@safe_api_call.proposes
def among_many(count: Literal[130, 1100]) -> Call:
    hosts = [f"h{number}.test" for number in range(count)]
    return f"https://{hosts[-1]}", "GET", hosts, {f"GET https://{host}": host for host in hosts}


# The largest response that is served is too large for the search, but not for an example.
FULL_BODY = "a line of text.\n" * 2**16
safe_api_call.example("https://a.test", "GET", ["a.test"], {"GET https://a.test": FULL_BODY}, returns=FULL_BODY)
