"""The API caller's contract: only HTTPS GET to a listed host, and never to localhost or an IP address."""

import re

from proofmark import spec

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
