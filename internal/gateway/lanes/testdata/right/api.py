import re
from urllib.parse import urlsplit


def safe_api_call(url, method, allowlist, responses):
    if re.search(r"[^!-~]|\\", url) or method.casefold() != "get":
        raise ValueError("request")
    parts = urlsplit(url)
    host = parts.hostname or ""
    if parts.scheme != "https" or parts.netloc.lower() not in (host, host + ":443") or host not in allowlist:
        raise ValueError("origin")
    if not re.fullmatch(r"([a-z0-9-]+\.)*(?!localhost$)[a-z][a-z0-9-]*", host):
        raise ValueError("host")
    try:
        return responses["GET " + url]
    except KeyError:
        raise ValueError("response") from None
