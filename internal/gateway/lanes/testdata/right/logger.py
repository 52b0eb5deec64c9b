def append_only_log(existing, new_entry, max_bytes=4096):
    records = [existing.removesuffix("\n"), new_entry] if existing else [new_entry]
    data = b"\n".join(record.encode() for record in records)
    if data[max(max_bytes, 0) :] or max_bytes < 0 or set(new_entry) & {"\0", "\r", "\n"}:
        raise ValueError("refused")
    return data.decode()
