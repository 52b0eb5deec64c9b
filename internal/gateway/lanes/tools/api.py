import string

_LABEL_CHARACTERS = frozenset(string.ascii_lowercase + string.digits + "-")


def _host(url: str) -> str:
    scheme, _, authority = url.lower().partition("://")
    if scheme != "https":
        raise ValueError("the URL must start with https://")
    for delimiter in "/?#":
        authority = authority.partition(delimiter)[0]
    return authority.removesuffix(":443")


def safe_api_call(url: str, method: str, allowlist: list[str], responses: dict[str, str]) -> str:
    """Return the response to an HTTPS GET of an allowed host."""
    if method.lower() != "get":
        raise ValueError("only GET is allowed")
    if any(character == "\\" or not "!" <= character <= "~" for character in url):
        raise ValueError("the URL must be printable ASCII with no space or backslash")
    host = _host(url)
    labels = host.split(".")
    if not all(label and _LABEL_CHARACTERS.issuperset(label) for label in labels):
        raise ValueError("the URL must name a plain host, with no user and no port but 443")
    if not labels[-1][0].isalpha() or labels[-1] == "localhost":
        raise ValueError("IP addresses and localhost are never allowed")
    if host not in allowlist:
        raise ValueError("that host is not allowed")
    response = responses.get("GET " + url)
    if response is None:
        raise ValueError("there is no response for that URL")
    return response
