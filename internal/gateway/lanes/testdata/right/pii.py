import re


def mask_pii(text):
    for kind, body in (
        ("EMAIL", r"[\w.%+-]+@[a-z\d.-]+\.[a-z]{2,}"),
        ("CARD", r"(\d{4}-){3}\d{4}"),
        ("SSN", r"\d\d\d-\d\d-\d\d\d\d"),
        ("PHONE", r"(\d{3}[- ]){2}\d{4}"),
    ):
        text = re.sub(rf"(?ai)\b{body}\b", f"[{kind}]", text)
    return text
